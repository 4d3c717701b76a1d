//! Where a type's numbers lie. Names come from the source; sizes and offsets from the device's compiler.

use serde::{Deserialize, Serialize};

use crate::kernel::Scalar;
use crate::kernel::syntax::{Syntax, Type};

const MAX_LEAVES: usize = 2048;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Layout {
    pub(crate) bytes: usize,
    pub(crate) leaves: Vec<Leaf>,
}

/// A number, a vector, or an array of numbers.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Leaf {
    /// As C would reach it, such as `material.color.x`; empty if the type is itself a number.
    pub(crate) path: String,
    pub(crate) offset: usize,
    pub(crate) scalar: Scalar,
    pub(crate) lanes: usize,
    /// Whether its type is an enum that names materials.
    pub(super) is_material: bool,
}

impl Leaf {
    pub(crate) fn end(&self) -> usize {
        self.offset.saturating_add(self.scalar.bytes().saturating_mul(self.lanes))
    }
}

impl std::fmt::Display for Leaf {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let lanes = if self.lanes > 1 { self.lanes.to_string() } else { String::new() };
        write!(f, "{}{lanes} {}", self.scalar, self.path)
    }
}

impl Layout {
    pub(crate) fn of_number(scalar: Scalar, lanes: usize) -> Self {
        let leaf = Leaf { path: String::new(), offset: 0, scalar, lanes, is_material: false };
        Self { bytes: scalar.bytes() * lanes.next_power_of_two(), leaves: vec![leaf] }
    }

    pub(crate) fn is_struct(&self) -> bool {
        self.leaves.first().is_none_or(|leaf| !leaf.path.is_empty())
    }

    pub(crate) fn first_scalar(&self) -> Scalar {
        self.leaves.first().map_or(Scalar::Uchar, |leaf| leaf.scalar)
    }

    pub(crate) fn lanes(&self) -> usize {
        self.leaves.iter().map(|leaf| leaf.lanes).sum()
    }

    /// Each scalar's offset and type.
    pub(crate) fn scalars(&self) -> Vec<(usize, Scalar)> {
        let lanes = |leaf: &Leaf| {
            Vec::from_iter(
                (0..leaf.lanes).map(|lane| (leaf.offset + lane * leaf.scalar.bytes(), leaf.scalar)),
            )
        };
        self.leaves.iter().flat_map(lanes).collect()
    }

    /// The unused bytes between leaf `index` and what follows it.
    pub(crate) fn padding_after(&self, index: usize) -> usize {
        let reached = self.leaves[..=index].iter().map(Leaf::end).max().unwrap_or(0);
        self.leaves.get(index + 1).map_or(self.bytes, |next| next.offset).saturating_sub(reached)
    }

    pub(crate) fn padding(&self) -> usize {
        (0..self.leaves.len()).map(|index| self.padding_after(index)).sum()
    }
}

/// The layouts of a kernel's argument types, with those of its structs still to be measured.
pub(crate) struct LayoutProbe(Vec<(String, Layout)>);

impl LayoutProbe {
    pub(crate) const KERNEL: &str = "raydiff_layout";

    /// An empty name stands for an argument that has no layout, such as an image.
    pub(crate) fn new<'a>(syntax: &Syntax, type_names: impl Iterator<Item = &'a str>) -> Self {
        let describe = |name: &str| {
            let mut layout = Layout::default();
            match syntax.type_named(if name == "void" { "uchar" } else { name }) {
                Type::Number { scalar, lanes } => layout = Layout::of_number(scalar, lanes),
                kind => flatten(&kind, String::new(), &mut layout.leaves),
            }
            (name.to_owned(), layout)
        };
        Self(type_names.map(describe).collect())
    }

    fn unmeasured(&mut self) -> impl Iterator<Item = &mut (String, Layout)> {
        self.0.iter_mut().filter(|(name, layout)| !name.is_empty() && layout.bytes == 0)
    }

    /// A kernel to add to the source, and how many `ulong`s it writes; `None` if there is nothing to measure.
    pub(crate) fn kernel(&mut self) -> Option<(String, usize)> {
        let mut figures = Vec::new();
        for (name, layout) in self.unmeasured() {
            figures.push(format!("sizeof({name})"));
            let offset = |leaf: &Leaf| match leaf.path.as_str() {
                "" => "0".into(),
                path => format!(
                    "(__global char *)&((__global {name} *)raydiff_out)->{path} - (__global char *)raydiff_out"
                ),
            };
            figures.extend(layout.leaves.iter().map(offset));
        }
        let body: String = figures
            .iter()
            .enumerate()
            .map(|(index, figure)| format!("raydiff_out[{index}] = {figure};\n"))
            .collect();
        let kernel = format!("\n__kernel void {}(__global ulong *raydiff_out) {{\n{body}}}\n", Self::KERNEL);
        (!figures.is_empty()).then_some((kernel, figures.len()))
    }

    /// For when the compiler does not know the fields that the parser saw.
    pub(crate) fn forget_fields(&mut self) {
        self.unmeasured().for_each(|(_, layout)| layout.leaves.clear());
    }

    pub(crate) fn finish(mut self, figures: &[u64]) -> Vec<Layout> {
        let mut figures = figures.iter().map(|figure| *figure as usize);
        for (_, layout) in self.unmeasured() {
            layout.bytes = figures.next().unwrap_or(0);
            layout.leaves.iter_mut().for_each(|leaf| leaf.offset = figures.next().unwrap_or(0));
            layout.leaves.retain(|leaf| leaf.end() <= layout.bytes);
        }
        self.0.into_iter().map(|(_, layout)| layout).collect()
    }
}

fn flatten(kind: &Type, path: String, leaves: &mut Vec<Leaf>) {
    let mut add =
        |path, scalar, lanes, is_material| leaves.push(Leaf { path, offset: 0, scalar, lanes, is_material });
    match kind {
        Type::Number { scalar, lanes } => add(path, *scalar, *lanes, false),
        Type::Enum(enumerators) => add(path, Scalar::Int, 1, super::names::names_materials(enumerators)),
        Type::Array(item, count) => match **item {
            Type::Number { scalar, lanes: 1 } => add(path, scalar, *count, false),
            _ => (0..*count.min(&MAX_LEAVES))
                .for_each(|index| flatten_within(item, format!("{path}[{index}]"), leaves)),
        },
        Type::Record(record) => {
            for (name, field) in &record.fields {
                let dot = if path.is_empty() || name.is_empty() { "" } else { "." };
                flatten_within(field, format!("{path}{dot}{name}"), leaves);
            }
        }
        Type::Pointer | Type::Unknown => {}
    }
}

fn flatten_within(kind: &Type, path: String, leaves: &mut Vec<Leaf>) {
    if leaves.len() < MAX_LEAVES && kind.least_bytes() > 0 {
        flatten(kind, path, leaves);
    }
}
