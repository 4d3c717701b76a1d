//! Where the differences are, at any size, so that a single pixel can still be found.

use std::hint::select_unpredictable;
use std::ops::Range;

use rayon::prelude::*;

use super::{Comparison, Mark};
use crate::job::{Picture, Size};

/// Up to this many differing pixels each get a ring.
const MOST_RINGS: u64 = 60;
const RING_RADIUS: f32 = 7.0;

impl Comparison {
    /// Each pixel shows the worst difference under it, or else the `backdrop`, dim and grey.
    pub(crate) fn heat_map(&self, backdrop: &Picture, size: Size) -> Picture {
        let colors: Vec<[u8; 4]> = (0..=Mark::NOT_FINITE.0).map(|mark| Mark(mark).color()).collect();
        let columns: Vec<Range<usize>> =
            (0..size.width).map(|x| self.size.under([x, 0], size)[0].clone()).collect();
        let width = self.size.width as usize;
        let mut pixels: Vec<[u8; 4]> = bytemuck::zeroed_vec(size.pixels());
        pixels.par_chunks_mut(size.width as usize).enumerate().for_each(|(y, row)| {
            let [_, rows] = self.size.under([0, y as u32], size);
            let under = rows.start * width..rows.end * width;
            let behind = &backdrop.pixels[under.start..under.start + width];
            let marks = if self.totals.differing_pixels == 0 { &[] } else { &self.marks[under] };
            if size == self.size {
                paint(row, behind, marks, &colors);
            } else {
                let behind: Vec<[u8; 4]> = columns.iter().map(|columns| behind[columns.start]).collect();
                paint(row, &behind, &worst_in(&columns, marks, width), &colors);
            }
        });
        let mut map = Picture::new(size, pixels);
        let ringed: Vec<[u32; 2]> = match self.totals.differing_pixels {
            1..=MOST_RINGS => {
                let differing = self.marks.iter().enumerate().filter(|(_, mark)| **mark != Mark::SAME);
                differing.map(|(index, _)| self.size.pixel_at(index)).collect()
            }
            _ => self.worst_pixel().into_iter().collect(),
        };
        let zoom = [size.width as f32 / self.size.width as f32, size.height as f32 / self.size.height as f32];
        for pixel in ringed {
            draw_ring(
                &mut map,
                [0, 1].map(|axis| (pixel[axis] as f32 + 0.5) * zoom[axis]),
                RING_RADIUS.max(zoom[0]),
            );
        }
        map
    }
}

/// The worst mark in each range of `columns`, over rows that are `width` long.
fn worst_in(columns: &[Range<usize>], marks: &[Mark], width: usize) -> Vec<Mark> {
    if marks.is_empty() {
        return Vec::new();
    }
    let mut worst = vec![0; width];
    for row in marks.chunks(width) {
        worst.iter_mut().zip(row).for_each(|(worst, mark)| *worst = mark.0.max(*worst));
    }
    columns
        .iter()
        .map(|columns| Mark(worst[columns.clone()].iter().fold(0, |most, mark| most.max(*mark))))
        .collect()
}

fn paint(row: &mut [[u8; 4]], behind: &[[u8; 4]], marks: &[Mark], colors: &[[u8; 4]]) {
    const STRETCH: usize = 32;
    row.iter_mut().zip(behind).for_each(|(pixel, behind)| *pixel = dimmed(*behind));
    for (pixels, marks) in row.chunks_mut(STRETCH).zip(marks.chunks(STRETCH)) {
        if marks.iter().fold(0, |any, mark| any | mark.0) != 0 {
            for (pixel, mark) in pixels.iter_mut().zip(marks) {
                *pixel = select_unpredictable(*mark == Mark::SAME, *pixel, colors[usize::from(mark.0)]);
            }
        }
    }
}

/// On whole words, which the compiler vectorises.
fn dimmed(pixel: [u8; 4]) -> [u8; 4] {
    let word = u32::from_le_bytes(pixel);
    let grey = 12 + ((word & 0xFF) + 2 * (word >> 8 & 0xFF) + (word >> 16 & 0xFF)) / 16;
    (grey | grey << 8 | (grey + 4) << 16 | 0xFF << 24).to_le_bytes()
}

fn draw_ring(map: &mut Picture, [center_x, center_y]: [f32; 2], radius: f32) {
    let around = |center: f32| (center - radius - 2.0).max(0.0) as u32..(center + radius + 2.0) as u32;
    for y in around(center_y) {
        for x in around(center_x) {
            let Some(index) = map.size.index_of([x, y]) else { continue };
            let off_ring = ((x as f32 + 0.5 - center_x).hypot(y as f32 + 0.5 - center_y) - radius).abs();
            let cover = (1.3 - off_ring).clamp(0.0, 1.0);
            map.pixels[index] = map.pixels[index].map(|level| level + (f32::from(255 - level) * cover) as u8);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::compare::tests::grey_with;

    #[test]
    fn one_pixel_survives_shrinking_and_is_ringed() {
        let reference = grey_with(&[]);
        let comparison = Comparison::of(&reference, &grey_with(&[([61, 43], 0.5f32.next_up())]), None);
        let size = Size { width: 25, height: 22 };
        let map = comparison.heat_map(&reference, size);
        let at = |pixel| map.pixels[size.index_of(pixel).unwrap()];
        assert_eq!(at([15, 10]), Mark::of_levels(0).color());
        assert_eq!(at([8, 10]), [255; 4]);
        assert_eq!(at([0, 0]), dimmed(reference.pixels[0]));
    }
}
