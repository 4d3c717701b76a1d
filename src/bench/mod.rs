//! Times devices on a job, one at a time, and checks what they drew.

mod live;
mod track;

use std::sync::Arc;
use std::sync::atomic::AtomicBool;
use std::time::Duration;

pub(crate) use live::LiveRates;

use crate::compare::Comparison;
use crate::device::Device;
use crate::job::{Failure, Frame, Job, Math, Program, Settings, Size, Stage};
use crate::kernel::Motion;
use track::{Halt, Track};

/// Unless a number is asked for, runs go on for this long, within these counts.
const ENOUGH_TIME: Duration = Duration::from_secs(2);
const LEAST_RUNS: usize = 3;
const MOST_RUNS: usize = 25;
const WORK_GROUPS: [[u32; 2]; 7] = [[4, 4], [8, 4], [8, 8], [16, 8], [16, 16], [32, 1], [64, 1]];

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Plan {
    /// Timed runs of each measurement, after one to warm up.
    pub(crate) runs: Option<u32>,
    /// Whether to time other work-group shapes too.
    pub(crate) sweep: bool,
    /// Whether to time the live view too.
    pub(crate) live: bool,
}

/// What a benchmark is busy with.
pub(crate) struct Progress<'a> {
    /// The devices that are done.
    pub(crate) results: &'a [DeviceResult],
    pub(crate) device: &'a Device,
    /// Such as `warming up` or `16x8, run 2`.
    pub(crate) activity: &'a str,
}

#[derive(Clone, Debug)]
pub(crate) struct DeviceResult {
    pub(crate) device: Device,
    /// The job as it was given.
    pub(crate) measured: Result<Measurement, Failure>,
    pub(crate) sweep: Vec<(Size, Result<Measurement, Failure>)>,
    pub(crate) live: Option<Result<LiveRates, Failure>>,
}

#[derive(Clone, Debug)]
pub(crate) struct Measurement {
    /// Each run's kernel time, shortest first. Never empty.
    times: Vec<Duration>,
    pub(crate) size: Size,
    /// To a pixel, in each run. For a user's kernel, its launches.
    pub(crate) samples: u32,
    /// 0 where they are not counted.
    rays: u64,
    /// The most that differed from the CPU path in any run. A user's kernel has nothing to differ from.
    pub(crate) differing_pixels: Option<u64>,
}

impl Measurement {
    pub(crate) fn median(&self) -> Duration {
        median(&self.times)
    }

    /// The shortest and the longest kernel time.
    pub(crate) fn spread(&self) -> [Duration; 2] {
        [self.times[0], self.times[self.times.len() - 1]]
    }

    pub(crate) fn runs(&self) -> usize {
        self.times.len()
    }

    pub(crate) fn paths_per_second(&self) -> f64 {
        self.per_second(self.size.pixels() as u64 * u64::from(self.samples))
    }

    pub(crate) fn rays_per_second(&self) -> Option<f64> {
        (self.rays > 0).then(|| self.per_second(self.rays))
    }

    /// A device's clock may be too coarse to see a tiny job.
    fn per_second(&self, count: u64) -> f64 {
        count as f64 / self.median().max(Duration::from_nanos(1)).as_secs_f64()
    }
}

impl DeviceResult {
    /// Whether it drew, and drew the right picture. Fast maths promises no particular one.
    pub(crate) fn is_sound(&self, math: Math) -> bool {
        let is_right = |outcome: &Result<Measurement, Failure>| match outcome {
            Ok(measured) => math == Math::Fast || measured.differing_pixels.unwrap_or(0) == 0,
            // A device need not take every work-group.
            Err(failure) => failure.stage == Stage::Refused,
        };
        self.measured.is_ok()
            && is_right(&self.measured)
            && self.sweep.iter().all(|(_, outcome)| is_right(outcome))
            && !matches!(self.live, Some(Err(_)))
    }
}

fn median(sorted: &[Duration]) -> Duration {
    (sorted[(sorted.len() - 1) / 2] + sorted[sorted.len() / 2]) / 2
}

pub(crate) fn runs_on_cpu_path(job: &Job) -> bool {
    matches!(*job.program, Program::Tracer(_))
}

/// Blocks until all `devices` are timed, or until `stop` is set; then it returns those that were.
/// Whatever else is drawing disturbs the times, so pause it first.
pub(crate) fn run(
    job: &Job,
    devices: &[Device],
    plan: Plan,
    stop: &AtomicBool,
    mut report: impl FnMut(Progress<'_>),
) -> Vec<DeviceResult> {
    let mut results = Vec::new();
    let mut session = Session { job, plan, stop, reference: None };
    for device in devices {
        let mut tell = |activity: &str| report(Progress { results: &results, device, activity });
        let Some(result) = session.time(device, &mut tell) else { break };
        results.push(result);
    }
    results
}

struct Session<'a> {
    job: &'a Job,
    plan: Plan,
    stop: &'a AtomicBool,
    /// The CPU path's picture.
    reference: Option<Arc<Frame>>,
}

impl Session<'_> {
    /// `None` if it was stopped.
    fn time(&mut self, device: &Device, tell: &mut dyn FnMut(&str)) -> Option<DeviceResult> {
        let measured = Halt::unless_stopped(self.measure(device, self.job.settings.local, tell))?;
        let mut result = DeviceResult { device: device.clone(), measured, sweep: Vec::new(), live: None };
        if self.plan.sweep && result.measured.is_ok() && device.info().is_some() {
            for [width, height] in WORK_GROUPS {
                let local = Size { width, height };
                let measured =
                    self.measure(device, Some(local), &mut |activity| tell(&format!("{local}, {activity}")));
                result.sweep.push((local, Halt::unless_stopped(measured)?));
            }
        }
        if self.plan.live && result.measured.is_ok() {
            result.live = Some(Halt::unless_stopped(live::measure(self.job, device, self.stop, tell))?);
        }
        Some(result)
    }

    fn measure(
        &mut self,
        device: &Device,
        local: Option<Size>,
        tell: &mut dyn FnMut(&str),
    ) -> Result<Measurement, Halt> {
        match device {
            Device::Capture(_) => Err(Failure::refused("a recording cannot be timed")),
            Device::Cpu if !runs_on_cpu_path(self.job) => {
                Err(Failure::refused("a kernel needs an OpenCL device"))
            }
            _ => Ok(()),
        }?;
        tell("warming up");
        let job = Job { settings: Settings { local, ..self.job.settings.clone() }, ..self.job.clone() };
        let track = Track::batch(job, device, self.stop);
        let first = track.last_frame()?;
        if self.reference.is_none() && runs_on_cpu_path(self.job) {
            tell("drawing the CPU path's picture to check against");
            self.reference = Some(match device {
                Device::Cpu => Arc::clone(&first),
                _ => Track::batch(self.job.clone(), &Device::Cpu, self.stop).last_frame()?,
            });
        }
        // Of an animation, only the last picture is drawn.
        let is_animated = track.status().plan.is_some_and(|plan| plan.motion == Motion::Animated);
        let samples = if is_animated { 1 } else { first.samples };
        let mut measured = Measurement {
            times: Vec::new(),
            size: first.picture.size,
            samples,
            rays: first.timing.rays,
            differing_pixels: None,
        };
        while self.plan.wants_another_run(&measured.times) {
            tell(&format!("run {}", measured.runs() + 1));
            track.restart();
            let frame = track.last_frame()?;
            measured.times.push(frame.timing.kernel);
            let differing = (self.reference.as_ref())
                .map(|reference| Comparison::of(&reference.picture, &frame.picture, None))
                .map(|comparison| comparison.totals.differing_pixels);
            measured.differing_pixels = measured.differing_pixels.max(differing);
        }
        measured.times.sort();
        Ok(measured)
    }
}

impl Plan {
    fn wants_another_run(&self, times: &[Duration]) -> bool {
        let wanted = match self.runs {
            Some(runs) => runs.max(1) as usize,
            None if times.iter().sum::<Duration>() < ENOUGH_TIME => MOST_RUNS,
            None => LEAST_RUNS,
        };
        times.len() < wanted
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::Ordering;

    use super::*;
    use crate::job::SHADERS;
    use crate::kernel::Source;

    fn small_job() -> Job {
        let scene = crate::scene::built_in("cornell").unwrap();
        let size = Size { width: 16, height: 9 };
        let settings = Settings { size, samples: 2, ..Settings::new(scene.camera) };
        Job { world: scene.world, program: Arc::new(Program::Tracer(Source::embedded(&SHADERS))), settings }
    }

    #[test]
    fn a_device_is_run_as_often_as_asked_and_checked() {
        let plan = Plan { runs: Some(4), sweep: true, live: false };
        let results = run(&small_job(), &[Device::Cpu], plan, &AtomicBool::new(false), |_| {});
        let measured = results[0].measured.as_ref().unwrap();
        assert_eq!((measured.runs(), measured.samples, measured.differing_pixels), (4, 2, Some(0)));
        assert!(measured.rays > 16 * 9 * 2);
        assert!(results[0].sweep.is_empty(), "the CPU path has no work-groups");
    }

    #[test]
    fn stopping_keeps_the_devices_that_are_done() {
        let stop = AtomicBool::new(false);
        let results = run(&small_job(), &[Device::Cpu, Device::Cpu], Plan::default(), &stop, |progress| {
            stop.store(!progress.results.is_empty(), Ordering::Relaxed);
        });
        assert_eq!(results.len(), 1);
    }

    #[test]
    fn the_median_ignores_an_outlier_and_a_wrong_picture_is_unsound() {
        let times = [10, 20, 30, 900].map(Duration::from_millis).to_vec();
        let measured = Measurement {
            times,
            size: Size { width: 25, height: 20 },
            samples: 2,
            rays: 0,
            differing_pixels: Some(1),
        };
        assert_eq!((measured.paths_per_second(), measured.rays_per_second()), (40_000.0, None));
        let result = DeviceResult { device: Device::Cpu, measured: Ok(measured), sweep: vec![], live: None };
        assert!(!result.is_sound(Math::Exact) && result.is_sound(Math::Fast));
    }
}
