use std::sync::Arc;
use std::time::Duration;

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Job, Size, Table, Tone};
use crate::scene::{pod_bytes, srgb};

/// A picture, with what produced it.
#[derive(Debug)]
pub(crate) struct Frame {
    pub(crate) job: Arc<Job>,
    /// Counts the jobs of one lineup.
    pub(crate) revision: u64,
    pub(crate) samples: u32,
    pub(crate) picture: Arc<Picture>,
    pub(crate) timing: Timing,
    /// Drawn smaller than the job asks, to keep up with the camera.
    pub(crate) is_preview: bool,
}

/// Pixels in rows, top row first.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Picture {
    pub(crate) size: Size,
    /// RGBA as shown; always opaque.
    #[serde(with = "pod_bytes")]
    pub(crate) pixels: Vec<[u8; 4]>,
    /// Linear RGB; empty where it was not read or does not exist.
    #[serde(with = "pod_bytes")]
    pub(crate) floats: Vec<[f32; 3]>,
    pub(crate) tone: Tone,
    /// The buffers that a user's kernel can write; read together with the floats.
    pub(crate) tables: Vec<Table>,
}

impl Picture {
    pub(crate) fn new(size: Size, pixels: Vec<[u8; 4]>) -> Self {
        Self { size, pixels, floats: Vec::new(), tone: Tone::Srgb, tables: Vec::new() }
    }

    pub(crate) fn from_floats(size: Size, floats: Vec<[f32; 3]>) -> Self {
        Self::toned(size, floats, |_| Tone::Srgb)
    }

    pub(crate) fn toned(size: Size, floats: Vec<[f32; 3]>, tone: impl FnOnce(&[[f32; 3]]) -> Tone) -> Self {
        let tone = tone(&floats);
        let pixels = floats.par_iter().map(|floats| tone.pixel(*floats)).collect();
        Self { floats, tone, ..Self::new(size, pixels) }
    }

    pub(crate) fn shown_table(&self) -> Option<&Table> {
        self.tables.iter().find(|table| table.is_shown)
    }

    pub(crate) fn has_floats(&self) -> bool {
        !self.floats.is_empty()
    }

    /// Whether it has as many pixels as it says, which a worker is not trusted to ensure.
    pub(crate) fn is_whole(&self) -> bool {
        self.pixels.len() == self.size.pixels() && [0, self.pixels.len()].contains(&self.floats.len())
    }

    pub(crate) fn byte_count(&self) -> usize {
        size_of_val(self.pixels.as_slice())
            + size_of_val(self.floats.as_slice())
            + self.tables.iter().map(|table| table.bytes.len()).sum::<usize>()
    }

    /// A pixel's light: its floats, or else its 8-bit levels decoded.
    pub(crate) fn linear(&self, index: usize) -> [f32; 3] {
        let decoded =
            || std::array::from_fn(|channel| srgb::LEVELS[usize::from(self.pixels[index][channel])]);
        self.floats.get(index).copied().unwrap_or_else(decoded)
    }

    /// The 8-bit picture, brightened by `stops`.
    pub(crate) fn exposed(&self, stops: f32) -> Self {
        if stops == 0.0 {
            return Self::new(self.size, self.pixels.clone());
        }
        let gain = stops.exp2();
        let tone = if self.has_floats() { self.tone } else { Tone::Srgb };
        let expose = |index| tone.pixel(self.linear(index).map(|light| light * gain));
        Self::new(self.size, (0..self.pixels.len()).into_par_iter().map(expose).collect())
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct Timing {
    /// Tracing all samples so far, by the device's own clock.
    pub(crate) kernel: Duration,
    /// Converting and reading this one picture.
    pub(crate) read_back: Duration,
    /// 0 where they are not counted.
    pub(crate) rays: u64,
}

impl Timing {
    pub(crate) fn rays_per_second(&self) -> Option<f64> {
        (self.rays > 0 && !self.kernel.is_zero()).then(|| self.rays as f64 / self.kernel.as_secs_f64())
    }
}

/// What a compiler was given and what it said, on success too.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Build {
    pub(crate) options: String,
    pub(crate) log: String,
    pub(crate) duration: Duration,
}

/// What a worker has printed.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Output {
    /// Standard output, where a kernel's `printf` goes.
    pub(crate) printed: String,
    /// Standard error, where drivers complain.
    pub(crate) complaints: String,
}
