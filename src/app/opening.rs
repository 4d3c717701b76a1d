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

/// What opening some files leads to.
pub(super) struct Loaded {
    document: Document,
    captures: Vec<Arc<Capture>>,
}

impl From<Document> for Loaded {
    fn from(document: Document) -> Self {
        Self { document, captures: Vec::new() }
    }
}

impl Loaded {
    fn and(mut self, path: &Path) -> Result<Self, InputError> {
        self.document = match Input::of(path)? {
            Input::Scene(source) => self.document.with_scene(source)?,
            Input::Kernel(path) => self.document.with_kernel(&path)?,
            Input::Capture(path) => {
                let capture = Arc::new(Capture::load(&path)?);
                self.captures.push(Arc::clone(&capture));
                self.document.for_capture(&capture)
            }
        };
        Ok(self)
    }
}

impl Opener {
    pub(super) fn new(courier: Courier<App>) -> Self {
        let watcher = Watcher::new(move || courier.send(App::reload));
        Self { watcher, generation: 0, openings: 0, reloads: 0, problem: None }
    }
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
                Answer::Chosen(path) => app.open(vec![path]),
                Answer::Cancelled => {}
                Answer::NoDialog => app
                    .notices
                    .warn(format!("{} Or name the file when you start raydiff.", dialog::NONE_HERE)),
            },
        );
    }

    pub(super) fn open(&mut self, paths: Vec<PathBuf>) {
        let captures = paths
            .iter()
            .filter(|path| crate::files::extension_of(path) == "exr" && *path != Path::new(Capture::SAMPLE));
        captures.for_each(|path| self.memory.now.add_recent(path));
        self.open_with(move |current| {
            paths.iter().try_fold(current.into(), |loaded: Loaded, path| loaded.and(path))
        });
    }

    pub(super) fn open_example(&mut self, name: &'static str) {
        self.open_with(move |current| {
            let folder = document::copy_examples(&own_folder("examples"))
                .map_err(|error| InputError::new(error.to_string()))?;
            let current = current.with_scene(SceneSource::BuiltIn(crate::scene::DEFAULT_SCENE))?;
            Loaded::from(current).and(&folder.join(name))
        });
    }

    pub(super) fn edit_shaders(&mut self) {
        self.open_with(|current| {
            let folder = document::copy_shaders(&own_folder(concat!("shaders-", env!("CARGO_PKG_VERSION"))));
            current
                .with_code(Code::Shaders(folder.map_err(|error| InputError::new(error.to_string()))?))
                .map(Loaded::from)
        });
    }

    pub(super) fn open_with(
        &mut self,
        load: impl FnOnce(Document) -> Result<Loaded, InputError> + Send + 'static,
    ) {
        self.opener.openings += 1;
        let (opening, current) = (self.opener.openings, self.session.document.clone());
        self.background.run(
            move || load(current),
            move |app, outcome| match outcome {
                Err(error) => app.notices.warn(error.to_string()),
                Ok(Loaded { document, captures }) => {
                    if opening == app.opener.openings {
                        app.switch_to(document);
                    }
                    captures.into_iter().for_each(|capture| app.session.show_recording(capture));
                }
            },
        );
    }

    fn switch_to(&mut self, document: Document) {
        if document.program.source().name() != self.session.document.program.source().name() {
            if self.session.has_unsaved_launch() {
                self.notices.tell(format!(
                    "The changes to the launch of {} were not saved.",
                    self.session.document.name()
                ));
            }
            let watched = &document.program.source().watched;
            watched.iter().take(1).for_each(|path| {
                self.notices
                    .tell(format!("Saving {} or a file that it includes rebuilds it.", path.display()));
            });
        }
        self.session.set_document(document);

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
