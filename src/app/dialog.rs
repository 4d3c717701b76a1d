//! The desktop's file dialogs. They block, so they are for background threads.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use rfd::FileDialog;

/// rfd answers a desktop without dialogs as if the user had cancelled, only sooner than anyone could.
const QUICKER_THAN_A_PERSON: Duration = Duration::from_millis(250);

pub(super) const NONE_HERE: &str = "This desktop has no file dialog; installing zenity gives it one.";

pub(super) enum Answer {
    Chosen(PathBuf),
    Cancelled,
    NoDialog,
}

fn ask(show: impl FnOnce(FileDialog) -> Option<PathBuf>) -> Answer {
    let started = Instant::now();
    match show(FileDialog::new()) {
        Some(path) => Answer::Chosen(path),
        None if started.elapsed() < QUICKER_THAN_A_PERSON => Answer::NoDialog,
        None => Answer::Cancelled,
    }
}

pub(super) fn open(extensions: &[&str]) -> Answer {
    ask(|dialog| {
        dialog
            .add_filter("Scenes, kernels and captures", extensions)
            .add_filter("All files", &["*"])
            .pick_file()
    })
}

pub(super) fn save(stem: &str, extension: &str) -> Answer {
    let name = format!("{stem}.{extension}");
    match ask(|dialog| {
        dialog.add_filter(extension.to_uppercase(), &[extension]).set_file_name(name).save_file()
    }) {
        // The dialog has not asked about replacing a file by the longer name.
        Answer::Chosen(path) if crate::files::extension_of(&path) != extension => {
            Answer::Chosen(unused(&path, extension))
        }
        answer => answer,
    }
}

/// `stem` with `extension`, and with a number if that name is taken.
pub(super) fn unused(stem: &Path, extension: &str) -> PathBuf {
    let name = |number: u32| {
        let mut name = stem.as_os_str().to_owned();
        name.push(if number == 1 { format!(".{extension}") } else { format!("-{number}.{extension}") });
        PathBuf::from(name)
    };
    (1..).map(name).find(|path| !path.exists()).expect("there is always another number")
}
