//! The sky, and light sampling for diffuse surfaces.
//!
//! A lamp is reached both by aiming at it and by a chance bounce. The power heuristic shares the
//! credit, from the odds: how much likelier the bounce was than the aim to take that direction.

use super::intersect::Ray;
use super::lanes::{Floats, Vector, Words, choose};
use super::math::{Vec3, fma, larger, point_on_circle, power_of_two, reciprocal, root, vec3};
use super::random::Random;
use super::spheres::{Ball, Surface};
use crate::job::View;
use crate::scene::World;

#[inline(always)]
pub(super) fn sky_radiance<F: Floats>(view: &View, direction: Vec3<F>) -> Vec3<F> {
    let token = direction.y.token();
    let horizon = Vec3::uniform(token, &view.horizon);
    (Vec3::uniform(token, &view.zenith) - horizon).scale_add(larger(direction.y, 0.0), horizon)
}

/// One minus the cosine of the cone that a lamp fills; 0 from inside, where it cannot be aimed at.
#[inline(always)]
fn cone_height<F: Floats>(lamp: Ball<F>, point: Vec3<F>) -> F {
    let to_center = lamp.center - point;
    let (distance_squared, radius_squared) = (to_center.dot(to_center), lamp.radius * lamp.radius);
    let sine_squared = larger(radius_squared * reciprocal(distance_squared), power_of_two(-60));
    let height = sine_squared * reciprocal(root(-sine_squared + 1.0) + 1.0);
    choose(distance_squared.above(radius_squared), height, 0.0)
}

#[inline(always)]
fn bounce_odds<F: Floats>(world: &World, cosine: F, cone: F) -> F {
    (cosine + cosine) * (cone * world.lights.len() as f32)
}

/// The share of a lamp's light that a bounce keeps. `cosine` is 0 unless the bounce was diffuse.
#[inline(always)]
pub(super) fn bounce_share<F: Floats>(world: &World, lamp: Ball<F>, point: Vec3<F>, cosine: F) -> F {
    let cone = cone_height(lamp, point);
    let odds = bounce_odds(world, cosine, cone);
    choose(cosine.above(0.0) & cone.above(0.0), (odds * odds) * reciprocal(fma(odds, odds, 1.0)), 1.0)
}

/// Uniform within the cone, on the branchless basis of Duff and others (2017).
#[inline(always)]
fn direction_in_cone<F: Floats>(axis: Vec3<F>, cone: F, height: F, turn: F) -> Vec3<F> {
    let drop = height * cone;
    let ((x, y), radius) = (point_on_circle(turn), root(drop * (-drop + 2.0)));
    let flip = choose(axis.z.below(0.0), cone.spread(-1.0), 1.0);
    let a = -reciprocal(flip + axis.z);
    let b = (axis.x * axis.y) * a;
    let tangent = vec3(fma(flip * axis.x, axis.x * a, 1.0), flip * b, -(flip * axis.x));
    let bitangent = vec3(b, fma(axis.y, axis.y * a, flip), -axis.y);
    tangent.scale_add(x * radius, bitangent.scale_add(y * radius, axis * (-drop + 1.0))).unit()
}

/// A shadow ray at one lamp, chosen at random.
pub(super) struct Aim<F: Floats> {
    pub(super) ray: Ray<F>,
    pub(super) lamp: F::Words,
    /// Where the ray is worth tracing.
    pub(super) can_reach: F::Mask,
    /// What a white diffuse surface reflects, if nothing is in the way.
    pub(super) light: Vec3<F>,
}

impl<F: Floats> Aim<F> {
    #[inline(always)]
    pub(super) fn from(
        world: &World,
        point: Vec3<F>,
        normal: Vec3<F>,
        sphere: F::Words,
        random: &mut Random<F>,
    ) -> Self {
        let (bits, lamps) = (random.bits(), world.lights.as_slice());
        let pick = |lane| lamps[((u64::from(bits.lane(lane)) * lamps.len() as u64) >> 32) as usize];
        let lamp = F::Words::from_fn(bits.token(), pick);
        let (height, turn) = (random.fraction(), random.fraction());
        let ball = Ball::of(world, lamp);
        let cone = cone_height(ball, point);
        let direction = direction_in_cone((ball.center - point).unit(), cone, height, turn);
        let cosine = direction.dot(normal);
        let odds = bounce_odds(world, cosine, cone);
        Self {
            ray: Ray { origin: point, direction },
            lamp,
            can_reach: !lamp.equals(sphere) & cone.above(0.0) & cosine.above(0.0),
            light: Surface::of(world, lamp).emission * (odds * reciprocal(fma(odds, odds, 1.0))),
        }
    }
}
