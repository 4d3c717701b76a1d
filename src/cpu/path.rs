//! One sample of one pixel, followed a segment at a time.

use super::camera::camera_ray;
use super::intersect::{Hit, Ray, nearest_hit};
use super::light::{bounce_share, direct_light, sky_radiance};
use super::material::scatter;
use super::math::{Vec3, power_of_two};
use super::random::Random;
use crate::job::{Mode, NO_SPHERE, Step, View};
use crate::scene::{Material, World};

/// Light below this is dropped, so that it never matters whether a device keeps denormals.
const NEGLIGIBLE: f32 = power_of_two(-60);

pub(super) struct Path {
    ray: Ray,
    /// The latest hit, and the normal there that faces the ray that arrived.
    hit: Hit,
    normal: Vec3,
    throughput: Vec3,
    radiance: Vec3,
    /// Of the latest bounce; 0 unless it was diffuse.
    diffuse_cosine: f32,
    random: Random,
    segments: u32,
    pub(super) rays: u32,
}

impl Path {
    #[inline(always)]
    pub(super) fn start(view: &View, [x, y]: [u32; 2], sample: u32) -> Self {
        let mut random = Random::stream(view.seed, y * view.width + x, sample);
        Self {
            ray: camera_ray(view, [x, y], &mut random),
            hit: Hit { sphere: NO_SPHERE, distance: 0.0 },
            normal: Vec3::ZERO,
            throughput: Vec3::splat(1.0),
            radiance: Vec3::ZERO,
            diffuse_cosine: 0.0,
            random,
            segments: 0,
            rays: 0,
        }
    }

    /// Traces the next segment. Returns whether another follows.
    #[inline(always)]
    pub(super) fn extend(&mut self, view: &View, world: &World) -> bool {
        let (ray, from) = (self.ray, self.hit.sphere);
        self.hit = nearest_hit(world, ray, from);
        self.segments += 1;
        self.rays += 1;
        let Some(sphere) = world.spheres.get(self.hit.sphere as usize) else {
            self.gather(sky_radiance(view, ray.direction));
            return false;
        };

        let color = Vec3::from(sphere.color);
        let point = ray.direction.scale_add(self.hit.distance, ray.origin);
        let outward = (point - Vec3::from(sphere.center)).unit();
        let facing = outward.dot(ray.direction);
        let is_inside = facing > 0.0;
        self.normal = if is_inside { -outward } else { outward };
        self.ray.origin = point;
        if !view.is(Mode::Path) {
            self.radiance = if view.is(Mode::Flat) { color } else { color * facing.abs() };
            return false;
        }

        if sphere.emits() {
            let cosine = if self.hit.sphere == from { 0.0 } else { self.diffuse_cosine };
            self.gather(Vec3::from(sphere.emission) * bounce_share(world, sphere, ray.origin, cosine));
        }
        if self.segments == view.depth {
            return false;
        }

        let is_diffuse = sphere.material() == Material::Diffuse;
        self.throughput = self.throughput * color;
        if is_diffuse && !world.lights.is_empty() {
            let direct =
                direct_light(world, point, self.normal, self.hit.sphere, &mut self.random, &mut self.rays);
            self.gather(direct);
        }
        let next = scatter(sphere.material(), ray.direction, self.normal, is_inside, &mut self.random);
        self.ray.direction = next.direction.unit();
        self.throughput = self.throughput * next.weight;
        self.diffuse_cosine = if is_diffuse { self.ray.direction.dot(self.normal) } else { 0.0 };
        self.throughput.to_array().iter().any(|channel| *channel >= NEGLIGIBLE)
    }

    #[inline(always)]
    fn gather(&mut self, light: Vec3) {
        self.radiance = self.throughput.mul_add(light, self.radiance);
    }

    #[inline(always)]
    pub(super) fn value(&self) -> Vec3 {
        self.radiance.to_array().map(|channel| if channel < NEGLIGIBLE { 0.0 } else { channel }).into()
    }

    pub(super) fn step(&self, continues: bool) -> Step {
        Step {
            point: self.ray.origin.to_array(),
            sphere: self.hit.sphere,
            normal: self.normal.to_array(),
            distance: self.hit.distance,
            direction: self.ray.direction.to_array(),
            continues: f32::from(continues),
            throughput: self.throughput.to_array(),
            radiance: self.radiance.to_array(),
            ..Step::default()
        }
    }
}
