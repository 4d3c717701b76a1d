//! Opening files, and reading them again when they change.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::App;
use super::background::Courier;
use super::dialog::{self, Answer};
use super::watcher::Watcher;
use crate::capture::Capture;
use crate::document::{self, Code, Document, Input, SceneSource};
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

pub(super) enum Loaded {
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
        Input::Kernel(path) => Loaded::Document(current.with_kernel(&path)?),
        Input::Capture(path) => {
            let capture = Capture::load(&path)?;
            let is_of_kernel = capture.record.as_ref().is_some_and(|record| record.subject.kernel.is_some());
            let scene = Document::of_capture(&capture).filter(|_| !capture.shows_scene(&current.scene.world));
            // Opening a capture starts no code of the user's: what is open stays open, or the built-in tracer takes over.
            let keep_code = |scene: Document| Document {
                code: current.code.clone(),
                program: Arc::clone(&current.program),
                ..scene
            };
            let scene = if is_of_kernel || current.kernel().is_none() { scene.map(keep_code) } else { scene };
            Loaded::Capture(Arc::new(capture), scene)
        }
    })
}

/// Where the copies of the examples and the shaders are kept.
fn own_folder(name: &str) -> PathBuf {
    dirs::data_dir().unwrap_or_else(std::env::temp_dir).join("raydiff").join(name)
}

impl App {
    pub(super) fn choose_file(&self) {
        let extensions = [&crate::scene::EXTENSIONS[..], &["cl", "exr"]].concat();
        self.background.run(
            move || dialog::open(&extensions),
            |app, answer| match answer {
                Answer::Chosen(path) => app.open(path),
                Answer::Cancelled => {}
                Answer::NoDialog => app
                    .notices
                    .warn(format!("{} Or name the file when you start raydiff.", dialog::NONE_HERE)),
            },
        );
    }

    pub(super) fn open(&mut self, path: PathBuf) {
        if crate::files::extension_of(&path) == "exr" && path != Path::new(Capture::SAMPLE) {
            self.memory.now.add_recent(&path);
        }
        self.open_with(move |current| load(&path, current));
    }

    pub(super) fn open_example(&mut self, name: &'static str) {
        self.open_with(move |current| {
            let folder = document::copy_examples(&own_folder("examples"))
                .map_err(|error| InputError::new(error.to_string()))?;
            let current = current.with_scene(SceneSource::BuiltIn(crate::scene::DEFAULT_SCENE))?;
            load(&folder.join(name), &current)
        });
    }

    pub(super) fn edit_shaders(&mut self) {
        self.open_with(|current| {
            let folder = document::copy_shaders(&own_folder(concat!("shaders-", env!("CARGO_PKG_VERSION"))));
            current
                .with_code(Code::Shaders(folder.map_err(|error| InputError::new(error.to_string()))?))
                .map(Loaded::Document)
        });
    }

    pub(super) fn open_with(
        &mut self,
        load: impl FnOnce(&Document) -> Result<Loaded, InputError> + Send + 'static,
    ) {
        self.opener.openings += 1;
        let (opening, current) = (self.opener.openings, self.session.document.clone());
        self.background.run(
            move || load(&current),
            move |app, outcome| match outcome {
                Err(error) => app.notices.warn(error.to_string()),
                Ok(Loaded::Document(_)) if opening != app.opener.openings => {}
                Ok(Loaded::Document(document)) => app.switch_to(document),
                Ok(Loaded::Capture(capture, document)) => {
                    document.into_iter().for_each(|document| app.switch_to(document));
                    app.session.show_recording(capture);
                }
            },
        );
    }

    fn switch_to(&mut self, document: Document) {
        if document.program.source().name() != self.session.document.program.source().name() {
            let watched = &document.program.source().watched;
            watched.iter().take(1).for_each(|path| {
                self.notices
                    .tell(format!("Saving {} or a file that it includes rebuilds it.", path.display()));
            });
        }
        self.session.set_document(document);
        self.session.settings.camera = self.session.document.scene.camera;
        self.inspection.let_go();
        self.greet_document();
    }

    pub(super) fn save_launch(&mut self) {
        let (document, settings) = (self.session.document.clone(), self.session.settings.clone());
        let Some(file) = document.kernel().cloned() else {
            return self.notices.tell("No kernel is open, so there is no launch to save.");
        };
        self.background.run(
            move || {
                file.launch_with(&settings, &document.scene_source)
                    .save(&file.launch_path())
                    .map(|()| file.launch_path())
            },
            |app, outcome| match outcome {
                Ok(path) => app.notices.tell(format!("Saved {}", path.display())),
                Err(error) => app.notices.warn(error.to_string()),
            },
        );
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
        document.kernel().into_iter().for_each(|file| self.memory.now.add_recent(&file.path));
        document
            .scene
            .notes
            .iter()
            .for_each(|note| self.notices.tell(format!("{}: {note}", document.scene_source.name())));
    }

    pub(super) fn reload(&mut self) {
        self.opener.reloads += 1;
        let request = (self.opener.generation, self.opener.reloads);
        let (current, options) = (self.session.document.clone(), self.session.settings.options.clone());
        self.background.run(
            move || current.reloaded(&options),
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
                        app.notices.tell(format!("{}: {note}", document.scene_source.name()));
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
