//! The difference alone, as a picture.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Comparison, Mark, NOT_FINITE_COLOR, ramp};
use crate::job::Picture;

/// Keeps a relative difference finite in the dark.
const DARK_FLOOR: f32 = 0.01;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum DifferenceKind {
    #[default]
    Absolute,
    Signed,
    Relative,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct DifferenceView {
    pub(crate) kind: DifferenceKind,
    /// The scale ends at a difference of one over this.
    pub(crate) gain: f32,
}

impl DifferenceKind {
    /// The difference in each channel, in linear light.
    pub(crate) fn between(self, reference: [f32; 3], other: [f32; 3]) -> [f32; 3] {
        std::array::from_fn(|channel| {
            let gap = other[channel] - reference[channel];
            match self {
                Self::Absolute => gap.abs(),
                Self::Signed => gap,
                Self::Relative => gap.abs() / (reference[channel].abs() + DARK_FLOOR),
            }
        })
    }

    /// The colour at a fraction of the scale, which for `Signed` starts at -1.
    pub(crate) fn color(self, fraction: f32) -> [u8; 4] {
        if self == Self::Signed { ramp::signed(fraction) } else { ramp::magnitude(fraction) }
    }
}

impl DifferenceView {
    /// Black where the pictures agree; elsewhere the colour of the channel that differs most.
    pub(crate) fn draw(self, reference: &Picture, other: &Picture, comparison: &Comparison) -> Picture {
        let color = |(index, mark): (usize, &Mark)| match *mark {
            Mark::SAME => [0, 0, 0, 255],
            Mark::NOT_FINITE => NOT_FINITE_COLOR,
            _ => {
                let gaps = self.kind.between(reference.linear(index), other.linear(index));
                let widest = gaps
                    .into_iter()
                    .fold(0f32, |widest, gap| if gap.abs() > widest.abs() { gap } else { widest });
                self.kind.color(widest * self.gain)
            }
        };
        Picture::new(comparison.size, comparison.marks.par_iter().enumerate().map(color).collect())
    }
}
