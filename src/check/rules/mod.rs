//! The rules, one file for each kind of evidence.

mod addresses;
mod compilers;
mod expressions;
mod failures;
mod functions;
mod images;
mod limits;
mod options;
mod pictures;
mod stability;
mod watched;

pub(super) use addresses::Addresses;
pub(super) use options::is_fast_math;

use super::{Evidence, Finding};
use crate::job::{Job, Picture};
use crate::kernel::syntax::{Function, Node, Syntax};
use crate::kernel::{Kernel, Place, Plan, choose_entry};

pub(super) struct Case<'a> {
    job: &'a Job,
    kernel: &'a Kernel,
    syntax: &'a Syntax,
    evidence: &'a [Evidence],
    /// Any device's: they differ at most in limits.
    plan: Option<&'a Plan>,
    entry: Option<Function<'a>>,
    /// The entry and all that it calls.
    functions: Vec<Function<'a>>,
    addresses: Addresses<'a>,
}

const RULES: [fn(&Case<'_>) -> Vec<Finding>; 10] = [
    options::check,
    limits::check,
    images::check,
    watched::check,
    compilers::check,
    functions::check,
    addresses::check,
    expressions::check,
    pictures::check,
    failures::check,
];

pub(super) fn apply_all(case: &Case<'_>) -> Vec<Finding> {
    let mut findings: Vec<Finding> = RULES.iter().flat_map(|rule| rule(case)).collect();
    findings.extend(stability::check(case, &findings));
    findings
}

impl<'a> Case<'a> {
    pub(super) fn new(
        job: &'a Job,
        kernel: &'a Kernel,
        syntax: &'a Syntax,
        evidence: &'a [Evidence],
    ) -> Self {
        let plan = evidence.iter().find_map(|each| each.plan.as_deref());
        let name = plan
            .map(|plan| plan.entry.as_str())
            .or_else(|| choose_entry(syntax, &kernel.launch, &syntax.kernel_names()).ok());
        let entry = name.and_then(|name| syntax.function(name));
        let functions = entry.map(Function::reach).unwrap_or_default();
        Self {
            job,
            kernel,
            syntax,
            evidence,
            plan,
            entry,
            addresses: Addresses::within(syntax, &functions),
            functions,
        }
    }

    /// Says so if the rules that read the source could not read all of it.
    pub(super) fn unread_source(&self) -> Option<String> {
        match self.functions.iter().find(|function| function.has_errors()) {
            _ if self.syntax.is_too_large => Some(
                "The source was not read for faults: a function is too long or too deeply nested.".into(),
            ),
            // Where nothing was built, the compiler's error explains the parser's.
            _ if self.plan.is_none() => None,
            None if self.entry.is_some() => None,
            function => {
                let name = function.map_or("the kernel".into(), |function| format!("`{}`", function.name));
                Some(format!("Some of {name} was not read for faults: raydiff's parser could not follow it."))
            }
        }
    }

    fn place(&self, node: Node<'_>) -> Option<Place> {
        self.kernel.source.place(node.line())
    }

    /// Every node that can run, with its function.
    fn code(&self) -> impl Iterator<Item = (Function<'a>, Node<'a>)> {
        self.functions.iter().flat_map(|function| function.node.all().map(|node| (*function, node)))
    }

    /// Where an argument is declared, or else the kernel.
    fn place_of_argument(&self, name: Option<&str>) -> Option<Place> {
        let entry = self.entry?;
        let parameter = entry.parameters().into_iter().find(|parameter| Some(parameter.name) == name);
        self.place(parameter.map_or(entry.node, |parameter| parameter.declaration))
    }

    /// The first line that writes, or else reads, an argument.
    fn place_of_access(&self, name: &str, writes: bool) -> Option<Place> {
        let access = self
            .entry?
            .accesses(name)
            .into_iter()
            .find(|access| if writes { access.writes } else { access.reads });
        access.and_then(|access| self.place(access.node))
    }

    /// The devices that drew, with their pictures. Oclgrind's counts only where it is needed to make a pair.
    fn pictures(&self) -> Vec<(&'a Evidence, &'a Picture)> {
        let mut all: Vec<_> =
            self.evidence.iter().filter_map(|each| Some((each, each.picture.as_deref()?))).collect();
        if all.iter().filter(|(each, _)| !each.is_simulated()).count() >= 2 {
            all.retain(|(each, _)| !each.is_simulated());
        }
        all
    }

    /// Whether Oclgrind saw every access and objected to none of this kind.
    fn is_cleared_of(&self, complaint: &str) -> bool {
        let has_looked = |each: &Evidence| {
            if complaint.contains("ninitialized") { each.was_searched_for_unset } else { each.was_watched }
        };
        self.evidence.iter().any(|each| {
            has_looked(each) && each.complaints.iter().all(|made| !made.headline.contains(complaint))
        })
    }
}
