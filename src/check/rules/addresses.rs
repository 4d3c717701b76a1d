//! Pointers used as integers, and structs with gaps.

use std::collections::HashSet;

use super::Case;
use crate::check::{Code, Finding, Severity};
use crate::kernel::syntax::{Function, Node, Syntax, Type, Variable};
use crate::kernel::{Argument, Contents};
use crate::words::{self, counted};

/// Every full-profile device aligns its buffers to this.
const SURE_ALIGNMENT: f64 = 128.0;
/// How many variables or functions an address is followed through.
const MAX_HOPS: usize = 4;

/// The variables that hold pointers or integers made from them, and the functions that return such.
#[derive(Default)]
pub(in crate::check) struct Addresses<'a> {
    /// By function and name; at the top level the function's is empty.
    variables: HashSet<(&'a str, &'a str)>,
    functions: HashSet<&'a str>,
}

impl<'a> Addresses<'a> {
    pub(in crate::check) fn within(syntax: &'a Syntax, functions: &[Function<'a>]) -> Self {
        let is_pointer = |variable: &Variable<'_>| matches!(variable.kind, Type::Pointer | Type::Array(..));
        let globals = syntax.root().children().into_iter().flat_map(Node::variables).filter(is_pointer);
        let mut known =
            Self { variables: globals.map(|table| ("", table.name)).collect(), ..Self::default() };
        for function in std::iter::repeat_n(functions, MAX_HOPS).flatten().copied() {
            let (pointers, others): (Vec<_>, Vec<_>) = function.variables().partition(is_pointer);
            known.variables.extend(pointers.iter().map(|pointer| (function.name, pointer.name)));
            let is_wide = |name: &str| {
                others.iter().any(|variable| variable.name == name && variable.kind.least_bytes() == 8)
            };
            for node in function.node.all() {
                let (name, value) = match node.kind() {
                    "init_declarator" => (node.declared_name(), node.field("value")),
                    "assignment_expression" => {
                        (node.field("left").map_or("", Node::text), node.field("right"))
                    }
                    "return_statement" => ("", node.children().pop()),
                    _ => continue,
                };
                match value.is_some_and(|value| known.includes(function, value)) {
                    true if node.is("return_statement") => _ = known.functions.insert(function.name),
                    true if is_wide(name) => _ = known.variables.insert((function.name, name)),
                    _ => {}
                }
            }
        }
        known
    }

    pub(in crate::check) fn includes(&self, function: Function<'_>, expression: Node<'_>) -> bool {
        let (node, inner) = (expression.bare(), |node| self.includes(function, node));
        let may_be_pointer =
            |node: Node<'_>| ["field_expression", "subscript_expression"].contains(&node.uncast().kind());
        match (node.kind(), node.operands(&["+", "-", "&", "|"])) {
            ("identifier", _) => {
                [function.name, ""].into_iter().any(|owner| self.variables.contains(&(owner, node.text())))
            }
            ("pointer_expression", _) => node.operator() == "&",
            ("cast_expression", _) => {
                matches!(node.stated_type(), Some(Type::Pointer)) || node.field("value").is_some_and(inner)
            }
            ("call_expression", _) => node.callee().is_some_and(|callee| self.functions.contains(callee)),
            // The distance between two addresses is a plain number, and so are an address's low bits.
            (_, Some([left, right])) if node.operator() == "-" => {
                !may_be_pointer(right) && inner(left) && !inner(right)
            }
            (_, Some([_, right]))
                if node.operator() == "&"
                    && right.constant().is_some_and(|mask| (0.0..65536.0).contains(&mask)) =>
            {
                false
            }
            (_, Some([left, right])) => inner(left) || inner(right),
            _ => false,
        }
    }
}

impl Case<'_> {
    pub(super) fn treats_addresses_as_numbers(&self) -> bool {
        let is_integer_cast = |node: Node<'_>| {
            node.is("cast_expression") && node.stated_type().is_some_and(|kind| kind.scalar().is_some())
        };
        self.code().any(|(function, node)| is_integer_cast(node) && self.addresses.includes(function, node))
    }

    pub(super) fn with_alignments(&self, finding: Finding) -> Finding {
        let promise = |each: &crate::check::Evidence| {
            Some(format!(
                "{} {}",
                each.device.label(),
                words::bytes(each.device.info()?.limits.alignment_bytes?)
            ))
        };
        match self.evidence.iter().filter_map(promise).collect::<Vec<_>>() {
            promises if promises.is_empty() => finding,
            promises => {
                finding.because(format!("the guaranteed alignment of a buffer: {}", promises.join(", ")))
            }
        }
    }
}

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let truncations = case.code().filter(|(function, node)| narrows_address(case, *function, *node)).map(|(_, node)| {
        let message = "An address is cut to 32 bits or fewer, which works only where buffers happen to lie low in memory and be well aligned.";
        let fix = "Index the pointer instead. If you must have an integer, use `uintptr_t`, and assume no more alignment than the device guarantees.";
        case.with_alignments(Finding::new(Code::PointerTruncation, Severity::Error, message, fix).at(case.place(node)))
    });
    truncations
        .chain(
            case.plan.iter().flat_map(|plan| &plan.arguments).filter_map(|argument| padding(case, argument)),
        )
        .collect()
}

fn narrows_address(case: &Case<'_>, function: Function<'_>, node: Node<'_>) -> bool {
    let is_narrow = |kind: Option<Type>| {
        kind.and_then(|kind| kind.scalar())
            .is_some_and(|scalar| !scalar.is_float() && (2..=4).contains(&scalar.bytes()))
    };
    let holds = |value: Option<Node<'_>>| {
        value.is_some_and(|value| {
            case.addresses.includes(function, value) && !is_narrow(value.bare().stated_type())
        })
    };
    match node.kind() {
        "cast_expression" => {
            let user = node.ancestors().find(|parent| !parent.is("parenthesized_expression"));
            let only_tests_alignment =
                user.and_then(|user| user.operands(&["&", "%"])).and_then(|[_, mask]| mask.constant());
            is_narrow(node.stated_type())
                && holds(node.field("value"))
                && !only_tests_alignment.is_some_and(|mask| (0.0..=SURE_ALIGNMENT).contains(&mask))
        }
        "declaration" => node
            .variables()
            .into_iter()
            .any(|variable| is_narrow(Some(variable.kind)) && holds(variable.value)),
        "return_statement" => is_narrow(function.node.stated_type()) && holds(node.children().pop()),
        _ => false,
    }
}

fn padding(case: &Case<'_>, argument: &Argument) -> Option<Finding> {
    let (name, kind) = (&argument.parameter.type_name, case.syntax.type_named(&argument.parameter.type_name));
    let layout = Some(&argument.declared).filter(|layout| {
        layout.padding() > 0 && (layout.is_struct() || argument.contents == Contents::Data)
    })?;
    let packed = layout.bytes - layout.padding();
    let is_packed_data = argument.layout != *layout
        && argument.bytes().is_multiple_of(packed)
        && !argument.bytes().is_multiple_of(layout.bytes);
    let is_overrun = argument.layout != *layout
        && case
            .evidence
            .iter()
            .flat_map(|each| &each.complaints)
            .any(|made| made.headline.starts_with("Invalid read"));
    let message = format!(
        "`{name}` takes {} on the device, {} of them padding, so a host that packs it into {packed} is read wrongly.",
        counted(layout.bytes as u64, "byte"),
        layout.padding()
    );
    let fix = "Use the `cl_float3` family in the host's struct, which take 16 bytes as on the device; or use plain `float`s on both sides.";
    let offsets: Vec<String> =
        layout.leaves.iter().take(12).map(|leaf| format!("{} at {}", leaf.path, leaf.offset)).collect();
    let finding = Finding::new(
        Code::StructPadding,
        if is_packed_data || is_overrun { Severity::Error } else { Severity::Note },
        message,
        fix,
    );
    let finding = if matches!(kind, Type::Record(_)) {
        finding.because(format!("the fields of `{name}`: {}", offsets.join(", ")))
    } else {
        finding
    };
    Some(finding.at(case.place_of_argument(Some(&argument.parameter.name))))
}
