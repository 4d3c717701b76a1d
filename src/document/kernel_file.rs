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
    wishes: Wishes,
}

/// The settings that the source and the launch file ask for.
#[derive(Clone, Debug)]
struct Wishes {
    size: Size,
    local: Option<Size>,
    mode: Mode,
    /// Those that the headers were looked for with.
    options: String,
}

impl Wishes {
    fn of(launch: &LaunchFile, sizing: Sizing, options: String) -> Result<Self, String> {
        let size = |[width, height]: [u32; 2]| Size::checked(width.into(), height.into());
        let mode = |name: &String| {
            Mode::from_str(name, true).map_err(|_| files::unknown("mode", name, &["flat", "shaded", "path"]))
        };
        Ok(Self {
            size: sizing.size().map_or(Ok(Settings::DEFAULT_SIZE), size)?,
            local: launch
                .local
                .as_ref()
                .map(|sides| size([sides[0], *sides.get(1).unwrap_or(&1)]))
                .transpose()?,
            mode: launch.mode.as_ref().map_or(Ok(Mode::Path), mode)?,
            options,
        })
    }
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
        let saved = Arc::new(LaunchFile::load(&self.launch_path())?);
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
        mut launch: LaunchFile,
        saved: Arc<LaunchFile>,
        options: String,
    ) -> Result<Self, InputError> {
        let home = path.parent().unwrap_or(Path::new(""));
        let folders: Vec<PathBuf> =
            options::include_folders(&options).iter().map(|folder| home.join(folder)).collect();
        let source = Source::load(path, &folders)?;
        let syntax = Syntax::of(&source, &options);
        // An unsaved edit goes when the argument that it was for does.
        let is_named = |name: &str| syntax.preprocessed().split_whitespace().any(|token| token == name);
        launch.args.retain(|key, _| {
            saved.args.contains_key(key) || key.split('.').all(|part| part.contains('[') || is_named(part))
        });
        let sizing = Sizing::of(&syntax, &launch);
        let blamed = Some(LaunchFile::path_for(path)).filter(|launch| launch.exists()).unwrap_or(path.into());
        let wishes =
            Wishes::of(&launch, sizing, options).map_err(|cause| InputError::new(cause).in_file(&blamed))?;
        let kernel = Arc::new(Kernel { source, launch, conditions: Conditions::default(), stand_in: None });
        Ok(Self { path: path.to_owned(), kernel, saved, sizing, wishes })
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
    pub(crate) fn apply_changes(&self, earlier: Option<&Self>, settings: &mut Settings) {
        fn follow<T: Copy + PartialEq>(setting: &mut T, wish: T, earlier: Option<T>) {
            *setting = if earlier == Some(wish) { *setting } else { wish };
        }
        let (wishes, earlier) = (&self.wishes, earlier.map(|earlier| &earlier.wishes));
        follow(&mut settings.size, wishes.size, earlier.map(|earlier| earlier.size));
        follow(&mut settings.local, wishes.local, earlier.map(|earlier| earlier.local));
        follow(&mut settings.mode, wishes.mode, earlier.map(|earlier| earlier.mode));
        settings.options.clone_from(&wishes.options);
    }

    /// The launch as edited, with the settings that differ from what its file asks for.
    pub(crate) fn launch_with(&self, settings: &Settings) -> LaunchFile {
        let (launch, Settings { size, local, mode, options, .. }) = (self.kernel.launch.clone(), settings);
        let is_as_saved = launch.options.as_deref().unwrap_or("") == options;
        LaunchFile {
            options: if is_as_saved { launch.options.clone() } else { Some(options.clone()) },
            size: if *size == self.wishes.size { launch.size } else { Some([size.width, size.height]) },
            local: if *local == self.wishes.local {
                launch.local.clone()
            } else {
                local.map(|local| vec![local.width, local.height])
            },
            mode: if *mode == self.wishes.mode { launch.mode.clone() } else { Some(mode.to_string()) },
            ..launch
        }
    }

    /// What the launch file must say for the kernel to be given `scene`.
    pub(crate) fn name_for(&self, scene: &SceneSource) -> Option<String> {
        match scene {
            _ if self.scene().ok().flatten().is_some_and(|named| named == *scene) => self.saved.scene.clone(),
            SceneSource::BuiltIn(name) => {
                Some((*name).into()).filter(|name| name != crate::scene::DEFAULT_SCENE)
            }
            SceneSource::File(path) => {
                let [path, home] = [path, files::folder_of(&self.path)]
                    .map(|path| path.canonicalize().unwrap_or(path.into()));
                Some(path.strip_prefix(home).unwrap_or(&path).to_string_lossy().into())
            }
            SceneSource::Captured(_) => self.saved.scene.clone(),
        }
    }
}
