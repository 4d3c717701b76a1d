//! One device in a lineup, as its owner sees it.

use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::Duration;

use super::Notify;
use super::desk::{Desk, Orders, ProbeOrder, SharedDesk, Status};
use super::runner::Runner;
use crate::capture::Capture;
use crate::compare::PixelTrace;
use crate::device::{Device, Leash};
use crate::job::{Failure, Frame, Stage};

/// A launch is waited for this long once its kernel or its arguments have been changed.
const STUCK_AFTER: Duration = Duration::from_millis(500);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct LaneId(pub(super) u32);

pub(crate) struct Lane {
    pub(crate) id: LaneId,
    pub(crate) device: Device,
    shared: Arc<SharedDesk>,
    leash: Arc<Leash>,
    /// A recording needs none.
    thread: Option<JoinHandle<()>>,
}

/// Two frames of the same job and sample count.
#[derive(Clone)]
pub(crate) struct Pair {
    pub(crate) reference: Arc<Frame>,
    pub(crate) other: Arc<Frame>,
}

impl PartialEq for Pair {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.reference, &other.reference) && Arc::ptr_eq(&self.other, &other.other)
    }
}

impl Lane {
    pub(super) fn start(id: LaneId, device: Device, orders: Orders, notify: Notify) -> Self {
        let shared = Arc::new(SharedDesk::new(orders));
        let watcher = Arc::clone(&shared);
        let leash = Arc::new(Leash::new(move || watcher.ring(|desk| desk.worker_may_be_dead = true)));
        let thread = if let Device::Capture(capture) = &device {
            shared.ring(|desk| replay(capture, desk));
            None
        } else {
            let parts = (device.clone(), Arc::clone(&shared), Arc::clone(&leash));
            Some(thread::spawn(move || Runner::new(parts.0, parts.1, parts.2).run(&*notify)))
        };
        Self { id, device, shared, leash, thread }
    }

    pub(crate) fn status(&self) -> Status {
        self.shared.desk.lock().status.clone()
    }

    pub(super) fn obey(&self, orders: Orders) {
        self.shared.ring(|desk| {
            let earlier = std::mem::replace(&mut desk.orders, orders);
            if let Device::Capture(capture) = &self.device {
                replay(capture, desk);
            } else if earlier.revision != desk.orders.revision {
                self.change_job(&earlier, desk);
            } else if earlier.job.settings.samples != desk.orders.job.settings.samples {
                desk.status.is_finished = false;
            }
        });
    }

    fn change_job(&self, earlier: &Orders, desk: &mut Desk) {
        let job = Arc::clone(&desk.orders.job);
        if (job.world != earlier.job.world && job.program.kernel().is_none())
            || job.program.source().name() != earlier.job.program.source().name()
        {
            desk.status.plan = None;
            (desk.status.frame, desk.oldest_useful_revision) = (None, desk.orders.revision);
        }
        if !job.has_same_subject(&earlier.job) && desk.launched_at.is_some() {
            self.free_if_stuck();
        }
        // Moving the camera must not run a kernel that crashes or hangs again and again.
        let is_grave = |failure: &Arc<Failure>| matches!(failure.stage, Stage::Crash | Stage::Timeout);
        let is_lighter = job.settings.size.pixels() * 2 <= earlier.job.settings.size.pixels();
        let lasting = desk
            .status
            .failure
            .clone()
            .filter(|failure| is_grave(failure) && job.has_same_subject(&earlier.job) && !is_lighter);
        start_over(desk);
        (desk.must_start, desk.status.failure) = (lasting.is_none(), lasting);
    }

    /// Ends the worker if the launch that it is in has not ended soon.
    fn free_if_stuck(&self) {
        let (shared, leash) = (Arc::clone(&self.shared), Arc::clone(&self.leash));
        thread::spawn(move || {
            thread::sleep(STUCK_AFTER);
            let mut desk = shared.desk.lock();
            if desk.must_start && desk.launched_at.is_some_and(|start| start.elapsed() >= STUCK_AFTER) {
                desk.was_interrupted = true;
                leash.kill();
            }
        });
    }

    /// Tries the job again, with a new worker if the old one is gone.
    pub(crate) fn restart(&self) {
        if self.thread.is_some() {
            self.shared.ring(start_over);
        }
    }

    /// The newest frames that this lane and `reference` can be compared at.
    pub(crate) fn pair_with(&self, reference: &Self) -> Option<Pair> {
        let (theirs, ours) = (reference.status(), self.status());
        let [reference, other] = match theirs.is_finished && ours.is_finished {
            // Two finished pictures are comparable even if one needed only a single sample.
            true => [theirs.snapshot()?, ours.snapshot()?],
            false => theirs.snapshots.newest_shared(&ours.snapshots)?,
        };
        Some(Pair { reference: Arc::clone(reference), other: Arc::clone(other) })
    }

    /// The work of tracing one pixel of `pair`, to be done on any thread.
    pub(crate) fn tracing(
        &self,
        reference: &Self,
        pair: Pair,
        pixel: [u32; 2],
    ) -> impl FnOnce() -> Result<PixelTrace, Failure> + Send + use<> {
        let desks = [reference, self].map(|lane| lane.thread.is_some().then(|| Arc::clone(&lane.shared)));
        move || {
            if pair.other.job.program.kernel().is_some() {
                return Err(Failure::refused("only the built-in tracer's paths can be followed"));
            }
            let size = pair.other.picture.size;
            let outside = || {
                Failure::refused(format!("pixel {},{} is outside the picture of {size}", pixel[0], pixel[1]))
            };
            let index = size.index_of(pixel).ok_or_else(outside)?;
            let drawn = [&pair.reference, &pair.other].map(|frame| frame.picture.linear(index));
            PixelTrace::follow(pixel, pair.other.samples, drawn, |side, probe| {
                let shared = desks[side]
                    .as_ref()
                    .ok_or_else(|| Failure::refused("a recording holds no paths to trace"))?;
                let (reply, answer) = mpsc::channel();
                let order = ProbeOrder { revision: pair.other.revision, probe, reply };
                shared.ring(|desk| desk.probes.extend(Some(order).filter(|_| !desk.is_closed)));
                answer.recv().unwrap_or_else(|_| {
                    Err(Failure::refused("the picture changed before it could be traced"))
                })
            })
        }
    }

    pub(super) fn into_thread(mut self) -> Option<JoinHandle<()>> {
        self.thread.take()
    }
}

impl Drop for Lane {
    fn drop(&mut self) {
        self.shared.ring(|desk| {
            desk.is_closed = true;
            desk.probes.clear();
        });
        self.leash.kill_for_good();
    }
}

fn start_over(desk: &mut Desk) {
    let Status { frame, build, plan, history, .. } = std::mem::take(&mut desk.status);
    desk.status = Status { frame, build, plan, history, ..Status::default() };
    desk.must_start = true;
}

/// A recording is always shown, and compared only while the job is the one that it shows.
fn replay(capture: &Capture, desk: &mut Desk) {
    let record = capture.record.as_ref();
    let frame = Arc::new(Frame {
        job: Arc::clone(&desk.orders.job),
        revision: desk.orders.revision,
        samples: record.map_or(desk.orders.job.settings.samples, |record| record.settings.spp),
        picture: Arc::clone(&capture.picture),
        timing: record.map(|record| record.timing).unwrap_or_default(),
        is_preview: false,
    });
    let failure = capture.mismatch(&desk.orders.job).map(|why| Arc::new(Failure::refused(why)));
    let build = record.and_then(|record| record.build.clone()).map(Arc::new);
    let is_finished = failure.is_none();
    desk.status = Status { build, failure, has_begun: true, progress: 1.0, is_finished, ..Status::default() };
    if is_finished {
        desk.status.snapshots.add(Arc::clone(&frame));
    }
    desk.status.frame = Some(frame);
}
