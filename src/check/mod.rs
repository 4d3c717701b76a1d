//! Says why a kernel fails, or would fail on another vendor's device. docs/findings.md explains each code.

mod blame;
mod evidence;
mod finding;
mod instrument;
mod oclgrind;
mod rules;
mod trials;

use std::sync::atomic::AtomicBool;

pub(crate) use evidence::Evidence;
pub(crate) use finding::{Code, Finding, Severity};

use crate::device::{Catalog, Device};
use crate::job::{DeviceKind, Job, Stage};
use crate::kernel::syntax::Syntax;
use rules::Case;

#[derive(Clone, Debug, Default)]
pub(crate) struct Report {
    /// The likeliest cause first.
    pub(crate) findings: Vec<Finding>,
    /// The checks that could not run, and why. None of them has passed.
    pub(crate) not_run: Vec<String>,
}

impl Report {
    /// What can be told without running anything more. `job` must be of a user's kernel.
    pub(crate) fn of(job: &Job, evidence: &[Evidence]) -> Self {
        let Some(kernel) = job.program.kernel() else { return Self::default() };
        let syntax = Syntax::of(&kernel.source, &job.settings.options);
        let case = Case::new(job, kernel, &syntax, evidence);
        let not_run =
            evidence.iter().flat_map(|each| each.not_run.clone()).chain(case.unread_source()).collect();
        let mut findings = blame::settle(rules::apply_all(&case));
        let guesses = evidence
            .iter()
            .find_map(|each| each.plan.as_ref())
            .map(|plan| plan.weak_guesses().join(", "))
            .unwrap_or_default();
        for finding in
            findings.iter_mut().filter(|finding| finding.may_rest_on_guesses() && !guesses.is_empty())
        {
            finding.evidence.push(format!(
                "raydiff guessed {guesses}; if your host passes something else, say so in the launch file"
            ));
        }
        Self { findings, not_run }
    }

    /// Runs every experiment, on all `devices` at once. `tell` hears what each is busy with.
    pub(crate) fn investigate(
        job: &Job,
        devices: &[Device],
        stop: &AtomicBool,
        tell: &(dyn Fn(&Device, &str) + Sync),
    ) -> Self {
        let is_simulator = |device: &Device| device.kind() == Some(DeviceKind::Simulator);
        let lead = devices
            .iter()
            .min_by_key(|device| (is_simulator(device), device.kind() != Some(DeviceKind::Cpu)));
        let dangers = Self::of(job, &[]).findings;
        let is_dangerous =
            dangers.iter().any(|finding| matches!(finding.code, Code::Recursion | Code::PointerTruncation));
        let evidence: Vec<Evidence> = std::thread::scope(|scope| {
            let start = |device| {
                let role = trials::Role { is_lead: Some(device) == lead, is_dangerous };
                scope.spawn(move || {
                    trials::gather(job, device, role, stop, &|activity| tell(device, activity))
                })
            };
            let threads: Vec<_> = devices.iter().map(start).collect();
            threads
                .into_iter()
                .map(|thread| thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic)))
                .collect()
        });
        let mut report = Self::of(job, &evidence);
        if !devices.iter().any(is_simulator) {
            report.not_run.push(oclgrind::ABSENT.into());
        }
        if evidence.iter().filter(|each| each.picture.is_some()).count() < 2 {
            report
                .not_run
                .push("Devices were not compared with each other: fewer than two drew a picture.".into());
        }
        report
    }

    /// A driver that crashes or hangs as it is loaded takes down every program that lists platforms.
    pub(crate) fn add_broken_drivers(&mut self, catalog: &Catalog) {
        for problem in &catalog.problems {
            if matches!(problem.stage, Stage::Crash | Stage::Timeout) {
                let message = format!(
                    "The driver {} is broken, and takes down any program that asks for the OpenCL platforms.",
                    problem.driver
                );
                let fix = "Reinstall that driver, or remove its .icd file. Your kernel is not the cause.";
                self.findings.push(
                    Finding::new(Code::BrokenDriver, Severity::Warning, message, fix)
                        .because(&problem.message),
                );
            } else {
                self.not_run.push(format!("Nothing ran on {}: {}", problem.driver, problem.message));
            }
        }
        self.findings.sort_by_key(Finding::rank);
    }

    pub(crate) fn is_clean(&self) -> bool {
        self.findings.iter().all(|finding| finding.severity == Severity::Note)
    }

    /// `1 error, 2 notes`
    pub(crate) fn tally(&self) -> String {
        let count = |severity: Severity| {
            let count = self.findings.iter().filter(|finding| finding.severity == severity).count();
            (count > 0).then(|| crate::words::counted(count as u64, &severity.to_string()))
        };
        let counts: Vec<String> =
            [Severity::Error, Severity::Warning, Severity::Note].into_iter().filter_map(count).collect();
        if counts.is_empty() { "No findings".into() } else { counts.join(", ") }
    }
}

/// Each finding, then each check that did not run, with a blank line after each part.
impl std::fmt::Display for Report {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.findings.iter().try_for_each(|finding| writeln!(f, "{finding}\n"))?;
        if !self.not_run.is_empty() {
            writeln!(f, "Not checked:\n  {}\n", self.not_run.join("\n  "))?;
        }
        Ok(())
    }
}
