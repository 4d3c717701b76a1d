//! What a capture's header says. docs/captures.md describes the format.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::job::{Build, Frame, Job, Math, Mode, Settings, Timing, Tone};
use crate::scene::{self, Camera, Scene};
use crate::words::milliseconds;

const FORMAT_VERSION: u32 = 1;
/// A larger scene is named but not carried.
const MAX_CARRIED_SPHERES: usize = 5000;

pub(super) type Attributes = BTreeMap<String, String>;

#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Record {
    pub(crate) origin: Origin,
    pub(crate) subject: Subject,
    pub(crate) settings: RecordedSettings,
    pub(crate) timing: Timing,
    pub(crate) build: Option<Build>,
    /// If not, the floats in the file only stand for 8-bit levels.
    pub(super) has_floats: bool,
    pub(super) tone: Tone,
}

/// The device that drew a frame.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Origin {
    pub(crate) name: String,
    pub(crate) platform: String,
    pub(crate) driver: String,
    pub(crate) facts: Vec<(String, String)>,
    pub(crate) extensions: Vec<String>,
}

/// What a frame shows.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub(crate) struct Subject {
    /// A built-in scene's name, or a file's name without its folder.
    pub(crate) scene: String,
    pub(crate) scene_fingerprint: String,
    scene_toml: Option<String>,
    /// The name of the user's kernel file, if it was not the tracer. Its code is never carried.
    pub(crate) kernel: Option<String>,
    pub(crate) source_fingerprint: String,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct RecordedSettings {
    pub(crate) spp: u32,
    pub(crate) depth: u32,
    pub(crate) mode: Mode,
    pub(crate) math: Math,
    pub(crate) seed: u32,
    pub(crate) camera: Camera,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct RecordedTiming {
    kernel_ms: f64,
    read_back_ms: f64,
    rays: u64,
}

#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
struct RecordedBuild {
    options: String,
    log: String,
    build_ms: f64,
}

impl Subject {
    pub(crate) fn of(job: &Job, scene_name: &str) -> Self {
        let is_built_in = scene::built_in(scene_name).is_some_and(|scene| scene.world == job.world);
        let is_carried = !is_built_in && job.world.spheres.len() <= MAX_CARRIED_SPHERES;
        Self {
            scene: scene_name.to_owned(),
            scene_fingerprint: Self::fingerprint(job.world.fingerprint),
            kernel: job.program.kernel().map(|kernel| crate::files::name_of(kernel.source.name().as_ref())),
            source_fingerprint: Self::fingerprint(job.program.source().fingerprint()),
            scene_toml: is_carried.then(|| scene::to_toml(&job.world, &job.settings.camera)),
        }
    }

    pub(super) fn fingerprint(hash: u64) -> String {
        format!("{hash:016x}")
    }

    /// The scene, if the capture carries it or it is built in.
    pub(crate) fn scene(&self) -> Option<Scene> {
        let carried = self.scene_toml.as_ref().and_then(|text| Scene::from_toml(text).ok());
        let is_the_one = |scene: &Scene| Self::fingerprint(scene.world.fingerprint) == self.scene_fingerprint;
        carried.or_else(|| scene::built_in(&self.scene)).filter(is_the_one)
    }
}

impl RecordedSettings {
    /// Build options are never adopted: through `-D` and `-include` they are code.
    pub(crate) fn apply_to(&self, settings: &mut Settings) {
        let Self { spp, depth, mode, math, seed, camera } = *self;
        *settings = Settings { samples: spp, depth, mode, math, seed, camera, ..settings.clone() };
    }

    fn validate(&self) -> Result<(), String> {
        if !(1..=Settings::MAX_SAMPLES).contains(&self.spp)
            || !(1..=Settings::MAX_DEPTH).contains(&self.depth)
        {
            return Err(format!("{} samples at depth {} is out of range", self.spp, self.depth));
        }
        self.camera.validate()
    }
}

impl Record {
    pub(crate) fn new(frame: &Frame, origin: Origin, subject: Subject, build: Option<Build>) -> Self {
        let Settings { depth, mode, math, seed, camera, .. } = frame.job.settings;
        let settings = RecordedSettings { spp: frame.samples, depth, mode, math, seed, camera };
        Self {
            origin,
            subject,
            settings,
            timing: frame.timing,
            build,
            has_floats: frame.picture.has_floats(),
            tone: frame.picture.tone,
        }
    }

    pub(super) fn to_attributes(&self) -> Attributes {
        let Timing { kernel, read_back, rays } = self.timing;
        let timing =
            RecordedTiming { kernel_ms: milliseconds(kernel), read_back_ms: milliseconds(read_back), rays };
        let build = self.build.clone().map(|Build { options, log, duration }| RecordedBuild {
            options,
            log,
            build_ms: milliseconds(duration),
        });
        Attributes::from([
            attribute("format", &FORMAT_VERSION),
            attribute("version", &env!("CARGO_PKG_VERSION")),
            attribute("device", &self.origin),
            attribute("subject", &self.subject),
            attribute("settings", &self.settings),
            attribute("timing", &timing),
            attribute("build", &build),
            attribute("floats", &self.has_floats),
            attribute("tone", &self.tone),
        ])
    }

    pub(super) fn from_attributes(attributes: &Attributes) -> Result<Option<Self>, String> {
        if !attributes.contains_key("raydiff.format") {
            return Ok(None);
        }
        let version: u32 = field(attributes, "format")?;
        if version > FORMAT_VERSION {
            return Err(format!(
                "is a capture of format {version}, and this raydiff reads up to {FORMAT_VERSION}; update it"
            ));
        }
        let settings: RecordedSettings = field(attributes, "settings")?;
        settings.validate().map_err(|cause| format!("has damaged settings: {cause}"))?;
        let duration = |ms: f64| Duration::try_from_secs_f64(ms / 1000.0).unwrap_or_default();
        let RecordedTiming { kernel_ms, read_back_ms, rays } = field(attributes, "timing")?;
        let build: Option<RecordedBuild> = field(attributes, "build")?;
        Ok(Some(Self {
            origin: field(attributes, "device")?,
            subject: field(attributes, "subject")?,
            settings,
            timing: Timing { kernel: duration(kernel_ms), read_back: duration(read_back_ms), rays },
            build: build.map(|RecordedBuild { options, log, build_ms }| Build {
                options,
                log,
                duration: duration(build_ms),
            }),
            has_floats: field(attributes, "floats")?,
            tone: field(attributes, "tone")?,
        }))
    }
}

fn attribute(name: &str, value: &impl Serialize) -> (String, String) {
    (format!("raydiff.{name}"), serde_json::to_string(value).expect("a record is plain data"))
}

fn field<T: DeserializeOwned>(attributes: &Attributes, name: &str) -> Result<T, String> {
    let text =
        attributes.get(&format!("raydiff.{name}")).ok_or(format!("has no `raydiff.{name}` in its header"))?;
    serde_json::from_str(text)
        .map_err(|error| format!("has a damaged `raydiff.{name}` in its header: {error}"))
}
