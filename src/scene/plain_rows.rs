//! The rows of a sphere list as scripts write them, read on all cores.
//!
//! This takes only what is beyond doubt. At a comment, a quote, a decimal comma or any error it gives
//! up, and the careful reader in `csv_format.rs` reads or explains the whole file.

use rayon::prelude::*;

use super::{MAX_SPHERES, Material, Sphere};

const CHUNK_BYTES: usize = 256 << 10;
const MOST_CELLS: usize = 32;

/// Where each value stands in a row.
pub(super) struct Layout {
    pub(super) delimiter: u8,
    pub(super) cell_count: usize,
    pub(super) center_radius: [usize; 4],
    pub(super) color: Option<[usize; 3]>,
    pub(super) material: Option<usize>,
}

pub(super) fn read(text: &str, layout: &Layout) -> Option<Vec<Sphere>> {
    if layout.cell_count > MOST_CELLS || text.contains('"') {
        return None;
    }
    let chunks = whole_lines(text);
    let counts: Vec<usize> = chunks.par_iter().map(|chunk| rows(chunk).count()).collect();
    let total = Some(counts.iter().sum()).filter(|total| (1..=MAX_SPHERES).contains(total))?;
    let mut spheres: Vec<Sphere> = bytemuck::zeroed_vec(total);
    let mut rest = spheres.as_mut_slice();
    let parts: Vec<&mut [Sphere]> =
        counts.iter().map(|count| rest.split_off_mut(..*count)).collect::<Option<_>>()?;
    chunks.into_par_iter().zip(parts).try_for_each(|(chunk, part)| {
        rows(chunk).zip(part).try_for_each(|(row, sphere)| layout.sphere(row).map(|read| *sphere = read))
    })?;
    Some(spheres)
}

fn whole_lines(mut text: &str) -> Vec<&str> {
    let mut chunks = Vec::new();
    while let Some(end) = text.bytes().skip(CHUNK_BYTES).position(|byte| byte == b'\n') {
        let (chunk, rest) = text.split_at(CHUNK_BYTES + end);
        chunks.push(chunk);
        text = rest;
    }
    chunks.push(text);
    chunks
}

fn rows(text: &str) -> impl Iterator<Item = &str> {
    text.split('\n').filter(|row| !row.is_empty())
}

impl Layout {
    fn sphere(&self, row: &str) -> Option<Sphere> {
        let (mut cells, mut start) = ([""; MOST_CELLS], 0);
        let mut written = row.as_bytes().split(|byte| *byte == self.delimiter);
        for cell in &mut cells[..self.cell_count] {
            let end = start + written.next()?.len();
            (*cell, start) = (row.get(start..end)?.trim_ascii(), end + 1);
            // Between spaces, an empty cell is no cell.
            if cell.is_empty() {
                return None;
            }
        }
        if written.next().is_some() || cells[0].trim_start().starts_with('#') {
            return None;
        }
        let number = |position: usize| cells[position].parse::<f32>().ok();
        let [x, y, z, radius] = self.center_radius;
        let color = match self.color {
            Some([red, green, blue]) => [number(red)?, number(green)?, number(blue)?],
            None => Sphere::DEFAULT_COLOR,
        };
        let material = self.material.map_or(Some(Material::Diffuse), |at| Material::named(cells[at]).ok())?;
        let sphere = Sphere::new([number(x)?, number(y)?, number(z)?], number(radius)?, color, material);
        sphere.validate().is_ok().then_some(sphere)
    }
}

#[cfg(test)]
mod tests {
    use super::super::csv_format;
    use super::*;

    const LAYOUT: Layout = Layout {
        delimiter: b',',
        cell_count: 5,
        center_radius: [1, 2, 3, 4],
        color: None,
        material: Some(0),
    };

    #[test]
    fn many_chunks_give_what_the_careful_reader_gives() {
        let mut random = fastrand::Rng::with_seed(3);
        let mut row = || {
            let material = random.choice(["metal", "Glass", " diffuse"]).unwrap();
            format!("{material},{:.3}, {:e},-{},1.000\n", random.f32(), random.f32(), random.u8(..))
        };
        let rows: String =
            (0..30_000).map(|number| row() + if number % 999 == 0 { "\n" } else { "" }).collect();
        assert!(whole_lines(&rows).len() > 2);
        let careful = csv_format::parse(&format!("material,x,y,z,radius\n{rows}# A comment\n")).unwrap();
        assert!(read(&rows, &LAYOUT) == Some(careful.spheres));
    }

    #[test]
    fn anything_doubtful_is_left_to_the_careful_reader() {
        let doubtful = [
            "metal,1,2,3",
            "metal,1,2,3,4,5",
            "metal,1,,3,4",
            "metal,1,2,3,0",
            "metal,nan,2,3,4",
            "wood,1,2,3,4",
            "metal,\"1\",2,3,4",
        ];
        for row in doubtful {
            assert_eq!(read(&format!("metal,1,2,3,4\n{row}\n"), &LAYOUT), None, "{row}");
        }
    }
}
