//! Opening files, and reading them again when they change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::App;
use super::background::Courier;
use super::dialog::{self, Answer};
use super::watcher::Watcher;
use crate::capture::Capture;
use crate::document::{Document, Input, SceneSource};
use crate::files::InputError;

pub(super) struct Opener {
    watcher: Watcher,
    /// Counts the documents opened, so that a slow reload of an earlier one is dropped.
    generation: u64,
    /// Count the requests of each kind, so that only the newest is obeyed.
    openings: u64,
    reloads: u64,
    /// Why the open files, as they are now on disk, are not the ones being drawn.
    pub(super) problem: Option<InputError>,
}

enum Loaded {
    Document(Document),
    /// With its scene, where that is at hand and not the one already open.
    Capture(Arc<Capture>, Option<Document>),
}

impl Opener {
    pub(super) fn new(courier: Courier<App>) -> Self {
        let watcher = Watcher::new(move || courier.send(App::reload));
        Self { watcher, generation: 0, openings: 0, reloads: 0, problem: None }
    }
}

fn load(path: &Path, current: &Document) -> Result<Loaded, InputError> {
    Ok(match Input::of(path)? {
        Input::Scene(source) => Loaded::Document(current.with_scene(source)?),
        Input::Capture(path) => {
            let capture = Capture::load(&path)?;
            let scene = Document::of_capture(&capture).filter(|_| !capture.shows_scene(&current.scene.world));
            Loaded::Capture(Arc::new(capture), scene)
        }
    })
}

impl App {
    pub(super) fn choose_file(&self) {
        let extensions = [&crate::scene::EXTENSIONS[..], &["cl", "exr"]].concat();
        self.background.run(
            move || dialog::open(&extensions),
            |app, answer| match answer {
                Answer::Chosen(path) => app.open(path),
                Answer::Cancelled => {}
                Answer::NoDialog => {
                    app.notices.warn(format!("{} Or drop the file on this window.", dialog::NONE_HERE))
                }
            },
        );
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        self.opener.openings += 1;
        let (opening, current) = (self.opener.openings, self.session.document.clone());
        self.background.run(
            move || load(&path, &current).map(|loaded| (loaded, path.is_file().then_some(path))),
            move |app, outcome| match outcome {
                Err(error) => app.notices.warn(error.to_string()),
                Ok((Loaded::Document(_), _)) if opening != app.opener.openings => {}
                Ok((Loaded::Document(document), _)) => app.switch_to(document),
                Ok((Loaded::Capture(capture, document), file)) => {
                    document.into_iter().for_each(|document| app.switch_to(document));
                    app.session.show_recording(capture);
                    file.iter().for_each(|path| app.memory.now.add_recent(path));
                }
            },
        );
    }

    fn switch_to(&mut self, document: Document) {
        self.session.set_document(document);
        self.session.settings.camera = self.session.document.scene.camera;
        self.inspection.let_go();
        self.greet_document();
    }

    /// Starts watching a newly opened document, and passes on what its readers noted.
    pub(super) fn greet_document(&mut self) {
        let document = &self.session.document;
        self.opener.generation += 1;
        self.opener.problem = None;
        self.opener.watcher.watch(document.watched());
        if let SceneSource::File(path) = &document.scene_source {
            self.memory.now.add_recent(path);
        }
        document
            .scene
            .notes
            .iter()
            .for_each(|note| self.notices.tell(format!("{}: {note}", document.scene_source.name())));
    }

    pub(super) fn reload(&mut self) {
        self.opener.reloads += 1;
        let request = (self.opener.generation, self.opener.reloads);
        let current = self.session.document.clone();
        self.background.run(
            move || current.reloaded(),
            move |app, outcome| match outcome {
                _ if request != (app.opener.generation, app.opener.reloads) => {}
                Ok(document) => {
                    app.opener.problem = None;
                    app.opener.watcher.watch(document.watched());
                    let news = document
                        .scene
                        .notes
                        .iter()
                        .filter(|note| !app.session.document.scene.notes.contains(note));
                    news.for_each(|note| {
                        app.notices.tell(format!("{}: {note}", document.scene_source.name()))
                    });
                    app.session.set_document(document);
                }
                Err(error) => {
                    app.opener
                        .watcher
                        .watch([app.session.document.watched(), Vec::from_iter(error.file.clone())].concat());
                    app.opener.problem = Some(error);
                }
            },
        );
    }
}
