//! Several devices on one job, each at its own pace. Both the window and the commands drive this.

mod desk;
mod lane;
mod pacer;
mod run;
mod runner;
mod snapshots;

use std::sync::Arc;
use std::sync::mpsc;
use std::time::{Duration, Instant};

pub(crate) use desk::{Status, TimingPoint};
pub(crate) use lane::{Lane, LaneId, Pair};

use crate::device::Device;
use crate::job::{Job, Settings};
use desk::Orders;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pace {
    /// Previews, frames as they refine, and snapshots to compare on the way.
    Live,
    /// Only the last frame.
    Batch,
}

/// Called from any thread when a lane's status has changed.
type Notify = Arc<dyn Fn() + Send + Sync>;

pub(crate) struct Lineup {
    lanes: Vec<Lane>,
    orders: Orders,
    notify: Notify,
    next_id: u32,
}

impl Lineup {
    pub(crate) fn new(job: Job, pace: Pace, notify: impl Fn() + Send + Sync + 'static) -> Self {
        let orders = Orders {
            job: Arc::new(job),
            revision: 0,
            pace,
            is_paused: false,
            wants_floats: false,
            epoch: Instant::now(),
        };
        Self { lanes: Vec::new(), orders, notify: Arc::new(notify), next_id: 0 }
    }

    /// Draws `job` on all `devices` at once, calling `watch` now and then until each has ended.
    pub(crate) fn run(job: Job, devices: &[Device], mut watch: impl FnMut(&Self)) -> Self {
        let (sender, changes) = mpsc::sync_channel(1);
        let mut lineup = Self::new(job, Pace::Batch, move || _ = sender.try_send(()));
        devices.iter().for_each(|device| _ = lineup.add(device.clone()));
        while !lineup.lanes.iter().all(|lane| lane.status().has_ended()) {
            watch(&lineup);
            _ = changes.recv_timeout(Duration::from_millis(100));
        }
        lineup
    }

    pub(crate) fn add(&mut self, device: Device) -> LaneId {
        self.next_id += 1;
        let id = LaneId(self.next_id);
        self.lanes.push(Lane::start(id, device, self.orders.clone(), Arc::clone(&self.notify)));
        id
    }

    /// Stops the other lanes at once, without waiting for them.
    pub(crate) fn keep_only(&mut self, is_wanted: impl Fn(LaneId) -> bool) {
        self.lanes.retain(|lane| is_wanted(lane.id));
    }

    pub(crate) fn lanes(&self) -> &[Lane] {
        &self.lanes
    }

    pub(crate) fn lane(&self, id: LaneId) -> Option<&Lane> {
        self.lanes.iter().find(|lane| lane.id == id)
    }

    pub(crate) fn job(&self) -> &Arc<Job> {
        &self.orders.job
    }

    /// A changed job cancels the one before, unless it only asks for more samples.
    pub(crate) fn set_job(&mut self, job: Job) {
        let earlier = &self.orders.job;
        let is_same_but_for_samples = job.has_same_subject(earlier)
            && Settings { samples: earlier.settings.samples, ..job.settings.clone() } == earlier.settings;
        if is_same_but_for_samples && job.settings.samples == earlier.settings.samples {
            return;
        }
        let is_extension = is_same_but_for_samples && job.settings.samples > earlier.settings.samples;
        self.orders.revision += u64::from(!is_extension);
        self.orders.job = Arc::new(job);
        self.send_orders();
    }

    /// While paused, a changed job is still drawn once. With `wants_floats`, every frame has them.
    pub(crate) fn set_controls(&mut self, is_paused: bool, wants_floats: bool) {
        if (is_paused, wants_floats) != (self.orders.is_paused, self.orders.wants_floats) {
            (self.orders.is_paused, self.orders.wants_floats) = (is_paused, wants_floats);
            self.send_orders();
        }
    }

    fn send_orders(&self) {
        self.lanes.iter().for_each(|lane| lane.obey(self.orders.clone()));
    }

    /// Ends every worker, and waits until it is gone.
    pub(crate) fn shut_down(&mut self) {
        let threads: Vec<_> = self.lanes.drain(..).filter_map(Lane::into_thread).collect();
        threads.into_iter().for_each(|thread| _ = thread.join());
    }
}

impl Drop for Lineup {
    fn drop(&mut self) {
        self.shut_down();
    }
}
