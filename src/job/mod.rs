//! The words that the rest share: what to draw, what came of it, and how workers are told.

mod device_info;
mod failure;
mod frame;
mod limits;
mod message;
mod probe;
mod renderer;
mod settings;
mod shaders;
mod table;
mod tone;
mod view;

use std::sync::Arc;

use serde::{Deserialize, Serialize};

pub(crate) use device_info::{DeviceInfo, DeviceKind, Limits, Listing};
pub(crate) use failure::{Failure, Stage};
pub(crate) use frame::{Build, Frame, Output, Picture, Timing};
pub(crate) use limits::{Excess, Limit, exceeded_limits};
pub(crate) use message::{Request, receive, send};
pub(crate) use probe::{NO_SPHERE, Probe, ProbeReport, Step};
pub(crate) use renderer::{Detail, Launch, Prepared, Readout, Renderer};
pub(crate) use settings::{Math, Mode, Settings, Size};
pub(crate) use shaders::SHADERS;
pub(crate) use table::{Column, Table};
pub(crate) use tone::{Tone, along};
pub(crate) use view::View;

use crate::kernel::{Kernel, Source};
use crate::scene::World;

/// Plain data that, with a sample count, decides every pixel.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Job {
    pub(crate) world: Arc<World>,
    pub(crate) program: Arc<Program>,
    pub(crate) settings: Settings,
}

/// What an OpenCL device runs. The CPU path always runs its own tracer.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) enum Program {
    Tracer(Source),
    Kernel(Arc<Kernel>),
}

impl Program {
    pub(crate) fn source(&self) -> &Source {
        match self {
            Self::Tracer(source) => source,
            Self::Kernel(kernel) => &kernel.source,
        }
    }

    pub(crate) fn kernel(&self) -> Option<&Arc<Kernel>> {
        if let Self::Kernel(kernel) = self { Some(kernel) } else { None }
    }
}

impl Job {
    /// Whether the two differ at most in the camera, the size and the sample limit, so that a
    /// picture of one may stand in for the other's for a moment.
    pub(crate) fn has_same_subject(&self, other: &Self) -> bool {
        let Settings { camera, size, samples, .. } = other.settings;
        self.world == other.world
            && (Arc::ptr_eq(&self.program, &other.program) || self.program == other.program)
            && Settings { camera, size, samples, ..self.settings.clone() } == other.settings
    }
}
