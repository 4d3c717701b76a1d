//! How floats become the 8-bit pixels that are shown.

use serde::{Deserialize, Serialize};

use crate::scene::srgb;

/// Dark to light, so that it reads in grey too.
const FIELD: [[u8; 3]; 5] = [[18, 22, 72], [36, 92, 160], [36, 165, 150], [160, 215, 90], [255, 245, 170]];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Tone {
    #[default]
    Srgb,
    /// 1 shows numbers from 0 to 1 as they are.
    Gamma(f32),
    /// False colour, for the first channel.
    Field { low: f32, high: f32 },
}

/// The colour at a fraction, from 0 to 1, of a scale.
pub(crate) fn along(stops: &[[u8; 3]], fraction: f32) -> [u8; 4] {
    let position = fraction.clamp(0.0, 1.0) * (stops.len() - 1) as f32;
    let low = (position as usize).min(stops.len() - 2);
    let blend = |channel: usize| {
        let (from, to) = (f32::from(stops[low][channel]), f32::from(stops[low + 1][channel]));
        (from + (to - from) * (position - low as f32) + 0.5) as u8
    };
    [blend(0), blend(1), blend(2), 255]
}

impl Tone {
    /// A field whose ends are round, so that devices which nearly agree get the same scale.
    pub(super) fn spanning(floats: &[[f32; 3]]) -> Self {
        let finite = floats.iter().map(|pixel| pixel[0]).filter(|value| value.is_finite());
        let (low, high) = finite.fold((0f32, 0f32), |(low, high), value| (low.min(value), high.max(value)));
        let round = |size: f32| {
            if size == 0.0 { 0.0 } else { libm::exp2f(libm::log2f(size * 0.99).ceil()).min(f32::MAX) }
        };
        Self::Field { low: 0.0 - round(-low), high: if low == high { 1.0 } else { round(high) } }
    }

    #[inline]
    pub(crate) fn pixel(self, floats: [f32; 3]) -> [u8; 4] {
        match self {
            Self::Srgb => srgb::to_pixel(floats),
            Self::Gamma(gamma) => {
                let encoded =
                    floats.map(|value| if gamma == 1.0 { value } else { libm::powf(value, 1.0 / gamma) });
                let [red, green, blue] = encoded.map(|value| (value * 255.0 + 0.5) as u8);
                [red, green, blue, 255]
            }
            Self::Field { .. } if floats[0].is_nan() => [0, 0, 0, 255],
            Self::Field { low, high } => along(&FIELD, (floats[0] - low) / (high - low)),
        }
    }
}
