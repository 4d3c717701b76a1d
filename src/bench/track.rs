//! One device on its own, driven as the window and the commands drive it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{self, Receiver};
use std::time::Duration;

use crate::device::Device;
use crate::job::{Failure, Frame, Job};
use crate::lineup::{Lineup, Pace, Status};

/// How soon a stop is noticed.
pub(super) const PATIENCE: Duration = Duration::from_millis(50);

/// Why a measurement ended early.
pub(super) enum Halt {
    Stopped,
    Failed(Failure),
}

impl From<Failure> for Halt {
    fn from(failure: Failure) -> Self {
        Self::Failed(failure)
    }
}

impl Halt {
    pub(super) fn unless_stopped<T>(outcome: Result<T, Self>) -> Option<Result<T, Failure>> {
        match outcome {
            Ok(value) => Some(Ok(value)),
            Err(Self::Failed(failure)) => Some(Err(failure)),
            Err(Self::Stopped) => None,
        }
    }
}

pub(super) struct Track<'a> {
    pub(super) lineup: Lineup,
    changes: Receiver<()>,
    stop: &'a AtomicBool,
}

impl<'a> Track<'a> {
    pub(super) fn new(job: Job, pace: Pace, device: &Device, stop: &'a AtomicBool) -> Self {
        let (sender, changes) = mpsc::sync_channel(1);
        let mut lineup = Lineup::new(job, pace, move || _ = sender.try_send(()));
        lineup.add(device.clone());
        Self { lineup, changes, stop }
    }

    pub(super) fn batch(job: Job, device: &Device, stop: &'a AtomicBool) -> Self {
        Self::new(job, Pace::Batch, device, stop)
    }

    /// Draws the job again, on the same worker and with launches as long as they have grown.
    pub(super) fn restart(&self) {
        self.lineup.lanes()[0].restart();
    }

    pub(super) fn status(&self) -> Status {
        self.lineup.lanes()[0].status()
    }

    /// The status once it changes, or after `patience`.
    pub(super) fn next_status(&self, patience: Duration) -> Result<Status, Halt> {
        _ = self.changes.recv_timeout(patience);
        let status = self.status();
        match &status.failure {
            _ if self.stop.load(Ordering::Relaxed) => Err(Halt::Stopped),
            Some(failure) => Err(Halt::Failed((**failure).clone())),
            None => Ok(status),
        }
    }

    pub(super) fn last_frame(&self) -> Result<Arc<Frame>, Halt> {
        loop {
            let status = self.next_status(PATIENCE)?;
            if let Some(frame) = status.snapshot().filter(|_| status.is_finished) {
                return Ok(Arc::clone(frame));
            }
        }
    }
}
