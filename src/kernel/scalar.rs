//! OpenCL's number types, as bytes.

use exr::prelude::f16;
use serde::{Deserialize, Serialize};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Scalar {
    Char,
    Uchar,
    Short,
    Ushort,
    Int,
    Uint,
    Long,
    Ulong,
    Half,
    Float,
    Double,
}

macro_rules! for_each_type {
    ($scalar:expr, $action:ident, half => $half:expr) => {
        match $scalar {
            Scalar::Char => $action!(i8),
            Scalar::Uchar => $action!(u8),
            Scalar::Short => $action!(i16),
            Scalar::Ushort => $action!(u16),
            Scalar::Int => $action!(i32),
            Scalar::Uint => $action!(u32),
            Scalar::Long => $action!(i64),
            Scalar::Ulong => $action!(u64),
            Scalar::Half => $half,
            Scalar::Float => $action!(f32),
            Scalar::Double => $action!(f64),
        }
    };
}

impl Scalar {
    /// A built-in type's scalar and its number of lanes.
    pub(crate) fn named(name: &str) -> Option<(Self, usize)> {
        let stem = name.trim_end_matches(|digit: char| digit.is_ascii_digit());
        let lanes = if stem == name {
            1
        } else {
            name[stem.len()..].parse().ok().filter(|lanes| [2, 3, 4, 8, 16].contains(lanes))?
        };
        let scalar = match stem {
            "char" | "signed char" => Self::Char,
            "uchar" | "unsigned char" | "bool" => Self::Uchar,
            "short" | "short int" => Self::Short,
            "ushort" | "unsigned short" | "unsigned short int" => Self::Ushort,
            "int" | "signed" | "signed int" | "atomic_int" => Self::Int,
            "uint" | "unsigned" | "unsigned int" | "atomic_uint" => Self::Uint,
            "long" | "long int" | "intptr_t" | "ptrdiff_t" => Self::Long,
            "ulong" | "unsigned long" | "unsigned long int" | "size_t" | "uintptr_t" => Self::Ulong,
            "half" => Self::Half,
            "float" => Self::Float,
            "double" => Self::Double,
            _ => return None,
        };
        Some((scalar, lanes))
    }

    pub(crate) fn bytes(self) -> usize {
        macro_rules! size {
            ($type:ty) => {
                size_of::<$type>()
            };
        }
        for_each_type!(self, size, half => 2)
    }

    pub(crate) fn is_float(self) -> bool {
        matches!(self, Self::Half | Self::Float | Self::Double)
    }

    /// The least and the greatest finite value.
    pub(crate) fn range(self) -> [f64; 2] {
        macro_rules! range {
            ($type:ty) => {
                [<$type>::MIN as f64, <$type>::MAX as f64]
            };
        }
        for_each_type!(self, range, half => [f16::MIN.to_f64(), f16::MAX.to_f64()])
    }

    /// Reads from the start of `bytes`.
    #[inline]
    pub(crate) fn read(self, bytes: &[u8]) -> f64 {
        macro_rules! read {
            ($type:ty) => {
                bytemuck::pod_read_unaligned::<$type>(&bytes[..size_of::<$type>()]) as f64
            };
        }
        for_each_type!(self, read, half => f16::from_le_bytes([bytes[0], bytes[1]]).to_f64())
    }

    /// Writes to the start of `bytes`. Integers saturate.
    #[inline]
    pub(crate) fn write(self, value: f64, bytes: &mut [u8]) {
        macro_rules! write {
            ($type:ty) => {
                bytes[..size_of::<$type>()].copy_from_slice(&(value as $type).to_le_bytes())
            };
        }
        for_each_type!(self, write, half => bytes[..2].copy_from_slice(&f16::from_f64(value).to_le_bytes()));
    }

    /// The value at the start of `bytes`, with every digit.
    pub(crate) fn show(self, bytes: &[u8]) -> String {
        macro_rules! show {
            ($type:ty) => {
                format!("{:?}", bytemuck::pod_read_unaligned::<$type>(&bytes[..size_of::<$type>()]))
            };
        }
        for_each_type!(self, show, half => self.read(bytes).to_string())
    }
}

impl std::fmt::Display for Scalar {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(f)
    }
}
