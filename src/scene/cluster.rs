//! Groups of spheres, and the ways in which the BVH splits one in two.

use glam::{Vec3A, Vec3Swizzles, Vec4, Vec4Swizzles};

use super::sphere::Sphere;

/// A larger cluster's split is chosen from an even sample of about this many items.
const MOST_BINNED: usize = 512;

#[derive(Clone, Copy)]
pub(super) struct Item {
    center_radius: [f32; 4],
    pub(super) index: u32,
}

impl Item {
    pub(super) fn of(Sphere { center: [x, y, z], radius, .. }: &Sphere, index: u32) -> Self {
        Self { center_radius: [*x, *y, *z, *radius], index }
    }

    fn center(&self) -> Vec3A {
        Vec3A::from_vec4(self.center_radius.into())
    }

    pub(super) fn radius(&self) -> f32 {
        self.center_radius[3]
    }

    /// Equal for spheres that coincide. Adding 0 makes one of the two zeros.
    pub(super) fn shape(&self) -> u128 {
        bytemuck::cast((Vec4::from(self.center_radius) + 0.0).to_array())
    }

    /// Rounded exactly as the tracers round a sphere's own box, so a parent's box always holds it.
    pub(super) fn bounds(&self) -> Bounds {
        let reach = Vec3A::from_vec4(Vec4::from(self.center_radius).wwww());
        Bounds { low: self.center() - reach, high: self.center() + reach }
    }
}

#[derive(Clone, Copy)]
pub(super) struct Bounds {
    pub(super) low: Vec3A,
    pub(super) high: Vec3A,
}

impl Bounds {
    const EMPTY: Self = Self { low: Vec3A::INFINITY, high: Vec3A::NEG_INFINITY };

    pub(super) fn around(items: &[Item]) -> Self {
        items.iter().fold(Self::EMPTY, |all, item| all.union(item.bounds()))
    }

    fn around_centers<'a>(items: impl Iterator<Item = &'a Item>) -> Self {
        items.fold(Self::EMPTY, |all, item| all.union(Self { low: item.center(), high: item.center() }))
    }

    pub(super) fn union(self, other: Self) -> Self {
        Self { low: self.low.min(other.low), high: self.high.max(other.high) }
    }

    pub(super) fn extent(self) -> f32 {
        (self.high - self.low).max_element()
    }

    pub(super) fn half_area(self) -> f32 {
        let sides = self.high - self.low;
        sides.dot(sides.yzx())
    }
}

pub(super) struct Cluster<'a> {
    pub(super) items: &'a mut [Item],
    pub(super) bounds: Bounds,
}

/// The items whose centres lie in one slice of a cluster.
#[derive(Clone, Copy)]
struct Bin {
    bounds: Bounds,
    count: u32,
}

impl Bin {
    const EMPTY: Self = Self { bounds: Bounds::EMPTY, count: 0 };

    fn join(&mut self, other: Self) {
        *self = Self { bounds: self.bounds.union(other.bounds), count: self.count + other.count };
    }
}

impl<'a> Cluster<'a> {
    pub(super) fn of(items: &'a mut [Item]) -> Self {
        Self { bounds: Bounds::around(items), items }
    }

    pub(super) fn split_in_half(self) -> [Self; 2] {
        let centers = Bounds::around_centers(self.items.iter());
        let (axis, middle) = ((centers.high - centers.low).max_position(), self.items.len() / 2);
        self.items.select_nth_unstable_by(middle, |a, b| a.center()[axis].total_cmp(&b.center()[axis]));
        self.split_at(middle)
    }

    /// By the surface area heuristic.
    pub(super) fn split_by_area(self) -> [Self; 2] {
        // Most clusters are small, and would spend their time on empty bins.
        if self.items.len() <= 12 { self.split_binned::<8>() } else { self.split_binned::<32>() }
    }

    fn split_binned<const BINS: usize>(self) -> [Self; 2] {
        // An odd stride does not fall in step with a lattice as easily.
        let stride = (self.items.len() / MOST_BINNED) | 1;
        let sample = || self.items.iter().step_by(stride);
        let centers = Bounds::around_centers(sample());
        let scale = BINS as f32 / (centers.high - centers.low).max(Vec3A::splat(1e-30));
        let position = |item: &Item| (item.center() - centers.low) * scale;
        let mut bins = [[Bin::EMPTY; BINS]; 3];
        for item in sample() {
            let places = position(item).min(Vec3A::splat((BINS - 1) as f32)).to_array();
            for (row, place) in bins.iter_mut().zip(places) {
                row[place as usize % BINS].join(Bin { bounds: item.bounds(), count: 1 });
            }
        }
        let splits = (0..3).filter_map(|axis| Some((cheapest_split(&bins[axis])?, axis)));
        let Some(((_, first_right_bin), axis)) = splits.min() else { return self.split_in_half() };

        let (low, scale, boundary) = (centers.low[axis], scale[axis], first_right_bin as f32);
        let mut left_count = 0;
        for index in 0..self.items.len() {
            // Swapping every item is quicker than a branch that no processor can predict.
            let is_left = (self.items[index].center_radius[axis] - low) * scale < boundary;
            self.items.swap(index, left_count);
            left_count += usize::from(is_left);
        }
        self.split_at(left_count)
    }

    fn split_at(self, left_count: usize) -> [Self; 2] {
        let (left, right) = self.items.split_at_mut(left_count);
        [Self::of(left), Self::of(right)]
    }
}

/// The best split's cost, as bits that sort alike, and its right side's first bin.
fn cheapest_split<const BINS: usize>(bins: &[Bin; BINS]) -> Option<(u32, usize)> {
    // The first and the last bin hold the outermost items, unless all lie in one plane.
    if bins[BINS - 1].count == 0 {
        return None;
    }
    let (mut left, mut right, mut costs) = (Bin::EMPTY, Bin::EMPTY, [0.0; BINS]);
    for step in 1..BINS {
        left.join(bins[step - 1]);
        right.join(bins[BINS - step]);
        costs[step] += left.bounds.half_area() * left.count as f32;
        costs[BINS - step] += right.bounds.half_area() * right.count as f32;
    }
    (1..BINS).map(|first_right| (costs[first_right].to_bits(), first_right)).min()
}
