//! The schedule of one picture: when to launch, when to show, and when to keep a snapshot.

use std::time::{Duration, Instant};

use super::Pace;
use super::desk::{Orders, ProbeOrder};
use super::pacer::Pacer;
use crate::job::{Detail, Prepared};
use crate::kernel::Motion;

/// Where one sample takes longer, the preview is refined first.
const LONG_WAIT: Duration = Duration::from_millis(700);

/// One picture in the making: the job's own, or a preview of it.
pub(super) struct Run {
    pub(super) revision: u64,
    /// Divides the picture's sides; 1 unless this is a preview.
    pub(super) shrink: u32,
    pub(super) pixels: usize,
    pub(super) prepared: Prepared,
    /// All tiles have `samples`, and those before `next_tile` one more.
    pub(super) samples: u32,
    pub(super) next_tile: u32,
    pub(super) kernel_time: Duration,
    pub(super) shown: Shown,
    /// A job's first picture is finished even if the camera has moved on, or none might ever be.
    pub(super) is_owed: bool,
}

#[derive(Default)]
pub(super) struct Shown {
    pub(super) samples: u32,
    pub(super) is_full: bool,
    pub(super) kernel_time: Duration,
    pub(super) next_due: Option<Instant>,
    /// Until then the camera may well move again, which a full read would keep waiting.
    pub(super) rests_until: Option<Instant>,
}

pub(super) enum Task {
    Start { shrink: Option<u32> },
    Launch,
    Show(Detail),
    Probe(ProbeOrder),
    CheckPulse,
}

impl Run {
    pub(super) fn target(&self, orders: &Orders) -> u32 {
        if self.prepared.motion != Motion::Still && self.shrink == 1 {
            orders.job.settings.samples
        } else {
            1
        }
    }

    /// The next sample count at which a snapshot is kept.
    pub(super) fn next_stop(&self, orders: &Orders) -> u32 {
        match orders.pace {
            Pace::Live => (self.samples + 1).next_power_of_two().min(self.target(orders)),
            Pace::Batch => self.target(orders),
        }
    }

    pub(super) fn is_at_stop(&self, orders: &Orders) -> bool {
        let is_on_the_way = orders.pace == Pace::Live && self.samples.is_power_of_two();
        self.shrink == 1 && (is_on_the_way || self.samples >= self.target(orders))
    }

    pub(super) fn is_complete(&self, orders: &Orders) -> bool {
        self.shrink == 1 && self.shown.is_full && self.shown.samples >= self.target(orders)
    }

    pub(super) fn next_task(&self, orders: &Orders, pacer: &Pacer) -> Option<Task> {
        if self.next_tile > 0 || self.samples == 0 {
            // A sample is finished even when paused, unless that would take long.
            let is_held = orders.is_paused && self.samples > 0 && pacer.time_for(self.pixels) > LONG_WAIT;
            return (!is_held).then_some(Task::Launch);
        }
        let is_new = self.shown.samples < self.samples;
        let is_due = orders.is_paused || self.shown.next_due.is_none_or(|due| Instant::now() >= due);
        let wants_full = self.is_at_stop(orders) || orders.wants_floats;
        if orders.pace == Pace::Live && self.is_owed && !orders.wants_floats {
            // The quicker read comes first: the camera may have moved on before the other is needed.
            return Some(Task::Show(Detail::Display));
        }
        if self.is_at_stop(orders) && (is_new || !self.shown.is_full) {
            return Some(Task::Show(Detail::Full));
        }
        if orders.pace == Pace::Live && is_due && (is_new || (wants_full && !self.shown.is_full)) {
            return Some(Task::Show(if wants_full { Detail::Full } else { Detail::Display }));
        }
        if self.shrink > 1 {
            let is_slow = pacer.time_for(orders.job.settings.size.pixels()) > LONG_WAIT;
            return Some(Task::Start {
                shrink: Some(if is_slow && self.shrink >= 6 { self.shrink / 3 } else { 1 }),
            });
        }
        (self.samples < self.target(orders) && !orders.is_paused).then_some(Task::Launch)
    }
}
