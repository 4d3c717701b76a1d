//! One cause gives one finding: repeats are merged, and symptoms become evidence for their cause.

use super::Code::{self, *};
use super::{Finding, Severity};

const MOST_EVIDENCE: usize = 8;

fn symptoms(cause: Code) -> &'static [Code] {
    match cause {
        BuildOption => &[BuildFailed, Crash],
        IncludePath | AddressSpace | AmbiguousCall | LocalScope | DoublePrecision => &[BuildFailed],
        WorkGroupSize | ImageLimit | AllocationLimit | LocalMemoryLimit => &[LaunchFailed],
        ConstantLimit => &[LaunchFailed, DevicesDiffer],
        InlineLinkage => &[BuildFailed, LaunchFailed],
        Recursion => {
            &[OutOfBoundsWrite, OutOfBoundsRead, BuildFailed, Crash, Timeout, DevicesDiffer, Uninitialised]
        }
        PointerTruncation => &[
            Crash,
            MisalignedAccess,
            OutOfBoundsWrite,
            OutOfBoundsRead,
            Uninitialised,
            UnwrittenPixels,
            DevicesDiffer,
        ],
        MisalignedAccess => &[OutOfBoundsRead, OutOfBoundsWrite, Crash, LaunchFailed, DevicesDiffer],
        PrivateMemory => &[Crash, LaunchFailed, DevicesDiffer],
        DivergentBarrier => &[DataRace, Uninitialised, UnwrittenPixels, Crash, Timeout, DevicesDiffer],
        OutOfBoundsWrite => &[UnwrittenPixels, Crash, LaunchFailed, DevicesDiffer],
        OutOfBoundsRead => &[NotANumber, Crash, LaunchFailed, DevicesDiffer],
        DataRace | Uninitialised => &[NotANumber, DevicesDiffer],
        FastMath | ImageChannelType | NotANumber => &[DevicesDiffer],
        _ => &[],
    }
}

impl Finding {
    fn absorb(&mut self, other: Self) {
        let elsewhere =
            other.place.as_ref().filter(|place| self.place.as_ref().is_some_and(|own| own != *place));
        let remark = match elsewhere {
            Some(place) if other.code == self.code => Some(format!("also at {place}")),
            _ if other.code != self.code && other.evidence.is_empty() => Some(other.message),
            _ => None,
        };
        let has_evidence = !other.evidence.is_empty();
        for evidence in other.evidence.into_iter().chain(remark.filter(|_| !has_evidence)) {
            if !self.evidence.contains(&evidence) && self.evidence.len() < MOST_EVIDENCE {
                self.evidence.push(evidence);
            }
        }
        self.devices.extend(other.devices);
        self.devices.sort();
        self.devices.dedup();
        self.severity = self.severity.min(other.severity);
        if other.code == self.code {
            self.place = self.place.take().or(other.place);
        }
        if self.pixels.is_empty() {
            self.pixels = other.pixels;
        }
    }
}

pub(super) fn settle(mut findings: Vec<Finding>) -> Vec<Finding> {
    // Within a code, the gravest speaks for all.
    findings.sort_by_key(|finding| (finding.code, finding.severity));
    let mut settled: Vec<Finding> = Vec::new();
    for finding in findings {
        match settled.last_mut().filter(|last| last.code == finding.code) {
            Some(last) if finding.severity == Severity::Note && last.severity != Severity::Note => {}
            Some(last) => last.absorb(finding),
            None => settled.push(finding),
        }
    }
    // A failed build is listed early, but any later cause may explain it.
    settled.sort_by_key(|finding| finding.code == BuildFailed);
    let mut causes: Vec<Finding> = Vec::new();
    for finding in settled {
        // What only might fail elsewhere is not why it was refused here.
        let mildest = if [BuildFailed, LaunchFailed].contains(&finding.code) {
            Severity::Error
        } else {
            Severity::Warning
        };
        let explains =
            |cause: &&mut Finding| cause.severity <= mildest && symptoms(cause.code).contains(&finding.code);
        match causes.iter_mut().find(explains) {
            Some(_) if finding.severity == Severity::Note => {}
            Some(cause) => cause.absorb(finding),
            None => causes.push(finding),
        }
    }
    causes.sort_by_key(Finding::rank);
    causes
}
