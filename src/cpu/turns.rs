//! One round of a search: which ray visits which node, and what it finds there.

use bytemuck::Zeroable;

use super::lanes::{MOST_LANES, Mask, Words, counting, lanes_before};
use super::node::WIDTH;
use crate::scene::NO_LINK;

/// Rays in one search. Fewer leave lanes idle, and more overflow the cache.
pub(super) const CAPACITY: usize = 512;

/// A value for each ray, and room for a vector to be stored past the last.
pub(super) type Column<T> = [T; CAPACITY + MOST_LANES];

/// Changes no ray's or turn's number, and spares the bounds check.
#[inline(always)]
pub(super) fn bounded(number: u32) -> usize {
    number as usize % CAPACITY
}

/// A turn to each ray that still searches.
#[derive(Zeroable)]
#[repr(C, align(64))]
pub(super) struct Turns {
    /// The bits of where the ray enters each child's box, or `MISSED`.
    pub(super) entries: [[u32; WIDTH]; CAPACITY],
    pub(super) ray: Column<u32>,
    pub(super) node: Column<u32>,
    pub(super) next_node: Column<u32>,
    /// A bit for each sphere, and for each node, among the children that the ray passes.
    pub(super) passed_spheres: Column<u32>,
    pub(super) passed_nodes: Column<u32>,
    pub(super) count: usize,
}

#[derive(Clone, Copy)]
pub(super) enum Passed {
    SomeSphere,
    NoNode,
    SeveralNodes,
}

impl Turns {
    #[inline(always)]
    pub(super) fn push<W: Words>(&mut self, rays: W, nodes: W, wanted: W::Mask) {
        let goes_on = wanted & !nodes.equals(NO_LINK);
        rays.packed(goes_on).store(&mut self.ray[self.count..]);
        nodes.packed(goes_on).store(&mut self.node[self.count..]);
        self.count += goes_on.count();
    }

    /// Lists in `chosen` the turns in which the ray has `passed` that.
    #[inline(always)]
    pub(super) fn that_have<'a, W: Words>(
        &self,
        token: W::Token,
        passed: Passed,
        chosen: &'a mut Column<u32>,
    ) -> &'a [u32] {
        let mut end = 0;
        for first in (0..self.count).step_by(W::LANES) {
            let (spheres, nodes) =
                (W::load(token, &self.passed_spheres[first..]), W::load(token, &self.passed_nodes[first..]));
            let has = match passed {
                Passed::SomeSphere => !spheres.equals(0),
                Passed::NoNode => nodes.equals(0),
                // Something is left once the lowest bit is cleared.
                Passed::SeveralNodes => !(nodes & nodes.plus(u32::MAX)).equals(0),
            } & lanes_before::<W>(token, first, self.count);
            counting::<W>(token, first).packed(has).store(&mut chosen[end..]);
            end += has.count();
        }
        &chosen[..end]
    }

    /// Begins the next round, without the rays that have nowhere to go.
    #[inline(always)]
    pub(super) fn advance<W: Words>(&mut self, token: W::Token) {
        let count = std::mem::take(&mut self.count);
        for first in (0..count).step_by(W::LANES) {
            let (rays, nodes) =
                (W::load(token, &self.ray[first..]), W::load(token, &self.next_node[first..]));
            self.push(rays, nodes, lanes_before::<W>(token, first, count));
        }
    }
}
