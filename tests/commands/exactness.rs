//! The same bits on every device, and any other bit found.

use fastrand::Rng;
use serde_json::json;

use crate::support::{Driver, Intel, Oclgrind, Pocl, Sandbox, assert_contains};

/// Goes by `compare`; `the_saved_files_are_the_same_too` checks its word.
#[track_caller]
fn assert_identical(sandbox: &Sandbox, drivers: &[Driver], job: &str) {
    let devices: String = drivers.iter().map(|driver| format!(" --device {}", driver.name())).collect();
    let json = sandbox.run(&format!("compare {job} --device cpu{devices} --json")).expect_status(0).json();
    assert_eq!(json["identical"], true, "{job}");
    let results = json["results"].as_array().unwrap();
    assert_eq!(results.len(), drivers.len() + 1);
    for result in results {
        assert_eq!((&result["max_ulps"], &result["rays"]), (&json!(0), &results[0]["rays"]), "{job}");
    }
}

#[test]
fn every_built_in_scene_is_identical_on_all_drivers() {
    let Some(sandbox) = Sandbox::with(&Driver::ALL) else { return };
    for scene in ["studio", "field", "cornell", "overlap"] {
        assert_identical(&sandbox, &[Pocl, Intel], &format!("{scene} --size 101x57 --spp 13"));
        assert_identical(&sandbox, &[Oclgrind], &format!("{scene} --size 13x7 --spp 2"));
    }
}

#[test]
fn modes_depths_and_seeds_are_identical() {
    let Some(sandbox) = Sandbox::with(&Driver::ALL) else { return };
    for options in ["--mode flat", "--mode shaded", "--depth 1", "--depth 40 --seed 4294967295"] {
        assert_identical(&sandbox, &Driver::ALL, &format!("studio --size 17x9 --spp 2 {options}"));
    }
}

#[test]
fn sizes_and_work_groups_change_no_bit() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    for options in
        ["1x1 --spp 3000", "4099x1", "1x1031", "67x41 --local 1x1", "67x41 --local 7x3", "9x5 --local 64"]
    {
        let samples = if options.contains("spp") { "" } else { "--spp 3" };
        assert_identical(&sandbox, &[Pocl, Intel], &format!("field {samples} --size {options}"));
    }
}

#[test]
fn the_saved_files_are_the_same_too() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    let job = "cornell --size 50x30 --spp 5";
    let pictures = ["cpu", "pocl", "intel"].map(|device| {
        sandbox.run(&format!("render {job} --device {device} -o out.png")).expect_status(0);
        (sandbox.png("out.png"), sandbox.render(&format!("{job} --device {device}")))
    });
    let (png, exr) = &pictures[0];
    assert!(exr.mean() > 0.05);
    assert!(pictures.iter().all(|other| other.0 == *png && other.1.has_same_bits(exr)));
    assert!(!sandbox.render(&format!("{job} --device cpu --seed 1")).has_same_bits(exr));
}

#[test]
fn the_thread_count_changes_no_bit() {
    let sandbox = Sandbox::new();
    let [one, seven] = ["1", "7"].map(|threads| {
        let command = "render field --device cpu --size 90x50 --spp 3 -o out.exr";
        sandbox.run_with(&[("RAYON_NUM_THREADS", threads)], command).expect_status(0);
        sandbox.exr("out.exr")
    });
    assert!(one.has_same_bits(&seven));
}

/// Spheres that coincide, touch, nest, are tiny or huge, at any scale, with the camera among them.
fn awkward_scene(seed: u64) -> String {
    let mut random = Rng::with_seed(seed);
    let scale = random.choice([1e-6, 1.0, 1.0, 1e6]).unwrap();
    let point = |random: &mut Rng| [(); 3].map(|()| (random.f32() * 4.0 - 2.0) * scale);
    let (from, aperture) = (point(&mut random), random.choice([0.0, 0.1 * scale]).unwrap());
    let mut scene = format!("camera = {{ from = {from:?}, fov = 100, aperture = {aperture:?} }}\n");
    scene += "sky = { horizon = [1, 1, 1], zenith = [0.2, 0.4, 1] }\n";
    let (mut center, mut radius) = (from, scale);
    for _ in 0..seed * seed % 41 {
        match random.u8(0..8) {
            0 => {}
            1 => center[random.usize(0..3)] += 2.0 * radius.min(scale),
            2 => radius *= 0.9,
            3 => (center, radius) = (point(&mut random), 1e-4 * scale),
            4 => (center, radius) = ([0.0, -10_002.0 * scale, 0.0], 1e4 * scale),
            _ => (center, radius) = (point(&mut random), (0.05 + random.f32()) * scale),
        }
        let materials = ["'diffuse'", "'metal'", "'metal'\nroughness = 0.4", "'glass'", "'glass'\nior = 0.7"];
        let (material, color) = (random.choice(materials).unwrap(), [(); 3].map(|()| random.f32()));
        let emission = [random.choice([0.0, 0.0, 0.0, 5.0]).unwrap(); 3];
        scene += &format!("[[sphere]]\ncenter = {center:?}\nradius = {radius:?}\ncolor = {color:?}\n");
        scene += &format!("emission = {emission:?}\nmaterial = {material}\n");
    }
    scene
}

#[test]
fn awkward_random_scenes_are_identical_and_finite() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    for seed in 0..16 {
        let file = format!("seed-{seed}.toml");
        sandbox.write(&file, awkward_scene(seed));
        let job = format!("{file} --size 40x30 --spp 4");
        assert_identical(&sandbox, if seed % 4 == 0 { &[Pocl, Intel] } else { &[Pocl] }, &job);
        let light = sandbox.render(&format!("{job} --device cpu")).pixels;
        assert!(light.as_flattened().iter().all(|value| value.is_finite() && *value >= 0.0), "{file}");
    }
}

#[test]
fn one_bit_planted_by_a_driver_is_found() {
    let sandbox = Sandbox::new();
    let (width, height, x, y) = (40, 30, 17, 22);
    let fault = format!("flip_bit({}, {})", width * height * 12, (y * width + x) * 3 + 1);
    let Some(()) = sandbox.add_faulty_driver("Planter", "clEnqueueReadBuffer", &fault) else { return };
    let compare = format!("compare field --size {width}x{height} --spp 2 --device cpu --device planter");

    let json = sandbox.run(&format!("{compare} --json")).expect_status(1).json();
    assert_eq!(json["identical"], false);
    let found = ["differing_pixels", "max_ulps", "worst_pixel"].map(|key| json["results"][1][key].clone());
    assert_eq!(found, [json!(1), json!(1), json!([x, y])]);

    let traced = sandbox.run(&format!("{compare} --trace worst")).expect_status(1).stdout;
    assert_contains(&traced, "1 pixel differs");
    assert_contains(&traced, "On Planter, the tracing build does not reproduce this pixel");
    assert_contains(
        &sandbox.run(&format!("{compare} --tolerance 0")).expect_status(0).stdout,
        "Within tolerance",
    );
}
