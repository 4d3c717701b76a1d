//! What `Totals::add` does a pixel at a time, for a run of pixels without NaN or infinity. The loops
//! have no branches, so the compiler vectorises them for each instruction set.

use std::cmp::Reverse;

use fearless_simd::{Level, dispatch};

use super::{CHUNK, HISTOGRAM_BINS, Mark, Totals};

const SIGN: u32 = 1 << 31;

pub(super) fn all(values: &[f32]) -> bool {
    let largest =
        dispatch!(Level::new(), _ => values.iter().fold(0, |most, value| most.max(value.to_bits() & !SIGN)));
    largest < f32::INFINITY.to_bits()
}

/// Marks at most `CHUNK` pixels, of which the first is number `first` in its picture.
pub(super) fn compare(
    first: usize,
    pixels: [&[[u8; 4]]; 2],
    floats: Option<[&[[f32; 3]]; 2]>,
    tolerance: Option<f32>,
    marks: &mut [Mark],
) -> Totals {
    let (mut totals, gaps) = (Totals::default(), &mut [0; CHUNK][..marks.len()]);
    dispatch!(Level::new(), _ => {
        match floats {
            Some(floats) => measure_floats(floats, gaps, &mut totals),
            None => gaps.iter_mut().zip(pixels[0].iter().zip(pixels[1])).for_each(|(gap, (a, b))| {
                *gap = u32::from((u32::from_le_bytes(*a) ^ u32::from_le_bytes(*b)) & 0xFF_FFFF != 0);
            }),
        }
        measure_levels(pixels, gaps, marks, &mut totals);
        count(marks, tolerance, &mut totals);
        totals.worst = worst(first, marks, gaps);
    });
    totals
}

/// A pixel's gap is 0 if it is the same, and else one more than the bits of its largest difference.
#[inline(always)]
fn measure_floats([a, b]: [&[[f32; 3]]; 2], gaps: &mut [u32], totals: &mut Totals) {
    let rank = |x: f32| (x.to_bits() ^ ((x.to_bits() as i32 >> 31) as u32 >> 1)) as i32;
    let (mut channel_gaps, mut max_ulps, mut max_gap) = ([[0; 3]; CHUNK], 0, 1);
    for (gap, (a, b)) in
        channel_gaps.as_flattened_mut().iter_mut().zip(a.as_flattened().iter().zip(b.as_flattened()))
    {
        let ulps = rank(*a).abs_diff(rank(*b));
        *gap = (a - b).abs().to_bits() + ulps.min(1);
        (max_ulps, max_gap) = (max_ulps.max(ulps), max_gap.max(*gap));
    }
    for (gap, [red, green, blue]) in gaps.iter_mut().zip(&channel_gaps) {
        *gap = *red.max(green).max(blue);
    }
    (totals.max_ulps, totals.max_float) = (max_ulps, f32::from_bits(max_gap - 1));
}

#[inline(always)]
fn measure_levels([a, b]: [&[[u8; 4]]; 2], gaps: &[u32], marks: &mut [Mark], totals: &mut Totals) {
    let (mut steps, mut squares) = ([[0; 4]; CHUNK], 0);
    for (step, (a, b)) in
        steps.as_flattened_mut().iter_mut().zip(a.as_flattened().iter().zip(b.as_flattened()))
    {
        *step = a.abs_diff(*b);
    }
    for ((mark, gap), steps) in marks.iter_mut().zip(gaps).zip(&steps) {
        let differs = (*gap).min(1);
        let steps = u32::from_le_bytes(*steps) & differs.wrapping_neg();
        let (red, green, blue) = (steps & 0xFF, steps >> 8 & 0xFF, steps >> 16 & 0xFF);
        squares += red * red + green * green + blue * blue;
        *mark = Mark((differs + red.max(green).max(blue)) as u16);
    }
    totals.squared_levels = squares.into();
}

/// Also clears the marks that are tolerated.
#[inline(always)]
fn count(marks: &mut [Mark], tolerance: Option<f32>, totals: &mut Totals) {
    totals.max_levels = largest(marks).levels().unwrap_or(0);
    let mut counted = 0;
    for (bin, (_, least)) in totals.histogram.iter_mut().zip(HISTOGRAM_BINS).rev() {
        *bin = count_from(marks, Mark::of_levels(least)) - counted;
        counted += *bin;
    }
    totals.differing_pixels = counted;
    if let Some(tolerance) = tolerance.filter(|tolerance| *tolerance >= 0.0) {
        let Mark(tolerated) = Mark::of_levels(tolerance as u8);
        marks.iter_mut().for_each(|Mark(mark)| *mark *= u16::from(*mark > tolerated));
        totals.differing_pixels = count_from(marks, Mark::of_levels(0));
        totals.tolerated_pixels = counted - totals.differing_pixels;
    }
}

#[inline(always)]
fn count_from(marks: &[Mark], least: Mark) -> u64 {
    marks.iter().fold(0, |count, mark| count + u16::from(mark.0 >= least.0)).into()
}

#[inline(always)]
fn largest(marks: &[Mark]) -> Mark {
    Mark(marks.iter().fold(0, |most, mark| most.max(mark.0)))
}

#[inline(always)]
fn worst(first: usize, marks: &[Mark], gaps: &mut [u32]) -> Option<(Mark, u32, Reverse<usize>)> {
    let mark = Some(largest(marks)).filter(|mark| *mark != Mark::SAME)?;
    let mut widest = 0;
    for (gap, other) in gaps.iter_mut().zip(marks) {
        *gap &= u32::from(other.0 == mark.0).wrapping_neg();
        widest = widest.max(*gap);
    }
    let at = (0u32..)
        .zip(&*gaps)
        .fold(u32::MAX, |least, (at, gap)| least.min(at | u32::from(*gap != widest).wrapping_neg()));
    Some((mark, widest - 1, Reverse(first + at as usize)))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::srgb;

    #[test]
    fn a_run_gives_what_its_pixels_give_one_by_one() {
        for seed in 0..300 {
            let random = &mut fastrand::Rng::with_seed(seed);
            let (length, rarity) = (random.usize(1..=CHUNK), random.choice([1, 3, 500]).unwrap());
            let a: Vec<[f32; 3]> = (0..length).map(|_| [random.f32(), 0.0, 0.5]).collect();
            let mut change = |value: f32| match random.u32(0..5 * rarity) {
                0 => value.next_up(),
                1 => -value,
                2 => value + 0.01,
                3 if seed % 2 == 0 => random.choice([1.0, f32::MAX, f32::MIN]).unwrap(),
                _ => value,
            };
            let b: Vec<[f32; 3]> = a.iter().map(|pixel| pixel.map(&mut change)).collect();
            let [shown_a, shown_b] =
                [&a, &b].map(|side| side.iter().copied().map(srgb::to_pixel).collect::<Vec<_>>());
            let floats = Some([a.as_slice(), &b]).filter(|_| seed % 3 != 0);
            let tolerance = random.choice([None, None, Some(0.0), Some(2.5), Some(255.0)]).unwrap();

            let mut marks = vec![Mark::SAME; length];
            let totals = compare(70, [&shown_a, &shown_b], floats, tolerance, &mut marks);
            let mut expected = Totals::default();
            for at in 0..length {
                let floats = floats.map(|sides| sides.map(|side| side[at]));
                assert_eq!(
                    marks[at],
                    expected.add(70 + at, [shown_a[at], shown_b[at]], floats, tolerance),
                    "seed {seed}"
                );
            }
            assert_eq!(format!("{totals:?}"), format!("{expected:?}"), "seed {seed}");
        }
    }
}
