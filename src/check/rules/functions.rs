//! Faults in whole functions: recursion, `inline`, private memory, and variables that nothing sets.

use std::collections::HashMap;

use super::Case;
use crate::check::{Code, Finding, Severity};
use crate::job::Stage;
use crate::kernel::syntax::{Function, Node, Type, Variable};
use crate::words;

const COMMON_PRIVATE_BYTES: usize = 16 << 10;

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let unset = case.functions.iter().flat_map(|function| {
        function.variables().filter_map(|variable| never_set(case, *function, &variable))
    });
    let whole =
        case.functions.iter().flat_map(|function| [recursion(case, *function), inline(case, *function)]);
    whole.chain([private_memory(case)]).flatten().chain(unset).collect()
}

fn recursion(case: &Case<'_>, function: Function<'_>) -> Option<Finding> {
    let leads_back = |(_, callee): &(Node<'_>, Function<'_>)| callee.reaches(function);
    let (call, callee) = function.calls().into_iter().find(leads_back)?;
    let way =
        if callee.name == function.name { String::new() } else { format!(" through `{}`", callee.name) };
    let message = format!(
        "`{}` calls itself{way}, which OpenCL forbids: drivers refuse it, crash, or draw something else.",
        function.name
    );
    Some(
        Finding::new(
            Code::Recursion,
            Severity::Error,
            message,
            "Turn it into a loop that carries the ray and its weight along.",
        )
        .at(case.place(call)),
    )
}

fn inline(case: &Case<'_>, function: Function<'_>) -> Option<Finding> {
    let is_bare_inline = |node: &Node<'_>| {
        ["inline", "__inline", "__inline__"].iter().any(|word| node.has_word(word))
            && !node.has_word("static")
            && !node.has_word("extern")
    };
    let declares = |node: &Node<'_>| {
        node.field("declarator").is_some_and(|declarator| declarator.declared_name() == function.name)
    };
    // One declaration without `inline`, or with `static` or `extern`, makes the function exist.
    let is_bare = case.syntax.root().children().iter().filter(|node| declares(node)).all(is_bare_inline);
    (is_bare && !function.is_kernel()).then(|| {
        let message = format!("`{}` is `inline` without `static`, so it does not exist wherever a compiler chooses not to inline it.", function.name);
        let is_missed = |each: &crate::check::Evidence| {
            let mut said = each.log.iter().filter(|entry| entry.place.is_none()).map(|entry| &entry.message).chain(each.failure.iter().map(|failure| &failure.message));
            each.failure.as_ref().is_some_and(|failure| failure.stage != Stage::Refused) && said.any(|message| message.split(|part: char| !part.is_alphanumeric() && part != '_').any(|word| word == function.name))
        };
        let severity = if case.evidence.iter().any(is_missed) { Severity::Error } else { Severity::Warning };
        Finding::new(Code::InlineLinkage, severity, message, "Write `static inline`.").at(case.place(function.node))
    })
}

fn private_variables(function: Function<'_>) -> impl Iterator<Item = Variable<'_>> {
    function.variables().filter(|variable| {
        variable.declaration.is("declaration") && !variable.is_local() && !variable.is_constant()
    })
}

/// Along the hungriest chain of calls.
fn private_bytes<'a>(function: Function<'a>, known: &mut HashMap<&'a str, usize>) -> usize {
    const MOST_FUNCTIONS: usize = 500;
    if known.len() > MOST_FUNCTIONS || known.contains_key(function.name) {
        return known.get(function.name).copied().unwrap_or(0);
    }
    known.insert(function.name, 0);
    let called =
        function.calls().into_iter().map(|(_, callee)| private_bytes(callee, known)).max().unwrap_or(0);
    let bytes = private_variables(function)
        .fold(called, |sum, variable| sum.saturating_add(variable.kind.least_bytes()));
    known.insert(function.name, bytes);
    bytes
}

fn private_memory(case: &Case<'_>) -> Option<Finding> {
    let bytes = Some(private_bytes(case.entry?, &mut HashMap::new()))
        .filter(|bytes| *bytes > COMMON_PRIVATE_BYTES)?;
    let largest = case
        .functions
        .iter()
        .flat_map(|function| private_variables(*function))
        .max_by_key(|variable| variable.kind.least_bytes())?;
    let message = format!(
        "Each work-item needs {} of private memory, most of it for `{}`; past 16 KiB, GPUs refuse the launch and CPU drivers overflow their stack.",
        words::bytes(bytes as u64),
        largest.name
    );
    Some(
        Finding::new(
            Code::PrivateMemory,
            Severity::Warning,
            message,
            "Shrink it, or move it to a `__global` buffer.",
        )
        .at(case.place(largest.declaration)),
    )
}

/// Compilers miss these where the variable is an array or `__local`.
fn never_set(case: &Case<'_>, function: Function<'_>, variable: &Variable<'_>) -> Option<Finding> {
    let is_atomic = |call: Node<'_>| {
        call.callee().is_some_and(|name| {
            name.starts_with("atom")
                && !name.contains("xchg")
                && !name.contains("init")
                && !name.contains("store")
        })
    };
    let is_scratch = variable.is_local()
        && matches!(variable.kind, Type::Pointer)
        && function.is_kernel()
        && !variable.declaration.is("declaration");
    let first_read = match &variable.kind {
        _ if variable.value.is_some()
            || function.has_errors()
            || !(variable.declaration.is("declaration") || is_scratch) =>
        {
            return None;
        }
        Type::Array(item, _) if item.scalar().is_some() => {
            first_read_of_array(function, variable, is_atomic)?
        }
        Type::Pointer if is_scratch => first_read_of_array(function, variable, is_atomic)?,
        Type::Number { .. } if variable.is_local() => {
            let mut uses = function
                .node
                .all()
                .filter(|node| node.is("identifier") && node.text() == variable.name)
                .skip(1)
                .peekable();
            let first = *uses.peek()?;
            let may_set = |name: Node<'_>| {
                let user = name
                    .ancestors()
                    .find(|node| !node.is("field_expression") && !node.is("parenthesized_expression"));
                user.is_some_and(|user| {
                    user.operator() == "="
                        && user.field("left").is_some_and(|left| left.all().any(|part| part == name))
                        || (user.is("pointer_expression") && !user.ancestors().nth(1).is_some_and(is_atomic))
                })
            };
            Some(first).filter(|_| !uses.any(may_set))?
        }
        _ => return None,
    };
    let message = format!(
        "`{}` is read or added to, but never given a first value, so it holds whatever each device left there.",
        variable.name
    );
    let fix = if variable.is_local() {
        "Have the work-group clear it, and pass a barrier, before it is used."
    } else {
        "Clear it before it is used."
    };
    Some(Finding::new(Code::Uninitialised, Severity::Error, message, fix).at(case.place(first_read)))
}

fn first_read_of_array<'a>(
    function: Function<'a>,
    array: &Variable<'_>,
    is_atomic: impl Fn(Node<'_>) -> bool,
) -> Option<Node<'a>> {
    let accesses = function.accesses(array.name);
    let may_set = |access: &crate::kernel::syntax::Access<'_>| {
        access.writes && (!access.reads || (access.node.is("call_expression") && !is_atomic(access.node)))
    };
    accesses
        .first()
        .map(|first| first.node)
        .filter(|_| accesses.iter().all(|access| access.is_followed && !may_set(access)))
}
