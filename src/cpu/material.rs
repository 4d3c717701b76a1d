//! Where light goes from a surface. The normal always faces the incoming ray.

use super::math::{Vec3, fma, point_on_circle, power_of_two, reciprocal, root, vec3};
use super::random::Random;
use crate::scene::Material;

pub(super) struct Scatter {
    /// Not yet of unit length.
    pub(super) direction: Vec3,
    /// Multiplies the sphere's colour; 0 absorbs the path.
    pub(super) weight: f32,
}

#[inline(always)]
fn point_on_sphere(height: f32, turn: f32) -> Vec3 {
    let z = fma(height, -2.0, 1.0);
    let ((x, y), radius) = (point_on_circle(turn), root(fma(-z, z, 1.0)));
    vec3(x * radius, y * radius, z)
}

/// The exact Fresnel equations, for unpolarised light. `eta` is this side's index over the other's.
#[inline(always)]
fn reflectance(cos_in: f32, cos_out: f32, eta: f32) -> f32 {
    let s = fma(eta, cos_in, -cos_out) * reciprocal(fma(eta, cos_in, cos_out));
    let p = fma(-eta, cos_out, cos_in) * reciprocal(fma(eta, cos_out, cos_in));
    0.5 * fma(s, s, p * p)
}

/// Every material draws the same two numbers, so that paths side by side stay in step.
#[inline(always)]
pub(super) fn scatter(
    material: Material,
    incoming: Vec3,
    normal: Vec3,
    is_inside: bool,
    random: &mut Random,
) -> Scatter {
    let (first, second) = (random.fraction(), random.fraction());
    let cos_in = -incoming.dot(normal);
    let mirrored = normal.scale_add(cos_in + cos_in, incoming);
    match material {
        // The normal plus a point on the unit sphere is distributed as the cosine.
        Material::Diffuse => {
            let direction = normal + point_on_sphere(first, second);
            let has_length = direction.dot(direction) > power_of_two(-30);
            Scatter { direction: if has_length { direction } else { normal }, weight: 1.0 }
        }
        Material::Metal { roughness } => {
            let direction = point_on_sphere(first, second).scale_add(roughness, mirrored);
            Scatter { direction, weight: if direction.dot(normal) > 0.0 { 1.0 } else { 0.0 } }
        }
        Material::Glass { ior } => {
            let eta = if is_inside { ior } else { reciprocal(ior) };
            let cos_out_squared = fma(-(eta * eta), fma(-cos_in, cos_in, 1.0), 1.0);
            let cos_out = root(cos_out_squared);
            if cos_out_squared > 0.0 && first >= reflectance(cos_in, cos_out, eta) {
                // Refraction squeezes or spreads the beam, and radiance with it.
                let direction = normal.scale_add(fma(eta, cos_in, -cos_out), incoming * eta);
                Scatter { direction, weight: eta * eta }
            } else {
                Scatter { direction: mirrored, weight: 1.0 }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn glass_reflects_as_the_textbooks_say() {
        assert!((reflectance(1.0, 1.0, 1.0 / 1.5) - 0.04).abs() < 1e-6);
        // At Brewster's angle only the s-polarised half reflects.
        let (sine, cosine) = 1.5f32.atan().sin_cos();
        assert!((reflectance(cosine, sine, 1.0 / 1.5) - 0.5 * (1.25f32 / 3.25).powi(2)).abs() < 1e-6);
    }
}
