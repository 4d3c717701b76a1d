//! Differences in a kernel's buffers, apart from what its picture shows.

use crate::job::Table;
use crate::words::grouped;

#[derive(Clone, Debug, serde::Serialize)]
pub(crate) struct TableDifference {
    pub(crate) name: String,
    pub(crate) differing_items: u64,
    pub(crate) first_item: usize,
}

impl std::fmt::Display for TableDifference {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(
            f,
            "`{}` differs in {} of its items, from item {}",
            self.name,
            grouped(self.differing_items),
            self.first_item
        )
    }
}

impl TableDifference {
    /// A tolerated level is 1 for bytes, and for floats 1/255 of the value, or of 1 if that is more.
    pub(crate) fn of(reference: &Table, other: &Table, tolerance: Option<f32>) -> Option<Self> {
        if reference.columns != other.columns || reference.bytes == other.bytes {
            return None;
        }
        let is_tolerated = |a: &[u8], b: &[u8], levels: f32| {
            reference.columns.iter().all(|column| {
                let (a, b) = (column.value(a), column.value(b));
                let level = match column.scalar {
                    scalar if scalar.is_float() => a.abs().max(1.0) / 255.0,
                    scalar => f64::from(scalar.bytes() == 1),
                };
                a == b || (a.is_nan() && b.is_nan()) || (a - b).abs() <= level * f64::from(levels)
            })
        };
        let differs = |(a, b): &(&[u8], &[u8])| {
            !reference.are_alike(a, b) && !tolerance.is_some_and(|levels| is_tolerated(a, b, levels))
        };
        let mut differing = reference.rows().zip(other.rows()).enumerate().filter(|(_, rows)| differs(rows));
        let (first_item, _) = differing.next()?;
        Some(Self { name: other.name.clone(), differing_items: 1 + differing.count() as u64, first_item })
    }
}
