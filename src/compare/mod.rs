//! Which pixels of two pictures differ, and by how much.

mod difference_view;
mod finite;
mod heat_map;
mod ramp;
mod tables;
mod trace;

use rayon::prelude::*;

pub(crate) use difference_view::{DifferenceKind, DifferenceView};
pub(crate) use ramp::NOT_FINITE_COLOR;
pub(crate) use tables::TableDifference;
pub(crate) use trace::{PixelTrace, TraceRow};

use crate::job::{Picture, Size};
use crate::words::{self, counted, grouped};

const CHUNK: usize = 1024;

/// How one pixel differs. Marks sort from the mildest to the worst.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, bytemuck::Zeroable)]
pub(crate) struct Mark(u16);

impl Mark {
    /// The same, or within the tolerance.
    pub(crate) const SAME: Self = Self(0);
    /// NaN or infinity on one side only.
    pub(crate) const NOT_FINITE: Self = Self(257);

    pub(crate) fn of_levels(levels: u8) -> Self {
        Self(1 + u16::from(levels))
    }

    /// The largest difference of a channel in 8-bit levels; 0 where only the floats differ.
    fn levels(self) -> Option<u8> {
        self.0.checked_sub(1).and_then(|levels| levels.try_into().ok())
    }
}

#[derive(Debug)]
pub(crate) struct Comparison {
    pub(crate) size: Size,
    /// Floats are compared where both sides have them, otherwise 8-bit values.
    pub(crate) compares_floats: bool,
    pub(crate) marks: Vec<Mark>,
    pub(crate) totals: Totals,
    /// A kernel's buffers that differ in ways that the pictures do not show.
    pub(crate) tables: Vec<TableDifference>,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Totals {
    pub(crate) differing_pixels: u64,
    /// Pixels that differ, but within the tolerance.
    pub(crate) tolerated_pixels: u64,
    pub(crate) max_levels: u8,
    squared_levels: u64,
    pub(crate) max_float: f32,
    pub(crate) max_ulps: u32,
    /// Of the reference, then of the other picture.
    pub(crate) not_finite: [NotFinite; 2],
    /// Pixels that differ, tolerated or not, by the bins of `HISTOGRAM_BINS`.
    pub(crate) histogram: [u64; 9],
    worst: Option<(Mark, u32, std::cmp::Reverse<usize>)>,
}

/// Counts of pixels.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(crate) struct NotFinite {
    pub(crate) nan: u64,
    pub(crate) infinite: u64,
}

/// Each bin's name, and the least difference in levels that falls in it.
pub(crate) const HISTOGRAM_BINS: [(&str, u8); 9] =
    [("<1", 0), ("1", 1), ("2", 2), ("4", 4), ("8", 8), ("16", 16), ("32", 32), ("64", 64), ("128", 128)];

/// NaNs count as alike, since their bits mean nothing and vary between vendors.
pub(crate) fn same_float(a: f32, b: f32) -> bool {
    a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan())
}

/// How many floats lie between two finite ones.
pub(crate) fn ulps(a: f32, b: f32) -> Option<u32> {
    let rank = |x: f32| if x.is_sign_negative() { -1 - (-x).to_bits() as i32 } else { x.to_bits() as i32 };
    (a.is_finite() && b.is_finite()).then(|| rank(a).abs_diff(rank(b)))
}

impl Comparison {
    /// The pictures must be of one size. `tolerance` is in 8-bit levels; with none, any differing bit counts.
    pub(crate) fn of(reference: &Picture, other: &Picture, tolerance: Option<f32>) -> Self {
        assert_eq!(reference.size, other.size);
        let compares_floats = reference.has_floats() && other.has_floats();
        let mut marks: Vec<Mark> = bytemuck::zeroed_vec(reference.size.pixels());
        let compare_chunk = |(chunk, marks): (usize, &mut [Mark])| {
            let range = chunk * CHUNK..chunk * CHUNK + marks.len();
            let floats =
                [reference, other].map(|picture| picture.floats.get(range.clone()).unwrap_or_default());
            let mut totals = Totals { not_finite: floats.map(NotFinite::count), ..Totals::default() };
            let [a, b]: [&[u8]; 2] = match compares_floats {
                true => floats.map(bytemuck::cast_slice),
                false => [reference, other].map(|picture| picture.pixels[range.clone()].as_flattened()),
            };
            if a == b {
                return totals;
            }
            let pixels = [reference, other].map(|picture| &picture.pixels[range.clone()]);
            let floats = compares_floats.then_some(floats);
            if floats.is_none() || totals.not_finite == [NotFinite::default(); 2] {
                return totals.merge(finite::compare(range.start, pixels, floats, tolerance, marks));
            }
            for (at, mark) in marks.iter_mut().enumerate() {
                let floats = floats.map(|sides| sides.map(|side| side[at]));
                *mark = totals.add(range.start + at, pixels.map(|side| side[at]), floats, tolerance);
            }
            totals
        };
        let totals =
            marks.par_chunks_mut(CHUNK).enumerate().map(compare_chunk).reduce(Totals::default, Totals::merge);
        let is_covered = tolerance.is_some() || totals.differing_pixels > 0;
        let tables =
            reference.tables.iter().zip(&other.tables).filter(|(table, _)| !(table.is_shown && is_covered));
        let tables = tables
            .filter_map(|(reference, other)| TableDifference::of(reference, other, tolerance))
            .collect();
        Self { size: reference.size, compares_floats, marks, totals, tables }
    }

    pub(crate) fn agrees(&self) -> bool {
        self.totals.differing_pixels == 0 && self.tables.is_empty()
    }

    pub(crate) fn differs_at(&self, pixel: [u32; 2]) -> bool {
        self.size.index_of(pixel).is_some_and(|index| self.marks[index] != Mark::SAME)
    }

    /// Over all channels of all pixels, in 8-bit levels.
    pub(crate) fn rms_levels(&self) -> f64 {
        (self.totals.squared_levels as f64 / (3 * self.size.pixels()) as f64).sqrt()
    }

    pub(crate) fn worst_pixel(&self) -> Option<[u32; 2]> {
        self.totals.worst.map(|(_, _, index)| self.size.pixel_at(index.0))
    }

    /// The differing pixel after `from` in reading order, or before it, going round at the ends.
    pub(crate) fn next_difference(&self, from: Option<[u32; 2]>, backwards: bool) -> Option<[u32; 2]> {
        let count = self.marks.len();
        let start =
            from.and_then(|pixel| self.size.index_of(pixel)).unwrap_or(if backwards { 0 } else { count - 1 });
        let indices = (1..=count).map(|step| (start + if backwards { count - step } else { step }) % count);
        indices
            .into_iter()
            .find(|index| self.marks[*index] != Mark::SAME)
            .map(|index| self.size.pixel_at(index))
    }

    pub(crate) fn verdict(&self) -> String {
        match (self.totals.differing_pixels, self.totals.tolerated_pixels) {
            (0, _) if !self.tables.is_empty() => "buffers differ".into(),
            (0, 0) => "identical".into(),
            (0, _) => "within tolerance".into(),
            (1, _) => "1 pixel differs".into(),
            (count, _) => format!("{} pixels differ", grouped(count)),
        }
    }

    /// The figures behind the verdict, as phrases.
    pub(crate) fn details(&self) -> Vec<String> {
        let totals = &self.totals;
        let mut details = Vec::new();
        if totals.differing_pixels > 0 {
            let share = 100.0 * totals.differing_pixels as f64 / self.size.pixels() as f64;
            details.push(if share < 0.01 {
                "under 0.01%".into()
            } else {
                format!("{}%", words::short(share))
            });
        }
        if totals.tolerated_pixels > 0 {
            details.push(format!("{} tolerated", counted(totals.tolerated_pixels, "pixel")));
        }
        if totals.differing_pixels + totals.tolerated_pixels > 0 {
            details.push(match totals.max_levels {
                0 => format!("largest under 1 level ({})", counted(totals.max_ulps.into(), "ULP")),
                levels => format!("largest {}", counted(levels.into(), "level")),
            });
            details.push(format!("RMS {}", words::short(self.rms_levels())));
        }
        let [theirs, ours] = totals.not_finite;
        for (kind, theirs, ours) in
            [("NaN", theirs.nan, ours.nan), ("infinite", theirs.infinite, ours.infinite)]
        {
            if theirs + ours > 0 {
                details.push(format!("{} {kind} (reference {})", grouped(ours), grouped(theirs)));
            }
        }
        details.extend(self.tables.iter().map(TableDifference::to_string));
        details
    }

    /// The verdict and its figures on one line.
    pub(crate) fn summary(&self) -> String {
        match self.details().join(", ") {
            details if details.is_empty() => self.verdict(),
            details => format!("{}: {details}", self.verdict()),
        }
    }
}

impl Totals {
    fn add(
        &mut self,
        index: usize,
        [a, b]: [[u8; 4]; 2],
        floats: Option<[[f32; 3]; 2]>,
        tolerance: Option<f32>,
    ) -> Mark {
        let steps = [0, 1, 2].map(|channel| a[channel].abs_diff(b[channel]));
        let levels = steps[0].max(steps[1]).max(steps[2]);
        let (mut differs, mut mark, mut gap) =
            (levels > 0 && floats.is_none(), Mark::of_levels(levels), 0f32);
        if let Some([a, b]) = floats {
            for (a, b) in a.into_iter().zip(b).filter(|(a, b)| !same_float(*a, *b)) {
                differs = true;
                match ulps(a, b) {
                    Some(ulps) => (self.max_ulps, gap) = (self.max_ulps.max(ulps), gap.max((a - b).abs())),
                    None => mark = Mark::NOT_FINITE,
                }
            }
        }
        if !differs {
            return Mark::SAME;
        }
        self.max_levels = self.max_levels.max(levels);
        self.max_float = self.max_float.max(gap);
        self.squared_levels += steps.iter().map(|step| u64::from(*step).pow(2)).sum::<u64>();
        self.histogram[(u8::BITS - levels.leading_zeros()) as usize] += 1;
        if mark != Mark::NOT_FINITE && tolerance.is_some_and(|tolerance| f32::from(levels) <= tolerance) {
            self.tolerated_pixels += 1;
            return Mark::SAME;
        }
        self.differing_pixels += 1;
        self.worst = self.worst.max(Some((mark, gap.to_bits(), std::cmp::Reverse(index))));
        mark
    }

    fn merge(self, other: Self) -> Self {
        Self {
            differing_pixels: self.differing_pixels + other.differing_pixels,
            tolerated_pixels: self.tolerated_pixels + other.tolerated_pixels,
            max_levels: self.max_levels.max(other.max_levels),
            squared_levels: self.squared_levels + other.squared_levels,
            max_float: self.max_float.max(other.max_float),
            max_ulps: self.max_ulps.max(other.max_ulps),
            not_finite: [0, 1].map(|side| NotFinite {
                nan: self.not_finite[side].nan + other.not_finite[side].nan,
                infinite: self.not_finite[side].infinite + other.not_finite[side].infinite,
            }),
            histogram: std::array::from_fn(|bin| self.histogram[bin] + other.histogram[bin]),
            worst: self.worst.max(other.worst),
        }
    }
}

impl NotFinite {
    pub(crate) fn count(floats: &[[f32; 3]]) -> Self {
        if finite::all(floats.as_flattened()) {
            return Self::default();
        }
        let has_nan = |pixel: &&[f32; 3]| pixel.iter().any(|value| value.is_nan());
        let is_infinite =
            |pixel: &&[f32; 3]| !has_nan(pixel) && pixel.iter().any(|value| value.is_infinite());
        Self {
            nan: floats.iter().filter(has_nan).count() as u64,
            infinite: floats.iter().filter(is_infinite).count() as u64,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const SIZE: Size = Size { width: 100, height: 90 };

    pub(super) fn grey_with(changes: &[([u32; 2], f32)]) -> Picture {
        let mut floats = vec![[0.5; 3]; SIZE.pixels()];
        for (pixel, green) in changes {
            floats[SIZE.index_of(*pixel).unwrap()][1] = *green;
        }
        Picture::from_floats(SIZE, floats)
    }

    #[test]
    fn one_bit_counts_unless_there_is_a_tolerance() {
        let changed = grey_with(&[([7, 80], 0.5f32.next_up())]);
        let strict = Comparison::of(&grey_with(&[]), &changed, None);
        assert_eq!(strict.summary(), "1 pixel differs: 0.011%, largest under 1 level (1 ULP), RMS 0");
        assert_eq!(strict.worst_pixel(), Some([7, 80]));
        assert_eq!(Comparison::of(&grey_with(&[]), &changed, Some(0.0)).verdict(), "within tolerance");
        let without_floats = Picture::new(SIZE, changed.pixels);
        assert_eq!(Comparison::of(&grey_with(&[]), &without_floats, None).verdict(), "identical");
    }

    #[test]
    fn figures_and_jumps_follow_the_pixels() {
        let other = grey_with(&[([1, 0], 0.6), ([2, 50], 1.0), ([99, 89], 0.0)]);
        let comparison = Comparison::of(&grey_with(&[]), &other, Some(20.0));
        let totals = &comparison.totals;
        assert_eq!((totals.differing_pixels, totals.tolerated_pixels, totals.max_levels), (2, 1, 188));
        assert_eq!(comparison.rms_levels(), (f64::from(15 * 15 + 67 * 67 + 188 * 188) / 27_000.0).sqrt());
        assert_eq!(totals.histogram, [0, 0, 0, 0, 1, 0, 0, 1, 1]);
        assert_eq!(comparison.worst_pixel(), Some([99, 89]));
        assert_eq!(comparison.next_difference(None, false), Some([2, 50]));
        assert_eq!(comparison.next_difference(Some([99, 89]), false), Some([2, 50]));
        assert_eq!(comparison.next_difference(Some([2, 50]), true), Some([99, 89]));
    }

    #[test]
    fn nan_is_counted_apart_and_never_tolerated() {
        let reference = grey_with(&[([0, 0], f32::NAN)]);
        let other = grey_with(&[([0, 0], -f32::NAN), ([1, 0], f32::NAN), ([2, 0], f32::INFINITY)]);
        let totals = Comparison::of(&reference, &other, Some(255.0)).totals;
        assert_eq!(totals.differing_pixels, 2);
        assert_eq!(totals.not_finite, [NotFinite { nan: 1, infinite: 0 }, NotFinite { nan: 2, infinite: 1 }]);
    }

    #[test]
    fn ulps_count_across_zero() {
        assert_eq!(ulps(1.0, 1.0f32.next_up()), Some(1));
        assert_eq!(ulps(-0.0, 0.0), Some(1));
        assert_eq!(ulps(-1.0, (-1.0f32).next_down()), Some(1));
        assert_eq!(ulps(1.0, f32::NAN), None);
    }
}
