//! Reading and writing users' files: size limits, encodings, and errors that name the place.

#[cfg(test)]
pub(crate) mod damage;
mod error;
#[cfg(unix)]
#[expect(unsafe_code)]
mod interruption;
mod save;
mod spelling;
mod table;
mod text;

use std::fs::{self, File};
use std::io::{self, Read};
use std::path::Path;

pub(crate) use error::{InputError, SaveError};
pub(crate) use save::{check_writable, write};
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
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(length as usize).map_err(|_| failed(io::ErrorKind::OutOfMemory.into()))?;
    // A pipe or a device has no length to go by.
    File::open(path).and_then(|file| file.take(limit + 1).read_to_end(&mut bytes)).map_err(failed)?;
    if bytes.len() as u64 > limit { Err(too_large()) } else { Ok(bytes) }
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
