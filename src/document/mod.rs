//! What the user has open, and the job that follows from it and their options.

mod options;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use options::JobOptions;

use crate::capture::{Capture, Subject};
use crate::device::Device;
use crate::files::{self, InputError};
use crate::job::{Job, Program, SHADERS, Settings};
use crate::kernel::Source;
use crate::scene::{self, BUILT_IN, DEFAULT_SCENE, Scene};

#[derive(Clone, Debug, PartialEq)]
pub(crate) enum SceneSource {
    BuiltIn(&'static str),
    File(PathBuf),
    /// Carried inside a capture, under this name.
    Captured(String),
}

/// What a `FILE` argument, a dropped file or a dialog's answer turns out to be.
pub(crate) enum Input {
    Scene(SceneSource),
    Capture(PathBuf),
}

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub(crate) scene_source: SceneSource,
    pub(crate) scene: Scene,
    pub(crate) program: Arc<Program>,
}

/// All that a front needs to begin.
pub(crate) struct Opened {
    pub(crate) document: Document,
    pub(crate) settings: Settings,
    /// `FILE` itself, if it is a capture.
    pub(crate) capture: Option<Device>,
    /// Whether a flag or a capture chose the size, rather than a default.
    pub(crate) has_fixed_size: bool,
    pub(crate) has_fixed_samples: bool,
}

impl Input {
    pub(crate) fn of(path: &Path) -> Result<Self, InputError> {
        let names = BUILT_IN.map(|(name, _)| name);
        let written = path.to_string_lossy();
        match files::extension_of(path).as_str() {
            "exr" => Ok(Self::Capture(path.to_owned())),
            "" => match names.iter().find(|name| name.eq_ignore_ascii_case(&written)) {
                Some(name) => Ok(Self::Scene(SceneSource::BuiltIn(name))),
                None if path.is_dir() => Err(InputError::new("is a folder, not a file").in_file(path)),
                None if path.exists() => Ok(Self::Scene(SceneSource::File(path.to_owned()))),
                None => Err(InputError::new(files::unknown("built-in scene", &written, &names))),
            },
            _ => Ok(Self::Scene(SceneSource::File(path.to_owned()))),
        }
    }
}

impl SceneSource {
    /// For labels: no folder.
    pub(crate) fn name(&self) -> String {
        match self {
            Self::BuiltIn(name) => (*name).to_owned(),
            Self::File(path) => files::name_of(path),
            Self::Captured(name) => name.clone(),
        }
    }

    pub(crate) fn load(&self) -> Result<Scene, InputError> {
        match self {
            Self::File(path) => Scene::load(path),
            Self::BuiltIn(_) | Self::Captured(_) => scene::built_in(&self.name())
                .ok_or_else(|| InputError::new(format!("the scene {} is not built in", self.name()))),
        }
    }
}

impl Document {
    pub(crate) fn of_scene(scene_source: SceneSource) -> Result<Self, InputError> {
        Ok(Self::tracing(scene_source.load()?, scene_source))
    }

    fn tracing(scene: Scene, scene_source: SceneSource) -> Self {
        Self { scene_source, scene, program: Arc::new(Program::Tracer(Source::embedded(&SHADERS))) }
    }

    /// The scene that a capture shows, if the capture carries it or it is built in.
    pub(crate) fn of_capture(capture: &Capture) -> Option<Self> {
        let subject = &capture.record.as_ref()?.subject;
        let scene = subject.scene()?;
        let is_built_in = |name: &&str| {
            *name == subject.scene && scene::built_in(name).is_some_and(|s| s.world == scene.world)
        };
        let built_in = BUILT_IN.map(|(name, _)| name).into_iter().find(is_built_in);
        Some(Self::tracing(
            scene,
            built_in.map_or(SceneSource::Captured(subject.scene.clone()), SceneSource::BuiltIn),
        ))
    }

    /// The same files, read again.
    pub(crate) fn reloaded(&self) -> Result<Self, InputError> {
        match &self.scene_source {
            SceneSource::File(_) => self.with_scene(self.scene_source.clone()),
            SceneSource::BuiltIn(_) | SceneSource::Captured(_) => Ok(self.clone()),
        }
    }

    pub(crate) fn with_scene(&self, scene_source: SceneSource) -> Result<Self, InputError> {
        Ok(Self { scene: scene_source.load()?, scene_source, ..self.clone() })
    }

    pub(crate) fn job(&self, settings: Settings) -> Job {
        Job { world: Arc::clone(&self.scene.world), program: Arc::clone(&self.program), settings }
    }

    pub(crate) fn name(&self) -> String {
        self.scene_source.name()
    }

    pub(crate) fn subject(&self, job: &Job) -> Subject {
        Subject::of(job, &self.scene_source.name())
    }

    /// The files whose change calls for reading the document again.
    pub(crate) fn watched(&self) -> Vec<PathBuf> {
        let scene = match &self.scene_source {
            SceneSource::File(path) => Some(path.clone()),
            SceneSource::BuiltIn(_) | SceneSource::Captured(_) => None,
        };
        scene.into_iter().chain(self.program.source().watched.iter().cloned()).collect()
    }
}

/// Makes the live devices draw what a capture shows.
pub(crate) fn adopt(capture: &Capture, settings: &mut Settings) {
    settings.size = capture.picture.size;
    if let Some(record) = &capture.record {
        record.settings.apply_to(settings);
    }
}

impl Opened {
    /// Flags win over a capture, and a capture over the scene and the defaults.
    pub(crate) fn new(
        file: Option<&Path>,
        options: &JobOptions,
        devices: &[Device],
    ) -> Result<Self, InputError> {
        let (scene_source, capture) = match file.map(Input::of).transpose()? {
            Some(Input::Scene(source)) => (Some(source), None),
            Some(Input::Capture(path)) => (None, Some(Device::Capture(Arc::new(Capture::load(&path)?)))),
            None => (None, None),
        };
        let leading = capture.iter().chain(devices).find_map(|device| match device {
            Device::Capture(capture) => Some(capture),
            _ => None,
        });
        let document = match (scene_source, leading.and_then(|capture| Document::of_capture(capture))) {
            (None, Some(document)) => document,
            (source, _) => Document::of_scene(source.unwrap_or(SceneSource::BuiltIn(DEFAULT_SCENE)))?,
        };
        let mut settings = Settings::new(document.scene.camera);
        if let Some(capture) = leading {
            adopt(capture, &mut settings);
            if !capture.shows_scene(&document.scene.world) {
                settings.camera = document.scene.camera;
            }
        }
        options.apply_to(&mut settings)?;
        let (has_fixed_size, has_fixed_samples) =
            (options.size.is_some() || leading.is_some(), options.spp.is_some() || leading.is_some());
        Ok(Self { document, settings, capture, has_fixed_size, has_fixed_samples })
    }
}
