//! Whether the picture changes when something changes that should not matter.

use super::Case;
use super::pictures::differing_pixels;
use super::watched::STRAY_FIX;
use crate::check::evidence::Trial;
use crate::check::{Code, Evidence, Finding, Severity};
use crate::compare::Comparison;
use crate::job::Stage;
use crate::words::counted;

/// Below this share of the pixels, a change under fast maths is rounding that tipped a comparison.
const TIPPING_SHARE: usize = 200;

/// What was seen, and where.
struct Change(String, Vec<usize>);

impl Evidence {
    fn change_in(&self, trial: &Trial, tolerance: Option<f32>) -> Option<Change> {
        match (self.picture.as_deref()?, trial.as_ref()?) {
            (first, Ok(again)) => {
                let comparison = Some(Comparison::of(first, again, tolerance))
                    .filter(|comparison| !comparison.agrees())?;
                let pixels = differing_pixels(&comparison);
                Some(Change(
                    if pixels.is_empty() {
                        "a buffer changes".into()
                    } else {
                        format!("{} change", counted(pixels.len() as u64, "pixel"))
                    },
                    pixels,
                ))
            }
            (_, Err(failure)) => {
                (failure.stage == Stage::Crash).then(|| Change("it crashes".into(), Vec::new()))
            }
        }
    }

    pub(super) fn is_repeatable(&self) -> bool {
        self.change_in(&self.trials.repeated, None).is_none()
    }
}

/// `known` is what the other rules have found, which may be the reason already.
pub(super) fn check(case: &Case<'_>, known: &[Finding]) -> Vec<Finding> {
    let reads_unset_values = known.iter().any(|finding| finding.code == Code::Uninitialised);
    let is_explained = reads_unset_values
        || case.evidence.iter().flat_map(|each| &each.complaints).any(|made| !made.is_fatal());
    let mut findings = Vec::new();
    for each in case.evidence {
        let mut add = |change: Option<Change>, when: &str, finding: Finding| {
            findings.extend(change.map(|Change(what, pixels)| {
                finding.on(each).because(format!("{}: {what} {when}", each.device.label())).in_pixels(pixels)
            }));
        };
        let (trials, is_repeatable) = (&each.trials, each.is_repeatable());
        add(
            each.change_in(&trials.repeated, Some(0.0)).filter(|_| !is_explained),
            "on a second run",
            unrepeatable(case),
        );

        let message = "The kernel reads outside a buffer, and gets whatever each device has there.";
        let strays = each
            .change_in(&trials.other_guards, None)
            .filter(|_| is_repeatable && !case.is_cleared_of("Invalid read") && !reads_unset_values);
        add(
            strays,
            "with the bytes around the buffers",
            Finding::new(Code::OutOfBoundsRead, Severity::Error, message, STRAY_FIX),
        );

        let message = "The result depends on where the buffers lie, so the kernel assumes more alignment than the device guarantees.";
        let moved = Finding::new(
            Code::MisalignedAccess,
            Severity::Error,
            message,
            "Work with indices, not with addresses.",
        );
        let shift = each
            .change_in(&trials.shifted, None)
            .filter(|_| is_repeatable && case.treats_addresses_as_numbers());
        add(shift, "when the buffers are moved", case.with_alignments(moved));

        let is_widespread =
            |change: &Change| change.1.len() * TIPPING_SHARE > case.job.settings.size.pixels();
        let message = "The fast-maths option changes the picture by more than rounding does.";
        let fast = Finding::new(
            Code::FastMath,
            Severity::Error,
            message,
            "Leave the option out, or stop relying on infinity, NaN and the order of sums.",
        );
        add(
            each.change_in(&trials.without_fast_math, Some(2.0)).filter(is_widespread),
            "without fast maths",
            fast,
        );
    }
    findings
}

fn unrepeatable(case: &Case<'_>) -> Finding {
    let uses_atomics = case.code().any(|(_, node)| node.is_atomic());
    match case.is_cleared_of("data race") && !uses_atomics {
        true => Finding::new(
            Code::Uninitialised,
            Severity::Error,
            "The same launch gives different results, so it reads memory that nothing has set.",
            "Give every variable a first value. `__local` memory is not cleared for you.",
        ),
        false => Finding::new(
            Code::DataRace,
            Severity::Warning,
            "The same launch gives different results: work-items race, or read memory that nothing has set.",
            "Look for a missing barrier, or for two items that write to one place.",
        ),
    }
}
