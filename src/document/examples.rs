//! The example kernels and the tracer's shaders, as files that the user can edit.

use std::path::{Path, PathBuf};

use crate::files::{self, SaveError};
use crate::job::SHADERS;

macro_rules! examples {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../assets/examples/", $name)))),*] };
}

const FILES: [(&str, &str); 8] = examples![
    "constants.h",
    "first_tracer.cl",
    "first_tracer.launch.toml",
    "first_tracer_faulty.cl",
    "first_tracer_faulty.launch.toml",
    "ripples.cl",
    "soft_shadows.cl",
    "vector_add.cl"
];

/// Each example's file, its title, and what it shows.
pub(crate) const EXAMPLES: [(&str, &str, &str); 5] = [
    (
        "first_tracer_faulty.cl",
        "First tracer, faulty",
        "Three classic faults; the heat map and the findings show them",
    ),
    ("first_tracer.cl", "First tracer, corrected", "The same kernel, equal to the CPU path in every pixel"),
    ("soft_shadows.cl", "Soft shadows", "Takes the scene and the camera, and refines over launches"),
    ("ripples.cl", "Ripples", "Packed pixels that move with time"),
    ("vector_add.cl", "Vector addition", "Draws nothing: its buffer is shown as a field and a table"),
];

/// A file that is already there may hold the user's edits, and is left alone.
fn write_missing(folder: &Path, contents: &[(&str, &str)]) -> Result<PathBuf, SaveError> {
    std::fs::create_dir_all(folder).map_err(|cause| SaveError::new(folder, cause))?;
    let missing =
        contents.iter().map(|(name, text)| (folder.join(name), text)).filter(|(path, _)| !path.exists());
    missing.into_iter().try_for_each(|(path, text)| files::write(&path, text.as_bytes()))?;
    Ok(folder.to_owned())
}

pub(crate) fn copy_examples(folder: &Path) -> Result<PathBuf, SaveError> {
    write_missing(folder, &FILES)
}

pub(crate) fn copy_shaders(folder: &Path) -> Result<PathBuf, SaveError> {
    write_missing(folder, &SHADERS)
}
