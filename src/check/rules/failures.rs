//! Crashes, time-outs and errors. Another rule's finding usually explains them, and then absorbs these.

use super::Case;
use crate::check::{Code, Finding, Severity};
use crate::job::Stage;
use crate::kernel::syntax::Node;

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let describe = |each: &crate::check::Evidence| {
        let failure = each.failure.as_ref()?;
        let (code, message, fix) = match failure.stage {
            _ if each.plan.as_ref().is_some_and(|plan| plan.complaint().is_some()) => (
                Code::UnboundArgument,
                "raydiff cannot guess one of the arguments, so the kernel has not run.",
                "Describe it in the launch file.",
            ),
            Stage::Timeout => (
                Code::Timeout,
                "The kernel does not finish in time; on a GPU that drives the display, the system would reset it.",
                "Look for a loop whose end is never reached. If it is only slow, split the work over several launches, or raise --timeout.",
            ),
            Stage::Crash => (
                Code::Crash,
                "The kernel crashes the driver.",
                "Look for an index far outside a buffer, a misaligned pointer, or a very large private array.",
            ),
            Stage::Build if each.log.iter().any(|entry| entry.level == Severity::Error) => return None,
            Stage::Build => (Code::BuildFailed, "The kernel does not build.", "Read the raw build log."),
            _ => (
                Code::LaunchFailed,
                "The kernel cannot be launched.",
                "Correct the launch file, or the call that the driver names.",
            ),
        };
        let place =
            if code == Code::Timeout { doubtful_loop(case).and_then(|node| case.place(node)) } else { None };
        Some(Finding::new(code, Severity::Error, message, fix).on(each).at(place).because(
            if failure.stage == Stage::Refused {
                failure.to_string()
            } else {
                format!("{}: {failure}", each.device.label())
            },
        ))
    };
    case.evidence.iter().filter_map(describe).collect()
}

/// A loop that ends only on equality or not at all, or else the only loop.
fn doubtful_loop<'a>(case: &Case<'a>) -> Option<Node<'a>> {
    let loops: Vec<Node<'a>> = case
        .code()
        .map(|(_, node)| node)
        .filter(|node| ["for_statement", "while_statement", "do_statement"].contains(&node.kind()))
        .collect();
    let is_doubtful = |node: &&Node<'_>| {
        node.field("condition").is_none_or(|condition| {
            condition.bare().operator() == "!=" || condition.bare().children().is_empty()
        })
    };
    loops.iter().find(is_doubtful).or(loops.first().filter(|_| loops.len() == 1)).copied()
}
