//! Where light goes from a surface. The normal always faces the incoming ray.

use super::lanes::{Floats, Mask, Words, choose};
use super::math::{Vec3, fma, point_on_circle, power_of_two, reciprocal, root, vec3};
use super::random::Random;
use super::spheres::{GLASS, METAL, Surface};

pub(super) struct Scatter<F> {
    /// Not yet of unit length.
    pub(super) direction: Vec3<F>,
    /// Multiplies the sphere's colour; 0 absorbs the path.
    pub(super) weight: F,
}

#[inline(always)]
fn point_on_sphere<F: Floats>(height: F, turn: F) -> Vec3<F> {
    let z = fma(height, -2.0, 1.0);
    let ((x, y), radius) = (point_on_circle(turn), root(fma(-z, z, 1.0)));
    vec3(x * radius, y * radius, z)
}

/// The exact Fresnel equations, for unpolarised light. `eta` is this side's index over the other's.
#[inline(always)]
fn reflectance<F: Floats>(cos_in: F, cos_out: F, eta: F) -> F {
    let s = fma(eta, cos_in, -cos_out) * reciprocal(fma(eta, cos_in, cos_out));
    let p = fma(-eta, cos_out, cos_in) * reciprocal(fma(eta, cos_out, cos_in));
    fma(s, s, p * p) * 0.5
}

impl<F: Floats> Scatter<F> {
    /// Every material draws the same two numbers, so that paths side by side stay in step.
    #[inline(always)]
    pub(super) fn at(
        surface: &Surface<F>,
        incoming: Vec3<F>,
        normal: Vec3<F>,
        is_inside: F::Mask,
        random: &mut Random<F>,
    ) -> Self {
        let (first, second) = (random.fraction(), random.fraction());
        let jitter = point_on_sphere(first, second);
        let cos_in = -incoming.dot(normal);
        let mirrored = normal.scale_add(cos_in + cos_in, incoming);
        let metal = Self::metal(mirrored, normal, jitter, surface.parameter);
        let opaque = Self::choose(surface.material.equals(METAL), metal, Self::diffuse(normal, jitter));
        let is_glass = surface.material.equals(GLASS);
        if !is_glass.any() {
            return opaque;
        }
        let ior = choose(is_glass, surface.parameter, 1.0);
        let eta = choose(is_inside, ior, reciprocal(ior));
        Self::choose(is_glass, Self::glass(incoming, mirrored, normal, cos_in, eta, first), opaque)
    }

    /// The normal plus a point on the unit sphere is distributed as the cosine.
    #[inline(always)]
    fn diffuse(normal: Vec3<F>, jitter: Vec3<F>) -> Self {
        let direction = normal + jitter;
        let has_length = direction.dot(direction).above(power_of_two(-30));
        Self { direction: Vec3::choose(has_length, direction, normal), weight: normal.x.spread(1.0) }
    }

    #[inline(always)]
    fn metal(mirrored: Vec3<F>, normal: Vec3<F>, jitter: Vec3<F>, roughness: F) -> Self {
        let direction = jitter.scale_add(roughness, mirrored);
        Self { direction, weight: choose(direction.dot(normal).above(0.0), roughness.spread(1.0), 0.0) }
    }

    #[inline(always)]
    fn glass(incoming: Vec3<F>, mirrored: Vec3<F>, normal: Vec3<F>, cos_in: F, eta: F, choice: F) -> Self {
        let cos_out_squared = fma(-(eta * eta), fma(-cos_in, cos_in, 1.0), 1.0);
        let cos_out = root(cos_out_squared);
        let refracts = cos_out_squared.above(0.0) & choice.at_least(reflectance(cos_in, cos_out, eta));
        let refracted = normal.scale_add(fma(eta, cos_in, -cos_out), incoming * eta);
        // Refraction squeezes or spreads the beam, and radiance with it.
        Self {
            direction: Vec3::choose(refracts, refracted, mirrored),
            weight: choose(refracts, eta * eta, 1.0),
        }
    }

    #[inline(always)]
    fn choose(mask: F::Mask, a: Self, b: Self) -> Self {
        Self {
            direction: Vec3::choose(mask, a.direction, b.direction),
            weight: choose(mask, a.weight, b.weight),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glass_reflects_as_the_textbooks_say() {
        assert!((reflectance(1f32, 1.0, 1.0 / 1.5) - 0.04).abs() < 1e-6);
        // At Brewster's angle only the s-polarised half reflects.
        let (sine, cosine) = 1.5f32.atan().sin_cos();
        assert!((reflectance(cosine, sine, 1.0 / 1.5) - 0.5 * (1.25f32 / 3.25).powi(2)).abs() < 1e-6);
    }
}
