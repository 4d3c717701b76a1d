//! Reading and writing users' files: size limits, encodings, and errors that name the place.

mod error;
mod spelling;
mod table;
mod text;

use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::Path;

pub(crate) use error::{InputError, SaveError};
pub(crate) use spelling::{nearest, unknown};
pub(crate) use table::{Table, Value};
pub(crate) use text::{decode, printable, read_text};

/// Reads a whole file, refusing one of more than `limit` bytes before any is read.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, InputError> {
    let failed = |error: io::Error| InputError::new(format!("cannot be read: {error}")).in_file(path);
    let too_large = || InputError::new(format!("is over the limit of {} MiB", limit >> 20)).in_file(path);
    let length = fs::metadata(path).map_err(failed)?.len();
    if length > limit {
        return Err(too_large());
    }
    // A pipe or a device has no length to go by.
    let mut bytes = Vec::with_capacity(length as usize);
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(failed)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
}

/// Replaces a file in one step, so that a failed or interrupted save leaves the earlier one intact.
pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), SaveError> {
    replace(path, bytes).map_err(|cause| SaveError::new(path, cause))
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    // Write through a link rather than over it.
    let target = fs::canonicalize(path).unwrap_or_else(|_| path.to_owned());
    let earlier = fs::metadata(&target).ok();
    if earlier.as_ref().is_some_and(|earlier| !earlier.is_file()) {
        return fs::write(&target, bytes);
    }
    let mut draft = tempfile::Builder::new()
        .prefix(".raydiff-")
        .make_in(folder_of(&target), |path| File::create_new(path))?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(earlier) = earlier {
        draft.as_file().set_permissions(earlier.permissions())?;
    }
    draft.as_file().sync_all()?;
    draft.persist(&target).map(drop).map_err(|failure| failure.error)
}

/// The folder that holds `path`; `.` for a bare file name.
pub(crate) fn folder_of(path: &Path) -> &Path {
    path.parent().filter(|parent| !parent.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// The last part of a path, for labels.
pub(crate) fn name_of(path: &Path) -> String {
    path.file_name().unwrap_or(path.as_os_str()).to_string_lossy().into_owned()
}

/// A path's extension in lower case, or nothing.
pub(crate) fn extension_of(path: &Path) -> String {
    path.extension().unwrap_or_default().to_string_lossy().to_lowercase()
}
