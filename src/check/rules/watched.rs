//! What Oclgrind and the instrumented build saw happen.

use super::Case;
use crate::check::oclgrind::Complaint;
use crate::check::{Code, Evidence, Finding, Severity};

pub(super) const STRAY_FIX: &str =
    "Check the index at the edges, and that the host's buffer is as long as the kernel assumes.";

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for each in case.evidence {
        findings.extend(each.complaints.iter().filter_map(|complaint| of_complaint(case, each, complaint)));
        findings
            .extend([false, true].into_iter().filter_map(|is_overflow| of_alarms(case, each, is_overflow)));
    }
    findings
}

fn of_complaint(case: &Case<'_>, each: &Evidence, complaint: &Complaint) -> Option<Finding> {
    let says = |text| complaint.headline.contains(text);
    let (code, message, fix) = if complaint.is_fatal() {
        return None;
    } else if says("aligned") {
        (
            Code::MisalignedAccess,
            "Memory is accessed at an address that is not aligned for its type, which crashes on some devices.",
            "Use `vloadn` and `vstoren`, which need only the element's alignment.",
        )
    } else if says("Invalid write") || (says("exceeds static array") && is_store_target(case, complaint)) {
        (Code::OutOfBoundsWrite, "The kernel writes outside a buffer or an array.", STRAY_FIX)
    } else if says("Invalid read") || says("exceeds static array") {
        (
            Code::OutOfBoundsRead,
            "The kernel reads outside a buffer or an array, and gets whatever each device has there.",
            STRAY_FIX,
        )
    } else if says("divergence") {
        (
            Code::DivergentBarrier,
            "Some work-items of a group skip a barrier that others wait at.",
            "Move the barrier where every item reaches it: before any early return, and outside any condition.",
        )
    } else if says("data race") {
        (
            Code::DataRace,
            "Two work-items use the same memory with nothing to order them, so the result depends on the device's schedule.",
            "Put a barrier between the write and the read, use an atomic, or give each item its own place.",
        )
    } else if says("ninitialized") && is_real_use(complaint) {
        (
            Code::Uninitialised,
            "A value is used before anything has been stored in it, so it is whatever each device left there.",
            "Give the variable a value first. `__local` memory is not cleared for you.",
        )
    } else {
        return None;
    };
    let place = |line: &u32| case.kernel.source.place(*line);
    let against =
        complaint.lines.get(1).and_then(place).map(|other| format!(", against {other}")).unwrap_or_default();
    let alike = each.complaints.iter().filter(|other| other.headline == complaint.headline);
    let pixels = alike.filter_map(|other| case.plan?.pixel_of(other.item?)).collect();
    let finding = Finding::new(code, Severity::Error, message, fix)
        .on(each)
        .at(complaint.lines.first().and_then(place));
    Some(finding.because(format!("Oclgrind: {}{against}", complaint.headline)).in_pixels(pixels))
}

fn is_store_target(case: &Case<'_>, complaint: &Complaint) -> bool {
    let mut targets = case
        .code()
        .filter(|(_, node)| node.is("assignment_expression"))
        .filter_map(|(_, node)| node.field("left"));
    targets.any(|target| {
        complaint.lines.contains(&target.line()) && target.all().any(|part| part.is("subscript_expression"))
    })
}

/// Copying a struct's padding or a `float3`'s fourth lane is no fault, and Oclgrind reports that too.
fn is_real_use(complaint: &Complaint) -> bool {
    let is_copy = complaint.headline.contains("written")
        && ["memcpy", "<4 x", "<3 x"].iter().any(|sign| complaint.instruction.contains(sign));
    !is_copy
}

fn of_alarms(case: &Case<'_>, each: &Evidence, is_overflow: bool) -> Option<Finding> {
    let alarms = || each.alarms.iter().filter(|alarm| alarm.is_overflow == is_overflow);
    let finding = match is_overflow {
        true => Finding::new(
            Code::DevicesDiffer,
            Severity::Warning,
            "A float outside an integer type's range is converted to it: some devices clamp it, and others wrap it round.",
            "Use the `_sat` conversion, such as `convert_uchar4_sat`, or clamp first.",
        ),
        false => super::pictures::not_a_number(
            "NaN is turned into a pixel or an integer, and each device makes something else of it.",
        ),
    };
    let place = case.kernel.source.place(alarms().next()?.line);
    Some(finding.on(each).at(place).in_pixels(alarms().filter_map(|alarm| alarm.pixel).collect()))
}
