//! A user's kernel with its launch file, as read from disk.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::ValueEnum;

use super::{Input, SceneSource};
use crate::files::{self, InputError};
use crate::job::{Mode, Settings, Size};
use crate::kernel::syntax::Syntax;
use crate::kernel::{Conditions, Kernel, LaunchFile, Sizing, Source, options};

#[derive(Clone, Debug)]
pub(crate) struct KernelFile {
    pub(crate) path: PathBuf,
    /// With the launch as the user has edited it.
    pub(crate) kernel: Arc<Kernel>,
    /// As it is on disk.
    pub(crate) saved: Arc<LaunchFile>,
    pub(crate) sizing: Sizing,
    /// Those that its headers were looked for with.
    options: String,
}

impl KernelFile {
    /// `options` win over the launch file's.
    pub(super) fn load(path: &Path, options: Option<&str>) -> Result<Self, InputError> {
        let saved = Arc::new(LaunchFile::load(&LaunchFile::path_for(path))?);
        let options = options.or(saved.options.as_deref()).unwrap_or("").to_owned();
        Self::assemble(path, (*saved).clone(), saved, options)
    }

    /// Edits to the launch survive, unless its file has changed too.
    pub(super) fn reloaded(&self, options: &str) -> Result<Self, InputError> {
        let saved = Arc::new(LaunchFile::load(&LaunchFile::path_for(&self.path))?);
        let launch = if saved == self.saved { self.kernel.launch.clone() } else { (*saved).clone() };
        let options = if saved.options == self.saved.options {
            options
        } else {
            saved.options.as_deref().unwrap_or("")
        }
        .to_owned();
        Self::assemble(&self.path, launch, saved, options)
    }

    fn assemble(
        path: &Path,
        launch: LaunchFile,
        saved: Arc<LaunchFile>,
        options: String,
    ) -> Result<Self, InputError> {
        let home = path.parent().unwrap_or(Path::new(""));
        let folders: Vec<PathBuf> =
            options::include_folders(&options).iter().map(|folder| home.join(folder)).collect();
        let source = Source::load(path, &folders)?;
        let sizing = Sizing::of(&Syntax::of(&source, &options), &launch);
        let kernel = Arc::new(Kernel { source, launch, conditions: Conditions::default(), stand_in: None });
        let file = Self { path: path.to_owned(), kernel, saved, sizing, options };
        file.apply_changes(None, &mut Settings::new(crate::scene::Camera::looking([0.0; 3], [1.0; 3], 1.0)))?;
        Ok(file)
    }

    pub(crate) fn with_launch(&self, launch: LaunchFile) -> Self {
        Self { kernel: Arc::new(Kernel { launch, ..(*self.kernel).clone() }), ..self.clone() }
    }

    pub(crate) fn launch_path(&self) -> PathBuf {
        LaunchFile::path_for(&self.path)
    }

    /// The scene that the launch file names.
    pub(super) fn scene(&self) -> Result<Option<SceneSource>, InputError> {
        let Some(name) = &self.saved.scene else { return Ok(None) };
        let path = if name.contains('.') { files::folder_of(&self.path).join(name) } else { name.into() };
        Input::scene(&path).map(Some).map_err(|error| error.in_file(&self.launch_path()))
    }

    pub(super) fn watched(&self) -> Vec<PathBuf> {
        let data = self.saved.data_files().map(|name| files::folder_of(&self.path).join(name));
        data.chain([self.launch_path()]).collect()
    }

    /// Sets what the source and the launch file ask for, where that is not what `earlier` asked for.
    pub(crate) fn apply_changes(
        &self,
        earlier: Option<&Self>,
        settings: &mut Settings,
    ) -> Result<(), InputError> {
        let blamed = Some(self.launch_path()).filter(|path| path.exists()).unwrap_or(self.path.clone());
        let invalid = |cause: String| InputError::new(cause).in_file(&blamed);
        let size = |[width, height]: [u32; 2]| Size::checked(width.into(), height.into()).map_err(invalid);
        let launch = &self.saved;
        if earlier.is_none_or(|earlier| earlier.sizing != self.sizing) {
            settings.size = self.sizing.size().map_or(Ok(Settings::DEFAULT_SIZE), size)?;
        }
        if earlier.is_none_or(|earlier| earlier.saved.local != launch.local) {
            settings.local = launch
                .local
                .as_ref()
                .map(|sides| size([sides[0], *sides.get(1).unwrap_or(&1)]))
                .transpose()?;
        }
        if let Some(mode) =
            launch.mode.as_ref().filter(|_| earlier.is_none_or(|earlier| earlier.saved.mode != launch.mode))
        {
            settings.mode = Mode::from_str(mode, true)
                .map_err(|_| invalid(files::unknown("mode", mode, &["flat", "shaded", "path"])))?;
        }
        settings.options.clone_from(&self.options);
        Ok(())
    }

    /// The launch file that would bring back what is being drawn now.
    pub(crate) fn launch_with(&self, settings: &Settings, scene: &SceneSource) -> LaunchFile {
        let launch = self.kernel.launch.clone();
        let local = settings.local.map(|local| vec![local.width, local.height]);
        let is_same_group = |given: &Vec<u32>| Some(vec![given[0], *given.get(1).unwrap_or(&1)]) == local;
        let scene = match scene {
            _ if self.scene().ok().flatten().is_some_and(|named| named == *scene) => launch.scene.clone(),
            SceneSource::BuiltIn(name) => {
                Some((*name).into()).filter(|name| name != crate::scene::DEFAULT_SCENE)
            }
            SceneSource::File(path) => {
                let [path, home] = [path, files::folder_of(&self.path)]
                    .map(|path| path.canonicalize().unwrap_or(path.into()));
                Some(path.strip_prefix(home).unwrap_or(&path).to_string_lossy().into())
            }
            SceneSource::Captured(_) => launch.scene.clone(),
        };
        let size = [settings.size.width, settings.size.height];
        LaunchFile {
            options: Some(settings.options.clone()).filter(|options| !options.is_empty()),
            size: Some(size).filter(|_| launch.size.is_some() || self.sizing.size() != Some(size)),
            local: launch.local.clone().filter(is_same_group).or(local.clone()),
            scene,
            ..launch
        }
    }
}
