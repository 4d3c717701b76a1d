//! What the user has open, and the job that follows from it and their options.

mod examples;
mod kernel_file;
mod opened;
mod options;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use examples::{EXAMPLES, copy_examples, copy_shaders};
pub(crate) use kernel_file::KernelFile;
pub(crate) use opened::Opened;
pub(crate) use options::JobOptions;

use crate::capture::{Capture, Subject};
use crate::files::{self, InputError};
use crate::job::{Job, Program, SHADERS, Settings, Size};
use crate::kernel::{Sizing, Source};
use crate::scene::{self, BUILT_IN, Scene};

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
    Kernel(PathBuf),
    Capture(PathBuf),
}

/// What the OpenCL devices run.
#[derive(Clone, Debug)]
pub(crate) enum Code {
    BuiltIn,
    /// The user's copy of the tracer, in this folder.
    Shaders(PathBuf),
    Kernel(KernelFile),
}

#[derive(Clone, Debug)]
pub(crate) struct Document {
    pub(crate) scene_source: SceneSource,
    pub(crate) scene: Scene,
    pub(crate) code: Code,
    pub(crate) program: Arc<Program>,
}

impl Input {
    pub(crate) fn of(path: &Path) -> Result<Self, InputError> {
        let name = files::name_of(path);
        match (files::extension_of(path).as_str(), name.strip_suffix(".launch.toml")) {
            (_, Some(stem)) => Ok(Self::Kernel(path.with_file_name(format!("{stem}.cl")))),
            ("cl" | "ocl" | "clc" | "opencl", _) => Ok(Self::Kernel(path.to_owned())),
            ("exr", _) => Ok(Self::Capture(path.to_owned())),
            _ => Self::scene(path).map(Self::Scene),
        }
    }

    fn scene(path: &Path) -> Result<SceneSource, InputError> {
        let (names, written) = (BUILT_IN.map(|(name, _)| name), path.to_string_lossy());
        match names.iter().find(|name| name.eq_ignore_ascii_case(&written)) {
            Some(name) => Ok(SceneSource::BuiltIn(name)),
            None if path.is_dir() => Err(InputError::new("is a folder, not a file").in_file(path)),
            None if path.exists() || path.extension().is_some() => Ok(SceneSource::File(path.to_owned())),
            None => Err(InputError::new(files::unknown("built-in scene", &written, &names))),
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
        let program = Arc::new(Program::Tracer(Source::embedded(&SHADERS)));
        Self { scene_source, scene, code: Code::BuiltIn, program }
    }

    /// The tracer on the scene that a capture shows, if the capture carries it or it is built in.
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

    /// What to draw beside a capture. It starts no code of the user's: what is open stays, or the built-in tracer takes over.
    pub(crate) fn for_capture(self, capture: &Capture) -> Self {
        let Some(recorded) = Self::of_capture(capture) else { return self };
        let is_of_tracer = capture.record.as_ref().is_some_and(|record| record.subject.kernel.is_none());
        match self.kernel() {
            Some(file)
                if is_of_tracer
                    && (file.kernel.launch.mode.is_none() || !capture.shows_scene(&self.scene.world)) =>
            {
                recorded
            }
            _ if capture.shows_scene(&self.scene.world) => self,
            _ => Self { code: self.code, program: self.program, ..recorded },
        }
    }

    pub(crate) fn with_scene(&self, scene_source: SceneSource) -> Result<Self, InputError> {
        Ok(Self { scene: scene_source.load()?, scene_source, ..self.clone() })
    }

    pub(crate) fn with_code(&self, code: Code) -> Result<Self, InputError> {
        let program = match &code {
            Code::BuiltIn => Program::Tracer(Source::embedded(&SHADERS)),
            Code::Shaders(folder) => Program::Tracer(Source::load(&folder.join(SHADERS[0].0), &[])?),
            Code::Kernel(file) => Program::Kernel(Arc::clone(&file.kernel)),
        };
        Ok(Self { code, program: Arc::new(program), ..self.clone() })
    }

    /// The scene stays, unless the kernel's launch file names one.
    pub(crate) fn with_kernel(&self, path: &Path) -> Result<Self, InputError> {
        let file = KernelFile::load(path, None)?;
        file.scene()?
            .map_or_else(|| Ok(self.clone()), |scene| self.with_scene(scene))?
            .with_code(Code::Kernel(file))
    }

    /// The same files, read again. `options` are the build options now in force.
    pub(crate) fn reloaded(&self, options: &str) -> Result<Self, InputError> {
        let (code, named_scene) = match &self.code {
            Code::Kernel(earlier) => {
                let file = earlier.reloaded(options)?;
                let scene = file.scene()?.filter(|_| file.saved.scene != earlier.saved.scene);
                (Code::Kernel(file), scene)
            }
            code => (code.clone(), None),
        };
        let own_file = matches!(self.scene_source, SceneSource::File(_)).then(|| self.scene_source.clone());
        named_scene
            .or(own_file)
            .map_or_else(|| Ok(self.clone()), |scene| self.with_scene(scene))?
            .with_code(code)
    }

    pub(crate) fn kernel(&self) -> Option<&KernelFile> {
        if let Code::Kernel(file) = &self.code { Some(file) } else { None }
    }

    /// The one size that the kernel's source allows.
    pub(crate) fn written_size(&self) -> Option<Size> {
        let Sizing::Written([width, height]) = self.kernel()?.sizing else { return None };
        Some(Size { width, height })
    }

    pub(crate) fn job(&self, settings: Settings) -> Job {
        Job { world: Arc::clone(&self.scene.world), program: Arc::clone(&self.program), settings }
    }

    pub(crate) fn name(&self) -> String {
        self.kernel().map_or_else(|| self.scene_source.name(), |file| files::name_of(&file.path))
    }

    pub(crate) fn subject(&self, job: &Job) -> Subject {
        Subject::of(job, &self.scene_source.name())
    }

    /// The files whose change calls for reading the document again.
    pub(crate) fn watched(&self) -> Vec<PathBuf> {
        let mut paths = self.program.source().watched.clone();
        paths.extend(self.kernel().into_iter().flat_map(KernelFile::watched));
        if let SceneSource::File(path) = &self.scene_source {
            paths.push(path.clone());
        }
        paths
    }
}

/// Makes the live devices draw what a capture shows.
pub(crate) fn adopt(capture: &Capture, settings: &mut Settings) {
    settings.size = capture.picture.size;
    if let Some(record) = &capture.record {
        record.settings.apply_to(settings);
    }
}
