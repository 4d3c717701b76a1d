//! Notices when the open files change.

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::mpsc;
use std::time::Duration;

use notify::{RecursiveMode, Watcher as _};

use crate::files;

/// An editor's save is several events, and the file is whole only after the last.
const SETTLING: Duration = Duration::from_millis(80);

enum Message {
    Watch(Vec<PathBuf>),
    Changed(Vec<PathBuf>),
}

pub(super) struct Watcher(mpsc::Sender<Message>);

impl Watcher {
    pub(super) fn new(on_change: impl Fn() + Send + 'static) -> Self {
        let (sender, messages) = mpsc::channel();
        let events = sender.clone();
        std::thread::spawn(move || {
            let forward = move |event: notify::Result<notify::Event>| {
                if let Some(event) = event.ok().filter(|event| !event.kind.is_access()) {
                    _ = events.send(Message::Changed(event.paths));
                }
            };
            match notify::recommended_watcher(forward) {
                Ok(watcher) => serve(watcher, &messages, &on_change),
                Err(error) => log::warn!("files cannot be watched ({error}); press F5 to reload them"),
            }
        });
        Self(sender)
    }

    /// Replaces the files being watched. They need not exist yet.
    pub(super) fn watch(&self, paths: Vec<PathBuf>) {
        _ = self.0.send(Message::Watch(paths));
    }
}

/// Watches folders rather than files, since many editors save by renaming a new file into place.
fn serve(mut watcher: notify::RecommendedWatcher, messages: &mpsc::Receiver<Message>, on_change: &dyn Fn()) {
    let (mut wanted, mut folders) = (BTreeSet::new(), BTreeSet::new());
    let mut is_changed = false;
    loop {
        let message = if is_changed { messages.recv_timeout(SETTLING).ok() } else { messages.recv().ok() };
        match message {
            Some(Message::Watch(paths)) => {
                wanted = paths.iter().flat_map(real_paths).flatten().collect();
                let needed: BTreeSet<PathBuf> =
                    wanted.iter().map(|path| files::folder_of(path).to_owned()).collect();
                folders.difference(&needed).for_each(|folder: &PathBuf| _ = watcher.unwatch(folder));
                for folder in &needed {
                    let watched = watcher.watch(folder, RecursiveMode::NonRecursive);
                    watched.unwrap_or_else(|error| log::warn!("cannot watch {}: {error}", folder.display()));
                }
                folders = needed;
            }
            Some(Message::Changed(paths)) => is_changed |= paths.iter().any(|path| wanted.contains(path)),
            None if std::mem::take(&mut is_changed) => on_change(),
            None => return,
        }
    }
}

/// The name in its real folder, and what it links to.
#[expect(clippy::ptr_arg, reason = "it is mapped over a list of these")]
fn real_paths(path: &PathBuf) -> [Option<PathBuf>; 2] {
    let own = files::folder_of(path).canonicalize().ok().zip(path.file_name());
    [own.map(|(folder, name)| folder.join(name)), path.canonicalize().ok()]
}
