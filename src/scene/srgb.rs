//! Linear light to 8-bit sRGB by comparisons alone, which every device does alike.

use std::sync::LazyLock;

/// Entry `n` is the least value that shows as level `n`.
pub(crate) static THRESHOLDS: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| to_linear(level as f64 - 0.5)));

/// Entry `n` is the linear value of level `n`.
pub(crate) static LEVELS: LazyLock<[f32; 256]> =
    LazyLock::new(|| std::array::from_fn(|level| to_linear(level as f64)));

/// Floats that agree above this bit lie less than one level apart.
const BUCKET_SHIFT: u32 = 15;
const DARKEST: f32 = 1.0 / 8192.0;

/// The level at which each bucket of floats from `DARKEST` to 1 starts.
static BUCKET_LEVELS: LazyLock<Vec<u8>> = LazyLock::new(|| {
    (DARKEST.to_bits() >> BUCKET_SHIFT..=1f32.to_bits() >> BUCKET_SHIFT)
        .map(|bucket| f32::from_bits(bucket << BUCKET_SHIFT))
        .map(|start| (THRESHOLDS.partition_point(|threshold| *threshold <= start) - 1) as u8)
        .collect()
});

/// The linear value of a level from 0 to 255.
fn to_linear(level: f64) -> f32 {
    let encoded = level / 255.0;
    (if encoded <= 0.04045 { encoded / 12.92 } else { libm::pow((encoded + 0.055) / 1.055, 2.4) }) as f32
}

/// NaN shows as 0.
#[inline]
pub(crate) fn to_level(linear: f32) -> u8 {
    let clamped = if linear > DARKEST { linear.min(1.0) } else { DARKEST };
    let level = BUCKET_LEVELS[((clamped.to_bits() - DARKEST.to_bits()) >> BUCKET_SHIFT) as usize];
    level + u8::from(level < 255 && clamped >= THRESHOLDS[usize::from(level) + 1])
}

#[inline]
pub(crate) fn to_pixel([red, green, blue]: [f32; 3]) -> [u8; 4] {
    [to_level(red), to_level(green), to_level(blue), 255]
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn levels_change_exactly_at_the_thresholds() {
        for level in 1..=255 {
            let threshold = THRESHOLDS[usize::from(level)];
            assert_eq!((to_level(threshold.next_down()), to_level(threshold)), (level - 1, level));
            assert_eq!(to_level(to_linear(level.into())), level);
        }
        assert_eq!([f32::NAN, -1.0, 0.5, 7.0, f32::INFINITY].map(to_level), [0, 0, 188, 255, 255]);
    }
}
