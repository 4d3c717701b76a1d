//! From a command line to a document and its settings.

use std::path::Path;
use std::sync::Arc;

use super::{Code, Document, Input, JobOptions, KernelFile, SceneSource, adopt};
use crate::capture::Capture;
use crate::device::Device;
use crate::files::InputError;
use crate::job::Settings;
use crate::scene::DEFAULT_SCENE;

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

impl Opened {
    /// Flags win over a capture, a capture over the launch file, and that over the scene and the defaults.
    pub(crate) fn new(
        file: Option<&Path>,
        options: &JobOptions,
        devices: &[Device],
    ) -> Result<Self, InputError> {
        let mut scene = options.scene.as_deref().map(Input::scene).transpose()?;
        let mut code = options.shaders.clone().map_or(Code::BuiltIn, Code::Shaders);
        let mut capture = None;
        match file.map(Input::of).transpose()? {
            Some(Input::Scene(_)) if scene.is_some() => {
                return Err(InputError::new("FILE is a scene already; --scene is for a kernel"));
            }
            Some(Input::Kernel(_)) if options.shaders.is_some() => {
                return Err(InputError::new("--shaders is for the built-in tracer, not for a kernel"));
            }
            Some(Input::Scene(source)) => scene = Some(source),
            Some(Input::Kernel(path)) => {
                let file = KernelFile::load(&path, options.options.as_deref())?;
                scene = if scene.is_some() { scene } else { file.scene()? };
                code = Code::Kernel(file);
            }
            Some(Input::Capture(path)) => capture = Some(Device::Capture(Arc::new(Capture::load(&path)?))),
            None => {}
        }
        let leading = capture
            .iter()
            .chain(devices)
            .find_map(|device| if let Device::Capture(capture) = device { Some(capture) } else { None });
        let document = match (scene, leading.and_then(|capture| Document::of_capture(capture))) {
            (None, Some(document)) => document,
            (source, _) => Document::of_scene(source.unwrap_or(SceneSource::BuiltIn(DEFAULT_SCENE)))?,
        };
        let mut document = document.with_code(code)?;
        let mut settings = Settings::new(document.scene.camera);
        document.kernel().into_iter().for_each(|file| file.apply_changes(None, &mut settings));
        if let Some(capture) = leading {
            adopt(capture, &mut settings);
            if !capture.shows_scene(&document.scene.world) {
                settings.camera = document.scene.camera;
            }
        }
        options.apply_to(&mut settings)?;
        if let Some(size) = document.written_size().filter(|size| *size != settings.size) {
            document
                .scene
                .notes
                .push(format!("the kernel's source fixes its size at {size}, so that is used"));
            settings.size = size;
        }
        let (has_fixed_size, has_fixed_samples) =
            (options.size.is_some() || leading.is_some(), options.spp.is_some() || leading.is_some());
        Ok(Self { document, settings, capture, has_fixed_size, has_fixed_samples })
    }
}
