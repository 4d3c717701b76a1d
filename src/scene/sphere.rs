use bytemuck::{Pod, Zeroable};

use super::MAX_SPHERES;
use crate::files;
use crate::words::float;

/// Lengths and light within these bounds keep every square a normal `f32`, so that devices which
/// flush denormals to zero still give the same bits.
pub(super) const LARGEST: f32 = 1e12;
pub(super) const SMALLEST_LENGTH: f32 = 1e-12;

/// Laid out as `Sphere` in `shaders/types.cl`.
#[derive(Clone, Copy, Debug, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub(crate) struct Sphere {
    pub(crate) center: [f32; 3],
    pub(crate) radius: f32,
    pub(crate) color: [f32; 3],
    material_kind: u32,
    pub(crate) emission: [f32; 3],
    material_parameter: f32,
}

const _: () = assert!(size_of::<Sphere>() == 48);

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Material {
    Diffuse,
    Metal { roughness: f32 },
    Glass { ior: f32 },
}

impl Material {
    pub(super) const MIRROR: Self = Self::Metal { roughness: 0.0 };
    pub(super) const GLASS: Self = Self::Glass { ior: 1.5 };

    pub(super) fn named(name: &str) -> Result<Self, String> {
        let choices = [("diffuse", Self::Diffuse), ("metal", Self::MIRROR), ("glass", Self::GLASS)];
        let found = choices.iter().find(|(known, _)| known.eq_ignore_ascii_case(name.trim()));
        found
            .map(|(_, material)| *material)
            .ok_or_else(|| files::unknown("material", name, &choices.map(|(known, _)| known)))
    }
}

impl Sphere {
    pub(super) const DEFAULT_COLOR: [f32; 3] = [0.8; 3];

    pub(crate) fn new(center: [f32; 3], radius: f32, color: [f32; 3], material: Material) -> Self {
        let (material_kind, material_parameter) = match material {
            Material::Diffuse => (0, 0.0),
            Material::Metal { roughness } => (1, roughness),
            Material::Glass { ior } => (2, ior),
        };
        Self { center, radius, color, material_kind, emission: [0.0; 3], material_parameter }
    }

    pub(crate) fn emitting(self, emission: [f32; 3]) -> Self {
        Self { emission, ..self }
    }

    #[inline(always)]
    pub(crate) fn material(&self) -> Material {
        match self.material_kind {
            0 => Material::Diffuse,
            1 => Material::Metal { roughness: self.material_parameter },
            _ => Material::Glass { ior: self.material_parameter },
        }
    }

    #[inline(always)]
    pub(crate) fn emits(&self) -> bool {
        self.emission != [0.0; 3]
    }

    pub(super) fn validate(&self) -> Result<(), String> {
        within("the centre", &self.center, -LARGEST, LARGEST)?;
        within("the radius", &[self.radius], SMALLEST_LENGTH, LARGEST)?;
        within("the colour", &self.color, 0.0, LARGEST)?;
        within("the emission", &self.emission, 0.0, LARGEST)?;
        match self.material() {
            Material::Diffuse => Ok(()),
            Material::Metal { roughness } => within("the roughness", &[roughness], 0.0, 1.0),
            Material::Glass { ior } => within("the index of refraction (ior)", &[ior], 0.01, 100.0),
        }
    }
}

pub(super) fn within(what: &str, values: &[f32], low: f32, high: f32) -> Result<(), String> {
    match values.iter().find(|value| !(low..=high).contains(*value)) {
        Some(value) => {
            Err(format!("{what} must lie between {} and {}, not {}", float(low), float(high), float(*value)))
        }
        None => Ok(()),
    }
}

pub(super) fn check_count(spheres: usize) -> Result<(), String> {
    if spheres > MAX_SPHERES { Err(format!("more than the limit of {MAX_SPHERES} spheres")) } else { Ok(()) }
}
