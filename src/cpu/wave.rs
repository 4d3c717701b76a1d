//! Hundreds of paths that advance together, packed so that ended ones leave no idle lanes.

use bytemuck::Zeroable;

use super::lanes::{Floats, Mask, lanes_before};
use super::path::{COLUMNS, Path, Shadow};
use super::search::Search;
use super::tracer::{Subject, Sum};
use super::turns::{CAPACITY, Column};

#[derive(Zeroable)]
#[repr(C, align(64))]
struct Packing {
    live: [Column<f32>; COLUMNS],
    /// Red, green, blue, and the bits of the count of rays and of the slot.
    ended: [Column<f32>; 5],
}

pub(super) struct Wave<'a, F: Floats> {
    token: F::Token,
    subject: &'a Subject,
    /// No more than `CAPACITY` lanes in all.
    pub(super) paths: Vec<Path<F>>,
    /// Ended paths' results, by their slots.
    pub(super) values: Box<[Sum; CAPACITY]>,
    shadows: Vec<Shadow<F>>,
    search: Search<'a>,
    packing: Box<Packing>,
}

impl<'a, F: Floats> Wave<'a, F> {
    pub(super) fn new(token: F::Token, subject: &'a Subject) -> Self {
        Self {
            token,
            subject,
            paths: Vec::new(),
            values: bytemuck::zeroed_box(),
            shadows: Vec::new(),
            search: Search::new(&subject.world, &subject.bvh),
            packing: bytemuck::zeroed_box(),
        }
    }

    /// Follows all paths to their ends.
    #[inline(always)]
    pub(super) fn run(&mut self) {
        let mut segment = 0;
        while !self.paths.is_empty() {
            segment += 1;
            self.find_hits();
            self.retire();
            self.bounce(segment);
        }
    }

    #[inline(always)]
    pub(super) fn find_hits(&mut self) {
        for (block, path) in self.paths.iter().enumerate() {
            self.search.add(block * F::LANES, path.ray, path.hit.sphere, path.is_alive);
        }
        self.search.run::<F>(self.token);
        for (block, path) in self.paths.iter_mut().enumerate() {
            path.arrive(&self.subject.view, self.search.hit(self.token, block * F::LANES));
        }
    }

    /// `segment` counts from 1.
    #[inline(always)]
    pub(super) fn bounce(&mut self, segment: u32) {
        let Subject { view, world, .. } = self.subject;
        self.shadows.clear();
        for (block, path) in self.paths.iter_mut().enumerate() {
            if let Some(shadow) = path.bounce(view, world, segment) {
                self.search.add(block * F::LANES, shadow.aim.ray, path.hit.sphere, shadow.aim.can_reach);
                self.shadows.push(shadow);
            }
        }
        self.search.run::<F>(self.token);
        for (block, (path, shadow)) in self.paths.iter_mut().zip(&self.shadows).enumerate() {
            path.light(shadow, self.search.hit::<F>(self.token, block * F::LANES).sphere);
        }
    }

    /// Moves ended paths to `values`, and closes the gaps.
    #[inline(always)]
    fn retire(&mut self) {
        let (token, Packing { live, ended }) = (self.token, &mut *self.packing);
        let (mut live_count, mut ended_count) = (0, 0);
        for path in &self.paths {
            let [red, green, blue] = path.value();
            let result = [red, green, blue, F::with_bits(path.rays), F::with_bits(path.slot)];
            append(&result, path.is_used & !path.is_alive, ended, &mut ended_count);
            append(&path.to_columns(), path.is_alive, live, &mut live_count);
        }
        for index in 0..ended_count {
            let [red, green, blue, rays, slot] = &*ended;
            self.values[slot[index].to_bits() as usize] =
                Sum { light: [red[index], green[index], blue[index]], rays: rays[index].to_bits() };
        }
        self.paths.truncate(live_count.div_ceil(F::LANES));
        for (block, path) in self.paths.iter_mut().enumerate() {
            let mut columns = [F::splat(token, 0.0); COLUMNS];
            for (vector, column) in columns.iter_mut().zip(&*live) {
                *vector = F::load(token, &column[block * F::LANES..]);
            }
            *path =
                Path::from_columns(columns, lanes_before::<F::Words>(token, block * F::LANES, live_count));
        }
    }
}

#[inline(always)]
fn append<F: Floats>(vectors: &[F], chosen: F::Mask, columns: &mut [Column<f32>], count: &mut usize) {
    for (vector, column) in vectors.iter().zip(columns) {
        vector.packed(chosen).store(&mut column[*count..]);
    }
    *count += chosen.count();
}
