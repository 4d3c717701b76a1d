//! A copy of the kernel that speaks up when NaN, or a number too large, is turned into an integer,
//! and when an image is used outside its bounds.
//!
//! Once that has happened, nothing in the buffer tells it from an honest value.

use std::cmp::Reverse;
use std::ops::Range;

use super::rules::Addresses;
use crate::kernel::syntax::{Function, Node, Syntax};
use crate::kernel::{Plan, Scalar};

const MARK: &str = "raydiff-alarm";

/// A comparison is 1 for a scalar and -1 in each lane of a vector; `any` wants the top bit.
const MACROS: &str = r#"
#define RAYDIFF_ANY(test) any((test) | -(test))
#define RAYDIFF_SAY(kind, line) printf("\nraydiff-alarm " #kind " " #line " %d %d\n", (int)get_global_id(0), (int)get_global_id(1))
#define RAYDIFF_AS(number) ((__typeof__(raydiff_value))(number))
#define RAYDIFF_WATCH(line, low, high) \
    if (RAYDIFF_ANY(raydiff_value != raydiff_value)) RAYDIFF_SAY(0, line); \
    else if (low < high && sizeof(raydiff_value) >= 4 && RAYDIFF_ANY(RAYDIFF_AS(1) / RAYDIFF_AS(2) != RAYDIFF_AS(0)) \
        && RAYDIFF_ANY((raydiff_value < RAYDIFF_AS(low)) | (raydiff_value > RAYDIFF_AS(high)))) RAYDIFF_SAY(1, line);
#define RAYDIFF_BOUND(kind, line, width, height) \
    if (raydiff_value.x < 0 || raydiff_value.y < 0 || raydiff_value.x >= width || raydiff_value.y >= height) RAYDIFF_SAY(kind, line);
"#;

/// In the order of the numbers that the macros print.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Mishap {
    NotANumber,
    Overflow,
    StrayRead,
    StrayWrite,
}

impl Mishap {
    pub(super) const ALL: [Self; 4] = [Self::NotANumber, Self::Overflow, Self::StrayRead, Self::StrayWrite];
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Alarm {
    pub(super) mishap: Mishap,
    pub(super) line: u32,
    pub(super) pixel: Option<usize>,
}

/// An expression, and the type that must be able to hold it; `None` where the conversion saturates.
type Site<'a> = (Node<'a>, Option<Scalar>);

fn sites<'a>(node: Node<'a>) -> Vec<Site<'a>> {
    let integer = |scalar: Option<Scalar>| scalar.filter(|scalar| !scalar.is_float());
    let arguments = node.arguments();
    let mut sites: Vec<Site<'a>> = match (node.kind(), node.callee()) {
        (_, Some("clamp")) => Vec::from_iter(arguments.first().map(|value| (*value, None))),
        (_, Some("write_imagef")) => Vec::from_iter(arguments.last().map(|value| (*value, None))),
        (_, Some(name)) => {
            let target =
                name.strip_prefix("convert_").and_then(|rest| Scalar::named(rest.split('_').next()?));
            let site = |scalar| Some((*arguments.first()?, Some(scalar).filter(|_| !name.contains("_sat"))));
            Vec::from_iter(integer(target.map(|(scalar, _)| scalar)).and_then(site))
        }
        ("cast_expression", _) => {
            let parts = node.field("value").map(Node::comma_parts).unwrap_or_default();
            let target = integer(node.stated_type().and_then(|kind| kind.scalar()))
                .filter(|_| !node.text().starts_with("(const bool"));
            parts.into_iter().filter_map(|part| Some((part, Some(target?)))).collect()
        }
        // A `const` may be some array's length.
        ("declaration", _) if !node.has_word("const") && !node.has_word("bool") => {
            let variables = node.variables().into_iter().filter(|variable| !variable.is_constant());
            variables
                .filter_map(|variable| Some((variable.value?, Some(integer(variable.kind.scalar())?))))
                .collect()
        }
        _ => Vec::new(),
    };
    sites.retain(|(value, _)| !value.is("initializer_list") && value.constant().is_none());
    sites
}

/// An expression, and the test of its `raydiff_value`.
type Watched<'a> = (Node<'a>, String);

/// A sampler's own addressing mode makes a read safe, unless that is `CLK_ADDRESS_NONE`.
fn coordinates<'a>(entry: Function<'a>, plan: &Plan) -> Vec<Watched<'a>> {
    let modes: Vec<&str> = entry
        .node
        .ancestors()
        .flat_map(Node::all)
        .map(Node::text)
        .filter(|text| text.starts_with("CLK_ADDRESS_") && !text.contains(' '))
        .collect();
    let is_unguarded = !modes.is_empty() && modes.iter().all(|mode| *mode == "CLK_ADDRESS_NONE");
    let site = |call: Node<'a>| {
        let (at, mishap) = match (call.callee()?.split_once("_image")?.0, call.arguments().as_slice()) {
            ("write", [_, at, _]) => (*at, Mishap::StrayWrite),
            ("read", [_, at]) => (*at, Mishap::StrayRead),
            ("read", [_, _, at]) if is_unguarded => (*at, Mishap::StrayRead),
            _ => return None,
        };
        Some((
            at,
            format!("RAYDIFF_BOUND({}, {}, {}, {})", mishap as u8, at.line(), plan.size[0], plan.size[1]),
        ))
    };
    entry.code().into_iter().filter_map(site).collect()
}

pub(super) fn watching_conversions<'a>(syntax: &'a Syntax, plan: &Plan) -> String {
    let Some(entry) = syntax.function(&plan.entry) else { return syntax.preprocessed().into() };
    let mut watched: Vec<Site<'_>> = Vec::new();
    let functions = entry.reach();
    let addresses = Addresses::within(syntax, &functions);
    for function in functions.into_iter().filter(|function| !function.has_errors()) {
        watched.extend(
            function.node.all().flat_map(sites).filter(|(value, _)| !addresses.includes(function, *value)),
        );
    }
    let shown = plan.shown();
    let target =
        Some(shown.layout.first_scalar()).filter(|scalar| !scalar.is_float() && !shown.layout.is_struct());
    let stores = entry
        .accesses(&shown.parameter.name)
        .into_iter()
        .filter(|access| access.writes && access.node.operator() == "=");
    watched.extend(stores.filter_map(|store| Some((store.node.field("right")?, Some(target?)))));
    let conversion = |(value, target): Site<'a>| {
        let [low, high] =
            target.map_or([0.0; 2], |scalar| [scalar.range()[0] - 0.999, scalar.range()[1] + 0.999]);
        (value, format!("RAYDIFF_WATCH({}, {low:?}f, {high:?}f)", value.line()))
    };
    let mut watched: Vec<Watched<'a>> =
        watched.into_iter().map(conversion).chain(coordinates(entry, plan)).collect();
    watched.sort_by_key(|(value, _)| (value.bytes().start, Reverse(value.bytes().end)));
    watched.dedup_by_key(|(value, _)| value.bytes());
    let mut text = MACROS.to_owned();
    wrap(syntax.preprocessed(), 0..syntax.preprocessed().len(), &mut watched.as_slice(), &mut text);
    text
}

/// Copies `span` of the source, wrapping each of the `sites` in it. They come outermost first, in the order of the text.
fn wrap(source: &str, span: Range<usize>, sites: &mut &[Watched<'_>], text: &mut String) {
    let mut copied = span.start;
    while let [(value, test), rest @ ..] = *sites
        && value.bytes().start < span.end
    {
        // A variable is in scope within its own initialiser, so each needs its own name.
        let name = format!("raydiff_{}", rest.len());
        *sites = rest;
        *text += &format!("{}({{ __auto_type {name} = (", &source[copied..value.bytes().start]);
        wrap(source, value.bytes(), sites, text);
        *text += &format!("); __auto_type raydiff_value = {name}; {test} raydiff_value; }})");
        copied = value.bytes().end;
    }
    *text += &source[copied..span.end];
}

pub(super) fn alarms(printed: &str, plan: &Plan) -> Vec<Alarm> {
    let alarm = |line: &str| {
        let numbers: Vec<usize> =
            line.strip_prefix(MARK)?.split_whitespace().map_while(|number| number.parse().ok()).collect();
        let &[kind, line, x, y] = numbers.as_slice() else { return None };
        Some(Alarm { mishap: *Mishap::ALL.get(kind)?, line: line as u32, pixel: plan.pixel_of([x, y]) })
    };
    printed.lines().filter_map(alarm).collect()
}
