//! The whole CPU path, on scenes with a known answer and on awkward random ones.

use std::sync::Arc;

use fastrand::Rng;

use super::intersect::{FAR, Ray, Slabs, sphere_distance};
use super::math::{Vec3, vec3};
use super::node::build_bvh;
use super::search::Search;
use super::spheres::Ball;
use super::*;
use crate::job::{Mode, NO_SPHERE, Program, SHADERS, Settings, Size};
use crate::kernel::Source;
use crate::scene::{BUILT_IN, Camera, Material, Sky, Sphere, World, built_in};

fn job(world: impl Into<Arc<World>>, settings: Settings) -> Job {
    Job { world: world.into(), program: Arc::new(Program::Tracer(Source::embedded(&SHADERS))), settings }
}

fn small(camera: Camera, samples: u32) -> Settings {
    Settings { size: Size { width: 29, height: 17 }, samples, ..Settings::new(camera) }
}

fn prepared(job: &Job, instructions: Instructions) -> (CpuRenderer, u32) {
    let mut renderer = CpuRenderer { instructions, ..CpuRenderer::default() };
    let tiles = renderer.prepare(job).unwrap().tiles;
    (renderer, tiles)
}

fn draw(job: &Job, instructions: Instructions) -> CpuRenderer {
    let (mut renderer, tiles) = prepared(job, instructions);
    renderer.launch(&Launch { tiles: 0..tiles, samples: 0..job.settings.samples }).unwrap();
    renderer
}

/// Light and counts of rays, with all NaNs alike.
fn bits(renderer: &CpuRenderer) -> Vec<([Option<u32>; 3], u32)> {
    let channel = |light: f32| (!light.is_nan()).then_some(light.to_bits());
    renderer.sums.iter().map(|sum| (sum.light.map(channel), sum.rays)).collect()
}

fn mean_light(job: &Job) -> f64 {
    let readout = draw(job, *INSTRUCTIONS).read(job.settings.samples, Detail::Full).unwrap();
    let channels = readout.picture.floats.as_flattened();
    channels.iter().map(|light| f64::from(*light)).sum::<f64>() / channels.len() as f64
}

fn point(random: &mut Rng, reach: f32) -> Vec3<f32> {
    vec3(random.f32() - 0.5, random.f32() - 0.5, random.f32() - 0.5) * (2.0 * reach)
}

/// Spheres of all materials that touch, nest, coincide, and are tiny or huge.
fn awkward_world(random: &mut Rng) -> World {
    let mut spheres: Vec<Sphere> = Vec::new();
    let most = random.choice([2, 12, 300, 300]).unwrap();
    for _ in 0..random.usize(0..most) {
        let size = 10f32.powf(random.f32() * 5.0 - 3.5) * if random.u8(..) < 4 { 1000.0 } else { 1.0 };
        let (center, radius) = match (spheres.last(), random.u8(0..9)) {
            (Some(last), 0) => (last.center, last.radius),
            (Some(last), 1 | 2) => (last.center, size),
            (Some(last), 3 | 4) => {
                ([last.center[0] + last.radius + size, last.center[1], last.center[2]], size)
            }
            _ => (point(random, 30.0).to_array(), size),
        };
        let materials = [
            Material::Diffuse,
            Material::Metal { roughness: random.f32() },
            Material::Glass { ior: 0.5 + 2.0 * random.f32() },
        ];
        let color = [random.f32(), random.choice([0.0, 0.7]).unwrap(), random.f32()];
        let emission = if random.u8(..) < 8 { [5.0, 0.0, 1.0] } else { [0.0; 3] };
        spheres
            .push(Sphere::new(center, radius, color, random.choice(materials).unwrap()).emitting(emission));
    }
    World::new(spheres, Sky { horizon: [1.0; 3], zenith: [0.2, 0.4, 0.8] })
}

#[test]
fn inside_a_furnace_each_segment_adds_half_of_the_last() {
    for material in [Material::Diffuse, Material::Metal { roughness: 0.0 }] {
        for depth in [1, 2, 8] {
            let furnace = Sphere::new([0.0; 3], 3.0, [0.5; 3], material).emitting([0.5; 3]);
            let settings = Settings { depth, ..small(Camera::looking([0.0, 1.0, 1.0], [0.0; 3], 60.0), 4) };
            let light = mean_light(&job(World::new(vec![furnace], Sky::uniform([0.0; 3])), settings));
            assert_eq!(light, 1.0 - 0.5f64.powi(depth as i32), "{material:?} at depth {depth}");
        }
    }
}

#[test]
fn white_spheres_vanish_under_a_uniform_sky_and_beside_a_lamp_as_bright() {
    let ball = |x, material| Sphere::new([x, 0.0, 0.0], 1.0, [1.0; 3], material);
    let lamp = Sphere::new([0.0, 3.0, 1.0], 1.5, [0.0; 3], Material::Diffuse).emitting([1.0; 3]);
    let spheres = vec![
        ball(-2.1, Material::Glass { ior: 1.5 }),
        ball(0.0, Material::Diffuse),
        ball(2.1, Material::Metal { roughness: 0.0 }),
        lamp,
    ];
    let settings = Settings { depth: 64, ..small(Camera::looking([0.0, 0.0, 6.0], [0.0; 3], 30.0), 256) };
    let light = mean_light(&job(World::new(spheres, Sky::uniform([1.0; 3])), settings));
    assert!((light - 1.0).abs() < 0.002, "{light}");
}

#[test]
fn every_instruction_set_gives_the_scalar_bits() {
    let shipped = BUILT_IN.map(|(name, _)| built_in(name).unwrap()).map(|scene| (scene.world, scene.camera));
    let awkward = (0..40).map(Rng::with_seed).map(|mut random| {
        let camera = Camera::looking(point(&mut random, 50.0).to_array(), [0.0; 3], 70.0);
        (Arc::new(awkward_world(&mut random)), camera)
    });
    for (number, (world, camera)) in shipped.into_iter().chain(awkward).enumerate() {
        for (mode, samples) in [(Mode::Flat, 1), (Mode::Shaded, 1), (Mode::Path, 3)] {
            let job = job(Arc::clone(&world), Settings { mode, ..small(camera, samples) });
            let scalar = bits(&draw(&job, Instructions::Scalar));
            for set in Instructions::available() {
                assert!(bits(&draw(&job, set)) == scalar, "{} on scene {number} in {mode} mode", set.name());
            }
        }
    }
}

#[test]
fn launches_and_probes_add_up_to_the_same_bits() {
    let scene = built_in("studio").unwrap();
    let job = job(scene.world, small(scene.camera, 70));
    let (mut piecemeal, tiles) = prepared(&job, *INSTRUCTIONS);
    for samples in [0..1, 0..1, 1..4, 4..70] {
        for tiles in [0..3, 3..tiles] {
            piecemeal.launch(&Launch { tiles, samples: samples.clone() }).unwrap();
        }
    }
    assert!(bits(&piecemeal) == bits(&draw(&job, *INSTRUCTIONS)));

    let report = piecemeal.probe(&Probe { pixel: [14, 9], samples: 0..70 }).unwrap();
    let red: f32 = report.values.iter().map(|value| value[0]).sum();
    assert_eq!(red, piecemeal.sums[9 * 29 + 14].light[0]);
    assert_eq!(
        report.steps.last().map(|step| (step.radiance, step.continues)),
        Some((report.values[0], 0.0))
    );
}

fn nearest(search: &mut Search<'_>, ray: Ray<f32>, from: u32) -> (f32, u32) {
    search.add(0, ray, from, true);
    search.run::<f32>(());
    let hit = search.hit::<f32>((), 0);
    (hit.distance, hit.sphere)
}

fn nearest_by_brute_force(world: &World, ray: Ray<f32>, from: u32) -> (f32, u32) {
    let mut nearest = (FAR, NO_SPHERE);
    for index in 0..world.spheres.len() as u32 {
        let ball = Ball::of(world, index);
        let (entry, passes) = Slabs::of(ray).enter_around(ball, FAR);
        let distance = sphere_distance(ray, ball, index == from, entry);
        let shape = |sphere: &Sphere| (sphere.center, sphere.radius);
        let (earlier, this) = (&world.spheres[..index as usize], &world.spheres[index as usize]);
        if passes && distance < nearest.0 && earlier.iter().all(|other| shape(other) != shape(this)) {
            nearest = (distance, index);
        }
    }
    nearest
}

#[test]
fn the_bvh_agrees_with_brute_force_to_the_bit() {
    let mut hits = 0;
    for seed in 0..80 {
        let mut random = Rng::with_seed(seed);
        let world = awkward_world(&mut random);
        let bvh = build_bvh(&world);
        let mut search = Search::new(&world, &bvh);
        let (mut origin, mut from) = (Vec3::splat(0.0), NO_SPHERE);
        for _ in 0..1000 {
            let direction = match (random.u8(0..4), random.choice(&world.spheres)) {
                (0, _) => vec3(0.0, 0.0, -1.0),
                (1, Some(aim)) => Vec3::uniform((), &aim.center) + point(&mut random, aim.radius) - origin,
                _ => point(&mut random, 1.0),
            };
            let ray = Ray { origin, direction: direction.unit() };
            let (distance, sphere) = nearest(&mut search, ray, from);
            assert_eq!((distance, sphere), nearest_by_brute_force(&world, ray, from), "seed {seed}, {ray:?}");
            from = sphere;
            hits += usize::from(from != NO_SPHERE);
            origin = match from {
                NO_SPHERE => point(&mut random, 60.0),
                _ => ray.direction.scale_add(distance, origin),
            };
        }
    }
    assert!(hits > 20_000, "only {hits} rays hit anything");
}

#[test]
fn a_far_small_sphere_is_hit_where_geometry_says() {
    let sphere = Sphere::new([0.0, 0.06, -10_000.0], 0.1, [1.0; 3], Material::Diffuse);
    let world = World::new(vec![sphere], Sky::uniform([0.0; 3]));
    let ray = Ray { origin: Vec3::splat(0.0), direction: vec3(0.0, 0.0, -1.0) };
    assert_eq!(nearest(&mut Search::new(&world, &build_bvh(&world)), ray, NO_SPHERE), (9999.92, 0));
}
