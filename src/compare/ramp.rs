//! Colour scales for differences.

use super::Mark;
use crate::job::along;

/// On no scale, so that NaN and infinity stand out.
pub(crate) const NOT_FINITE_COLOR: [u8; 4] = [0, 255, 220, 255];

/// Even the mildest is bright enough to see against a dark picture.
const HEAT: [[u8; 3]; 5] = [[96, 86, 255], [200, 60, 210], [255, 80, 80], [255, 170, 30], [255, 255, 170]];
const NEGATIVE: [[u8; 3]; 3] = [[20, 40, 110], [50, 130, 255], [210, 235, 255]];
const POSITIVE: [[u8; 3]; 3] = [[100, 35, 15], [255, 120, 40], [255, 235, 200]];
const MAGNITUDE: [[u8; 3]; 5] =
    [[45, 25, 105], [150, 40, 140], [235, 80, 70], [255, 170, 30], [255, 255, 170]];

/// From 0 to 1.
pub(super) fn magnitude(fraction: f32) -> [u8; 4] {
    along(&MAGNITUDE, fraction)
}

/// From -1 to 1.
pub(super) fn signed(fraction: f32) -> [u8; 4] {
    along(if fraction < 0.0 { &NEGATIVE } else { &POSITIVE }, fraction.abs())
}

impl Mark {
    /// Its colour on the heat map, by the logarithm of the difference.
    pub(crate) fn color(self) -> [u8; 4] {
        self.levels().map_or(NOT_FINITE_COLOR, |levels| along(&HEAT, (1.0 + f32::from(levels)).log2() / 8.0))
    }
}
