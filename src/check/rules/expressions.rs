//! Faults in single expressions: a vector without its type, doubles, and infinity under fast maths.

use super::Case;
use crate::check::{Code, Finding, Severity};
use crate::kernel::syntax::{Node, Type};
use crate::kernel::{Scalar, options};

pub(super) fn check(case: &Case<'_>) -> Vec<Finding> {
    let globals =
        case.syntax.root().children().into_iter().filter(|item| item.is("declaration")).flat_map(Node::all);
    let commas = case.code().map(|(_, node)| node).chain(globals).filter(|node| is_lost_vector(case, *node)).map(|node| {
        let message = "Numbers in parentheses without a vector type are C's comma operator, so only the last one counts.";
        Finding::new(Code::CommaLiteral, Severity::Warning, message, "Put the type in front, as in `(float4)(r, g, b, a)`.").at(case.place(node))
    });
    commas.chain(doubles(case)).chain(fast_math(case)).collect()
}

fn is_lost_vector(case: &Case<'_>, node: Node<'_>) -> bool {
    let is_list = node.is("parenthesized_expression")
        && node.children().first().is_some_and(|inner| inner.is("comma_expression"));
    // In `(float4)(a, b, c, d).xyz`, C's grammar hangs the swizzle on the list.
    let user = || node.ancestors().find(|parent| !parent.is("field_expression"));
    let Some(parent) = is_list.then(user).flatten() else { return false };
    let is_typed =
        parent.is("cast_expression") && !matches!(parent.stated_type(), Some(Type::Number { lanes: 1, .. }));
    let is_value = !parent.kind().ends_with("_statement") || parent.is("return_statement");
    let acts = |part: Node<'_>| {
        let is_action = |inner: Node<'_>| {
            ["assignment_expression", "update_expression"].contains(&inner.kind()) || inner.text() == "void"
        };
        let is_command = part.callee().is_some_and(|name| {
            name == "printf" || name.starts_with("atom") || case.syntax.function(name).is_some()
        });
        part.all().any(is_action) || is_command
    };
    let parts = node.comma_parts();
    is_value && !is_typed && !parent.is("ERROR") && !parts[..parts.len() - 1].iter().all(|part| acts(*part))
}

fn doubles(case: &Case<'_>) -> Option<Finding> {
    let names_double = |node: &Node<'_>| {
        ["primitive_type", "type_identifier"].contains(&node.kind())
            && case.syntax.type_named(node.text()).scalar() == Some(Scalar::Double)
    };
    let is_double_literal = |node: &Node<'_>| {
        let text = if node.is("number_literal") { node.text().to_lowercase() } else { String::new() };
        let is_operand = || {
            node.parent().is_some_and(|parent| parent.is("binary_expression") || parent.is("argument_list"))
        };
        let is_constant = node.is("identifier")
            && [
                "M_PI",
                "M_PI_2",
                "M_PI_4",
                "M_1_PI",
                "M_2_PI",
                "M_E",
                "M_SQRT2",
                "M_SQRT1_2",
                "M_LN2",
                "DBL_MAX",
                "DBL_EPSILON",
            ]
            .contains(&node.text());
        is_constant
            || (node.is("number_literal")
                && text.contains(['.', 'e'])
                && !text.contains(['f', 'h', 'x'])
                && is_operand())
    };
    let has_fp64 = |each: &&crate::check::Evidence| {
        each.device.info().is_none_or(|info| info.extensions.iter().any(|name| name.ends_with("_fp64")))
    };
    let lacking: Vec<_> = case.evidence.iter().filter(|each| !has_fp64(each)).collect();
    let fix = "Use `float`, end literals with `f`, and write `M_PI_F` for `M_PI`.";
    if let Some(node) = case.code().map(|(_, node)| node).find(names_double) {
        let finding = match lacking.is_empty() {
            true => Finding::new(
                Code::DoublePrecision,
                Severity::Note,
                "The kernel uses `double`; the devices here have it, and many Intel and mobile GPUs do not.",
                fix,
            ),
            false => Finding::new(
                Code::DoublePrecision,
                Severity::Error,
                "The kernel uses `double`, which this device does not have.",
                fix,
            ),
        };
        return Some(lacking.into_iter().fold(finding, Finding::on).at(case.place(node)));
    }
    let literal = case
        .code()
        .map(|(_, node)| node)
        .find(is_double_literal)
        .filter(|_| !case.job.settings.options.contains("-cl-single-precision-constant"))?;
    let message = format!(
        "`{}` is a double on devices that have doubles and a float on others, so they round differently.",
        literal.text()
    );
    Some(Finding::new(Code::DoublePrecision, Severity::Note, message, fix).at(case.place(literal)))
}

fn fast_math(case: &Case<'_>) -> Option<Finding> {
    let option = options::words(&case.job.settings.options)
        .into_iter()
        .find(|word| super::options::FINITE_MATH.contains(&word.as_str()))?;
    let relies = |node: &Node<'_>| {
        let is_named = node.is("identifier")
            && [
                "INFINITY",
                "NAN",
                "HUGE_VALF",
                "HUGE_VAL",
                "isinf",
                "isnan",
                "isfinite",
                "isunordered",
                "isordered",
                "nan",
            ]
            .contains(&node.text());
        let tests_itself = node
            .operands(&["!=", "=="])
            .is_some_and(|[left, right]| left.text() == right.text() && left.constant().is_none());
        let divides_by_zero = node.operands(&["/"]).is_some_and(|[_, bottom]| bottom.constant() == Some(0.0));
        is_named || tests_itself || divides_by_zero
    };
    let node = case.code().map(|(_, node)| node).find(relies)?;
    let message = format!(
        "The kernel relies on infinity or NaN, which `{option}` promises never to occur, so some compilers drop the test."
    );
    Some(
        Finding::new(
            Code::FastMath,
            Severity::Error,
            message,
            "Use a large finite number or a flag, or leave out the option.",
        )
        .at(case.place(node)),
    )
}
