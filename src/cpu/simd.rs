//! Lanes as SIMD vectors, and the choice among instruction sets at run time.

use fearless_simd::{
    Bytes, Level, Select, Simd, SimdBase, SimdFloat, SimdInt, SimdMask, f32x8, f32x16, mask32x8, mask32x16,
    u32x8, u32x16,
};

use super::lanes::{Floats, Mask, Spread, Vector, Words, inlined};

/// Names an instruction set to use in place of the best.
const CHOICE_VARIABLE: &str = "RAYDIFF_SIMD";

/// Work that can be done at any width. All that it calls must be `#[inline(always)]`.
pub(super) trait Work {
    fn run<F: Floats>(self, token: F::Token);
}

/// Each has a fused multiply-add, but for `Scalar`, where the C library may have to stand in.
#[derive(Clone, Copy, Debug)]
pub(super) enum Instructions {
    #[cfg(target_arch = "x86_64")]
    Avx512(fearless_simd::Avx512),
    #[cfg(target_arch = "x86_64")]
    Avx2(fearless_simd::Avx2),
    #[cfg(target_arch = "aarch64")]
    Neon(fearless_simd::Neon),
    Scalar,
}

impl Instructions {
    /// What this processor has, the best first.
    pub(super) fn available() -> Vec<Self> {
        let found = [
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx512().map(Self::Avx512),
            #[cfg(target_arch = "x86_64")]
            Level::new().as_avx2().map(Self::Avx2),
            #[cfg(target_arch = "aarch64")]
            Level::new().as_neon().map(Self::Neon),
            Some(Self::Scalar),
        ];
        found.into_iter().flatten().collect()
    }

    pub(super) fn chosen() -> Self {
        let available = Self::available();
        let Ok(wanted) = std::env::var(CHOICE_VARIABLE) else { return available[0] };
        available.iter().copied().find(|set| set.name().eq_ignore_ascii_case(&wanted)).unwrap_or_else(|| {
            let names: Vec<&str> = available.iter().map(|set| set.name()).collect();
            log::warn!("{CHOICE_VARIABLE} is ignored: on this processor it can be {}", names.join(" or "));
            available[0]
        })
    }

    pub(super) fn name(self) -> &'static str {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(_) => "AVX-512",
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(_) => "AVX2",
            #[cfg(target_arch = "aarch64")]
            Self::Neon(_) => "NEON",
            Self::Scalar => "scalar",
        }
    }

    pub(super) fn run(self, work: impl Work) {
        match self {
            #[cfg(target_arch = "x86_64")]
            Self::Avx512(simd) => run_with::<f32x16<_>>(simd, work),
            #[cfg(target_arch = "x86_64")]
            Self::Avx2(simd) => run_with::<f32x8<_>>(simd, work),
            #[cfg(target_arch = "aarch64")]
            Self::Neon(simd) => run_with::<f32x8<_>>(simd, work),
            Self::Scalar => work.run::<f32>(()),
        }
    }
}

fn run_with<F: Floats<Token: Simd>>(simd: F::Token, work: impl Work) {
    simd.vectorize(
        #[inline(always)]
        || work.run::<F>(simd),
    );
}

macro_rules! vector {
    ($vector:ident of $item:ty, $mask:ident) => {
        impl<S: Simd> Spread<$item> for $vector<S> {
            inlined! { fn spread(self, value: $item) -> Self { SimdBase::splat(self.simd, value) } }
        }

        impl<S: Simd> Vector for $vector<S> {
            const LANES: usize = Self::LEN;
            type Item = $item;
            type Mask = $mask<S>;
            type Token = S;
            inlined! {
                fn token(self) -> S { self.simd }
                fn splat(simd: S, value: $item) -> Self { SimdBase::splat(simd, value) }
                fn from_fn(simd: S, value_of_lane: impl FnMut(usize) -> $item) -> Self {
                    SimdBase::from_fn(simd, value_of_lane)
                }
                fn load(simd: S, items: &[$item]) -> Self { Self::from_slice(simd, &items[..Self::LEN]) }
                fn store(self, items: &mut [$item]) { self.store_slice(&mut items[..Self::LEN]); }
                fn lane(&self, index: usize) -> $item { self[index] }
                fn select(mask: $mask<S>, if_set: Self, otherwise: Self) -> Self { mask.select(if_set, otherwise) }
                fn packed(self, chosen: $mask<S>) -> Self { self.compress(chosen) }
            }
        }
    };
}

macro_rules! width {
    ($lanes:literal: $floats:ident, $words:ident, $mask:ident) => {
        vector!($floats of f32, $mask);
        vector!($words of u32, $mask);

        impl<S: Simd> Mask for $mask<S> {
            inlined! { fn bits(self) -> u32 { self.to_bitmask() as u32 } }
        }

        impl<S: Simd> Floats for $floats<S> {
            type Words = $words<S>;
            type Boxes = f32x8<S>;
            inlined! {
                fn fused(self, factor: Self, addend: Self) -> Self { self.mul_add_precise(factor, addend) }
                fn magnitude(self) -> Self { self.abs() }
                fn is_less(self, other: Self) -> $mask<S> { self.simd_lt(other) }
                fn is_less_or_equal(self, other: Self) -> $mask<S> { self.simd_le(other) }
                fn bits(self) -> $words<S> { self.bitcast() }
                fn with_bits(bits: $words<S>) -> Self { bits.bitcast() }
                fn from_whole(numbers: $words<S>) -> Self { numbers.cast_signed().to_float() }
                fn gather(table: &[[f32; 4]], rows: $words<S>) -> [Self; 4] {
                    let (simd, mut columns) = (rows.simd, [[0.0; $lanes]; 4]);
                    for first in (0..$lanes).step_by(4) {
                        let row = |lane: usize| table[rows[first + lane] as usize];
                        let square = [row(0), row(1), row(2), row(3)];
                        let turned = simd.load_four_interleaved_f32x4(bytemuck::cast_ref(&square));
                        for (column, part) in columns.iter_mut().zip(turned) {
                            part.store_slice(&mut column[first..first + 4]);
                        }
                    }
                    let [x, y, z, w] = &columns;
                    [Self::load(simd, x), Self::load(simd, y), Self::load(simd, z), Self::load(simd, w)]
                }
            }
        }

        impl<S: Simd> Words for $words<S> {
            inlined! {
                fn plus(self, addend: u32) -> Self { self + addend }
                fn times(self, factor: u32) -> Self { self * factor }
                fn subtracted_from(self, minuend: u32) -> Self { self.spread(minuend) - self }
                fn is_same(self, other: Self) -> $mask<S> { self.simd_eq(other) }
                fn signed_min(self, other: Self) -> Self { self.cast_signed().min(other.cast_signed()).bitcast() }
                fn signed_max(self, other: Self) -> Self { self.cast_signed().max(other.cast_signed()).bitcast() }
                fn is_signed_greater(self, other: Self) -> $mask<S> { self.cast_signed().simd_gt(other.cast_signed()) }
                fn least(self) -> u32 { self.reduce_min() }
            }
        }
    };
}

width!(8: f32x8, u32x8, mask32x8);
width!(16: f32x16, u32x16, mask32x16);
