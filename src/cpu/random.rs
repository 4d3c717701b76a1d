//! A 32-bit permuted congruential generator. Each sample of each pixel has a stream of its own.

use super::math::power_of_two;

pub(super) struct Random(u32);

impl Random {
    #[inline(always)]
    pub(super) fn stream(seed: u32, pixel: u32, sample: u32) -> Self {
        let hash = |value| Self(value).bits();
        Self(hash(hash(hash(seed).wrapping_add(pixel)).wrapping_add(sample)))
    }

    #[inline(always)]
    pub(super) fn bits(&mut self) -> u32 {
        self.0 = self.0.wrapping_mul(747_796_405).wrapping_add(2_891_336_453);
        let word = ((self.0 >> ((self.0 >> 28) + 4)) ^ self.0).wrapping_mul(277_803_737);
        (word >> 22) ^ word
    }

    /// From 0 up to but not including 1.
    #[inline(always)]
    pub(super) fn fraction(&mut self) -> f32 {
        (self.bits() >> 8) as f32 * power_of_two(-24)
    }
}
