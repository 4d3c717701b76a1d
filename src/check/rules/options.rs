//! Build options, against those that OpenCL defines.

use super::Case;
use crate::check::{Code, Finding, Severity};
use crate::files;
use crate::job::Stage;
use crate::kernel::options;

const STANDARD: [&str; 22] = [
    "-cl-std=CL1.1",
    "-cl-std=CL1.2",
    "-cl-std=CL2.0",
    "-cl-std=CL3.0",
    "-cl-single-precision-constant",
    "-cl-denorms-are-zero",
    "-cl-fp32-correctly-rounded-divide-sqrt",
    "-cl-opt-disable",
    "-cl-strict-aliasing",
    "-cl-uniform-work-group-size",
    "-cl-no-subgroup-ifp",
    "-cl-mad-enable",
    "-cl-no-signed-zeros",
    "-cl-unsafe-math-optimizations",
    "-cl-finite-math-only",
    "-cl-fast-relaxed-math",
    "-cl-kernel-arg-info",
    "-cl-std=CLC++",
    "-cl-std=CLC++2021",
    "-w",
    "-Werror",
    "-g",
];

/// These let the compiler assume that there is no NaN and no infinity.
pub(super) const FINITE_MATH: [&str; 2] = ["-cl-fast-relaxed-math", "-cl-finite-math-only"];

pub(in crate::check) fn is_fast_math(word: &str) -> bool {
    FINITE_MATH.contains(&word) || word == "-cl-unsafe-math-optimizations"
}

fn is_standard(word: &str) -> bool {
    STANDARD.contains(&word) || (word.len() > 2 && (word.starts_with("-D") || word.starts_with("-I")))
}

fn correction(word: &str) -> Option<String> {
    let letters =
        |text: &str| text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_lowercase();
    let stem = word.trim_start_matches(|first: char| !first.is_ascii_alphanumeric());
    let spelled: Vec<String> = STANDARD.iter().map(|known| letters(known)).collect();
    let nearest = files::nearest(&letters(word), &Vec::from_iter(spelled.iter().map(String::as_str)));
    let near = nearest
        .filter(|nearest| nearest.len() > 2)
        .and_then(|nearest| spelled.iter().position(|known| known == nearest));
    match near {
        Some(index) => Some(STANDARD[index].into()),
        None if stem.starts_with(['D', 'I']) => Some(format!("-{stem}")),
        None if stem.contains('=') && !stem.starts_with("cl") => {
            Some(format!("-D{}", stem.trim_start_matches('d')))
        }
        None => None,
    }
}

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let failed = || {
        case.evidence
            .iter()
            .filter(|each| each.failure.as_ref().is_some_and(|failure| failure.stage == Stage::Build))
    };
    let mut findings = Vec::new();
    for word in options::words(&case.job.settings.options).into_iter().filter(|word| !is_standard(word)) {
        let fix = correction(&word)
            .map_or("Leave it out, or pass it only to the vendor whose option it is.".into(), |right| {
                format!("Write `{right}`.")
            });
        let (severity, outcome) = match failed().next() {
            Some(_) => (
                Severity::Error,
                "so the build fails; a host that does not check for that leaves its output as it was",
            ),
            None => (Severity::Warning, "so other vendors' compilers refuse it"),
        };
        let finding = Finding::new(
            Code::BuildOption,
            severity,
            format!("`{word}` is not an OpenCL build option, {outcome}."),
            fix,
        );
        let finding = if findings.is_empty() {
            finding
        } else {
            let also = format!("nor is `{word}`. {}", finding.fix);
            finding.because(also)
        };
        findings.push(failed().fold(finding, Finding::on));
    }
    for each in failed()
        .filter(|each| each.failure.as_ref().is_some_and(|failure| failure.message.contains("BUILD_OPTIONS")))
    {
        let finding = Finding::new(
            Code::BuildOption,
            Severity::Error,
            "The driver refuses the build options.",
            "Leave out the option that it names.",
        );
        findings.push(each.log.iter().take(1).fold(finding.on(each), |finding, said| {
            finding.because(format!("{}: {}", each.device.label(), said.message))
        }));
    }
    findings
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn mistyped_options_are_corrected() {
        let cases = [
            ("cl.std.CL1.2", "-cl-std=CL1.2"),
            ("DBANDS=8", "-DBANDS=8"),
            ("–DN=1", "-DN=1"),
            ("-cl-fast-relaxed-maths", "-cl-fast-relaxed-math"),
        ];
        cases.into_iter().for_each(|(wrong, right)| assert_eq!(correction(wrong).as_deref(), Some(right)));
        assert_eq!(correction("-O3"), None);
    }
}
