//! `NAME.launch.toml`: what the user says about a kernel, where raydiff would otherwise guess.

mod read;
mod write;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;
use serde::{Deserialize, Serialize};

use super::{Meaning, Scalar};
use crate::scene::pod_bytes;

/// For one buffer or image.
pub(crate) const MAX_BUFFER_BYTES: usize = 1 << 30;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct LaunchFile {
    pub(crate) kernel: Option<String>,
    pub(crate) options: Option<String>,
    pub(crate) size: Option<[u32; 2]>,
    pub(crate) local: Option<Vec<u32>>,
    pub(crate) global: Option<Vec<u32>>,
    /// A built-in scene's name, or a path from the kernel's folder.
    pub(crate) scene: Option<String>,
    /// The built-in mode that draws the same picture, which makes the CPU path a fit reference.
    pub(crate) mode: Option<String>,
    pub(crate) colors: Option<Colors>,
    pub(crate) output: OutputSpec,
    /// By an argument's name, or by `argument.field`.
    pub(crate) args: BTreeMap<String, Given>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct OutputSpec {
    pub(crate) buffer: Option<String>,
    pub(crate) format: Option<Format>,
    pub(crate) channel: Option<Channel>,
    /// How many scalars of a plain buffer make a pixel.
    pub(crate) channels: Option<usize>,
    pub(crate) order: Option<Order>,
    pub(crate) rows: Option<Rows>,
    pub(crate) gamma: Option<f32>,
    /// Whether the buffer holds a sum over frames, to be divided by their number.
    pub(crate) sum: Option<bool>,
    /// The value that is shown as white.
    pub(crate) white: Option<f32>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Given {
    Numbers(Vec<f64>),
    Meaning(Meaning),
    Buffer(BufferSpec),
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct BufferSpec {
    /// The type that `count`, `fill` and `values` speak of, and its lanes, if not the argument's own.
    pub(crate) item: Option<(Scalar, usize)>,
    pub(crate) count: Option<usize>,
    pub(crate) fill: Option<Fill>,
    pub(crate) range: Option<[f64; 2]>,
    pub(crate) values: Option<Vec<f64>>,
    pub(crate) file: Option<DataFile>,
    /// What the scalars of one sphere are, in a buffer of plain numbers.
    pub(crate) fields: Option<Vec<Meaning>>,
    pub(crate) channel: Option<Channel>,
}

/// It may be large, so it is shared, and compared by its hash.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct DataFile {
    pub(crate) name: String,
    hash: u64,
    contents: Arc<Bytes>,
}

#[derive(Debug, Serialize, Deserialize)]
struct Bytes(#[serde(with = "pod_bytes")] Vec<u8>);

impl DataFile {
    fn new(name: String, bytes: Vec<u8>) -> Self {
        Self { name, hash: xxhash_rust::xxh3::xxh3_64(&bytes), contents: Arc::new(Bytes(bytes)) }
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        &self.contents.0
    }
}

impl PartialEq for DataFile {
    fn eq(&self, other: &Self) -> bool {
        (&self.name, self.hash) == (&other.name, other.hash)
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
pub(crate) enum Fill {
    /// All zero
    Zero,
    /// All one
    One,
    /// Floats from 0 to 1 along the buffer; integers count up, modulo 256
    Ramp,
    /// Floats from 0 to 1, integers from 0 to 255; the same on every device
    Random,
    /// Random integers of the whole range, none below 2
    Seeds,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
pub(crate) enum Colors {
    /// The scene's own numbers, from 0 to 1
    Linear,
    /// From 0 to 255, as flat mode shows them
    Levels,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
pub(crate) enum Format {
    /// Colours; a 32-bit integer is a packed pixel
    Color,
    /// Numbers, in false colour
    Field,
}

/// From the lowest byte or the first channel.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
pub(crate) enum Order {
    /// Red first: packed, 0xAABBGGRR
    Rgba,
    /// Blue first: packed, 0xAARRGGBB
    Bgra,
    /// Alpha, then red: packed, 0xBBGGRRAA
    Argb,
    /// Alpha, then blue: packed, 0xRRGGBBAA
    Abgr,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
pub(crate) enum Rows {
    /// Row 0 is the top
    Top,
    /// Row 0 is the bottom, as in OpenGL
    Bottom,
}

/// An RGBA image's channel type.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ValueEnum)]
#[value(rename_all = "snake_case")]
pub(crate) enum Channel {
    UnormInt8,
    UnormInt16,
    SnormInt8,
    SnormInt16,
    HalfFloat,
    Float,
    UnsignedInt8,
    UnsignedInt16,
    UnsignedInt32,
    SignedInt8,
    SignedInt16,
    SignedInt32,
}

impl Channel {
    pub(crate) fn scalar(self) -> Scalar {
        match self {
            Self::UnormInt8 | Self::UnsignedInt8 => Scalar::Uchar,
            Self::UnormInt16 | Self::UnsignedInt16 => Scalar::Ushort,
            Self::SnormInt8 | Self::SignedInt8 => Scalar::Char,
            Self::SnormInt16 | Self::SignedInt16 => Scalar::Short,
            Self::UnsignedInt32 => Scalar::Uint,
            Self::SignedInt32 => Scalar::Int,
            Self::HalfFloat => Scalar::Half,
            Self::Float => Scalar::Float,
        }
    }

    /// How the `read_image` and `write_image` functions that suit it end.
    pub(crate) fn suffix(self) -> &'static str {
        match self {
            Self::UnsignedInt8 | Self::UnsignedInt16 | Self::UnsignedInt32 => "ui",
            Self::SignedInt8 | Self::SignedInt16 | Self::SignedInt32 => "i",
            _ => "f",
        }
    }

    /// As host code spells it.
    pub(crate) fn constant(self) -> String {
        format!("CL_{}", word_for(&self).to_uppercase())
    }
}

impl Order {
    /// Where red, green, blue and alpha are.
    pub(crate) fn positions(self) -> [usize; 4] {
        [[0, 1, 2, 3], [2, 1, 0, 3], [1, 2, 3, 0], [3, 2, 1, 0]][self as usize]
    }
}

/// How a launch file spells `value`.
pub(crate) fn word_for(value: &impl ValueEnum) -> String {
    value.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
}

impl LaunchFile {
    pub(crate) fn path_for(kernel: &Path) -> PathBuf {
        kernel.with_extension("launch.toml")
    }

    pub(crate) fn buffer(&self, argument: &str) -> Option<&BufferSpec> {
        if let Some(Given::Buffer(spec)) = self.args.get(argument) { Some(spec) } else { None }
    }

    /// The names of the files that buffers come from.
    pub(crate) fn data_files(&self) -> impl Iterator<Item = &str> {
        self.args.keys().filter_map(|name| Some(self.buffer(name)?.file.as_ref()?.name.as_str()))
    }
}
