use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Build;
use crate::kernel::Plan;

/// Why a device drew nothing. A failure is a result too: it is shown and reported like a frame.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, thiserror::Error)]
#[error("{message}")]
pub(crate) struct Failure {
    pub(crate) stage: Stage,
    /// Names the call and the driver's error, where there is one.
    pub(crate) message: String,
    pub(crate) build: Option<Box<Build>>,
    /// The launch that was refused, if one had been worked out.
    pub(crate) plan: Option<Arc<Plan>>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) enum Stage {
    /// There is no OpenCL loader to call.
    Loader,
    /// A call returned an error.
    Driver,
    Build,
    /// raydiff would not start this job on this device.
    Refused,
    Crash,
    Timeout,
}

impl Failure {
    pub(crate) fn new(stage: Stage, message: impl Into<String>) -> Self {
        Self { stage, message: message.into(), build: None, plan: None }
    }

    pub(crate) fn refused(message: impl Into<String>) -> Self {
        Self::new(Stage::Refused, message)
    }

    pub(crate) fn unprepared() -> Self {
        Self::refused("no job has been prepared")
    }

    /// After an error at run time, a driver's state cannot be trusted, so its worker is replaced.
    pub(crate) fn ends_worker(&self) -> bool {
        !matches!(self.stage, Stage::Build | Stage::Refused)
    }
}
