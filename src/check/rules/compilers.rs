//! The compilers' errors and warnings, explained.

use super::Case;
use crate::check::Severity::{Error, Note, Warning};
use crate::check::{Code, Finding, Severity};
use crate::kernel::{Level, LogEntry, Place};

struct Explanation {
    /// Any one of these, in the compiler's message.
    signs: &'static [&'static str],
    code: Code,
    severity: Severity,
    message: &'static str,
    fix: &'static str,
}

const EXPLANATIONS: [Explanation; 12] = [
    Explanation {
        signs: &["file not found", "could not open source file", "cannot open source file"],
        code: Code::IncludePath,
        severity: Error,
        message: "A header cannot be found.",
        fix: "Add `-I` with the header's folder to the build options, or correct its name.",
    },
    Explanation {
        signs: &[
            "outermost scope",
            "cannot be declared in local address space",
            "cannot be declared in constant address space",
        ],
        code: Code::LocalScope,
        severity: Error,
        message: "A `__local` or `__constant` variable is declared somewhere other than the outermost block of a kernel.",
        fix: "Declare it at the top of the kernel, and pass a pointer to any function that needs it.",
    },
    Explanation {
        signs: &["address space", "address-space"],
        code: Code::AddressSpace,
        severity: Error,
        message: "A pointer is used in another address space than its own; NVIDIA's compiler lets this pass, and others do not.",
        fix: "Give the parameter or the variable the same qualifier, such as `__global`. With none, a pointer is `__private`.",
    },
    Explanation {
        signs: &[
            "is ambiguous",
            "more than one instance of overloaded",
            "greater rank than the type of the vector",
        ],
        code: Code::AmbiguousCall,
        severity: Error,
        message: "Operands of different types leave the compiler no single way to choose, often because `0.5` is a double wherever doubles exist.",
        fix: "Give them one type: write `0.5f`, or cast.",
    },
    Explanation {
        signs: &["cl_khr_fp64", "type 'double'"],
        code: Code::DoublePrecision,
        severity: Error,
        message: "The kernel uses `double`, which this device does not have.",
        fix: "Use `float`, and end literals with `f`.",
    },
    Explanation {
        signs: &["recursi", "Recursi"],
        code: Code::Recursion,
        severity: Error,
        message: "A function calls itself, which OpenCL forbids.",
        fix: "Turn the recursion into a loop.",
    },
    Explanation {
        signs: &["is uninitialized", "used uninitialized"],
        code: Code::Uninitialised,
        severity: Error,
        message: "A variable is read before it is given a value, so it holds whatever each device left there.",
        fix: "Give it a value where it is declared.",
    },
    Explanation {
        signs: &[
            "does not return a value",
            "control reaches end of non-void",
            "control may reach end of non-void",
        ],
        code: Code::Uninitialised,
        severity: Warning,
        message: "A function can end without returning a value, which some compilers take as leave to drop that path.",
        fix: "Return a value on every path.",
    },
    Explanation {
        signs: &["past the end of the array", "before the beginning of the array"],
        code: Code::OutOfBoundsRead,
        severity: Error,
        message: "An array is indexed outside its bounds.",
        fix: "Correct the index, or lengthen the array.",
    },
    Explanation {
        signs: &["use of infinity", "use of NaN"],
        code: Code::FastMath,
        severity: Error,
        message: "The kernel relies on infinity or NaN, which its build options promise never to occur.",
        fix: "Use a large finite number or a flag, or leave out the fast-maths option.",
    },
    Explanation {
        signs: &["increases required alignment"],
        code: Code::MisalignedAccess,
        severity: Warning,
        message: "A pointer is cast to a type that needs more alignment, which crashes on some devices unless the address has it.",
        fix: "Use `vloadn` and `vstoren`, which need only the element's alignment.",
    },
    Explanation {
        signs: &[""],
        code: Code::BuildFailed,
        severity: Error,
        message: "The kernel does not build.",
        fix: "Mend the first error that the compiler names; the later ones often follow from it.",
    },
];

fn explain(case: &Case<'_>, entry: &LogEntry) -> Option<&'static Explanation> {
    let found =
        EXPLANATIONS.iter().find(|known| known.signs.iter().any(|sign| entry.message.contains(sign)))?;
    let applies = match found.code {
        Code::Uninitialised if found.severity == Warning => is_result_used(case, entry),
        // One work-item may set `__local` memory for all, and a branch may never be taken.
        Code::Uninitialised if entry.message.contains("whenever") => {
            let mut variables = case.functions.iter().flat_map(|function| function.variables());
            !case.is_cleared_of("ninitialized")
                && !variables.any(|variable| {
                    variable.is_local() && entry.message.contains(&format!("'{}'", variable.name))
                })
        }
        Code::Uninitialised | Code::OutOfBoundsRead | Code::FastMath => entry.level != Level::Note,
        // The cast is harmless where every address is in fact aligned.
        Code::MisalignedAccess => {
            !case.is_cleared_of("aligned") && case.evidence.iter().any(|each| each.failure.is_some())
        }
        Code::AddressSpace => entry.level != Level::Note,
        _ => entry.level == Level::Error,
    };
    applies.then_some(found)
}

/// Falling off a function's end is undefined only if its result is used.
fn is_result_used(case: &Case<'_>, entry: &LogEntry) -> bool {
    let ends_there = |function: &&crate::kernel::syntax::Function<'_>| {
        case.kernel.source.place(function.node.last_line()) == entry.place
    };
    let Some(function) = case.functions.iter().find(ends_there) else { return false };
    case.code().any(|(_, node)| {
        node.callee() == Some(function.name)
            && node.parent().is_some_and(|parent| !parent.is("expression_statement"))
    })
}

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let mut findings = Vec::new();
    for each in case.evidence {
        let mut explained: Vec<_> =
            each.log.iter().filter_map(|entry| Some((entry, explain(case, entry)?))).collect();
        // Errors after the first unexplained one are mostly its echoes.
        explained.truncate(
            explained
                .iter()
                .position(|(_, known)| known.code == Code::BuildFailed)
                .map_or(usize::MAX, |first| first + 1),
        );
        for (entry, Explanation { code, severity, message, fix, .. }) in explained {
            let is_store = *code == Code::OutOfBoundsRead && stores_out_of_bounds(case, entry);
            let finding = Finding::new(
                if is_store { Code::OutOfBoundsWrite } else { *code },
                *severity,
                *message,
                *fix,
            );
            findings.push(
                finding
                    .on(each)
                    .at(entry.place.clone())
                    .because(format!("the compiler says: {}", entry.message)),
            );
        }
    }
    for (line, header) in &case.kernel.source.found_by_folder {
        let message = format!(
            "`{header}` is found only because raydiff looks in the kernel's folder; your host finds it only by luck of its working directory."
        );
        let fix = "Pass `-I` with the header's folder to `clBuildProgram`, and put it in the launch file's options too.";
        let place = case
            .kernel
            .source
            .place(*line)
            .map(|place| Place { text: format!("#include \"{header}\""), ..place });
        findings.push(Finding::new(Code::IncludePath, Note, message, fix).at(place));
    }
    findings
}

fn stores_out_of_bounds(case: &Case<'_>, entry: &LogEntry) -> bool {
    let targets = case
        .code()
        .filter(|(_, node)| node.is("assignment_expression"))
        .filter_map(|(_, node)| node.field("left"));
    targets
        .filter(|target| target.field("index").is_some_and(|index| index.constant().is_some()))
        .any(|target| case.place(target) == entry.place)
}
