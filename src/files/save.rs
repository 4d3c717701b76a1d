//! Replaces a file in one step, so that a failed or interrupted save leaves the earlier one intact.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use tempfile::NamedTempFile;

use super::{SaveError, folder_of};

/// As many as Linux follows.
const MAX_LINKS: usize = 40;

pub(crate) fn write(path: &Path, bytes: &[u8]) -> Result<(), SaveError> {
    let target = follow_links(path);
    let saved = match fs::metadata(path) {
        // A device or a pipe cannot be replaced.
        Ok(earlier) if !earlier.is_file() => fs::write(path, bytes),
        _ => replace(&target, bytes),
    };
    saved.map_err(|cause| SaveError::new(path, cause))
}

/// Finds what would stop `write`, before work is done for nothing.
pub(crate) fn check_writable(path: &Path) -> Result<(), SaveError> {
    match (fs::metadata(path), folder_of(path)) {
        (Ok(earlier), _) if earlier.is_dir() => Err(SaveError::new(path, "it is a folder")),
        (Ok(earlier), _) if !earlier.is_file() => Ok(()),
        (_, folder) if !folder.is_dir() => {
            Err(SaveError::new(path, format!("there is no folder {}", folder.display())))
        }
        _ => draft_for(&follow_links(path)).map(drop).map_err(|cause| SaveError::new(path, cause)),
    }
}

/// Unlike `canonicalize`, this also follows a link to a file that is yet to be made.
fn follow_links(path: &Path) -> PathBuf {
    let next = |link: &PathBuf| Some(folder_of(link).join(fs::read_link(link).ok()?));
    std::iter::successors(Some(path.to_owned()), next).take(MAX_LINKS).last().unwrap_or_default()
}

fn replace(target: &Path, bytes: &[u8]) -> io::Result<()> {
    #[cfg(unix)]
    let signal = super::interruption::Postponed::begin();
    let mut draft = draft_for(target)?;
    draft.as_file_mut().write_all(bytes)?;
    draft.as_file().sync_all()?;
    #[cfg(unix)]
    if signal.has_arrived() {
        // The signal ends the program before any caller could say this.
        log::error!("interrupted: {} is left as it was", super::printable(&target.to_string_lossy()));
        return Err(io::ErrorKind::Interrupted.into());
    }
    draft.persist(target).map(drop).map_err(|failure| failure.error)
}

fn draft_for(target: &Path) -> io::Result<NamedTempFile> {
    let earlier = fs::metadata(target).ok().map(|earlier| earlier.permissions());
    // Renaming would replace it all the same.
    if earlier.as_ref().is_some_and(fs::Permissions::readonly) {
        return Err(io::Error::other("the file is read-only"));
    }
    let draft = tempfile::Builder::new()
        .prefix(".raydiff-")
        .make_in(folder_of(target), |path| File::create_new(path))?;
    if let Some(Err(error)) = earlier.map(|permissions| draft.as_file().set_permissions(permissions)) {
        // Some file systems, such as a memory stick's, have none to keep.
        log::debug!("cannot keep the permissions of {}: {error}", target.display());
    }
    Ok(draft)
}
