//! A wide bounding volume hierarchy with one sphere to a leaf.
//!
//! It is built here, not by a library, because the tracers' fixed stacks need a guaranteed depth.
//! No pixel depends on its shape, so each tracer builds the one that suits it.

use parking_lot::Mutex;
use rayon::prelude::*;

use super::cluster::{Bounds, Cluster, Item};
use super::sphere::Sphere;

/// Set in a link to a sphere, and clear in a link to a node.
pub(crate) const LEAF: u32 = 1 << 31;
pub(crate) const NO_LINK: u32 = u32::MAX;
const MOST_GIANTS: usize = 8;
/// A giant's radius is at least this many times the extent of all lesser spheres together.
const GIANT_FROM: f32 = 2.0;
/// Below this many spheres a subtree is not worth other threads.
const PARALLEL_FROM: usize = 4096;

pub(crate) struct Bvh<N> {
    /// Spheres such as a floor, whose boxes hold everything else. Every ray tries them first, in
    /// the order of their indices.
    pub(crate) giants: Vec<u32>,
    pub(crate) nodes: Vec<N>,
    /// A node's index, or `NO_LINK` if there are no spheres.
    pub(crate) root: u32,
    /// The most links that can wait during one ray's search, the next to be followed among them.
    pub(crate) stack_depth: usize,
}

/// A node's children side by side.
#[derive(Clone, Copy)]
pub(crate) struct Slots<const WIDTH: usize> {
    /// Along each axis, the boxes' low and then their high coordinates.
    pub(crate) planes: [[[f32; WIDTH]; 2]; 3],
    pub(crate) links: [u32; WIDTH],
}

impl<const WIDTH: usize> Slots<WIDTH> {
    /// No ray reaches these boxes.
    const UNUSED: Self = Self { planes: [[[f32::INFINITY; WIDTH]; 2]; 3], links: [LEAF; WIDTH] };
}

impl<N: Send> Bvh<N> {
    /// `pack` gives a node the layout that its tracer wants. `WIDTH` is a power of two. The
    /// `stack_depth` stays within `stack_limit`, which has to suffice for a balanced tree.
    pub(crate) fn build<const WIDTH: usize>(
        spheres: &[Sphere],
        stack_limit: usize,
        pack: fn(Slots<WIDTH>) -> N,
    ) -> Self {
        let mut items = distinct_items(spheres);
        if items.is_empty() {
            return Self { giants: Vec::new(), nodes: Vec::new(), root: NO_LINK, stack_depth: 0 };
        }
        let giants = take_giants(&mut items);
        let builder = Builder { pack, nodes: Mutex::default() };
        let (root, waiting) = builder.node(Cluster::of(&mut items), stack_limit - 1);
        Self { giants, nodes: builder.nodes.into_inner(), root, stack_depth: waiting + 1 }
    }
}

/// Of identical spheres only the first is ever seen; the others would only shadow it at random.
fn distinct_items(spheres: &[Sphere]) -> Vec<Item> {
    let item = |(index, sphere): (usize, &Sphere)| Item::of(sphere, index as u32);
    let mut items: Vec<Item> = spheres.par_iter().enumerate().with_min_len(PARALLEL_FROM).map(item).collect();
    items.par_sort_unstable_by_key(|item| (item.shape(), item.index));
    items.dedup_by_key(|item| item.shape());
    items
}

/// Leaves at least one item.
fn take_giants(items: &mut Vec<Item>) -> Vec<u32> {
    let by_radius = |a: &Item, b: &Item| a.radius().total_cmp(&b.radius());
    let mut lesser_count = items.len().saturating_sub(MOST_GIANTS).max(1);
    items.select_nth_unstable_by(lesser_count - 1, by_radius);
    items[lesser_count..].sort_by(by_radius);
    let mut lesser = Bounds::around(&items[..lesser_count]);
    while let Some(next) = items.get(lesser_count).filter(|next| next.radius() < GIANT_FROM * lesser.extent())
    {
        lesser = lesser.union(next.bounds());
        lesser_count += 1;
    }
    let mut giants: Vec<u32> = items.drain(lesser_count..).map(|item| item.index).collect();
    giants.sort_unstable();
    giants
}

struct Builder<N, const WIDTH: usize> {
    pack: fn(Slots<WIDTH>) -> N,
    nodes: Mutex<Vec<N>>,
}

impl<N: Send, const WIDTH: usize> Builder<N, WIDTH> {
    /// Returns the node's index, and the most links that can wait at or below it: no more than `room`.
    fn node(&self, cluster: Cluster<'_>, room: usize) -> (u32, usize) {
        let count = cluster.items.len();
        // A balanced tree needs this much room; once there is none to spare, only that will do.
        let balanced_levels = count.next_power_of_two().ilog2().div_ceil(WIDTH.ilog2()) as usize;
        let has_spare_room = room >= (balanced_levels + 1) * (WIDTH - 1);
        let children =
            if has_spare_room { Self::cheapest_parts(cluster) } else { Self::equal_parts(cluster) };

        let siblings = children.len() - 1;
        let finish = |child: Cluster<'_>| match child.items {
            [only] => (child.bounds, (LEAF | only.index, 0)),
            _ => (child.bounds, self.node(child, room - siblings)),
        };
        let (mut slots, mut waiting_below) = (Slots::UNUSED, 0);
        let fill = |(slot, (bounds, (link, waiting))): (usize, (Bounds, (u32, usize)))| {
            for (axis, [low, high]) in slots.planes.iter_mut().enumerate() {
                (low[slot], high[slot]) = (bounds.low[axis], bounds.high[axis]);
            }
            slots.links[slot] = link;
            waiting_below = waiting.max(waiting_below);
        };
        if count >= PARALLEL_FROM {
            children.into_par_iter().map(finish).collect::<Vec<_>>().into_iter().enumerate().for_each(fill);
        } else {
            children.into_iter().map(finish).enumerate().for_each(fill);
        }
        let mut nodes = self.nodes.lock();
        nodes.push((self.pack)(slots));
        (nodes.len() as u32 - 1, siblings + waiting_below)
    }

    /// Opens the part that saves rays most for the slots that it takes, until the node is full.
    fn cheapest_parts(cluster: Cluster<'_>) -> Vec<Cluster<'_>> {
        let mut parts = Vec::with_capacity(WIDTH);
        parts.push(cluster);
        while parts.len() < WIDTH {
            let free_slots = WIDTH - parts.len() + 1;
            // As a share of a visit to the part. Two halves that each fit a node are visited as often.
            let saving = |count: usize| match count {
                _ if count <= free_slots => 1.0 / (count - 1) as f32,
                _ if count <= WIDTH => 0.1,
                _ => 0.4,
            };
            let openable = parts.iter().enumerate().filter(|(_, part)| part.items.len() > 1);
            let best = openable
                .max_by_key(|(_, part)| (part.bounds.half_area() * saving(part.items.len())).to_bits());
            let Some((index, _)) = best else { break };
            let part = parts.swap_remove(index);
            if part.items.len() <= free_slots {
                parts.extend(part.items.chunks_mut(1).map(Cluster::of));
            } else {
                parts.extend(part.split_by_area());
            }
        }
        parts
    }

    fn equal_parts(cluster: Cluster<'_>) -> Vec<Cluster<'_>> {
        (0..WIDTH.ilog2()).fold(vec![cluster], |parts, _| {
            let (single, several): (Vec<_>, Vec<_>) =
                parts.into_iter().partition(|part| part.items.len() == 1);
            several.into_iter().flat_map(Cluster::split_in_half).chain(single).collect()
        })
    }
}

#[cfg(test)]
mod tests {
    use std::convert::identity;

    use super::*;
    use crate::scene::Material;

    fn ball(center: [f32; 3], radius: f32) -> Sphere {
        Sphere::new(center, radius, [1.0; 3], Material::Diffuse)
    }

    /// Collects the spheres under `link`, and returns how many links can wait there.
    fn walk(bvh: &Bvh<Slots<4>>, link: u32, found: &mut Vec<u32>) -> usize {
        if link & LEAF != 0 {
            found.push(link & !LEAF);
            return 0;
        }
        let Slots { planes: [[low, _], ..], links } = &bvh.nodes[link as usize];
        let used: Vec<usize> = (0..4).filter(|slot| low[*slot].is_finite()).collect();
        used.len() - 1 + used.iter().map(|slot| walk(bvh, links[*slot], found)).max().unwrap()
    }

    #[test]
    fn a_lopsided_scene_stays_within_the_stack() {
        // Each sphere dwarfs the rest, which tempts the heuristic to peel them off one by one.
        let spheres: Vec<Sphere> = (0..5000)
            .map(|step| {
                let size = 1e-11 * 1.0105f32.powi(step);
                let mut center = [0.0; 3];
                center[step as usize % 3] = size;
                ball(center, size / 100.0)
            })
            .collect();
        for stack_limit in [22, 30, 64] {
            let bvh = Bvh::build(&spheres, stack_limit, identity);
            let mut found = bvh.giants.clone();
            assert_eq!(walk(&bvh, bvh.root, &mut found) + 1, bvh.stack_depth);
            assert!(bvh.stack_depth <= stack_limit, "{} over {stack_limit}", bvh.stack_depth);
            found.sort_unstable();
            assert_eq!(found, (0..5000).collect::<Vec<u32>>());
        }
    }

    #[test]
    fn identical_spheres_keep_only_the_first() {
        let bvh = Bvh::build(&[ball([1.0; 3], 2.0); 100], 64, identity);
        let mut found = bvh.giants.clone();
        walk(&bvh, bvh.root, &mut found);
        assert_eq!(found, [0]);
    }

    #[test]
    fn a_floor_and_a_dome_stay_out_of_the_tree() {
        let mut spheres: Vec<Sphere> = (0..20).map(|step| ball([step as f32, 0.0, 0.0], 0.5)).collect();
        spheres.insert(3, ball([0.0; 3], 1e6));
        spheres.push(ball([0.0, -1000.0, 0.0], 1000.0));
        let bvh = Bvh::build(&spheres, 64, identity::<Slots<4>>);
        assert_eq!(bvh.giants, [3, 21]);
    }
}
