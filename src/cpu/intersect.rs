//! The nearest sphere along a ray.
//!
//! The answer does not depend on the BVH. A hit counts only if the ray passes the sphere's own box,
//! and no earlier than it enters that box; rounding is monotonic, so the ray then passes every box
//! around that one too. Equal distances go to the lower index.

use super::math::{Vec3, fma, larger, power_of_two, reciprocal, root, smaller, vec3};
use crate::job::NO_SPHERE;
use crate::scene::{Link, STACK_DEPTH, Sphere, World};

#[derive(Clone, Copy, Debug)]
pub(super) struct Ray {
    pub(super) origin: Vec3,
    /// Of unit length.
    pub(super) direction: Vec3,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Hit {
    pub(super) sphere: u32,
    pub(super) distance: f32,
}

/// One ray's search. A plane at coordinate `p` lies at distance `p * scale + offset`.
struct Search {
    ray: Ray,
    scale: Vec3,
    offset: Vec3,
    from: u32,
    nearest: Hit,
}

#[inline(always)]
fn slab_scale(direction: f32) -> f32 {
    const LEAST: f32 = power_of_two(-60);
    reciprocal(if direction.abs() < LEAST { LEAST } else { direction })
}

impl Search {
    #[inline(always)]
    fn new(ray: Ray, from: u32) -> Self {
        let scale =
            vec3(slab_scale(ray.direction.x), slab_scale(ray.direction.y), slab_scale(ray.direction.z));
        let nearest = Hit { sphere: NO_SPHERE, distance: power_of_two(100) };
        Self { ray, scale, offset: -(ray.origin * scale), from, nearest }
    }

    /// Where the ray enters the box, if it passes it no later than the nearest hit.
    #[inline(always)]
    fn box_entry(&self, low: Vec3, high: Vec3) -> Option<f32> {
        let (a, b) = (low.mul_add(self.scale, self.offset), high.mul_add(self.scale, self.offset));
        let entry = larger(larger(smaller(a.x, b.x), smaller(a.y, b.y)), larger(smaller(a.z, b.z), 0.0));
        let exit = smaller(smaller(larger(a.x, b.x), larger(a.y, b.y)), larger(a.z, b.z));
        (entry <= smaller(exit, self.nearest.distance)).then_some(entry)
    }

    #[inline(always)]
    fn try_sphere(&mut self, index: u32, sphere: &Sphere) {
        let (center, reach) = (Vec3::from(sphere.center), Vec3::splat(sphere.radius));
        let distance = sphere_distance(self.ray, center, sphere.radius, index == self.from);
        if distance > 0.0
            && distance <= self.nearest.distance
            && let Some(entry) = self.box_entry(center - reach, center + reach)
        {
            let distance = larger(distance, entry);
            if distance < self.nearest.distance || index < self.nearest.sphere {
                self.nearest = Hit { sphere: index, distance };
            }
        }
    }
}

/// Zero or less for a miss.
#[inline(always)]
fn sphere_distance(ray: Ray, center: Vec3, radius: f32, starts_on_it: bool) -> f32 {
    let to_center = center - ray.origin;
    let along = to_center.dot(ray.direction);
    // One root is known to be zero, so a ray needs no offset to leave a surface.
    if starts_on_it {
        return along + along;
    }
    // Measured from the ray's closest point, which stays accurate for far spheres.
    let closest = ray.direction.scale_add(-along, to_center);
    let half_chord_squared = fma(radius, radius, -closest.dot(closest));
    if half_chord_squared <= 0.0 {
        return 0.0;
    }
    let half_chord = root(half_chord_squared);
    if along > half_chord { along - half_chord } else { along + half_chord }
}

/// `from` is the sphere on which the ray starts, or `NO_SPHERE`.
#[inline(always)]
pub(super) fn nearest_hit(world: &World, ray: Ray, from: u32) -> Hit {
    let mut search = Search::new(ray, from);
    let mut stack = [Link::NONE; STACK_DEPTH + 1];
    let mut height = 1;
    let mut link = world.root;
    while link != Link::NONE {
        if let Some(index) = link.sphere() {
            search.try_sphere(index, &world.spheres[index as usize]);
        } else {
            let [left, right] = &world.nodes[link.0 as usize];
            let left_entry = search.box_entry(left.low.into(), left.high.into());
            let right_entry = search.box_entry(right.low.into(), right.high.into());
            if left_entry.is_some() || right_entry.is_some() {
                link = if left_entry.is_some() { left.link } else { right.link };
                if let (Some(left_entry), Some(right_entry)) = (left_entry, right_entry) {
                    (link, stack[height]) = if right_entry < left_entry {
                        (right.link, left.link)
                    } else {
                        (left.link, right.link)
                    };
                    height += 1;
                }
                continue;
            }
        }
        height -= 1;
        link = stack[height];
    }
    search.nearest
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::*;
    use crate::scene::{Material, Sky};

    fn point(random: &mut Rng, reach: f32) -> Vec3 {
        vec3(random.f32() - 0.5, random.f32() - 0.5, random.f32() - 0.5) * (2.0 * reach)
    }

    /// Spheres that touch, nest, and are tiny or huge.
    fn awkward_world(random: &mut Rng) -> World {
        let mut spheres: Vec<Sphere> = Vec::new();
        for _ in 0..random.usize(0..300) {
            let radius = 10f32.powf(random.f32() * 5.0 - 3.5) * if random.u8(..) < 4 { 1000.0 } else { 1.0 };
            let center = match (spheres.last(), random.u8(0..4)) {
                (Some(last), 0) => last.center,
                (Some(last), 1) => [last.center[0] + last.radius + radius, last.center[1], last.center[2]],
                _ => point(random, 30.0).to_array(),
            };
            spheres.push(Sphere::new(center, radius, [1.0; 3], Material::Diffuse));
        }
        World::new(spheres, Sky::uniform([0.0; 3]))
    }

    #[test]
    fn the_bvh_agrees_with_brute_force_to_the_bit() {
        let mut hits = 0;
        for seed in 0..60 {
            let mut random = Rng::with_seed(seed);
            let world = awkward_world(&mut random);
            let (mut origin, mut from) = (Vec3::ZERO, NO_SPHERE);
            for _ in 0..1000 {
                let direction = match (random.u8(0..4), random.choice(&world.spheres)) {
                    (0, _) => vec3(0.0, 0.0, -1.0),
                    (1, Some(aim)) => Vec3::from(aim.center) + point(&mut random, aim.radius) - origin,
                    _ => point(&mut random, 1.0),
                };
                let ray = Ray { origin, direction: direction.unit() };
                let mut brute_force = Search::new(ray, from);
                for (index, sphere) in (0..).zip(&world.spheres) {
                    brute_force.try_sphere(index, sphere);
                }
                let hit = nearest_hit(&world, ray, from);
                assert_eq!(hit, brute_force.nearest, "seed {seed}, {ray:?}");
                from = hit.sphere;
                hits += usize::from(from != NO_SPHERE);
                origin = match from {
                    NO_SPHERE => point(&mut random, 60.0),
                    _ => ray.direction.scale_add(hit.distance, origin),
                };
            }
        }
        assert!(hits > 20_000, "only {hits} rays hit anything");
    }

    #[test]
    fn a_far_small_sphere_is_hit_where_geometry_says() {
        let sphere = Sphere::new([0.0, 0.06, -10_000.0], 0.1, [1.0; 3], Material::Diffuse);
        let world = World::new(vec![sphere], Sky::uniform([0.0; 3]));
        let hit = nearest_hit(&world, Ray { origin: Vec3::ZERO, direction: vec3(0.0, 0.0, -1.0) }, NO_SPHERE);
        assert_eq!(hit, Hit { sphere: 0, distance: 9999.92 });
    }
}
