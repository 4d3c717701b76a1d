//! Pictures whose right values follow from physics or geometry.

use crate::support::{Exr, Sandbox};

fn draw(scene: &str, options: &str) -> Exr {
    let sandbox = Sandbox::new();
    sandbox.write("scene.toml", scene);
    sandbox.render(&format!("scene.toml --device cpu {options}"))
}

#[track_caller]
fn assert_near(found: f64, expected: f64, share: f64) {
    assert!((found / expected - 1.0).abs() < share, "{found} is not within {share} of {expected}");
}

#[test]
fn each_segment_in_a_furnace_adds_half_of_the_last() {
    let furnace = "camera = { from = [0.2, 0.1, 0.3], at = [0, 0, -1] }
        [[sphere]]
        center = [0, 0, 0]
        radius = 1
        color = [0.5, 0.5, 0.5]
        emission = [0.5, 0.5, 0.5]";
    for depth in [1, 2, 3, 8, 30] {
        let mean = draw(furnace, &format!("--size 32x32 --spp 32 --depth {depth}")).mean();
        assert_near(mean, 1.0 - 0.5f64.powi(depth), 0.005);
    }
}

#[test]
fn white_spheres_vanish_under_a_white_sky() {
    for material in ["diffuse", "metal", "glass"] {
        let sphere =
            |x| format!("{{ center = [{x}, 0, 0], radius = 1, color = [1, 1, 1], material = {material:?} }}");
        let scene = format!("sky.color = [1, 1, 1]\nsphere = [{}, {}]", sphere(-1), sphere(1));
        assert_near(draw(&scene, "--size 32x24 --spp 16 --depth 256").mean(), 1.0, 0.002);
    }
}

#[test]
fn a_lamp_lights_the_floor_by_its_solid_angle() {
    let scene = "camera = { from = [3, 1, 0], at = [0, 0, 0], orthographic = 0.01 }
        sphere = [
            { center = [0, -1000, 0], radius = 1000, color = [0.5, 0.5, 0.5] },
            { center = [0, 4, 0], radius = 1, color = [0, 0, 0], emission = [10, 10, 10] },
        ]";
    // Straight under a round lamp: albedo × radiance × (radius / distance)².
    assert_near(draw(scene, "--size 16x16 --spp 64 --depth 2").mean(), 0.5 * 10.0 / 16.0, 0.005);
    assert_eq!(draw(scene, "--size 16x16 --spp 4 --depth 1").mean(), 0.0);
}

#[test]
fn flat_and_shaded_pictures_follow_the_geometry() {
    let scene = "camera = { from = [0, 0, 100], at = [0, 0, 0], orthographic = 31 }
        sky.color = [0, 0, 1]
        sphere = [{ center = [6, 3, 0], radius = 10.2, color = [1, 0.5, 0] }]";
    let [flat, shaded] = ["flat", "shaded"].map(|mode| draw(scene, &format!("--size 41x31 --mode {mode}")));
    for (x, y) in (0..41).flat_map(|x| (0..31).map(move |y| (x, y))) {
        let off_center = (x as f32 - 26.0).hypot(y as f32 - 12.0) / 10.2;
        if off_center < 1.0 {
            assert_eq!(flat.at(x, y), [1.0, 0.5, 0.0], "{x},{y}");
            assert_near(shaded.at(x, y)[0].into(), (1.0 - off_center * off_center).sqrt().into(), 0.001);
        } else {
            assert_eq!(flat.at(x, y), [0.0, 0.0, 1.0], "{x},{y}");
        }
    }
}

#[test]
fn a_png_holds_clamped_srgb() {
    let sandbox = Sandbox::new();
    sandbox.write("sky.toml", "sky.color = [0.18, 0.5, 7]");
    sandbox.run("render sky.toml --size 3x2 --spp 2 -o sky.png").expect_status(0);
    assert_eq!(sandbox.png("sky.png").pixels, [[118, 188, 255]; 6]);
}
