//! Arithmetic that gives the same bits as `shaders/math.cl`: only `+`, `-`, `*` and fused multiply-add.

use std::ops::{Add, Mul, Neg, Sub};

use super::lanes::{Floats, Spread, Words, choose};

/// The least argument for a root: well clear of the denormals, which some devices flush to zero.
const TINY: f32 = power_of_two(-120);

pub(super) const fn power_of_two(exponent: i32) -> f32 {
    f32::from_bits(((exponent + 127) as u32) << 23)
}

#[inline(always)]
pub(super) fn fma<F: Floats + Spread<B> + Spread<C>, B, C>(a: F, b: B, c: C) -> F {
    a.fused(a.spread(b), a.spread(c))
}

#[inline(always)]
pub(super) fn larger<F: Floats + Spread<T>, T: Copy>(a: F, b: T) -> F {
    choose(a.above(b), a, b)
}

/// A first guess from the bits, within 4%, then Newton steps, which each square the error.
#[inline(always)]
pub(super) fn inverse_root<F: Floats>(x: F) -> F {
    let x = larger(x, TINY);
    let half_x = x * 0.5;
    let mut y = F::with_bits((x.bits() >> 1).subtracted_from(0x5F37_5A86));
    for _ in 0..3 {
        y = fma(y, fma(-(half_x * y), y, 0.5), y);
    }
    y
}

#[inline(always)]
pub(super) fn root<F: Floats>(x: F) -> F {
    larger(x, TINY) * inverse_root(x)
}

#[inline(always)]
pub(super) fn reciprocal<F: Floats>(x: F) -> F {
    let mut y = F::with_bits(x.bits().subtracted_from(0x7EF3_11C7));
    for _ in 0..3 {
        y = fma(y, fma(-x, y, 1.0), y);
    }
    y
}

/// Taylor series on half the angle, where they converge well, then the double-angle formulas.
#[inline(always)]
pub(super) fn point_on_circle<F: Floats>(turn: F) -> (F, F) {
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
fn polynomial<F: Floats>(highest_first: &[f32], x: F) -> F {
    let mut value = x.spread(highest_first[0]);
    for coefficient in &highest_first[1..] {
        value = fma(x, value, *coefficient);
    }
    value
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Vec3<F> {
    pub(super) x: F,
    pub(super) y: F,
    pub(super) z: F,
}

#[inline(always)]
pub(super) const fn vec3<F>(x: F, y: F, z: F) -> Vec3<F> {
    Vec3 { x, y, z }
}

impl<F: Floats> Vec3<F> {
    #[inline(always)]
    pub(super) fn splat(value: F) -> Self {
        vec3(value, value, value)
    }

    /// The first three of `values`, the same in every lane.
    #[inline(always)]
    pub(super) fn uniform(token: F::Token, values: &[f32]) -> Self {
        vec3(F::splat(token, values[0]), F::splat(token, values[1]), F::splat(token, values[2]))
    }

    #[inline(always)]
    pub(super) fn choose(mask: F::Mask, a: Self, b: Self) -> Self {
        vec3(choose(mask, a.x, b.x), choose(mask, a.y, b.y), choose(mask, a.z, b.z))
    }

    /// Zero in the other lanes.
    #[inline(always)]
    pub(super) fn only_in(self, lanes: F::Mask) -> Self {
        Self::choose(lanes, self, Self::splat(self.x.spread(0.0)))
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
    pub(super) fn scale_add(self, scale: F, addend: Self) -> Self {
        self.mul_add(Self::splat(scale), addend)
    }

    #[inline(always)]
    pub(super) fn dot(self, other: Self) -> F {
        fma(self.z, other.z, fma(self.y, other.y, self.x * other.x))
    }

    #[inline(always)]
    pub(super) fn unit(self) -> Self {
        self * inverse_root(self.dot(self))
    }

    #[inline(always)]
    pub(super) fn to_array(self) -> [F; 3] {
        [self.x, self.y, self.z]
    }
}

macro_rules! componentwise {
    ($($operator:ident :: $method:ident),*) => {$(
        impl<F: Floats> $operator for Vec3<F> {
            type Output = Self;
            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                vec3(self.x.$method(other.x), self.y.$method(other.y), self.z.$method(other.z))
            }
        }
    )*};
}

componentwise!(Add::add, Sub::sub, Mul::mul);

impl<F: Floats> Mul<F> for Vec3<F> {
    type Output = Self;
    #[inline(always)]
    fn mul(self, scale: F) -> Self {
        self * Self::splat(scale)
    }
}

impl<F: Floats> Neg for Vec3<F> {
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
