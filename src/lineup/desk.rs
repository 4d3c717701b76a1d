//! What a lane's owner and its runner share: orders going down, and a status coming up.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::mpsc::Sender;
use std::time::Instant;

use parking_lot::{Condvar, Mutex};

use super::Pace;
use super::snapshots::Snapshots;
use crate::job::{Build, Failure, Frame, Job, Output, Probe, ProbeReport};
use crate::kernel::Plan;

#[derive(Clone)]
pub(super) struct Orders {
    pub(super) job: Arc<Job>,
    pub(super) revision: u64,
    pub(super) pace: Pace,
    pub(super) is_paused: bool,
    pub(super) wants_floats: bool,
    /// When the lineup began, for its lanes' timing plots to share.
    pub(super) epoch: Instant,
}

/// Where a lane stands. It is cheap to clone.
#[derive(Clone, Default)]
pub(crate) struct Status {
    /// The newest picture. While the camera moves, it is a revision or two behind.
    pub(crate) frame: Option<Arc<Frame>>,
    pub(super) snapshots: Snapshots,
    pub(crate) build: Option<Arc<Build>>,
    /// How a user's kernel is being launched, or was last.
    pub(crate) plan: Option<Arc<Plan>>,
    pub(crate) output: Arc<Output>,
    pub(crate) failure: Option<Arc<Failure>>,
    /// Whether the present job has been built and has begun.
    pub(crate) has_begun: bool,
    /// From 0 to 1.
    pub(crate) progress: f32,
    pub(crate) is_finished: bool,
    pub(crate) history: Arc<VecDeque<TimingPoint>>,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct TimingPoint {
    pub(crate) seconds: f64,
    pub(crate) kernel_ms_per_sample: f64,
}

impl Status {
    pub(crate) fn has_ended(&self) -> bool {
        self.is_finished || self.failure.is_some()
    }

    /// The newest frame of the present job that has everything to compare or to save.
    pub(crate) fn snapshot(&self) -> Option<&Arc<Frame>> {
        self.snapshots.newest()
    }
}

pub(super) struct ProbeOrder {
    pub(super) revision: u64,
    pub(super) probe: Probe,
    pub(super) reply: Sender<Result<ProbeReport, Failure>>,
}

pub(super) struct Desk {
    pub(super) orders: Orders,
    pub(super) status: Status,
    pub(super) probes: VecDeque<ProbeOrder>,
    /// The runner is to begin the job from nothing.
    pub(super) must_start: bool,
    /// Frames of earlier revisions show something else, and are dropped.
    pub(super) oldest_useful_revision: u64,
    pub(super) launched_at: Option<Instant>,
    /// The worker was killed on purpose, to free it from a kernel that is no longer wanted.
    pub(super) was_interrupted: bool,
    pub(super) worker_may_be_dead: bool,
    pub(super) is_closed: bool,
}

pub(super) struct SharedDesk {
    pub(super) desk: Mutex<Desk>,
    pub(super) bell: Condvar,
}

impl SharedDesk {
    pub(super) fn new(orders: Orders) -> Self {
        let desk = Desk {
            orders,
            status: Status::default(),
            probes: VecDeque::new(),
            must_start: true,
            oldest_useful_revision: 0,
            launched_at: None,
            was_interrupted: false,
            worker_may_be_dead: false,
            is_closed: false,
        };
        Self { desk: Mutex::new(desk), bell: Condvar::new() }
    }

    /// Makes a change, and wakes the runner to see it.
    pub(super) fn ring<T>(&self, change: impl FnOnce(&mut Desk) -> T) -> T {
        let result = change(&mut self.desk.lock());
        self.bell.notify_all();
        result
    }
}
