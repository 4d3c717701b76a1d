use std::sync::Arc;

use super::instrument::Alarm;
use super::oclgrind::Complaint;
use crate::device::Device;
use crate::job::{DeviceKind, Failure, Job, Picture};
use crate::kernel::{LogEntry, Plan, read_log};
use crate::lineup::Status;

/// All that one device has shown about a kernel.
pub(crate) struct Evidence {
    pub(super) device: Device,
    pub(super) log: Vec<LogEntry>,
    pub(super) plan: Option<Arc<Plan>>,
    pub(super) failure: Option<Failure>,
    pub(super) picture: Option<Arc<Picture>>,
    pub(super) launches: u32,
    pub(super) trials: Trials,
    pub(super) alarms: Vec<Alarm>,
    pub(super) complaints: Vec<Complaint>,
    /// Whether Oclgrind watched every memory access of the launch.
    pub(super) was_watched: bool,
    /// Whether it followed every value too.
    pub(super) was_searched_for_unset: bool,
    pub(super) not_run: Vec<String>,
}

/// The same launch again, with one thing changed. `None` where it was not tried.
pub(super) type Trial = Option<Result<Picture, Failure>>;

#[derive(Default)]
pub(super) struct Trials {
    pub(super) repeated: Trial,
    pub(super) other_guards: Trial,
    pub(super) poisoned: [Trial; 2],
    pub(super) shifted: Trial,
    pub(super) as_floats: Trial,
    pub(super) without_fast_math: Trial,
}

impl Evidence {
    pub(super) fn new(device: &Device) -> Self {
        Self {
            device: device.clone(),
            log: Vec::new(),
            plan: None,
            failure: None,
            picture: None,
            launches: 0,
            trials: Trials::default(),
            alarms: Vec::new(),
            complaints: Vec::new(),
            was_watched: false,
            was_searched_for_unset: false,
            not_run: Vec::new(),
        }
    }

    /// What a lane has seen anyway. Until it has begun `job`, its log and its plan are an earlier job's.
    pub(crate) fn of_lane(job: &Job, device: &Device, status: &Status) -> Self {
        let failure = status.failure.as_deref().cloned();
        let build = failure
            .as_ref()
            .and_then(|failure| failure.build.as_deref())
            .or(status.build.as_deref().filter(|_| status.has_begun));
        Self {
            log: build.map(|build| read_log(&build.log, job.program.source())).unwrap_or_default(),
            plan: failure
                .as_ref()
                .and_then(|failure| failure.plan.clone())
                .or(status.plan.clone().filter(|_| status.has_begun)),
            picture: status.snapshot().map(|frame| Arc::clone(&frame.picture)),
            launches: status.snapshot().map_or(0, |frame| frame.samples),
            failure,
            ..Self::new(device)
        }
    }

    pub(super) fn is_simulated(&self) -> bool {
        self.device.kind() == Some(DeviceKind::Simulator)
    }
}
