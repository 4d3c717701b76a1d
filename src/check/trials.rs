//! Runs the experiments on one device.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use super::evidence::Trial;
use super::rules::is_fast_math;
use super::{Evidence, instrument, oclgrind};
use crate::device::{Device, Leash};
use crate::job::{
    Build, Detail, DeviceKind, Failure, Job, Launch, Output, Picture, Program, Renderer, Settings, Size,
    Stage,
};
use crate::kernel::syntax::Syntax;
use crate::kernel::{
    Channel, Contents, Fill, Kernel, Motion, Plan, Watch, largest_divisor, options, read_log,
};

/// As floats these are huge, and as pixels unlike any likely colour.
pub(super) const POISONS: [u8; 2] = [0x5d, 0x72];
const OTHER_GUARD: u8 = 0x7b;
/// Oclgrind runs a thousand times slower than a driver, so it gets a bounded share of a check.
const WATCH_TIME: Duration = Duration::from_secs(5);
const MOST_WATCHED_ITEMS: usize = 1 << 17;

/// Warnings that find real faults, and that are off by default. PoCL takes no `-W` options.
const WARNINGS: &str = "#pragma clang diagnostic warning \"-Wuninitialized\"
#pragma clang diagnostic warning \"-Wsometimes-uninitialized\"
#pragma clang diagnostic warning \"-Wcast-align\"";

#[derive(Clone, Copy)]
pub(super) struct Role {
    /// One device also runs the instrumented build.
    pub(super) is_lead: bool,
    /// The source alone shows a fault that could take a GPU, and the display with it, down.
    pub(super) is_dangerous: bool,
}

struct Bench<'a> {
    device: &'a Device,
    job: &'a Job,
    kernel: Kernel,
    leash: &'a Leash,
    renderer: Option<Box<dyn Renderer>>,
    stop: &'a AtomicBool,
    tell: &'a dyn Fn(&str),
}

struct Run {
    build: Option<Build>,
    plan: Option<Arc<Plan>>,
    launches: u32,
    picture: Result<Picture, Failure>,
    output: Output,
}

pub(super) fn gather(
    job: &Job,
    device: &Device,
    role: Role,
    stop: &AtomicBool,
    tell: &dyn Fn(&str),
) -> Evidence {
    let mut evidence = Evidence::new(device);
    let Some(kernel) = job.program.kernel() else { return evidence };
    let leash = &Leash::new(|| {});
    let mut bench = Bench { device, job, kernel: (**kernel).clone(), leash, renderer: None, stop, tell };
    if role.is_dangerous && device.kind() == Some(DeviceKind::Gpu) {
        evidence.not_run.push(format!(
            "Nothing ran on {}: mend the fault in the source first, since it can hang a GPU.",
            device.label()
        ));
        return evidence;
    }
    std::thread::scope(|scope| {
        // Dropping `_working` ends the thread that frees the device as soon as the user stops the check.
        let (_working, done) = mpsc::channel::<()>();
        scope.spawn(move || {
            while done.recv_timeout(Duration::from_millis(100)) == Err(mpsc::RecvTimeoutError::Timeout) {
                if stop.load(Ordering::Relaxed) {
                    leash.kill_for_good();
                }
            }
        });
        if !evidence.is_simulated() || role.is_lead {
            bench.experiment(&mut evidence, role);
        }
        if evidence.is_simulated() {
            bench.watch(&mut evidence, role);
        }
    });
    evidence
}

/// Oclgrind needs no other options, and crashes on those that it does not know.
fn changes_meaning(option: &str) -> bool {
    option.starts_with("-D") || ["-cl-std=CL2.0", "-cl-single-precision-constant"].contains(&option)
}

impl Bench<'_> {
    /// One launch from a fresh start, or two of a kernel that accumulates.
    fn run(&mut self, activity: &str, change: impl FnOnce(&mut Kernel, &mut Settings)) -> Run {
        (self.tell)(activity);
        let (mut kernel, mut settings) = (self.kernel.clone(), self.job.settings.clone());
        change(&mut kernel, &mut settings);
        let job = Job { program: Arc::new(Program::Kernel(Arc::new(kernel))), settings, ..self.job.clone() };
        let mut run = Run {
            build: None,
            plan: None,
            launches: 1,
            picture: Err(Failure::unprepared()),
            output: Output::default(),
        };
        run.picture = self.draw(&job, &mut run);
        run.output = self.renderer.as_mut().map(|renderer| renderer.output()).unwrap_or_default();
        if let Err(failure) = &run.picture {
            run.build = failure.build.as_deref().cloned().or(run.build);
            run.plan = failure.plan.clone().or(run.plan);
            self.renderer.take_if(|_| failure.ends_worker());
        }
        run
    }

    fn draw(&mut self, job: &Job, run: &mut Run) -> Result<Picture, Failure> {
        if self.stop.load(Ordering::Relaxed) {
            return Err(Failure::refused("the check was stopped"));
        }
        let renderer = self.renderer.take().map_or_else(|| self.device.open(self.leash), Ok)?;
        let renderer = self.renderer.insert(renderer);
        let prepared = renderer.prepare(job)?;
        (run.build, run.plan) = (prepared.build, prepared.plan);
        run.launches = if prepared.motion == Motion::Accumulating { 2 } else { 1 };
        for launch in 0..run.launches {
            renderer.launch(&Launch { tiles: 0..1, samples: launch..launch + 1 })?;
        }
        Ok(renderer.read(run.launches, Detail::Full)?.picture)
    }

    fn trial(&mut self, activity: &str, change: impl FnOnce(&mut Kernel, &mut Settings)) -> Trial {
        Some(self.run(activity, change).picture)
    }

    fn experiment(&mut self, evidence: &mut Evidence, role: Role) {
        let (label, source) = (self.device.label(), self.kernel.source.with_prelude(WARNINGS));
        self.kernel.stand_in = Some(source.text.clone());
        let first = self.run("building and running", |_, _| {});
        evidence.log = first.build.map(|build| read_log(&build.log, &source)).unwrap_or_default();
        (evidence.plan, evidence.launches) = (first.plan, first.launches);
        let (picture, plan) = match (first.picture, evidence.plan.clone()) {
            (Ok(picture), Some(plan)) => (picture, plan),
            (outcome, _) => {
                evidence.failure = outcome.err();
                evidence
                    .not_run
                    .push(format!("No experiment ran on {label}, since the kernel does not run there."));
                return;
            }
        };
        evidence.picture = Some(Arc::new(picture));
        let (trials, shown) = (&mut evidence.trials, plan.shown());
        trials.repeated = self.trial("running again", |_, _| {});
        trials.other_guards =
            self.trial("changing the guard zones", |kernel, _| kernel.conditions.guard = OTHER_GUARD);
        trials.shifted = self.trial("moving the buffers", |kernel, _| kernel.conditions.is_shifted = true);
        let accumulates = plan.motion == Motion::Accumulating && (shown.is_read || plan.output.is_sum);
        let is_cleared_on_purpose =
            self.kernel.launch.buffer(&shown.parameter.name).is_some_and(|spec| spec.fill.is_some());
        if shown.contents == Contents::Filled(Fill::Zero) && !accumulates && !is_cleared_on_purpose {
            trials.poisoned = POISONS.map(|poison| {
                self.trial("poisoning the output", |kernel, _| kernel.conditions.poison = poison)
            });
        }
        if shown.channel.is_some_and(|channel| channel.suffix() == "f" && !channel.scalar().is_float()) {
            trials.as_floats = self.trial("drawing into floats", |kernel, _| {
                kernel.launch.output.channel = Some(Channel::Float);
            });
        }
        let strict = options::without(&self.job.settings.options, is_fast_math);
        if options::words(&self.job.settings.options).iter().any(|word| is_fast_math(word)) {
            trials.without_fast_math =
                self.trial("building without fast maths", |_, settings| settings.options.clone_from(&strict));
        }
        let all = [
            &trials.repeated,
            &trials.other_guards,
            &trials.shifted,
            &trials.poisoned[0],
            &trials.poisoned[1],
            &trials.as_floats,
            &trials.without_fast_math,
        ];
        if let Some(failure) = all.into_iter().flatten().find_map(|trial| trial.as_ref().err()) {
            evidence.not_run.push(format!("An experiment did not finish on {label}: {failure}"));
        }
        if role.is_lead {
            let text = instrument::watching_conversions(&Syntax::of(&self.kernel.source, &strict), &plan);
            let run = self.run("watching conversions", |kernel, settings| {
                (kernel.stand_in, settings.options) = (Some(text), strict);
            });
            evidence.alarms = instrument::alarms(&run.output.printed, &plan);
            evidence.not_run.extend(run.picture.err().map(|failure| {
                format!("Conversions to integers were not watched for NaN and overflow: {failure}")
            }));
        }
    }

    fn watch(&mut self, evidence: &mut Evidence, role: Role) {
        self.kernel.stand_in = None;
        let mut watch = Watch {
            is_for_uninitialised: false,
            is_partial: self.job.settings.size.pixels() > MOST_WATCHED_ITEMS,
        };
        let mut run = self.watched(watch, None, evidence);
        if !watch.is_partial && run.picture.as_ref().is_err_and(|failure| failure.stage == Stage::Timeout) {
            watch.is_partial = true;
            run = self.watched(watch, run.plan.as_deref(), evidence);
        }
        evidence.plan = evidence.plan.take().or(run.plan.clone());
        let is_broken = evidence.complaints.iter().any(oclgrind::Complaint::is_fatal);
        match run.picture {
            Err(failure) => return evidence.not_run.push(format!("Oclgrind's checks did not run to their end: {failure}")),
            Ok(_) if is_broken => return evidence.not_run.push("Oclgrind's checks did not run to their end: it cannot run this kernel.".into()),
            Ok(_) if watch.is_partial => evidence.not_run.push("Oclgrind watched only the first and the last work-group. At a smaller --size it watches all.".into()),
            Ok(picture) if !role.is_lead => (evidence.picture, evidence.launches) = (Some(Arc::new(picture)), run.launches),
            Ok(_) => {}
        }
        evidence.was_watched = !watch.is_partial;
        // After a wild access or a race, every value looks uninitialised.
        let outcome = match evidence.complaints.is_empty() {
            true => self
                .watched(Watch { is_for_uninitialised: true, ..watch }, run.plan.as_deref(), evidence)
                .picture
                .map(drop),
            false => Err(Failure::refused("mend what Oclgrind has found first")),
        };
        evidence.was_searched_for_unset = evidence.was_watched && outcome.is_ok();
        evidence.not_run.extend(outcome.err().map(|failure| {
            format!("Oclgrind's search for uninitialised values did not run to its end: {failure}")
        }));
    }

    fn watched(&mut self, watch: Watch, plan: Option<&Plan>, evidence: &mut Evidence) -> Run {
        let activity =
            if watch.is_for_uninitialised { "watching for uninitialised values" } else { "watching memory" };
        // Left to itself, Oclgrind makes groups of one item, and two of those are too small a sample.
        let group = plan.filter(|plan| watch.is_partial && plan.local.is_none()).map(|plan| {
            let side = |axis: usize| largest_divisor(*plan.global.get(axis).unwrap_or(&1), 8) as u32;
            Size { width: side(0), height: side(1) }
        });
        self.renderer = None;
        let run = self.run(activity, |kernel, settings| {
            kernel.conditions.watch = Some(watch);
            // Optimised code gives false alarms, and unoptimised code needs every `inline` function to exist.
            settings.options = options::without(&settings.options, |word| !changes_meaning(word))
                + " -cl-opt-disable -Dinline=";
            (settings.local, settings.timeout) =
                (settings.local.or(group), settings.timeout.or(Some(WATCH_TIME)));
        });
        evidence.complaints.extend(oclgrind::complaints(&run.output.complaints));
        run
    }
}
