//! Job options as flags, in both directions.

use std::path::PathBuf;
use std::time::Duration;

use super::{Code, Document, SceneSource};
use crate::device::Device;
use crate::files::InputError;
use crate::job::{Math, Mode, Settings, Size};
use crate::scene::{Camera, Projection};
use crate::words::float;

#[derive(Clone, Debug, Default, clap::Args)]
#[command(next_help_heading = "Job options")]
pub(crate) struct JobOptions {
    /// The scene that a kernel is given: a built-in one's name, or a file [default: studio]
    #[arg(long, value_name = "SCENE")]
    pub(super) scene: Option<PathBuf>,
    /// Run your own copy of the tracer's shaders, from `raydiff examples`
    #[arg(long, value_name = "DIR")]
    pub(super) shaders: Option<PathBuf>,
    /// The picture's size [default: 640x360; in the window, the pane's]
    #[arg(long, value_name = "WxH")]
    pub(crate) size: Option<Size>,
    /// Samples per pixel, or a kernel's launches [default: 64; in the window, 1024]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Settings::MAX_SAMPLES)))]
    pub(crate) spp: Option<u32>,
    /// A path's segments, the camera ray included [default: 8]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u32).range(1..=i64::from(Settings::MAX_DEPTH)))]
    depth: Option<u32>,
    /// What to draw [default: path]
    #[arg(long, ignore_case = true)]
    mode: Option<Mode>,
    /// Which arithmetic to use [default: exact]
    #[arg(long, ignore_case = true)]
    math: Option<Math>,
    /// Chooses the random numbers [default: 0]
    #[arg(long, value_name = "N")]
    seed: Option<u32>,
    /// Options for the OpenCL compiler
    #[arg(long, value_name = "OPTIONS", allow_hyphen_values = true)]
    pub(super) options: Option<String>,
    /// The work-group's shape, such as 8x8, or its length
    #[arg(long, value_name = "WxH", value_parser = Size::parse_group)]
    local: Option<Size>,
    /// How long one launch may take [default: 10; on Oclgrind, 120]
    #[arg(long, value_name = "SECONDS", value_parser = parse_seconds)]
    timeout: Option<Duration>,
    /// Moves the scene's camera: where it is, what it looks at, and optionally its orthographic height
    #[arg(long, value_name = "X,Y,Z,X,Y,Z", allow_hyphen_values = true, value_parser = parse_camera)]
    camera: Option<CameraMove>,
}

#[derive(Clone, Debug)]
struct CameraMove {
    from: [f32; 3],
    at: [f32; 3],
    height: Option<f32>,
}

fn parse_seconds(text: &str) -> Result<Duration, String> {
    let seconds = text.parse().ok().filter(|seconds| (0.001..=1e6).contains(seconds));
    seconds
        .map(Duration::from_secs_f64)
        .ok_or_else(|| "write a number of seconds from 0.001 to 1000000".into())
}

fn parse_camera(text: &str) -> Result<CameraMove, String> {
    match text.split(',').map(|number| number.trim().parse()).collect::<Result<Vec<f32>, _>>().as_deref() {
        Ok(&[x, y, z, at_x, at_y, at_z, ref height @ ..]) if height.len() <= 1 => {
            Ok(CameraMove { from: [x, y, z], at: [at_x, at_y, at_z], height: height.first().copied() })
        }
        _ => Err("write six numbers with commas between them, such as 13,2,3,0,0,0".into()),
    }
}

impl JobOptions {
    pub(super) fn apply_to(&self, settings: &mut Settings) -> Result<(), InputError> {
        if let Some(CameraMove { from, at, height }) = self.camera {
            let projection = height.map_or(settings.camera.projection, Projection::Orthographic);
            settings.camera = Camera { from, at, projection, ..settings.camera };
            settings.camera.validate().map_err(|cause| InputError::new(format!("--camera: {cause}")))?;
        }
        *settings = Settings {
            camera: settings.camera,
            size: self.size.unwrap_or(settings.size),
            samples: self.spp.unwrap_or(settings.samples),
            depth: self.depth.unwrap_or(settings.depth),
            mode: self.mode.unwrap_or(settings.mode),
            math: self.math.unwrap_or(settings.math),
            seed: self.seed.unwrap_or(settings.seed),
            options: self.options.clone().unwrap_or_else(|| settings.options.clone()),
            local: self.local.or(settings.local),
            timeout: self.timeout.or(settings.timeout),
        };
        Ok(())
    }
}

impl Document {
    /// A shell command that draws and compares this again.
    pub(crate) fn compare_command(
        &self,
        settings: &Settings,
        devices: &[&Device],
        tolerance: Option<f32>,
    ) -> String {
        let mut words: Vec<String> = vec!["raydiff".into(), "compare".into()];
        let text = |path: &PathBuf| path.to_string_lossy().into_owned();
        let mut scene = match &self.scene_source {
            SceneSource::BuiltIn(name) => Some((*name).into()),
            SceneSource::File(path) => Some(text(path)),
            // The capture brings it.
            SceneSource::Captured(_) => None,
        };
        words.extend(self.kernel().map(|file| text(&file.path)).or_else(|| scene.take()));
        let mut flag = |name: &str, value: Option<String>| {
            words.extend(value.into_iter().flat_map(|v| [format!("--{name}"), v]));
        };
        flag("scene", scene);
        flag("shaders", if let Code::Shaders(folder) = &self.code { Some(text(folder)) } else { None });
        devices.iter().for_each(|device| flag("device", Some(device.portable_id())));
        let Settings { camera, size, samples, depth, mode, math, seed, options, local, timeout } = settings;
        let usual = Settings::new(self.scene.camera);
        flag("size", Some(size.to_string()));
        flag("spp", Some(samples.to_string()));
        flag("depth", (*depth != usual.depth).then(|| depth.to_string()));
        flag("mode", (*mode != usual.mode).then(|| mode.to_string()));
        flag("math", (*math != usual.math).then(|| math.to_string()));
        flag("seed", (*seed != usual.seed).then(|| seed.to_string()));
        flag("options", (*options != usual.options).then(|| options.clone()));
        flag("local", local.map(|local| local.to_string()));
        flag("timeout", timeout.map(|timeout| timeout.as_secs_f64().to_string()));
        flag("camera", (*camera != usual.camera).then(|| camera_flag(camera)));
        flag("tolerance", tolerance.map(float));
        let quoted =
            words.iter().map(|word| shlex::try_quote(word).map_or_else(|_| "''".into(), String::from));
        quoted.collect::<Vec<_>>().join(" ")
    }
}

fn camera_flag(camera: &Camera) -> String {
    let height = match camera.projection {
        Projection::Orthographic(height) => Some(height),
        Projection::Fov(_) => None,
    };
    camera.from.into_iter().chain(camera.at).chain(height).map(float).collect::<Vec<_>>().join(",")
}
