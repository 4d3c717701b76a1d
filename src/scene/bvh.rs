//! A binary bounding volume hierarchy with one sphere to a leaf, split by the surface area heuristic.
//!
//! It is built here, not by a library, because the shaders' fixed stack needs a guaranteed depth.

use bytemuck::{Pod, Zeroable};
use glam::Vec3A;
use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::sphere::Sphere;

/// No tree is deeper than this.
pub(crate) const STACK_DEPTH: usize = 48;
const BINS: usize = 16;
/// Below this many spheres a subtree is not worth another thread.
const PARALLEL_FROM: usize = 4096;

/// A node's index, a sphere's index with the top bit set, or nothing.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable, Serialize, Deserialize)]
#[repr(transparent)]
pub(crate) struct Link(pub(crate) u32);

impl Link {
    pub(crate) const NONE: Self = Self(u32::MAX);
    const LEAF: u32 = 1 << 31;

    #[inline(always)]
    pub(crate) fn sphere(self) -> Option<u32> {
        (self.0 & Self::LEAF != 0).then_some(self.0 & !Self::LEAF)
    }
}

#[derive(Clone, Copy, Debug, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Child {
    pub(crate) low: [f32; 3],
    pub(crate) link: Link,
    pub(crate) high: [f32; 3],
    padding: u32,
}

/// Laid out as `Node` in `shaders/types.cl`.
pub(crate) type Node = [Child; 2];

const _: () = assert!(size_of::<Node>() == 64);

#[derive(Clone, Copy)]
struct Item {
    center: [f32; 3],
    radius: f32,
    index: u32,
}

#[derive(Clone, Copy)]
struct Bounds {
    low: Vec3A,
    high: Vec3A,
}

impl Bounds {
    const EMPTY: Self = Self { low: Vec3A::INFINITY, high: Vec3A::NEG_INFINITY };

    /// Rounded exactly as the tracers round a sphere's own box, so a parent's box always holds it.
    fn around(center: [f32; 3], radius: f32) -> Self {
        Self { low: Vec3A::from(center) - radius, high: Vec3A::from(center) + radius }
    }

    fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    fn half_area(self) -> f32 {
        let extent = self.high - self.low;
        extent.x * extent.y + extent.y * extent.z + extent.z * extent.x
    }

    fn child(self, link: Link) -> Child {
        Child { low: self.low.into(), link, high: self.high.into(), padding: 0 }
    }
}

/// Returns the root and the nodes.
pub(super) fn build(spheres: &[Sphere]) -> (Link, Vec<Node>) {
    let mut items: Vec<Item> = (0..)
        .zip(spheres)
        .map(|(index, sphere)| Item { center: sphere.center, radius: sphere.radius, index })
        .collect();
    // Of identical spheres only the first is ever seen; the others would only shadow it at random.
    let shape = |item: &Item| (item.center.map(|x| (x + 0.0).to_bits()), item.radius.to_bits());
    items.par_sort_unstable_by_key(|item| (shape(item), item.index));
    items.dedup_by_key(|item| shape(item));
    if items.is_empty() {
        return (Link::NONE, Vec::new());
    }
    let mut nodes = bytemuck::zeroed_vec(items.len() - 1);
    let (root, _) = build_subtree(&mut items, &mut nodes, 0, STACK_DEPTH as u32);
    (root, nodes)
}

/// Fills `nodes`, whose first is node number `first`, with the tree of `items`.
fn build_subtree(items: &mut [Item], nodes: &mut [Node], first: usize, levels_left: u32) -> (Link, Bounds) {
    let Some((node, below)) = nodes.split_first_mut() else {
        return (Link(Link::LEAF | items[0].index), Bounds::around(items[0].center, items[0].radius));
    };
    // Halving needs this many levels; once there is none to spare, only halving will do.
    let has_spare_level = levels_left > items.len().next_power_of_two().ilog2();
    let left_count = has_spare_level.then(|| partition(items)).flatten().unwrap_or(items.len() / 2);
    let in_parallel = items.len() >= PARALLEL_FROM;
    let (left_items, right_items) = items.split_at_mut(left_count);
    let (left_nodes, right_nodes) = below.split_at_mut(left_count - 1);
    let mut left = || build_subtree(left_items, left_nodes, first + 1, levels_left - 1);
    let mut right = || build_subtree(right_items, right_nodes, first + left_count, levels_left - 1);
    let ((left, left_bounds), (right, right_bounds)) =
        if in_parallel { rayon::join(left, right) } else { (left(), right()) };
    *node = [left_bounds.child(left), right_bounds.child(right)];
    (Link(first as u32), left_bounds.union(right_bounds))
}

/// Moves the cheapest split's left side to the front and returns its size, if there is a split.
fn partition(items: &mut [Item]) -> Option<usize> {
    if items.len() == 2 {
        return Some(1);
    }
    let centers = items.iter().fold(Bounds::EMPTY, |all, item| all.union(Bounds::around(item.center, 0.0)));
    let scale = BINS as f32 / (centers.high - centers.low).max(Vec3A::splat(1e-30));
    let bins_of = |item: &Item| {
        ((Vec3A::from(item.center) - centers.low) * scale).min(Vec3A::splat((BINS - 1) as f32)).as_uvec3()
    };
    let mut bins = [[(Bounds::EMPTY, 0); BINS]; 3];
    for item in &*items {
        let bounds = Bounds::around(item.center, item.radius);
        for (row, bin) in bins.iter_mut().zip(bins_of(item).to_array()) {
            let (held, count) = &mut row[bin as usize];
            (*held, *count) = (held.union(bounds), *count + 1);
        }
    }
    let (axis, (_, last_left_bin)) = (0..3)
        .filter_map(|axis| Some((axis, cheapest_split(&bins[axis])?)))
        .min_by(|(_, (a, _)), (_, (b, _))| a.total_cmp(b))?;
    let mut left_count = 0;
    for position in 0..items.len() {
        if bins_of(&items[position])[axis] as usize <= last_left_bin {
            items.swap(position, left_count);
            left_count += 1;
        }
    }
    Some(left_count)
}

/// The cost, and the left side's last bin, of the best split along one axis.
fn cheapest_split(bins: &[(Bounds, u32); BINS]) -> Option<(f32, usize)> {
    let mut right_costs = [None; BINS];
    let (mut bounds, mut count) = (Bounds::EMPTY, 0);
    let mut cost_so_far = None;
    for (bin, (held, held_count)) in bins.iter().enumerate().rev() {
        right_costs[bin] = cost_so_far;
        if *held_count > 0 {
            (bounds, count) = (bounds.union(*held), count + held_count);
            cost_so_far = Some(bounds.half_area() * count as f32);
        }
    }
    (bounds, count) = (Bounds::EMPTY, 0);
    bins.iter()
        .enumerate()
        .filter(|(_, (_, held_count))| *held_count > 0)
        .filter_map(|(bin, (held, held_count))| {
            (bounds, count) = (bounds.union(*held), count + held_count);
            Some((bounds.half_area() * count as f32 + right_costs[bin]?, bin))
        })
        .min_by(|(a, _), (b, _)| a.total_cmp(b))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::scene::Material;

    fn depth(link: Link, nodes: &[Node]) -> usize {
        match link.sphere() {
            Some(_) => 0,
            None => 1 + nodes[link.0 as usize].iter().map(|child| depth(child.link, nodes)).max().unwrap(),
        }
    }

    #[test]
    fn a_lopsided_scene_stays_within_the_stack() {
        // Each sphere dwarfs the rest, which tempts the heuristic to peel them off one by one.
        let spheres: Vec<Sphere> = (0..3000)
            .map(|step| {
                let size = 1e-11 * 1.0175f32.powi(step);
                let mut center = [0.0; 3];
                center[step as usize % 3] = size;
                Sphere::new(center, size / 100.0, [1.0; 3], Material::Diffuse)
            })
            .collect();
        let (root, nodes) = build(&spheres);
        assert_eq!(nodes.len(), 2999);
        assert!(depth(root, &nodes) <= STACK_DEPTH);
    }

    #[test]
    fn identical_spheres_keep_only_the_first() {
        let (root, nodes) = build(&[Sphere::new([1.0; 3], 2.0, [1.0; 3], Material::Diffuse); 100]);
        assert_eq!((root.sphere(), nodes.len()), (Some(0), 0));
    }
}
