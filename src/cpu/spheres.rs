//! Each lane's sphere, read as the three rows of `Sphere` in `shaders/types.cl`.

use super::lanes::{Floats, Words};
use super::math::{Vec3, vec3};
use crate::scene::World;

pub(super) const DIFFUSE: u32 = 0;
pub(super) const METAL: u32 = 1;
pub(super) const GLASS: u32 = 2;

#[derive(Clone, Copy)]
pub(super) struct Ball<F> {
    pub(super) center: Vec3<F>,
    pub(super) radius: F,
}

pub(super) struct Surface<F: Floats> {
    pub(super) color: Vec3<F>,
    pub(super) material: F::Words,
    pub(super) emission: Vec3<F>,
    /// A metal's roughness, or a glass's index of refraction.
    pub(super) parameter: F,
}

#[inline(always)]
fn row<F: Floats>(world: &World, spheres: F::Words, row: u32) -> (Vec3<F>, F) {
    let [x, y, z, w] = F::gather(bytemuck::cast_slice(&world.spheres), spheres.times(3).plus(row));
    (vec3(x, y, z), w)
}

impl<F: Floats> Ball<F> {
    #[inline(always)]
    pub(super) fn of(world: &World, spheres: F::Words) -> Self {
        let (center, radius) = row(world, spheres, 0);
        Self { center, radius }
    }
}

impl<F: Floats> Surface<F> {
    #[inline(always)]
    pub(super) fn of(world: &World, spheres: F::Words) -> Self {
        let ((color, material), (emission, parameter)) =
            (row::<F>(world, spheres, 1), row(world, spheres, 2));
        Self { color, material: material.bits(), emission, parameter }
    }

    #[inline(always)]
    pub(super) fn emits(&self) -> F::Mask {
        self.emission.x.above(0.0) | self.emission.y.above(0.0) | self.emission.z.above(0.0)
    }
}
