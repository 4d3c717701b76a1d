//! Where a ray meets a box or a sphere.
//!
//! The nearest sphere does not depend on the BVH. A hit counts only if the ray passes the sphere's
//! own box, and no earlier than it enters that box; rounding is monotonic, so the ray then passes
//! every box around that one too. Equal distances go to the lower index.

use super::lanes::{Floats, Spread, Words, choose};
use super::math::{Vec3, fma, larger, power_of_two, reciprocal, root, vec3};
use super::spheres::Ball;

/// The distance of a miss.
pub(super) const FAR: f32 = power_of_two(100);

#[derive(Clone, Copy, Debug)]
pub(super) struct Ray<F> {
    pub(super) origin: Vec3<F>,
    /// Of unit length.
    pub(super) direction: Vec3<F>,
}

#[derive(Clone, Copy)]
pub(super) struct Hit<F: Floats> {
    pub(super) sphere: F::Words,
    pub(super) distance: F,
}

/// A plane at coordinate `p` lies at distance `p * scale + offset`.
#[derive(Clone, Copy)]
pub(super) struct Slabs<F> {
    pub(super) scale: Vec3<F>,
    pub(super) offset: Vec3<F>,
}

#[inline(always)]
fn slab_scale<F: Floats>(direction: F) -> F {
    const LEAST: f32 = power_of_two(-60);
    reciprocal(choose(!direction.magnitude().below(LEAST), direction, LEAST))
}

impl<F: Floats> Slabs<F> {
    #[inline(always)]
    pub(super) fn of(Ray { origin, direction }: Ray<F>) -> Self {
        let scale = vec3(slab_scale(direction.x), slab_scale(direction.y), slab_scale(direction.z));
        // Subtracting, unlike negating, never gives -0, which as an integer would lie below 0.
        Self { scale, offset: Vec3::splat(scale.x.spread(0.0)) - origin * scale }
    }

    /// Where the ray enters the box, and whether it passes it no later than `limit`. Floats from 0 up
    /// sort as their bits do, which is quicker; how those below 0 sort is no matter.
    #[inline(always)]
    pub(super) fn enter(&self, low: Vec3<F>, high: Vec3<F>, limit: F) -> (F, F::Mask) {
        let (a, b) = (low.mul_add(self.scale, self.offset), high.mul_add(self.scale, self.offset));
        let (mut entry, mut exit) = (limit.bits().spread(0), limit.bits());
        for (a, b) in [(a.x, b.x), (a.y, b.y), (a.z, b.z)] {
            entry = entry.signed_max(a.bits().signed_min(b.bits()));
            exit = exit.signed_min(a.bits().signed_max(b.bits()));
        }
        (F::with_bits(entry), !entry.is_signed_greater(exit))
    }

    /// The same for a sphere's own box.
    #[inline(always)]
    pub(super) fn enter_around(&self, Ball { center, radius }: Ball<F>, limit: F) -> (F, F::Mask) {
        self.enter(center - Vec3::splat(radius), center + Vec3::splat(radius), limit)
    }
}

/// How far along a ray that enters its box at `entry` a sphere lies; `FAR` for a miss.
#[inline(always)]
pub(super) fn sphere_distance<F: Floats>(ray: Ray<F>, ball: Ball<F>, starts_on_it: F::Mask, entry: F) -> F {
    let to_center = ball.center - ray.origin;
    let along = to_center.dot(ray.direction);
    // Measured from the ray's closest point, which stays accurate for far spheres.
    let closest = ray.direction.scale_add(-along, to_center);
    let half_chord_squared = fma(ball.radius, ball.radius, -closest.dot(closest));
    let half_chord = root(half_chord_squared);
    let crossing = choose(along.above(half_chord), along - half_chord, along + half_chord);
    // One root is known to be zero, so a ray needs no offset to leave a surface.
    let distance = choose(starts_on_it, along + along, crossing);
    choose((starts_on_it | half_chord_squared.above(0.0)) & distance.above(0.0), larger(distance, entry), FAR)
}
