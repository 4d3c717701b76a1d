use std::fmt;
use std::ops::Range;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use crate::scene::Camera;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Settings {
    pub(crate) camera: Camera,
    pub(crate) size: Size,
    /// Samples per pixel to stop at.
    pub(crate) samples: u32,
    /// A path's segments, the camera ray included.
    pub(crate) depth: u32,
    pub(crate) mode: Mode,
    pub(crate) math: Math,
    pub(crate) seed: u32,
    /// For the OpenCL compiler, as the user wrote them.
    pub(crate) options: String,
    /// The work-group's shape, where the user chose one.
    pub(crate) local: Option<Size>,
    /// For one launch, where the user chose one.
    pub(crate) timeout: Option<Duration>,
}

impl Settings {
    pub(crate) const DEFAULT_SIZE: Size = Size { width: 640, height: 360 };
    pub(crate) const MAX_SAMPLES: u32 = 1 << 20;
    /// With `MAX_SAMPLES`, this keeps a pixel's count of rays within 32 bits.
    pub(crate) const MAX_DEPTH: u32 = 1024;

    pub(crate) fn new(camera: Camera) -> Self {
        Self {
            camera,
            size: Self::DEFAULT_SIZE,
            samples: 64,
            depth: 8,
            mode: Mode::Path,
            math: Math::Exact,
            seed: 0,
            options: String::new(),
            local: None,
            timeout: None,
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Mode {
    /// The nearest sphere's colour, unlit
    Flat,
    /// That colour times the cosine between the ray and the normal
    Shaded,
    /// Path tracing with light sampling
    Path,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Math {
    /// The same bits on every device
    Exact,
    /// Each vendor's native functions and relaxed maths; the CPU path stays exact
    Fast,
}

impl fmt::Display for Mode {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

impl fmt::Display for Math {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.serialize(f)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Size {
    pub(crate) width: u32,
    pub(crate) height: u32,
}

impl Size {
    /// A little more than an 8K screen.
    pub(crate) const MAX_PIXELS: u64 = 40_000_000;
    /// Beyond this, a float cannot hold a pixel's centre.
    const MAX_SIDE: u64 = 1 << 23;

    pub(crate) fn checked(width: u64, height: u64) -> Result<Self, String> {
        if width == 0 || height == 0 {
            Err(format!("{width}x{height} has no pixels"))
        } else if width.saturating_mul(height) > Self::MAX_PIXELS {
            Err(format!("{width}x{height} is over the limit of {} pixels", Self::MAX_PIXELS))
        } else if width.max(height) > Self::MAX_SIDE {
            Err(format!("{width}x{height} is over the limit of {} pixels along a side", Self::MAX_SIDE))
        } else {
            Ok(Self { width: width as u32, height: height as u32 })
        }
    }

    /// A work-group: two sides, or a length.
    pub(crate) fn parse_group(text: &str) -> Result<Self, String> {
        text.trim().parse().map_or_else(|_| text.parse(), |length| Self::checked(length, 1))
    }

    pub(crate) fn pixels(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// Divides both sides, rounding up.
    pub(crate) fn shrunk(self, factor: u32) -> Self {
        Self { width: self.width.div_ceil(factor), height: self.height.div_ceil(factor) }
    }

    /// The largest size of this shape within `bounds`.
    pub(crate) fn fitted(self, bounds: Self) -> Self {
        let scale = (f64::from(bounds.width) / f64::from(self.width))
            .min(f64::from(bounds.height) / f64::from(self.height));
        let side = |length: u32| ((f64::from(length) * scale).round() as u32).max(1);
        Self { width: side(self.width), height: side(self.height) }
    }

    pub(crate) fn shrunk_to_fit(self, bounds: Self) -> Self {
        if self.width <= bounds.width && self.height <= bounds.height { self } else { self.fitted(bounds) }
    }

    /// The columns and the rows of this size that lie under `pixel` when it is shown at size `shown`.
    pub(crate) fn under(self, [x, y]: [u32; 2], shown: Self) -> [Range<usize>; 2] {
        [(x, self.width, shown.width), (y, self.height, shown.height)].map(|(at, own, shown)| {
            let edge = |at: u32| (u64::from(at) * u64::from(own) / u64::from(shown)) as usize;
            edge(at)..edge(at + 1).max(edge(at) + 1)
        })
    }

    pub(crate) fn index_of(self, [x, y]: [u32; 2]) -> Option<usize> {
        (x < self.width && y < self.height).then(|| y as usize * self.width as usize + x as usize)
    }

    pub(crate) fn pixel_at(self, index: usize) -> [u32; 2] {
        [(index % self.width as usize) as u32, (index / self.width as usize) as u32]
    }
}

impl FromStr for Size {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let sides = text.split_once(['x', 'X', '×']).map(|(w, h)| (w.trim().parse(), h.trim().parse()));
        match sides {
            Some((Ok(width), Ok(height))) => Self::checked(width, height),
            _ => Err("write a width and a height, such as 640x360".into()),
        }
    }
}

impl fmt::Display for Size {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}x{}", self.width, self.height)
    }
}
