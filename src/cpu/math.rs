//! Arithmetic that gives the same bits as `shaders/math.cl`: only `+`, `-`, `*` and fused multiply-add.

use std::ops::{Add, Mul, Neg, Sub};

/// The least argument for a root: well clear of the denormals, which some devices flush to zero.
const TINY: f32 = power_of_two(-120);

pub(super) const fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) as u32) << 23)
}

#[inline(always)]
pub(super) fn fma(a: f32, b: f32, c: f32) -> f32 {
    a.mul_add(b, c)
}

#[inline(always)]
pub(super) fn larger(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
pub(super) fn smaller(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

/// A first guess from the bits, within 4%, then Newton steps, which each square the error.
#[inline(always)]
pub(super) fn inverse_root(x: f32) -> f32 {
    let x = larger(x, TINY);
    let half_x = 0.5 * x;
    let mut y = f32::from_bits(0x5F37_5A86_u32.wrapping_sub(x.to_bits() >> 1));
    for _ in 0..3 {
        y = fma(y, fma(-(half_x * y), y, 0.5), y);
    }
    y
}

#[inline(always)]
pub(super) fn root(x: f32) -> f32 {
    larger(x, TINY) * inverse_root(x)
}

#[inline(always)]
pub(super) fn reciprocal(x: f32) -> f32 {
    let mut y = f32::from_bits(0x7EF3_11C7_u32.wrapping_sub(x.to_bits()));
    for _ in 0..3 {
        y = fma(y, fma(-x, y, 1.0), y);
    }
    y
}

/// Taylor series on half the angle, where they converge well, then the double-angle formulas.
#[inline(always)]
pub(super) fn point_on_circle(turn: f32) -> (f32, f32) {
    const SINE: [f32; 6] =
        [-1.0 / 39_916_800.0, 1.0 / 362_880.0, -1.0 / 5040.0, 1.0 / 120.0, -1.0 / 6.0, 1.0];
    const COSINE: [f32; 7] =
        [1.0 / 479_001_600.0, -1.0 / 3_628_800.0, 1.0 / 40320.0, -1.0 / 720.0, 1.0 / 24.0, -0.5, 1.0];
    let angle = (turn - 0.5) * std::f32::consts::PI;
    let sine = polynomial(&SINE, angle * angle) * angle;
    let cosine = polynomial(&COSINE, angle * angle);
    (fma(cosine, cosine, -(sine * sine)), (sine + sine) * cosine)
}

#[inline(always)]
fn polynomial(highest_first: &[f32], x: f32) -> f32 {
    let mut value = highest_first[0];
    for coefficient in &highest_first[1..] {
        value = fma(x, value, *coefficient);
    }
    value
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Vec3 {
    pub(super) x: f32,
    pub(super) y: f32,
    pub(super) z: f32,
}

#[inline(always)]
pub(super) const fn vec3(x: f32, y: f32, z: f32) -> Vec3 {
    Vec3 { x, y, z }
}

impl Vec3 {
    pub(super) const ZERO: Self = Self::splat(0.0);

    #[inline(always)]
    pub(super) const fn splat(value: f32) -> Self {
        vec3(value, value, value)
    }

    /// `self * factor + addend`, rounded once.
    #[inline(always)]
    pub(super) fn mul_add(self, factor: Self, addend: Self) -> Self {
        vec3(
            fma(self.x, factor.x, addend.x),
            fma(self.y, factor.y, addend.y),
            fma(self.z, factor.z, addend.z),
        )
    }

    #[inline(always)]
    pub(super) fn scale_add(self, scale: f32, addend: Self) -> Self {
        self.mul_add(Self::splat(scale), addend)
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> f32 {
        fma(self.z, other.z, fma(self.y, other.y, self.x * other.x))
    }

    #[inline(always)]
    pub(super) fn unit(self) -> Self {
        self * inverse_root(self.dot(self))
    }

    #[inline(always)]
    pub(super) fn to_array(self) -> [f32; 3] {
        [self.x, self.y, self.z]
    }
}

impl From<[f32; 3]> for Vec3 {
    #[inline(always)]
    fn from([x, y, z]: [f32; 3]) -> Self {
        vec3(x, y, z)
    }
}

impl From<[f32; 4]> for Vec3 {
    #[inline(always)]
    fn from([x, y, z, _]: [f32; 4]) -> Self {
        vec3(x, y, z)
    }
}

macro_rules! componentwise {
    ($($operator:ident :: $method:ident),*) => {$(
        impl $operator for Vec3 {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                vec3(self.x.$method(other.x), self.y.$method(other.y), self.z.$method(other.z))
            }
        }
    )*};
}

componentwise!(Add::add, Sub::sub, Mul::mul);

impl Mul<f32> for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: f32) -> Self {
        self * Self::splat(scale)
    }
}

impl Neg for Vec3 {
    type Output = Self;
    #[inline(always)]
    fn neg(self) -> Self {
        vec3(-self.x, -self.y, -self.z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn roots_and_reciprocals_are_within_two_ulps() {
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..100_000 {
            let x = (1.0 + random.f32()) * power_of_two(random.i32(-100..100));
            let wide = f64::from(x);
            for (ours, truth) in
                [(root(x), wide.sqrt()), (inverse_root(x), 1.0 / wide.sqrt()), (reciprocal(-x), -1.0 / wide)]
            {
                assert!(
                    ours.to_bits().abs_diff((truth as f32).to_bits()) <= 2,
                    "{x:e}: {ours:e} against {truth:e}"
                );
            }
        }
    }

    #[test]
    fn the_circle_is_round_and_even() {
        for step in 0..10_000 {
            let turn = step as f32 / 10_000.0;
            let (x, y) = point_on_circle(turn);
            let (sine, cosine) = (f64::from(turn - 0.5) * std::f64::consts::TAU).sin_cos();
            assert!((f64::from(x) - cosine).hypot(f64::from(y) - sine) < 1e-6, "at {turn}");
        }
    }
}
