//! The launch against each device's limits, and against a common GPU's.

use super::Case;
use crate::check::{Code, Finding, Severity};
use crate::job::{Excess, Limit, Limits, exceeded_limits};
use crate::kernel::{Plan, largest_divisor};
use crate::words;

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for each in case.evidence {
        let Some((plan, info)) = each.plan.as_deref().zip(each.device.info()) else { continue };
        for excess in exceeded_limits(plan, &info.limits.for_kernel(plan)) {
            let finding = describe(case, plan, &excess, Severity::Error, "this device").on(each);
            findings.push(excess.allowed.iter().fold(finding, |finding, allowed| {
                finding.because(format!("{} allows {allowed}", each.device.label()))
            }));
        }
    }
    for plan in case.plan.iter() {
        let excesses = exceeded_limits(plan, &Limits::COMMON_GPU);
        findings.extend(
            excesses.iter().map(|excess| describe(case, plan, excess, Severity::Warning, "many GPUs")),
        );
    }
    let constants = case
        .syntax
        .root()
        .children()
        .into_iter()
        .flat_map(|item| item.variables())
        .filter(|variable| variable.is_constant());
    if let Some(table) = constants
        .filter(|table| Some(table.kind.least_bytes() as u64) > Limits::COMMON_GPU.constant_bytes)
        .last()
    {
        let size = words::bytes(table.kind.least_bytes() as u64);
        let message = format!(
            "The `__constant` table `{}` takes {size}, and many GPUs have only 64 KiB of constant memory.",
            table.name
        );
        findings.push(
            Finding::new(
                Code::ConstantLimit,
                Severity::Warning,
                message,
                "Pass it as a `__global const` argument.",
            )
            .at(case.place(table.declaration)),
        );
    }
    findings
}

fn describe(case: &Case<'_>, plan: &Plan, excess: &Excess, severity: Severity, whom: &str) -> Finding {
    let (code, consequence, fix) = match excess.limit {
        Limit::Division => (
            Code::WorkGroupSize,
            "so the launch is refused and the output keeps what it held",
            format!(
                "Use a work-group of {}, or round the range up and return early from the extra items.",
                fitting_group(plan)
            ),
        ),
        Limit::WorkGroup => (
            Code::WorkGroupSize,
            "so the launch is refused",
            format!("Use a work-group of at most 256 items, such as {}.", fitting_group(plan)),
        ),
        Limit::Image => (
            Code::ImageLimit,
            "though a driver may create it without an error and crash later",
            "Use a buffer, or split the image into tiles.".into(),
        ),
        Limit::Constant => (
            Code::ConstantLimit,
            "and a driver may accept that and read wrong values",
            "Declare it `__global const` instead of `__constant`.".into(),
        ),
        Limit::Local => (
            Code::LocalMemoryLimit,
            "so the launch is refused",
            "Use smaller tiles, or a smaller work-group.".into(),
        ),
        Limit::Allocation => (
            Code::AllocationLimit,
            "though a driver may create it without an error and fail later",
            "Split it into several buffers.".into(),
        ),
    };
    let over =
        excess.allowed.as_ref().map(|allowed| format!(", over the {allowed} of {whom}")).unwrap_or_default();
    let message = words::capitalised(&format!("{}{over}, {consequence}.", excess.what));
    Finding::new(code, severity, message, fix).at(case.place_of_argument(excess.argument.as_deref()))
}

/// The largest work-group within 16x16, or 256 items in a row, that divides the range.
fn fitting_group(plan: &Plan) -> String {
    let most = if plan.global.len() == 1 { 256 } else { 16 };
    let side = |(axis, range): (usize, &usize)| {
        if axis < 2 { largest_divisor(*range, most) } else { 1 }
    };
    words::sides(&Vec::from_iter(plan.global.iter().enumerate().map(side)))
}
