use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::Xxh3;

use super::sphere::Sphere;

/// Everything a ray can meet. It never changes, so it is shared and sent once.
#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct World {
    /// In the scene file's order.
    #[serde(with = "pod_bytes")]
    pub(crate) spheres: Vec<Sphere>,
    /// Indices of the spheres that emit.
    pub(crate) lights: Vec<u32>,
    pub(crate) sky: Sky,
    /// A hash of the spheres and the sky. Captures store it, so its recipe is part of their format.
    pub(crate) fingerprint: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Sky {
    pub(crate) horizon: [f32; 3],
    pub(crate) zenith: [f32; 3],
}

impl Sky {
    pub(super) const BLACK: Self = Self::uniform([0.0; 3]);
    pub(super) const DAYLIGHT: Self = Self { horizon: [1.0; 3], zenith: [0.5, 0.7, 1.0] };

    pub(crate) const fn uniform(color: [f32; 3]) -> Self {
        Self { horizon: color, zenith: color }
    }
}

impl World {
    pub(crate) fn new(mut spheres: Vec<Sphere>, sky: Sky) -> Self {
        spheres.shrink_to_fit();
        let lights =
            (0..).zip(&spheres).filter(|(_, sphere)| sphere.emits()).map(|(index, _)| index).collect();
        let mut hash = Xxh3::new();
        hash.update(bytemuck::cast_slice(&spheres));
        hash.update(bytemuck::cast_slice(&[sky.horizon, sky.zenith]));
        Self { spheres, lights, sky, fingerprint: hash.digest() }
    }
}

impl PartialEq for World {
    fn eq(&self, other: &Self) -> bool {
        self.fingerprint == other.fingerprint
    }
}

/// Serialises a vector of plain data as one run of bytes, which is far faster than item by item.
pub(crate) mod pod_bytes {
    use bytemuck::Pod;
    use rayon::prelude::*;
    use serde::{Deserialize, Deserializer, Serializer, de::Error};

    pub(crate) fn serialize<T: Pod, S: Serializer>(items: &[T], serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_bytes(bytemuck::cast_slice(items))
    }

    pub(crate) fn deserialize<'de, T: Pod + Send, D: Deserializer<'de>>(
        source: D,
    ) -> Result<Vec<T>, D::Error> {
        let bytes = <&[u8]>::deserialize(source)?;
        if !bytes.len().is_multiple_of(size_of::<T>()) {
            return Err(D::Error::custom("the bytes end in the middle of an item"));
        }
        Ok(items_of(bytes).collect())
    }

    /// One core alone takes longer to copy a large frame than a GPU takes to draw it.
    pub(crate) fn items_of<T: Pod + Send>(bytes: &[u8]) -> impl IndexedParallelIterator<Item = T> {
        let least_items = (256 << 10) / size_of::<T>();
        let count = bytes.len() / size_of::<T>();
        let item = |index| bytemuck::pod_read_unaligned(&bytes[index * size_of::<T>()..][..size_of::<T>()]);
        (0..count).into_par_iter().with_min_len(least_items).map(item)
    }
}
