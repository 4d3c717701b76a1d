//! What Oclgrind and the instrumented build saw happen.

use super::Case;
use crate::check::instrument::Mishap;
use crate::check::oclgrind::Complaint;
use crate::check::{Code, Evidence, Finding, Severity};
use crate::compare::Comparison;
use crate::job::Picture;
use crate::kernel::syntax::{Type, Variable};

pub(super) const STRAY_FIX: &str =
    "Check the index at the edges, and that the host's buffer is as long as the kernel assumes.";

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for each in case.evidence {
        let is_new = |(index, complaint): &(usize, &Complaint)| {
            each.complaints[..*index]
                .iter()
                .all(|earlier| (&earlier.headline, &earlier.lines) != (&complaint.headline, &complaint.lines))
        };
        let distinct = each.complaints.iter().enumerate().filter(is_new).map(|(_, complaint)| complaint);
        findings.extend(distinct.filter_map(|complaint| of_complaint(case, each, complaint)));
        findings.extend(Mishap::ALL.into_iter().filter_map(|mishap| of_alarms(case, each, mishap)));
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
    } else if says("ninitialized") && is_real_use(case, each, complaint) {
        (
            Code::Uninitialised,
            "A value is used before anything has been stored in it, so it is whatever each device left there.",
            "Follow this value back to the variable or the field that was never set. Neither private nor `__local` memory is cleared for you.",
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

/// Oclgrind also objects to copying padding or an unused lane, and loses track of half-set vectors and of
/// `get_image_dim`. There a complaint counts only if it shows, as Oclgrind's unset bytes are unlike a driver's.
fn is_real_use(case: &Case<'_>, each: &Evidence, complaint: &Complaint) -> bool {
    let is_copy = complaint.headline.contains("written")
        && ["memcpy", "<4 x", "<3 x"].iter().any(|sign| complaint.instruction.contains(sign));
    let shows = |own: &Picture| {
        let mut drawn = case
            .evidence
            .iter()
            .filter(|other| !other.is_simulated())
            .filter_map(|other| other.picture.as_deref())
            .peekable();
        drawn.peek().is_some()
            && drawn.all(|other| {
                Comparison::of(own, other, Some(1.0)).totals.differing_pixels as usize * 50
                    > own.size.pixels()
            })
    };
    let is_bare_vector = |variable: Variable<'_>| {
        variable.declaration.is("declaration")
            && variable.value.is_none()
            && matches!(variable.kind, Type::Number { lanes: 2.., .. })
    };
    let is_doubtful = || {
        is_copy
            || case.code().any(|(_, node)| {
                node.callee() == Some("get_image_dim") || node.variables().into_iter().any(is_bare_vector)
            })
    };
    each.complaints.first() == Some(complaint) && each.picture.as_deref().is_some_and(shows) || !is_doubtful()
}

fn of_alarms(case: &Case<'_>, each: &Evidence, mishap: Mishap) -> Option<Finding> {
    let alarms = || each.alarms.iter().filter(|alarm| alarm.mishap == mishap);
    let finding = match mishap {
        Mishap::StrayRead => Finding::new(
            Code::OutOfBoundsRead,
            Severity::Error,
            "An image is read outside its bounds with no sampler that clamps, which is undefined.",
            "Clamp the coordinates, or use a sampler with CLK_ADDRESS_CLAMP_TO_EDGE.",
        ),
        Mishap::StrayWrite => Finding::new(
            Code::OutOfBoundsWrite,
            Severity::Error,
            "An image is written outside its bounds, which is undefined.",
            STRAY_FIX,
        ),
        Mishap::Overflow => Finding::new(
            Code::DevicesDiffer,
            Severity::Warning,
            "A float outside an integer type's range is converted to it: some devices clamp it, and others wrap it round.",
            "Use the `_sat` conversion, such as `convert_uchar4_sat`, or clamp first.",
        ),
        Mishap::NotANumber => super::pictures::not_a_number(
            "NaN is turned into a pixel or an integer, and each device makes something else of it.",
        ),
    };
    let place = case.kernel.source.place(alarms().next()?.line);
    Some(finding.on(each).at(place).in_pixels(alarms().filter_map(|alarm| alarm.pixel).collect()))
}
