//! A kernel's buffer as numbers, and as a picture.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::{Picture, Size, Tone};
use crate::kernel::{Argument, Format, Output, Rows, Scalar};
use crate::scene::pod_bytes;

/// One row for each item. Padding is left out, since a kernel may write anything there.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Table {
    pub(crate) name: String,
    pub(crate) columns: Vec<Column>,
    #[serde(with = "pod_bytes")]
    pub(crate) bytes: Vec<u8>,
    pub(crate) is_shown: bool,
    /// How many bytes the kernel changed before the buffer's start, and after its end.
    pub(crate) overrun: [usize; 2],
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Column {
    pub(crate) name: String,
    pub(crate) scalar: Scalar,
    offset: usize,
}

impl Column {
    #[inline]
    pub(crate) fn cell<'a>(&self, row: &'a [u8]) -> &'a [u8] {
        &row[self.offset..self.offset + self.scalar.bytes()]
    }

    #[inline]
    pub(crate) fn value(&self, row: &[u8]) -> f64 {
        self.scalar.read(self.cell(row))
    }
}

impl Table {
    /// With `output`, a row is a pixel: a packed one is split into its bytes, and a run of plain numbers is joined.
    pub(crate) fn of(argument: &Argument, mut bytes: Vec<u8>, output: Option<&Output>) -> Self {
        let layout = &argument.layout;
        let is_packed = matches!(layout.first_scalar(), Scalar::Int | Scalar::Uint) && layout.lanes() == 1;
        let lanes = |name: &str, scalar, count: usize| {
            let name = |lane: usize| match count {
                1 => name.to_owned(),
                _ if count <= 4 => format!("{name}.{}", ["x", "y", "z", "w"][lane]),
                _ => format!("{name}[{lane}]"),
            };
            Vec::from_iter((0..count).map(|lane| (name(lane), scalar)))
        };
        let names = match output {
            Some(Output { format: Format::Color, channels: 1, .. }) if is_packed => {
                lanes("", Scalar::Uchar, 4)
            }
            Some(Output { channels: channels @ 2.., .. }) => lanes("", layout.first_scalar(), *channels),
            _ if layout.leaves.is_empty() => lanes("", Scalar::Uchar, 1),
            _ => {
                let spans: Vec<_> = layout.leaves.iter().map(|leaf| leaf.offset..leaf.end()).collect();
                if spans.iter().map(|span| span.len()).sum::<usize>() != layout.bytes {
                    let items = bytes.chunks_exact(layout.bytes);
                    bytes = items
                        .flat_map(|item| spans.iter().flat_map(|span| &item[span.clone()]))
                        .copied()
                        .collect();
                }
                layout.leaves.iter().flat_map(|leaf| lanes(&leaf.path, leaf.scalar, leaf.lanes)).collect()
            }
        };
        let mut end = 0;
        let column = |(name, scalar): (String, Scalar)| {
            end += scalar.bytes();
            Column { name: name.trim_start_matches('.').into(), scalar, offset: end - scalar.bytes() }
        };
        let columns = names.into_iter().map(column).collect();
        Self {
            name: argument.parameter.name.clone(),
            columns,
            bytes,
            is_shown: output.is_some(),
            overrun: [0; 2],
        }
    }

    pub(crate) fn row_bytes(&self) -> usize {
        self.columns.iter().map(|column| column.offset + column.scalar.bytes()).max().unwrap_or(1)
    }

    pub(crate) fn rows(&self) -> std::slice::ChunksExact<'_, u8> {
        self.bytes.chunks_exact(self.row_bytes())
    }

    /// Whether two rows hold the same numbers; NaNs count as alike.
    pub(crate) fn are_alike(&self, a: &[u8], b: &[u8]) -> bool {
        let is_same = |column: &Column| {
            column.cell(a) == column.cell(b) || (column.value(a).is_nan() && column.value(b).is_nan())
        };
        a == b || self.columns.iter().all(is_same)
    }

    /// The picture after `launches` launches. Where the buffer is too short for it, it is black.
    pub(crate) fn picture(&self, output: &Output, size: Size, launches: u32) -> Picture {
        let row_bytes = self.row_bytes();
        let row = |pixel: usize| {
            let start = output.row_of(size, pixel) * row_bytes;
            self.bytes.get(start..start + row_bytes)
        };
        let is_color = output.format == Format::Color;
        let channels = match (self.columns.len(), output.order.positions()) {
            (4.., [red, green, blue, _]) if is_color => [red, green, blue],
            (3, [red, _, blue, _]) if is_color => {
                if red < blue {
                    [0, 1, 2]
                } else {
                    [2, 1, 0]
                }
            }
            _ => [0; 3],
        };
        let columns = channels.map(|index| &self.columns[index]);
        let pixels = (0..size.pixels()).into_par_iter();
        if is_color && columns[0].scalar.bytes() == 1 && output.white == 255.0 && output.gamma == 1.0 {
            let levels = |row: &[u8]| columns.map(|column| column.cell(row)[0]);
            let opaque = |[red, green, blue]: [u8; 3]| [red, green, blue, 255];
            return Picture::new(
                size,
                pixels.map(|pixel| opaque(row(pixel).map_or([0; 3], levels))).collect(),
            );
        }
        let divisor =
            if is_color { output.white } else { 1.0 } * if output.is_sum { launches as f32 } else { 1.0 };
        let values = |row: &[u8]| columns.map(|column| column.value(row) as f32 / divisor);
        let floats: Vec<[f32; 3]> = pixels.map(|pixel| row(pixel).map_or([0.0; 3], values)).collect();
        let mut picture = Picture::toned(size, floats, |floats| {
            if is_color { Tone::Gamma(output.gamma) } else { Tone::spanning(floats) }
        });
        if is_color && !columns[0].scalar.is_float() && output.white == 255.0 {
            picture = Picture::new(size, picture.pixels);
        }
        picture
    }
}

impl Output {
    /// Which row of the shown table is at `pixel`, and the other way round.
    #[inline]
    pub(crate) fn row_of(&self, size: Size, pixel: usize) -> usize {
        let width = size.width as usize;
        match self.rows {
            Rows::Top => pixel,
            Rows::Bottom => (size.height as usize - 1).saturating_sub(pixel / width) * width + pixel % width,
        }
    }
}
