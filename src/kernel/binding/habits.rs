//! What a kernel's code gives away about the host that it expects.

use super::names;
use crate::kernel::syntax::{Access, Function, Node, Syntax, Type};

const ID_FUNCTIONS: [&str; 3] = ["get_global_id", "get_local_id", "get_group_id"];

pub(super) struct Habits<'a> {
    function: Option<Function<'a>>,
    code: Vec<Node<'a>>,
}

/// The constants that `nodes` multiply by, a shift counting as its power of two.
fn factors<'a>(nodes: &'a [Node<'_>]) -> impl Iterator<Item = f64> + 'a {
    let factor = |node: &Node<'_>| match node.operands(&["*", "*="]) {
        Some(sides) => sides.into_iter().find_map(number_in),
        None => node.operands(&["<<"])?[1].constant().map(f64::exp2),
    };
    nodes.iter().filter_map(factor)
}

/// Sees through `(float4)(255.0f, …)`.
fn number_in(node: Node<'_>) -> Option<f64> {
    node.uncast().comma_parts().first()?.constant()
}

/// How many items of a buffer each work-item has: `out[3 * i + 1]` says three.
pub(super) fn stride(accesses: &[Access<'_>]) -> usize {
    let of = |access: &Access<'_>| {
        let vector = access
            .node
            .callee()
            .and_then(|name| name.trim_start_matches("vstore").trim_start_matches("vload").parse().ok());
        let steps = factors(&access.index).filter(|factor| [2.0, 3.0, 4.0].contains(factor));
        let by_channels = access
            .index
            .iter()
            .any(|node| node.is("identifier") && names::mentions(node.text(), names::CHANNEL_WORDS));
        vector.or(steps.map(|step| step as usize).max()).or(by_channels.then_some(names::CHANNELS))
    };
    accesses.iter().filter_map(of).max().unwrap_or(1)
}

impl<'a> Habits<'a> {
    pub(super) fn of(function: Option<Function<'a>>) -> Self {
        Self { function, code: function.map(Function::code).unwrap_or_default() }
    }

    fn calls(&self, names: &'a [&str]) -> impl Iterator<Item = &Node<'a>> {
        self.code.iter().filter(|node| node.callee().is_some_and(|callee| names.contains(&callee)))
    }

    pub(super) fn dimensions(&self) -> usize {
        let axis = |call: &Node<'_>| {
            call.arguments().first().and_then(|axis| axis.constant()).unwrap_or(1.0) as usize
        };
        self.calls(&ID_FUNCTIONS)
            .map(axis)
            .max()
            .map_or(if self.function.is_some() { 1 } else { 2 }, |axis| axis.min(2) + 1)
    }

    /// Whether the work-group's shape matters to it.
    pub(super) fn uses_groups(&self) -> bool {
        self.calls(&["get_local_id", "get_group_id", "barrier", "work_group_barrier"]).next().is_some()
    }

    pub(super) fn asks_its_size(&self) -> bool {
        self.calls(&["get_global_size", "get_image_width", "get_image_dim"]).next().is_some()
    }

    /// The side that it multiplies its group's id by, or that a constant such as `TILE` gives.
    pub(super) fn group_side(&self, syntax: &Syntax) -> Option<usize> {
        let is_group = |node: Node<'_>| node.uncast().callee() == Some("get_group_id");
        let products =
            self.code.iter().filter_map(|node| node.operands(&["*"])).flat_map(|[a, b]| [(a, b), (b, a)]);
        let factors = products.filter(|(id, _)| is_group(*id)).filter_map(|(_, side)| side.constant());
        let named = syntax
            .named_numbers()
            .filter(|(name, _)| names::mentions(name, "block tile group localsize wgs"))
            .map(|(_, side)| side);
        let fitting = if self.dimensions() == 1 { 16.0..=256.0 } else { 4.0..=32.0 };
        factors.chain(named).find(|side| fitting.contains(side)).map(|side| side as usize)
    }

    /// How many numbers its first `__local` array holds.
    pub(super) fn local_array_length(&self) -> Option<usize> {
        fn length(kind: &Type) -> usize {
            if let Type::Array(item, count) = kind { count.saturating_mul(length(item)) } else { 1 }
        }
        let arrays = self.function?.variables().filter(|variable| variable.is_local());
        arrays.map(|variable| length(&variable.kind)).find(|length| *length > 1)
    }

    /// A width that is written into the code: `const int width = 512`, `y * 512 + x`, or `id % 512`.
    pub(super) fn written_size(&self) -> Option<[f64; 2]> {
        let function = self.function?;
        let declared = |meaning| {
            let named =
                function.variables().filter(|variable| names::of_launch(variable.name) == Some(meaning));
            named.filter_map(|variable| variable.value?.constant()).find(|side| *side >= 16.0)
        };
        let is_id = |node: Node<'a>, axis: f64| {
            let value = function.values_of(node.uncast().text()).pop().unwrap_or(node).uncast();
            value.callee() == Some("get_global_id")
                && value.arguments().first().and_then(|axis| axis.constant()) == Some(axis)
        };
        let beside_id = |nodes: &[Node<'a>], operators: &[&str], axis: f64| {
            let pairs =
                nodes.iter().filter_map(|node| node.operands(operators)).flat_map(|[a, b]| [(a, b), (b, a)]);
            pairs
                .filter_map(|(id, side)| side.constant().filter(|side| *side >= 16.0 && is_id(id, axis)))
                .next()
        };
        let writes = function
            .parameters()
            .into_iter()
            .flat_map(|parameter| function.accesses(parameter.name))
            .filter(|access| access.writes);
        let indices: Vec<Node<'a>> = writes.flat_map(|access| access.index).collect();
        let splits_id = self.dimensions() == 1
            && beside_id(&self.code, &["/"], 0.0) == beside_id(&self.code, &["%"], 0.0);
        let width = declared(super::Meaning::Width)
            .or_else(|| beside_id(&indices, &["*"], 1.0))
            .or_else(|| beside_id(&self.code, &["%"], 0.0).filter(|_| splits_id))?;
        Some([
            width,
            declared(super::Meaning::Height)
                .or_else(|| beside_id(&self.code, &[">=", "<"], 1.0))
                .unwrap_or(width),
        ])
    }

    /// Whether its colours run to 255: it divides them by that, or stores integers without ever multiplying by it.
    pub(super) fn takes_levels(&self, stores_integers: bool) -> bool {
        let divides_color = |node: &Node<'_>| {
            let is_color = |part: Node<'_>| {
                part.is("field_identifier") && names::mentions(part.text(), "col red green blue")
            };
            let is_channel =
                |part: Node<'_>| part.is("field_identifier") && names::is_among(part.text(), "r g b");
            node.operands(&["/"]).is_some_and(|[top, bottom]| {
                number_in(bottom) == Some(255.0) && top.all().any(|part| is_color(part) || is_channel(part))
            })
        };
        self.code.iter().any(divides_color) || (stores_integers && !self.scales_to_levels())
    }

    pub(super) fn scales_to_levels(&self) -> bool {
        let products = self.code.iter().filter_map(|node| node.operands(&["*", "*="])).flatten();
        // An integer 256 packs a pixel; 256.0 scales one.
        products
            .filter(|side| side.text() != "256")
            .filter_map(number_in)
            .any(|factor| (254.5..=256.0).contains(&factor))
    }

    pub(super) fn converts_degrees(&self) -> bool {
        let is_conversion = |value: f64| {
            [180.0, 360.0].contains(&value)
                || (0.0174..0.0175).contains(&value)
                || (0.00872..0.00873).contains(&value)
        };
        self.calls(&["radians"]).next().is_some()
            || self
                .code
                .iter()
                .filter(|node| node.is("number_literal"))
                .filter_map(|node| node.constant())
                .any(is_conversion)
    }

    /// Whether it shifts or reinterprets bytes into one integer anywhere on the way to `writes`.
    pub(super) fn packs_pixels(&self, writes: &[Access<'a>]) -> bool {
        let mut nodes: Vec<Node<'a>> = writes.iter().flat_map(|access| access.value.clone()).collect();
        let called: Vec<&str> = nodes.iter().filter_map(|node| node.callee()).collect();
        let helpers = self
            .function
            .map(Function::reach)
            .unwrap_or_default()
            .into_iter()
            .filter(|helper| called.contains(&helper.name));
        nodes.extend(helpers.flat_map(|helper| helper.node.all()));
        let is_opaque_literal = |node: &Node<'_>| {
            node.is("number_literal")
                && node.text().to_lowercase().starts_with("0xff")
                && node.text().len() >= 8
        };
        factors(&nodes).any(|factor| factor == 256.0)
            || nodes
                .iter()
                .any(|node| matches!(node.callee(), Some("as_uint" | "as_int")) || is_opaque_literal(node))
    }

    pub(super) fn counts_from_one(&self, counter: &str) -> bool {
        let is_counter = |node: Node<'_>| node.uncast().text().rsplit([' ', '*']).next() == Some(counter);
        let divides = self
            .code
            .iter()
            .filter_map(|node| node.operands(&["/", "/="]))
            .any(|[_, bottom]| is_counter(bottom));
        divides
            || self
                .code
                .iter()
                .filter_map(|node| node.operands(&["-"]))
                .any(|[left, right]| is_counter(left) && right.constant() == Some(1.0))
    }

    /// Whether the kernel's own body averages over launches, rather than leaving a sum for its host to divide.
    pub(super) fn averages(&self) -> bool {
        let Some(function) = self.function else { return false };
        let is_frame = |node: &Node<'_>| {
            node.kind().ends_with("identifier")
                && names::of_launch(node.text()) == Some(super::Meaning::Frame)
        };
        let mut divisors =
            function.node.all().filter_map(|node| node.operands(&["/", "/="])).map(|[_, bottom]| bottom);
        divisors.any(|bottom| function.ingredients(bottom).iter().any(is_frame))
    }
}
