//! A 32-bit permuted congruential generator. Each sample of each pixel has a stream of its own.

use super::lanes::{Floats, Words};
use super::math::power_of_two;

#[derive(Clone, Copy)]
pub(super) struct Random<F: Floats>(pub(super) F::Words);

impl<F: Floats> Random<F> {
    #[inline(always)]
    pub(super) fn stream(seed: u32, pixel: F::Words, sample: u32) -> Self {
        let of_seed = Random::<f32>(seed).bits();
        let of_pixel = Self(pixel.plus(of_seed)).bits();
        Self(Self(of_pixel.plus(sample)).bits())
    }

    #[inline(always)]
    pub(super) fn bits(&mut self) -> F::Words {
        self.0 = self.0.times(747_796_405).plus(2_891_336_453);
        let word = ((self.0 >> (self.0 >> 28).plus(4)) ^ self.0).times(277_803_737);
        (word >> 22) ^ word
    }

    /// From 0 up to but not including 1.
    #[inline(always)]
    pub(super) fn fraction(&mut self) -> F {
        F::from_whole(self.bits() >> 8) * power_of_two(-24)
    }
}
