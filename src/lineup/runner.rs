//! The thread that keeps one device busy, and publishes what it draws.

use std::sync::Arc;
use std::time::{Duration, Instant};

use super::Pace;
use super::desk::{Orders, ProbeOrder, SharedDesk, TimingPoint};
use super::pacer::Pacer;
use super::run::{Run, Shown, Task};
use crate::device::{Device, Leash};
use crate::job::{Detail, Failure, Frame, Job, Renderer, Settings, Timing};
use crate::kernel::Motion;

const FRAME_INTERVAL: Duration = Duration::from_millis(33);
/// An animated kernel's time advances by this much with each launch.
const ANIMATION_INTERVAL: Duration = Duration::from_micros(16_667);
/// A device spends at most one part in this many on reading frames only to show them.
const READ_SHARE: u32 = 25;
/// After a job's first frame, a device rests for this many times as long as the frame took to read.
const REST_FACTOR: u32 = 8;
/// Longer than the window takes to move the camera again.
const LONGEST_REST: Duration = Duration::from_millis(25);
const HISTORY_POINTS: usize = 600;

pub(super) struct Runner {
    device: Device,
    shared: Arc<SharedDesk>,
    leash: Arc<Leash>,
    renderer: Option<Box<dyn Renderer>>,
    pacer: Pacer,
    /// The job last started, even if that failed.
    job: Option<Arc<Job>>,
    run: Option<Run>,
}

impl Runner {
    pub(super) fn new(device: Device, shared: Arc<SharedDesk>, leash: Arc<Leash>) -> Self {
        Self { device, shared, leash, renderer: None, pacer: Pacer::default(), job: None, run: None }
    }

    pub(super) fn run(mut self, notify: &dyn Fn()) {
        let mut last_notice = Instant::now();
        while let Some((task, orders)) = self.next_task() {
            // A launch changes only the progress, which is not worth a repaint each time.
            let is_news = !matches!(task, Task::Launch) || last_notice.elapsed() > Duration::from_millis(250);
            let outcome = match task {
                Task::Start { shrink } => self.start(&orders, shrink),
                Task::Launch => self.launch(&orders),
                Task::Show(detail) => self.show(&orders, detail),
                Task::Probe(order) => self.probe(order),
                Task::CheckPulse => self.renderer.as_mut().map_or(Ok(()), |renderer| renderer.check_pulse()),
            };
            if outcome.map_err(|failure| self.fail(failure)).is_err() || is_news {
                notify();
                last_notice = Instant::now();
            }
        }
    }

    /// Sleeps until there is something to do; `None` once the lane is closed.
    fn next_task(&mut self) -> Option<(Task, Orders)> {
        let mut desk = self.shared.desk.lock();
        loop {
            if desk.is_closed {
                return None;
            }
            if std::mem::take(&mut desk.was_interrupted) {
                (self.renderer, self.run) = (None, None);
            }
            let is_same_subject =
                || self.job.as_ref().is_some_and(|job| job.has_same_subject(&desk.orders.job));
            let task = if desk.must_start
                && !(self.run.as_ref().is_some_and(|run| run.is_owed) && is_same_subject())
            {
                desk.must_start = false;
                Some(Task::Start { shrink: None })
            } else if let Some(order) = desk.probes.pop_front() {
                Some(Task::Probe(order))
            } else if std::mem::take(&mut desk.worker_may_be_dead) {
                Some(Task::CheckPulse)
            } else if let Some(end) = self.run.as_mut().and_then(|run| run.shown.rests_until.take()) {
                self.shared.bell.wait_until(&mut desk, end);
                continue;
            } else {
                self.run.as_ref().and_then(|run| run.next_task(&desk.orders, &self.pacer))
            };
            if let Some(task) = task {
                desk.launched_at = matches!(task, Task::Launch).then(Instant::now);
                return Some((task, desk.orders.clone()));
            }
            desk.launched_at = None;
            if let Some(run) = self.run.as_ref().filter(|run| run.is_complete(&desk.orders)) {
                desk.status.is_finished = run.revision == desk.orders.revision;
            }
            self.shared.bell.wait(&mut desk);
        }
    }

    fn start(&mut self, orders: &Orders, shrink: Option<u32>) -> Result<(), Failure> {
        self.run = None;
        let earlier = self.job.replace(Arc::clone(&orders.job));
        if earlier.is_none_or(|earlier| !earlier.has_same_subject(&orders.job)) {
            self.pacer = Pacer::default();
        }
        let full_size = orders.job.settings.size;
        let is_owed = shrink.is_none();
        // A user's kernel may depend on its size in any way.
        let can_shrink = orders.job.program.kernel().is_none() || self.device == Device::Cpu;
        let shrink = match orders.pace {
            Pace::Live if can_shrink => {
                shrink.unwrap_or_else(|| self.pacer.preview_shrink(full_size.pixels()))
            }
            _ => 1,
        };
        let size = full_size.shrunk(shrink);
        let job = Job { settings: Settings { size, ..orders.job.settings.clone() }, ..(*orders.job).clone() };
        if self.renderer.is_none() {
            self.renderer = Some(self.device.open(&self.leash)?);
        }
        let mut prepared = self.renderer.as_mut().ok_or_else(Failure::unprepared)?.prepare(&job)?;
        let mut desk = self.shared.desk.lock();
        desk.status.build = prepared.build.take().map(Arc::new);
        desk.status.plan.clone_from(&prepared.plan);
        // Only an animation's last picture is wanted, and it owes nothing to the earlier ones.
        let skips = orders.pace == Pace::Batch && prepared.motion == Motion::Animated;
        desk.status.has_begun = desk.orders.job.has_same_subject(&orders.job);
        self.run = Some(Run {
            revision: orders.revision,
            shrink,
            pixels: size.pixels(),
            prepared,
            samples: if skips { orders.job.settings.samples - 1 } else { 0 },
            next_tile: 0,
            kernel_time: Duration::ZERO,
            shown: Shown::default(),
            is_owed,
        });
        Ok(())
    }

    fn launch(&mut self, orders: &Orders) -> Result<(), Failure> {
        let (renderer, run) =
            self.renderer.as_mut().zip(self.run.as_mut()).ok_or_else(Failure::unprepared)?;
        let tiles = run.prepared.tiles;
        // A user's kernel has its deadline for each launch.
        let stop = if run.prepared.plan.is_some() { run.samples + 1 } else { run.next_stop(orders) };
        let launch = self.pacer.plan(run.pixels, run.next_tile..tiles, run.samples..stop);
        let started = Instant::now();
        run.kernel_time += renderer.launch(&launch)?;
        let paths = (launch.tiles.len() * launch.samples.len()) as f64 * run.pixels as f64 / f64::from(tiles);
        self.pacer.learn(paths, started.elapsed());
        if orders.pace == Pace::Live && run.prepared.motion == Motion::Animated && run.samples > 0 {
            std::thread::sleep(ANIMATION_INTERVAL.saturating_sub(started.elapsed()));
        }
        run.next_tile = launch.tiles.end % tiles;
        if run.next_tile == 0 {
            run.samples = launch.samples.end;
        }
        let mut desk = self.shared.desk.lock();
        if run.shrink == 1 && run.revision == desk.orders.revision {
            desk.status.progress =
                (run.samples as f32 + run.next_tile as f32 / tiles as f32) / run.target(orders) as f32;
        }
        Ok(())
    }

    fn show(&mut self, orders: &Orders, detail: Detail) -> Result<(), Failure> {
        let (renderer, run) =
            self.renderer.as_mut().zip(self.run.as_mut()).ok_or_else(Failure::unprepared)?;
        let started = Instant::now();
        let readout = renderer.read(run.samples, detail)?;
        let frame = Arc::new(Frame {
            job: self.job.clone().ok_or_else(Failure::unprepared)?,
            revision: run.revision,
            samples: run.samples,
            picture: Arc::new(readout.picture),
            timing: Timing { kernel: run.kernel_time, read_back: readout.duration, rays: readout.rays },
            is_preview: run.shrink > 1,
        });
        let next_due = Some(started + FRAME_INTERVAL.max(started.elapsed() * READ_SHARE));
        let rests = run.is_owed && run.shrink == 1 && detail == Detail::Display;
        let now_shown = Shown {
            samples: run.samples,
            is_full: detail == Detail::Full,
            kernel_time: run.kernel_time,
            next_due,
            rests_until: rests.then(|| Instant::now() + LONGEST_REST.min(started.elapsed() * REST_FACTOR)),
        };
        let before = std::mem::replace(&mut run.shown, now_shown);
        run.is_owed = false;
        let is_stop = run.is_at_stop(orders) && detail == Detail::Full;
        let output = is_stop.then(|| Arc::new(renderer.output()));

        let mut desk = self.shared.desk.lock();
        if run.shrink == 1 && run.samples > before.samples {
            let history = Arc::make_mut(&mut desk.status.history);
            let per_sample = (run.kernel_time - before.kernel_time) / (run.samples - before.samples);
            let seconds = orders.epoch.elapsed().as_secs_f64();
            history.push_back(TimingPoint {
                seconds,
                kernel_ms_per_sample: crate::words::milliseconds(per_sample),
            });
            history.drain(..history.len().saturating_sub(HISTORY_POINTS));
        }
        if let Some(output) = output.filter(|_| run.revision == desk.orders.revision) {
            desk.status.output = output;
            desk.status.snapshots.add(Arc::clone(&frame));
            desk.status.is_finished = run.is_complete(&desk.orders);
        }
        if run.revision >= desk.oldest_useful_revision {
            desk.status.frame = Some(frame);
        }
        Ok(())
    }

    /// Dropping the order tells its sender that the picture is gone.
    fn probe(&mut self, order: ProbeOrder) -> Result<(), Failure> {
        let is_current =
            self.run.as_ref().is_some_and(|run| run.revision == order.revision && run.shrink == 1);
        let Some(renderer) = self.renderer.as_mut().filter(|_| is_current) else { return Ok(()) };
        let report = renderer.probe(&order.probe);
        let fatal = report.as_ref().err().filter(|failure| failure.ends_worker()).cloned();
        _ = order.reply.send(report);
        fatal.map_or(Ok(()), Err)
    }

    fn fail(&mut self, failure: Failure) {
        self.run = None;
        let output = self.renderer.as_mut().map(|renderer| renderer.output()).unwrap_or_default();
        if failure.ends_worker() {
            self.renderer = None;
        }
        let mut desk = self.shared.desk.lock();
        let is_still_wanted = self.job.as_ref().is_some_and(|job| job.has_same_subject(&desk.orders.job));
        // A refusal may be down to the size, so a job that is already waiting gets its own try.
        if desk.is_closed
            || desk.was_interrupted
            || !is_still_wanted
            || (desk.must_start && !failure.ends_worker())
        {
            return;
        }
        log::info!("{}: {}", self.device.label(), crate::files::printable(&failure.message));
        desk.must_start = false;
        if let Some(build) = &failure.build {
            desk.status.build = Some(Arc::new((**build).clone()));
        }
        desk.status.plan = failure.plan.clone().or(desk.status.plan.take());
        (desk.status.output, desk.status.failure) = (Arc::new(output), Some(Arc::new(failure)));
    }
}
