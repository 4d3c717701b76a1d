//! Image functions against the image's channel type. A mismatch is undefined, and most drivers hide it.

use clap::ValueEnum;

use super::Case;
use crate::check::{Code, Finding, Severity};
use crate::kernel::{Argument, Channel, word_for};

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let Some((plan, entry)) = case.plan.zip(case.entry) else { return Vec::new() };
    let mut findings = Vec::new();
    for argument in &plan.arguments {
        let is_told =
            case.kernel.launch.buffer(&argument.parameter.name).is_some_and(|spec| spec.channel.is_some())
                || (argument == plan.shown() && case.kernel.launch.output.channel.is_some());
        for call in entry.accesses(&argument.parameter.name).into_iter().map(|access| access.node) {
            let found = call
                .callee()
                .zip(argument.channel)
                .and_then(|(function, channel)| judge(argument, function, channel, is_told));
            findings.extend(found.map(|finding| finding.at(case.place(call))));
        }
    }
    findings
}

fn judge(argument: &Argument, function: &str, channel: Channel, is_told: bool) -> Option<Finding> {
    let (verb, suffix) = function
        .split_once("_image")
        .map(|(verb, suffix)| (verb, if suffix == "h" { "f" } else { suffix }))?;
    let allowed: Vec<&Channel> =
        Channel::value_variants().iter().filter(|each| each.suffix() == suffix).collect();
    let (name, names) =
        (&argument.parameter.name, allowed.iter().map(|each| each.constant()).collect::<Vec<_>>().join(", "));
    if is_told && channel.suffix() != suffix {
        let message = format!(
            "`{function}` is undefined on `{name}`, whose channel type is {}: some drivers draw it, and others draw nothing.",
            channel.constant()
        );
        let fix = format!("Call `{verb}_image{}`, or create the image as one of {names}.", channel.suffix());
        return Some(Finding::new(Code::ImageChannelType, Severity::Error, message, fix));
    }
    let (severity, message) = match suffix {
        _ if is_told => return None,
        _ if channel.suffix() != suffix => (
            Severity::Error,
            format!(
                "`{name}` is used with both `{function}` and `{verb}_image{}`, and no channel type allows both.",
                channel.suffix()
            ),
        ),
        "i" => (
            Severity::Warning,
            format!(
                "`{function}` allows only {names}, and the usual CL_UNSIGNED_INT8 is not one of them: which does your host create for `{name}`?"
            ),
        ),
        _ => return None,
    };
    let fix = format!(
        "For CL_UNSIGNED_INT8 call `{verb}_imageui`, and for CL_UNORM_INT8 `{verb}_imagef`. If the image really is signed, say so in the launch file: [output] channel = \"{}\".",
        word_for(&Channel::SignedInt8)
    );
    Some(Finding::new(Code::ImageChannelType, severity, message, fix))
}
