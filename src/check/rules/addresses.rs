//! Pointers used as integers, and structs with gaps.

use super::Case;
use crate::check::{Code, Finding, Severity};
use crate::kernel::syntax::{Function, Node, Type};
use crate::kernel::{Argument, Contents};
use crate::words::{self, counted};

/// Every full-profile device aligns its buffers to this.
const SURE_ALIGNMENT: f64 = 128.0;
const MAX_DEPTH: u32 = 8;

/// Whether an expression is a pointer, or an integer made from one.
pub(in crate::check) fn is_address(function: Function<'_>, expression: Node<'_>) -> bool {
    holds_address(function, expression, MAX_DEPTH)
}

fn holds_address(function: Function<'_>, expression: Node<'_>, depth: u32) -> bool {
    let (node, Some(deeper)) = (expression.bare(), depth.checked_sub(1)) else { return false };
    let inner = |node| holds_address(function, node, deeper);
    match (node.kind(), node.operands(&["+", "-", "&", "|"])) {
        ("identifier", _) => {
            function.variables().find(|variable| variable.name == node.text()).is_some_and(|variable| {
                match variable.kind {
                    Type::Pointer | Type::Array(..) => true,
                    kind => {
                        kind.least_bytes() == 8 && function.values_of(variable.name).into_iter().any(inner)
                    }
                }
            })
        }
        ("pointer_expression", _) => node.operator() == "&",
        ("cast_expression", _) => {
            matches!(node.stated_type(), Some(Type::Pointer)) || node.field("value").is_some_and(inner)
        }
        ("call_expression", _) => {
            function.calls().into_iter().find(|(call, _)| *call == node).is_some_and(|(_, callee)| {
                let mut results =
                    callee.node.all().filter(|node| node.is("return_statement")).flat_map(Node::children);
                results.any(|result| holds_address(callee, result, deeper / 2))
            })
        }
        // The distance between two addresses is a plain number, and so are an address's low bits.
        (_, Some([left, right])) if node.operator() == "-" => inner(left) && !inner(right),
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

impl Case<'_> {
    pub(super) fn treats_addresses_as_numbers(&self) -> bool {
        let is_integer_cast = |node: Node<'_>| {
            node.is("cast_expression") && node.stated_type().is_some_and(|kind| kind.scalar().is_some())
        };
        self.code().any(|(function, node)| is_integer_cast(node) && is_address(function, node))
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
    let truncations = case.code().filter(|(function, node)| narrows_address(*function, *node)).map(|(_, node)| {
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

fn narrows_address(function: Function<'_>, node: Node<'_>) -> bool {
    let is_narrow = |kind: Option<Type>| {
        kind.and_then(|kind| kind.scalar())
            .is_some_and(|scalar| !scalar.is_float() && (2..=4).contains(&scalar.bytes()))
    };
    let holds = |value: Option<Node<'_>>| {
        value.is_some_and(|value| is_address(function, value) && !is_narrow(value.bare().stated_type()))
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
        finding.because(format!("its fields: {}", offsets.join(", ")))
    } else {
        finding
    };
    Some(finding.at(case.place_of_argument(Some(&argument.parameter.name))))
}
