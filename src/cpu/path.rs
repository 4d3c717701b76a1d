//! Samples side by side, followed a segment at a time.

use super::camera::camera_ray;
use super::intersect::{Hit, Ray};
use super::lanes::{Floats, Mask, Spread, Vector, Words, choose};
use super::light::{Aim, bounce_share, sky_radiance};
use super::material::Scatter;
use super::math::{Vec3, power_of_two, vec3};
use super::random::Random;
use super::spheres::{Ball, DIFFUSE, Surface};
use crate::job::{Mode, NO_SPHERE, Step, View};
use crate::scene::World;

/// Light below this is dropped, so that it never matters whether a device keeps denormals.
const NEGLIGIBLE: f32 = power_of_two(-60);

/// How many vectors `Path::to_columns` gives.
pub(super) const COLUMNS: usize = 18;

#[derive(Clone, Copy)]
pub(super) struct Path<F: Floats> {
    /// The lanes that hold a path, and of those the ones that go on.
    pub(super) is_used: F::Mask,
    pub(super) is_alive: F::Mask,
    /// Where the path's value goes when it ends.
    pub(super) slot: F::Words,
    pub(super) ray: Ray<F>,
    /// The latest hit, and the normal there that faces the ray that arrived.
    pub(super) hit: Hit<F>,
    normal: Vec3<F>,
    throughput: Vec3<F>,
    radiance: Vec3<F>,
    /// Of the latest bounce; 0 unless it was diffuse.
    diffuse_cosine: F,
    random: Random<F>,
    pub(super) rays: F::Words,
}

/// A path's aim at a lamp, waiting for its shadow ray.
pub(super) struct Shadow<F: Floats> {
    pub(super) aim: Aim<F>,
    is_diffuse: F::Mask,
    /// The path's, before it bounced.
    throughput: Vec3<F>,
}

impl<F: Floats> Path<F> {
    #[inline(always)]
    pub(super) fn start(
        view: &View,
        place: [F; 2],
        mut random: Random<F>,
        slot: F::Words,
        is_used: F::Mask,
    ) -> Self {
        let zero = F::splat(slot.token(), 0.0);
        Self {
            is_used,
            is_alive: is_used,
            slot,
            ray: camera_ray(view, place, &mut random),
            hit: Hit { sphere: slot.spread(NO_SPHERE), distance: zero },
            normal: Vec3::splat(zero),
            throughput: Vec3::splat(zero.spread(1.0)),
            radiance: Vec3::splat(zero),
            diffuse_cosine: zero,
            random,
            rays: slot.spread(0),
        }
    }

    /// Takes what the ray hit. A path that hit nothing ends in the sky.
    #[inline(always)]
    pub(super) fn arrive(&mut self, view: &View, hit: Hit<F>) {
        // From inside, a lamp was not aimed at.
        self.diffuse_cosine = choose(!hit.sphere.equals(self.hit.sphere), self.diffuse_cosine, 0.0);
        self.hit = hit;
        self.count_ray(self.is_alive);
        let escapes = self.is_alive & hit.sphere.equals(NO_SPHERE);
        self.gather(escapes, self.throughput, sky_radiance(view, self.ray.direction));
        self.is_alive = self.is_alive & !escapes;
    }

    /// Takes the light of the sphere that was hit and, unless this was the last segment, leaves it again.
    /// Paths that have ended must have been retired.
    #[inline(always)]
    pub(super) fn bounce(&mut self, view: &View, world: &World, segment: u32) -> Option<Shadow<F>> {
        let (ray, sphere) = (self.ray, choose(self.is_alive, self.hit.sphere, 0));
        let (ball, surface) = (Ball::<F>::of(world, sphere), Surface::<F>::of(world, sphere));
        let point = ray.direction.scale_add(self.hit.distance, ray.origin);
        let outward = (point - ball.center).unit();
        let facing = outward.dot(ray.direction);
        let is_inside = facing.above(0.0);
        self.normal = Vec3::choose(is_inside, -outward, outward);
        self.ray.origin = point;
        if !view.is(Mode::Path) {
            self.radiance =
                if view.is(Mode::Flat) { surface.color } else { surface.color * facing.magnitude() };
        } else if surface.emits().any() {
            let share = bounce_share(world, ball, ray.origin, self.diffuse_cosine);
            self.gather(surface.emits(), self.throughput, surface.emission * share);
        }
        if segment == view.depth || !view.is(Mode::Path) {
            self.is_alive = self.is_alive & !self.is_used;
            return None;
        }

        let is_diffuse = surface.material.equals(DIFFUSE);
        self.throughput = self.throughput * surface.color;
        let shadow = if world.lights.is_empty() { None } else { Some(self.aim(world, is_diffuse)) };
        let next = Scatter::at(&surface, ray.direction, self.normal, is_inside, &mut self.random);
        self.ray.direction = next.direction.unit();
        self.throughput = self.throughput * next.weight;
        self.diffuse_cosine = choose(is_diffuse, self.ray.direction.dot(self.normal), 0.0);
        let Vec3 { x, y, z } = self.throughput;
        self.is_alive =
            self.is_alive & (x.at_least(NEGLIGIBLE) | y.at_least(NEGLIGIBLE) | z.at_least(NEGLIGIBLE));
        shadow
    }

    #[inline(always)]
    fn aim(&mut self, world: &World, is_diffuse: F::Mask) -> Shadow<F> {
        let mut random = self.random;
        let mut aim = Aim::from(world, self.ray.origin, self.normal, self.hit.sphere, &mut random);
        self.random.0 = choose(is_diffuse, random.0, self.random.0);
        aim.can_reach = aim.can_reach & is_diffuse & self.is_alive;
        self.count_ray(aim.can_reach);
        Shadow { aim, is_diffuse, throughput: self.throughput }
    }

    /// Takes the lamp's light, where that is the sphere which the shadow ray `met`.
    #[inline(always)]
    pub(super) fn light(&mut self, Shadow { aim, is_diffuse, throughput }: &Shadow<F>, met: F::Words) {
        self.gather(*is_diffuse, *throughput, aim.light.only_in(aim.can_reach & met.equals(aim.lamp)));
    }

    #[inline(always)]
    fn gather(&mut self, lanes: F::Mask, throughput: Vec3<F>, light: Vec3<F>) {
        self.radiance = throughput.only_in(lanes).mul_add(light.only_in(lanes), self.radiance);
    }

    #[inline(always)]
    fn count_ray(&mut self, lanes: F::Mask) {
        self.rays = self.rays + choose(lanes, self.rays.spread(1), 0);
    }

    #[inline(always)]
    pub(super) fn value(&self) -> [F; 3] {
        let mut channels = self.radiance.to_array();
        for channel in &mut channels {
            *channel = choose(!channel.below(NEGLIGIBLE), *channel, 0.0);
        }
        channels
    }

    /// All that a live path needs between `arrive` and `bounce`.
    #[inline(always)]
    #[rustfmt::skip]
    pub(super) fn to_columns(self) -> [F; COLUMNS] {
        let Self { ray: Ray { origin, direction }, hit, throughput, radiance, .. } = self;
        [
            origin.x, origin.y, origin.z,
            direction.x, direction.y, direction.z,
            throughput.x, throughput.y, throughput.z,
            radiance.x, radiance.y, radiance.z,
            hit.distance, F::with_bits(hit.sphere), self.diffuse_cosine,
            F::with_bits(self.random.0), F::with_bits(self.slot), F::with_bits(self.rays),
        ]
    }

    #[inline(always)]
    pub(super) fn from_columns(columns: [F; COLUMNS], is_used: F::Mask) -> Self {
        let [.., distance, sphere, diffuse_cosine, random, slot, rays] = columns;
        let vector = |at: usize| vec3(columns[at], columns[at + 1], columns[at + 2]);
        Self {
            is_used,
            is_alive: is_used,
            slot: slot.bits(),
            ray: Ray { origin: vector(0), direction: vector(3) },
            hit: Hit { sphere: sphere.bits(), distance },
            normal: Vec3::splat(distance.spread(0.0)),
            throughput: vector(6),
            radiance: vector(9),
            diffuse_cosine,
            random: Random(random.bits()),
            rays: rays.bits(),
        }
    }
}

impl Path<f32> {
    pub(super) fn step(&self) -> Step {
        Step {
            point: self.ray.origin.to_array(),
            sphere: self.hit.sphere,
            normal: self.normal.to_array(),
            distance: self.hit.distance,
            direction: self.ray.direction.to_array(),
            continues: f32::from(self.is_alive),
            throughput: self.throughput.to_array(),
            radiance: self.radiance.to_array(),
            ..Step::default()
        }
    }
}
