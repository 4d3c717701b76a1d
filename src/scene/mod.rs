//! Spheres, cameras and the files that describe them.

mod built_in;
mod bvh;
mod camera;
mod cluster;
mod csv_format;
mod number;
mod plain_rows;
mod scn_format;
mod sphere;
pub(crate) mod srgb;
mod toml_format;
mod world;

use std::path::Path;
use std::sync::Arc;

pub(crate) use built_in::{BUILT_IN, DEFAULT_SCENE, built_in};
pub(crate) use bvh::{Bvh, LEAF, NO_LINK, Slots};
pub(crate) use camera::{Camera, Projection};
pub(crate) use sphere::{Material, Sphere};
pub(crate) use toml_format::to_toml;
pub(crate) use world::{Sky, World, pod_bytes};

use crate::files::{self, InputError};

pub(crate) const EXTENSIONS: [&str; 3] = ["toml", "csv", "scn"];
const MAX_SPHERES: usize = 1 << 25;
const MAX_LIST_BYTES: u64 = 2 << 30;
/// A TOML tree takes many times its text's size in memory.
const MAX_TOML_BYTES: u64 = 64 << 20;

#[derive(Clone, Debug)]
pub(crate) struct Scene {
    pub(crate) world: Arc<World>,
    pub(crate) camera: Camera,
    /// What the file holds that raydiff left out or read in a particular way.
    pub(crate) notes: Vec<String>,
}

/// What a file says, before defaults fill its gaps.
#[derive(Default)]
struct Description {
    spheres: Vec<Sphere>,
    camera: Option<Camera>,
    sky: Option<Sky>,
    notes: Vec<String>,
}

impl Scene {
    pub(crate) fn load(path: &Path) -> Result<Self, InputError> {
        let description = match files::extension_of(path).as_str() {
            "toml" => toml_format::parse(&files::read_text(path, MAX_TOML_BYTES)?),
            "csv" | "tsv" | "txt" => csv_format::parse(&files::read_text(path, MAX_LIST_BYTES)?),
            "scn" => scn_format::parse(&files::read_text(path, MAX_LIST_BYTES)?),
            _ => Err(InputError::new("is not a scene file: those end in .toml, .csv or .scn")),
        };
        description.map(Self::from).map_err(|error| error.in_file(path))
    }

    pub(crate) fn from_toml(text: &str) -> Result<Self, InputError> {
        toml_format::parse(text).map(Self::from)
    }
}

impl Description {
    fn add(&mut self, sphere: Sphere) -> Result<(), String> {
        sphere.validate()?;
        sphere::check_count(self.spheres.len() + 1)?;
        self.spheres.push(sphere);
        Ok(())
    }

    fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }
}

impl From<Description> for Scene {
    fn from(mut file: Description) -> Self {
        if file.spheres.iter().any(|sphere| sphere.color.iter().any(|channel| *channel > 1.0)) {
            file.note("a colour above 1 reflects more light than it receives; colours run from 0 to 1");
        }
        let has_lamp = file.spheres.iter().any(Sphere::emits);
        let sky = file.sky.unwrap_or(if has_lamp { Sky::BLACK } else { Sky::DAYLIGHT });
        let camera = file.camera.unwrap_or_else(|| Camera::framing(&file.spheres));
        Self { world: Arc::new(World::new(file.spheres, sky)), camera, notes: file.notes }
    }
}
