use std::ops::Range;
use std::sync::Arc;
use std::time::Duration;

use serde::{Deserialize, Serialize};

use super::{Build, Failure, Job, Mode, Output, Picture, Probe, ProbeReport};
use crate::kernel::{Motion, Plan};

/// Something that draws when told to. It keeps no schedule of its own: `lineup` does that for all.
pub(crate) trait Renderer {
    /// Builds and uploads whatever has changed since the last job.
    fn prepare(&mut self, job: &Job) -> Result<Prepared, Failure>;

    /// Returns the kernel's time. Sample 0 replaces what a tile held.
    fn launch(&mut self, launch: &Launch) -> Result<Duration, Failure>;

    /// The picture, given that every tile has `samples` samples.
    fn read(&mut self, samples: u32, detail: Detail) -> Result<Readout, Failure>;

    fn probe(&mut self, request: &Probe) -> Result<ProbeReport, Failure>;

    /// Fails if the renderer has died while nothing was asked of it.
    fn check_pulse(&mut self) -> Result<(), Failure> {
        Ok(())
    }

    /// What has been printed since the job was prepared.
    fn output(&mut self) -> Output {
        Output::default()
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub(crate) struct Prepared {
    /// How many parts of the picture can be launched apart.
    pub(crate) tiles: u32,
    pub(crate) motion: Motion,
    pub(crate) build: Option<Build>,
    /// For a user's kernel, where a sample is one launch.
    pub(crate) plan: Option<Arc<Plan>>,
}

impl Prepared {
    pub(crate) fn for_tracer(job: &Job, tiles: u32) -> Self {
        let motion = if job.settings.mode == Mode::Path { Motion::Accumulating } else { Motion::Still };
        Self { tiles, motion, build: None, plan: None }
    }
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Launch {
    pub(crate) tiles: Range<u32>,
    pub(crate) samples: Range<u32>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Detail {
    /// 8-bit pixels, which are enough to show.
    Display,
    /// Everything there is to compare.
    Full,
}

#[derive(Debug, Serialize, Deserialize)]
pub(crate) struct Readout {
    pub(crate) picture: Picture,
    pub(crate) rays: u64,
    pub(crate) duration: Duration,
}
