//! The sky, and light sampling for diffuse surfaces.
//!
//! A lamp is reached both by aiming at it and by a chance bounce. The power heuristic shares the
//! credit, from the odds: how much likelier the bounce was than the aim to take that direction.

use super::intersect::{Ray, nearest_hit};
use super::math::{Vec3, fma, larger, point_on_circle, power_of_two, reciprocal, root, vec3};
use super::random::Random;
use crate::job::View;
use crate::scene::{Sphere, World};

#[inline(always)]
pub(super) fn sky_radiance(view: &View, direction: Vec3) -> Vec3 {
    let horizon = Vec3::from(view.horizon);
    (Vec3::from(view.zenith) - horizon).scale_add(larger(direction.y, 0.0), horizon)
}

/// One minus the cosine of the cone that a lamp fills. From inside it cannot be aimed at.
#[inline(always)]
fn cone_height(lamp: &Sphere, point: Vec3) -> Option<f32> {
    let to_center = Vec3::from(lamp.center) - point;
    let (distance_squared, radius_squared) = (to_center.dot(to_center), lamp.radius * lamp.radius);
    if distance_squared <= radius_squared {
        return None;
    }
    let sine_squared = larger(radius_squared * reciprocal(distance_squared), power_of_two(-60));
    Some(sine_squared * reciprocal(1.0 + root(1.0 - sine_squared)))
}

#[inline(always)]
fn bounce_odds(world: &World, cosine: f32, cone: f32) -> f32 {
    (cosine + cosine) * (cone * world.lights.len() as f32)
}

/// The share of a lamp's light that a bounce keeps. `cosine` is 0 unless the bounce was diffuse.
#[inline(always)]
pub(super) fn bounce_share(world: &World, lamp: &Sphere, point: Vec3, cosine: f32) -> f32 {
    match cone_height(lamp, point) {
        Some(cone) if cosine > 0.0 => {
            let odds = bounce_odds(world, cosine, cone);
            (odds * odds) * reciprocal(fma(odds, odds, 1.0))
        }
        _ => 1.0,
    }
}

/// Uniform within the cone, on the branchless basis of Duff and others (2017).
#[inline(always)]
fn direction_in_cone(axis: Vec3, cone: f32, height: f32, turn: f32) -> Vec3 {
    let drop = height * cone;
    let ((x, y), radius) = (point_on_circle(turn), root(drop * (2.0 - drop)));
    let flip = if axis.z < 0.0 { -1.0 } else { 1.0 };
    let a = -reciprocal(flip + axis.z);
    let b = (axis.x * axis.y) * a;
    let tangent = vec3(fma(flip * axis.x, axis.x * a, 1.0), flip * b, -(flip * axis.x));
    let bitangent = vec3(b, fma(axis.y, axis.y * a, flip), -axis.y);
    tangent.scale_add(x * radius, bitangent.scale_add(y * radius, axis * (1.0 - drop))).unit()
}

/// Light that a white diffuse surface reflects from one lamp, chosen at random.
#[inline(always)]
pub(super) fn direct_light(
    world: &World,
    point: Vec3,
    normal: Vec3,
    from: u32,
    random: &mut Random,
    rays: &mut u32,
) -> Vec3 {
    let index = world.lights[((u64::from(random.bits()) * world.lights.len() as u64) >> 32) as usize];
    let (height, turn) = (random.fraction(), random.fraction());
    let lamp = &world.spheres[index as usize];
    let Some(cone) = cone_height(lamp, point).filter(|_| index != from) else { return Vec3::ZERO };
    let direction = direction_in_cone((Vec3::from(lamp.center) - point).unit(), cone, height, turn);
    let cosine = direction.dot(normal);
    if cosine <= 0.0 {
        return Vec3::ZERO;
    }
    *rays += 1;
    if nearest_hit(world, Ray { origin: point, direction }, from).sphere != index {
        return Vec3::ZERO;
    }
    let odds = bounce_odds(world, cosine, cone);
    Vec3::from(lamp.emission) * (odds * reciprocal(fma(odds, odds, 1.0)))
}
