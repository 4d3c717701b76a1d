//! The CPU path's BVH, whose nodes are read a vector of children at a time.

use super::lanes::{Floats, Words, choose, counting};
use super::math::{Vec3, vec3};
use crate::scene::{Bvh, Slots, World};

pub(super) const WIDTH: usize = 8;
/// In place of the bits of where a ray enters a box.
pub(super) const MISSED: u32 = u32::MAX;
/// A key's bits that hold a slot.
pub(super) const SLOT_BITS: u32 = WIDTH as u32 - 1;
const STACK_LIMIT: usize = 128;

#[repr(align(64))]
pub(super) struct Node(Slots<WIDTH>);

pub(super) fn build_bvh(world: &World) -> Bvh<Node> {
    Bvh::build(&world.spheres, STACK_LIMIT, Node)
}

impl Node {
    /// The low and the high corners of the boxes from `slot` on.
    #[inline(always)]
    pub(super) fn corners<F: Floats>(&self, token: F::Token, slot: usize) -> (Vec3<F>, Vec3<F>) {
        let [[left, right], [bottom, top], [back, front]] = &self.0.planes;
        (
            vec3(
                F::load(token, &left[slot..]),
                F::load(token, &bottom[slot..]),
                F::load(token, &back[slot..]),
            ),
            vec3(
                F::load(token, &right[slot..]),
                F::load(token, &top[slot..]),
                F::load(token, &front[slot..]),
            ),
        )
    }

    #[inline(always)]
    pub(super) fn links<W: Words>(&self, token: W::Token, slot: usize) -> W {
        W::load(token, &self.0.links[slot..])
    }

    /// The link in the slot that the lowest bits of `key` name.
    #[inline(always)]
    pub(super) fn link(&self, key: u32) -> u32 {
        self.0.links[(key & SLOT_BITS) as usize]
    }

    /// For the child nodes that a ray passes, their `entries` with the slot in the lowest bits, so that
    /// the least key names the nearest. `MISSED` for the other slots.
    #[inline(always)]
    pub(super) fn keys<W: Words>(&self, token: W::Token, entries: &[u32; WIDTH], slot: usize) -> W {
        let entries = W::load(token, &entries[slot..]);
        let keys = (entries & !SLOT_BITS) | counting(token, slot);
        choose(!(is_leaf(self.links::<W>(token, slot)) | entries.equals(MISSED)), keys, MISSED)
    }
}

/// `LEAF` is the sign bit.
#[inline(always)]
pub(super) fn is_leaf<W: Words>(links: W) -> W::Mask {
    links.spread(0).is_signed_greater(links)
}
