//! The nearest spheres along many rays at once.
//!
//! In each round, every ray that still searches visits one node. One ray's steps depend on each other,
//! and where they lead cannot be predicted. So a round sorts the rays by what they found, and does each
//! kind of work in a loop of its own, whose turns need no branch and overlap in the processor.

use bytemuck::{Zeroable, zeroed_box};

use super::intersect::{FAR, Hit, Ray, Slabs, sphere_distance};
use super::lanes::{Floats, MOST_LANES, Mask, Spread, Vector, Words, choose, counting, lanes_before};
use super::math::{Vec3, vec3};
use super::node::{MISSED, Node, SLOT_BITS, WIDTH, is_leaf};
use super::spheres::Ball;
use super::turns::{CAPACITY, Column, Passed, Turns, bounded};
use crate::job::NO_SPHERE;
use crate::scene::{Bvh, LEAF, NO_LINK, World};

#[derive(Zeroable)]
#[repr(C, align(64))]
struct Rays {
    origin: [Column<f32>; 3],
    direction: [Column<f32>; 3],
    scale: [Column<f32>; 3],
    offset: [Column<f32>; 3],
    /// The sphere on which a ray starts, or `NO_SPHERE`.
    from: Column<u32>,
    /// The distance's bits above the sphere's index, so that the least is the nearest.
    nearest: Column<u64>,
    /// Where the next link goes in `Search::stacks`.
    stack_end: Column<u32>,
}

/// Spheres whose boxes rays have passed in this round.
#[derive(Zeroable)]
struct Candidates {
    ray: [u32; CAPACITY * WIDTH + MOST_LANES],
    link: [u32; CAPACITY * WIDTH + MOST_LANES],
    entry: [u32; CAPACITY * WIDTH + MOST_LANES],
}

pub(super) struct Search<'a> {
    world: &'a World,
    bvh: &'a Bvh<Node>,
    rays: Box<Rays>,
    turns: Box<Turns>,
    /// The turns that one kind of work applies to.
    chosen: Box<Column<u32>>,
    candidates: Box<Candidates>,
    /// All rays' waiting nodes, and their keys. Each stack starts with `NO_LINK` and 0.
    stacks: (Vec<u32>, Vec<u32>),
}

type BoxWords<F> = <<F as Floats>::Boxes as Floats>::Words;

impl<'a> Search<'a> {
    pub(super) fn new(world: &'a World, bvh: &'a Bvh<Node>) -> Self {
        let length = CAPACITY * Self::stack_stride(bvh);
        let stacks = (vec![NO_LINK; length], vec![0; length]);
        Self {
            world,
            bvh,
            rays: zeroed_box(),
            turns: zeroed_box(),
            chosen: zeroed_box(),
            candidates: zeroed_box(),
            stacks,
        }
    }

    /// Odd, so that the stacks spread over the cache.
    fn stack_stride(bvh: &Bvh<Node>) -> usize {
        (1 + bvh.stack_depth + WIDTH) | 1
    }

    /// Numbers the rays from `first`. Only the `wanted` lanes' hits will mean anything.
    #[inline(always)]
    pub(super) fn add<F: Floats>(&mut self, first: usize, ray: Ray<F>, from: F::Words, wanted: F::Mask) {
        let (token, rays, slabs) = (from.token(), &mut *self.rays, Slabs::of(ray));
        let mut hit = Hit::<F> { sphere: from.spread(NO_SPHERE), distance: F::splat(token, FAR) };
        for &giant in &self.bvh.giants {
            let sphere = &self.world.spheres[giant as usize];
            let ball =
                Ball { center: Vec3::uniform(token, &sphere.center), radius: F::splat(token, sphere.radius) };
            let (entry, passes) = slabs.enter_around(ball, hit.distance);
            let distance = sphere_distance(ray, ball, from.equals(giant), entry);
            let is_nearer = passes & distance.below(hit.distance);
            hit.sphere = choose(!is_nearer, hit.sphere, giant);
            hit.distance = choose(is_nearer, distance, hit.distance);
        }
        for (lane, nearest) in rays.nearest[first..first + F::LANES].iter_mut().enumerate() {
            *nearest = rank(hit.distance.lane(lane), hit.sphere.lane(lane));
        }
        store3(ray.origin, &mut rays.origin, first);
        store3(ray.direction, &mut rays.direction, first);
        store3(slabs.scale, &mut rays.scale, first);
        store3(slabs.offset, &mut rays.offset, first);
        from.store(&mut rays.from[first..]);

        let numbers: F::Words = counting(token, first);
        numbers.times(Self::stack_stride(self.bvh) as u32).plus(1).store(&mut rays.stack_end[first..]);
        self.turns.push(numbers, numbers.spread(self.bvh.root), wanted);
    }

    /// Searches for all rays that were added.
    #[inline(always)]
    pub(super) fn run<F: Floats>(&mut self, token: F::Token) {
        while self.turns.count > 0 {
            self.test_boxes::<F>(token);
            self.stack_forks::<F>(token);
            let candidate_count = self.list_candidates::<F>(token);
            self.try_candidates::<F>(token, candidate_count);
            self.leave_dead_ends::<F>(token);
            self.turns.advance::<F::Words>(token);
        }
    }

    #[inline(always)]
    pub(super) fn hit<F: Floats>(&self, token: F::Token, first: usize) -> Hit<F> {
        let nearest = &self.rays.nearest[first..first + F::LANES];
        Hit {
            sphere: F::Words::from_fn(token, |lane| nearest[lane] as u32),
            distance: F::from_fn(token, |lane| distance_of(nearest[lane])),
        }
    }

    /// Where a ray passes just one node, that is its next.
    #[inline(always)]
    fn test_boxes<F: Floats>(&mut self, token: F::Token) {
        let (rays, turns, all_nodes) = (&*self.rays, &mut *self.turns, self.bvh.nodes.as_slice());
        for turn in 0..turns.count.min(CAPACITY) {
            let (ray, node) = (bounded(turns.ray[turn]), &all_nodes[turns.node[turn] as usize]);
            let slabs =
                Slabs { scale: splat3(token, &rays.scale, ray), offset: splat3(token, &rays.offset, ray) };
            let limit = F::Boxes::splat(token, distance_of(rays.nearest[ray]));
            let (mut passed, mut leaves) = (0, 0);
            for slot in (0..WIDTH).step_by(F::Boxes::LANES) {
                let (low, high) = node.corners(token, slot);
                let (entry, passes) = slabs.enter(low, high, limit);
                choose(passes, entry.bits(), MISSED).store(&mut turns.entries[turn][slot..]);
                passed |= passes.bits() << slot;
                leaves |= is_leaf(node.links::<BoxWords<F>>(token, slot)).bits() << slot;
            }
            let nodes = passed & !leaves;
            (turns.passed_spheres[turn], turns.passed_nodes[turn]) = (passed & leaves, nodes);
            turns.next_node[turn] = node.link(nodes.trailing_zeros());
        }
    }

    /// Where a ray passes several nodes, the nearest is its next and the others wait.
    #[inline(always)]
    fn stack_forks<F: Floats>(&mut self, token: F::Token) {
        let (rays, turns, all_nodes) = (&mut *self.rays, &mut *self.turns, self.bvh.nodes.as_slice());
        let (stacked_links, stacked_keys) = (self.stacks.0.as_mut_slice(), self.stacks.1.as_mut_slice());
        for &turn in turns.that_have::<F::Words>(token, Passed::SeveralNodes, &mut self.chosen) {
            let turn = bounded(turn);
            let (ray, node) = (bounded(turns.ray[turn]), &all_nodes[turns.node[turn] as usize]);
            let mut nearest = MISSED;
            for slot in (0..WIDTH).step_by(F::Boxes::LANES) {
                nearest = node.keys::<BoxWords<F>>(token, &turns.entries[turn], slot).least().min(nearest);
            }
            let mut end = rays.stack_end[ray] as usize;
            for slot in (0..WIDTH).step_by(F::Boxes::LANES) {
                let keys = node.keys::<BoxWords<F>>(token, &turns.entries[turn], slot);
                let waits = !(keys.equals(nearest) | keys.equals(MISSED));
                node.links::<BoxWords<F>>(token, slot).packed(waits).store(&mut stacked_links[end..]);
                keys.packed(waits).store(&mut stacked_keys[end..]);
                end += waits.count();
            }
            rays.stack_end[ray] = end as u32;
            turns.next_node[turn] = node.link(nearest);
        }
    }

    /// Returns their number.
    #[inline(always)]
    fn list_candidates<F: Floats>(&mut self, token: F::Token) -> usize {
        let (turns, candidates, all_nodes) = (&*self.turns, &mut *self.candidates, self.bvh.nodes.as_slice());
        let mut count = 0;
        for &turn in turns.that_have::<F::Words>(token, Passed::SomeSphere, &mut self.chosen) {
            let turn = bounded(turn);
            let node = &all_nodes[turns.node[turn] as usize];
            let mut end = count;
            count += turns.passed_spheres[turn].count_ones() as usize;
            for slot in (0..WIDTH).step_by(F::Boxes::LANES) {
                let links = node.links::<BoxWords<F>>(token, slot);
                let entries = BoxWords::<F>::load(token, &turns.entries[turn][slot..]);
                let spheres = is_leaf(links) & !entries.equals(MISSED);
                links.spread(turns.ray[turn]).store(&mut candidates.ray[end..]);
                links.packed(spheres).store(&mut candidates.link[end..]);
                entries.packed(spheres).store(&mut candidates.entry[end..]);
                end += spheres.count();
            }
        }
        count
    }

    #[inline(always)]
    fn try_candidates<F: Floats>(&mut self, token: F::Token, count: usize) {
        let (Rays { origin, direction, from, nearest, .. }, candidates) =
            (&mut *self.rays, &mut *self.candidates);
        // Lanes past the last candidate need some sphere to read.
        F::Words::splat(token, LEAF).store(&mut candidates.link[count..]);
        for first in (0..count).step_by(F::LANES) {
            let numbers = &candidates.ray[first..first + F::LANES];
            let ray = Ray {
                origin: gather3(token, origin, numbers),
                direction: gather3(token, direction, numbers),
            };
            let from = F::Words::from_fn(token, |lane| from[bounded(numbers[lane])]);
            let spheres = F::Words::load(token, &candidates.link[first..]) & !LEAF;
            let entry = F::with_bits(F::Words::load(token, &candidates.entry[first..]));
            let distance = sphere_distance(ray, Ball::of(self.world, spheres), spheres.equals(from), entry);
            let is_hit = distance.below(FAR) & lanes_before::<F::Words>(token, first, count);
            let (distance, spheres) = (choose(is_hit, distance, FAR), choose(is_hit, spheres, NO_SPHERE));
            for (lane, number) in numbers.iter().enumerate() {
                let nearest = &mut nearest[bounded(*number)];
                *nearest = rank(distance.lane(lane), spheres.lane(lane)).min(*nearest);
            }
        }
    }

    /// Where a ray passes no node, its next is the top one on its stack that could hold a nearer sphere.
    #[inline(always)]
    fn leave_dead_ends<F: Floats>(&mut self, token: F::Token) {
        let (rays, turns) = (&mut *self.rays, &mut *self.turns);
        let (links, keys) = (self.stacks.0.as_slice(), self.stacks.1.as_slice());
        for &turn in turns.that_have::<F::Words>(token, Passed::NoNode, &mut self.chosen) {
            let ray = bounded(turns.ray[bounded(turn)]);
            let limit = distance_of(rays.nearest[ray]).to_bits() | SLOT_BITS;
            let mut top = rays.stack_end[ray] as usize - 1;
            while keys[top] > limit {
                top -= 1;
            }
            (rays.stack_end[ray], turns.next_node[bounded(turn)]) = (top as u32, links[top]);
        }
    }
}

#[inline(always)]
fn rank(distance: f32, sphere: u32) -> u64 {
    u64::from(distance.to_bits()) << 32 | u64::from(sphere)
}

#[inline(always)]
fn distance_of(rank: u64) -> f32 {
    f32::from_bits((rank >> 32) as u32)
}

#[inline(always)]
fn splat3<F: Floats>(token: F::Token, [x, y, z]: &[Column<f32>; 3], ray: usize) -> Vec3<F> {
    Vec3::uniform(token, &[x[ray], y[ray], z[ray]])
}

#[inline(always)]
fn store3<F: Floats>(vector: Vec3<F>, columns: &mut [Column<f32>; 3], first: usize) {
    for (component, column) in vector.to_array().into_iter().zip(columns) {
        component.store(&mut column[first..]);
    }
}

#[inline(always)]
fn gather3<F: Floats>(token: F::Token, [x, y, z]: &[Column<f32>; 3], numbers: &[u32]) -> Vec3<F> {
    let at = |lane: usize| bounded(numbers[lane]);
    vec3(
        F::from_fn(token, |lane| x[at(lane)]),
        F::from_fn(token, |lane| y[at(lane)]),
        F::from_fn(token, |lane| z[at(lane)]),
    )
}
