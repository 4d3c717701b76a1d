//! The types that a kernel declares.

use std::sync::Arc;

use super::{Node, Syntax};
use crate::kernel::Scalar;

const MAX_NESTING: usize = 32;

#[derive(Clone, Debug)]
pub(crate) enum Type {
    Number { scalar: Scalar, lanes: usize },
    Enum(Arc<[(String, i64)]>),
    Record(Arc<Record>),
    Array(Arc<Type>, usize),
    Pointer,
    Unknown,
}

#[derive(Debug)]
pub(crate) struct Record {
    /// An anonymous member's name is empty.
    pub(crate) fields: Vec<(String, Type)>,
    /// Roughly: a device's compiler gives the exact figure where it matters.
    bytes: usize,
}

/// One name that a declaration introduces.
#[derive(Clone)]
pub(crate) struct Variable<'a> {
    pub(crate) name: &'a str,
    pub(crate) kind: Type,
    pub(crate) value: Option<Node<'a>>,
    pub(crate) declaration: Node<'a>,
}

impl Type {
    /// Leaves out the padding between a struct's fields.
    pub(crate) fn least_bytes(&self) -> usize {
        match self {
            Self::Number { scalar, lanes } => scalar.bytes() * lanes.next_power_of_two(),
            Self::Enum(_) => 4,
            Self::Record(record) => record.bytes,
            Self::Array(item, count) => item.least_bytes().saturating_mul(*count),
            Self::Pointer => 8,
            Self::Unknown => 0,
        }
    }

    pub(crate) fn scalar(&self) -> Option<Scalar> {
        if let Self::Number { scalar, .. } = self { Some(*scalar) } else { None }
    }
}

impl Syntax {
    /// A type as a driver or the source spells it.
    pub(crate) fn type_named(&self, name: &str) -> Type {
        let name = name.split_whitespace().collect::<Vec<_>>().join(" ");
        let declared = || {
            self.types
                .get(&name)
                .or_else(|| {
                    self.types.get(self.forward_types.get(&name).unwrap_or(&format!("struct {name}")))
                })
                .cloned()
        };
        Scalar::named(&name)
            .map(|(scalar, lanes)| Type::Number { scalar, lanes })
            .or_else(declared)
            .unwrap_or(Type::Unknown)
    }

    pub(crate) fn enums(&self) -> &[Arc<[(String, i64)]>] {
        &self.enums
    }
}

impl<'a> Node<'a> {
    /// The type that a type specifier stands for.
    pub(super) fn specified(self, depth: usize) -> Type {
        let tag =
            self.kind().strip_suffix("_specifier").filter(|tag| ["struct", "union", "enum"].contains(tag));
        match (tag, self.field("body")) {
            (Some("enum"), Some(body)) => Type::Enum(body.enumerators().into()),
            (Some(tag), Some(body)) if depth < MAX_NESTING => {
                let fields: Vec<(String, Type)> =
                    body.children().into_iter().flat_map(|member| member.members(depth + 1)).collect();
                let (sizes, is_union) = (fields.iter().map(|(_, kind)| kind.least_bytes()), tag == "union");
                let bytes = sizes.fold(0, if is_union { usize::max } else { usize::saturating_add });
                Type::Record(Arc::new(Record { fields, bytes }))
            }
            (Some(tag), _) => {
                self.syntax.type_named(&format!("{tag} {}", self.field("name").map_or("", Node::text)))
            }
            (None, _) => self.syntax.type_named(self.text()),
        }
    }

    fn members(self, depth: usize) -> Vec<(String, Type)> {
        let base = self.field("type").map_or(Type::Unknown, |specifier| specifier.specified(depth));
        match self.fields("declarator").as_slice() {
            [] => vec![(String::new(), base)],
            declarators => declarators
                .iter()
                .map(|node| node.declared(base.clone()))
                .map(|(name, kind)| (name.into(), kind))
                .collect(),
        }
    }

    fn enumerators(self) -> Vec<(String, i64)> {
        let mut next = 0;
        let enumerator = |node: Node<'_>| {
            let value = node.field("value").and_then(Node::constant).map_or(next, |value| value as i64);
            next = value.saturating_add(1);
            Some((node.field("name")?.text().to_owned(), value))
        };
        self.children().into_iter().filter_map(enumerator).collect()
    }

    /// The name in a declarator, and the type that it makes of `base`.
    pub(super) fn declared(self, mut base: Type) -> (&'a str, Type) {
        let inner = |node: &Self| {
            node.field("declarator")
                .or_else(|| node.is("parenthesized_declarator").then(|| node.children().pop())?)
        };
        let mut name = "";
        for node in std::iter::successors(Some(self), inner).take(MAX_NESTING) {
            if node.kind().ends_with("pointer_declarator") {
                base = Type::Pointer;
            } else if node.kind().ends_with("array_declarator") {
                let listed = || self.field("value").map(|list| list.children().len());
                base = Type::Array(
                    Arc::new(base),
                    node.field("size")
                        .and_then(Node::constant)
                        .map(|size| size as usize)
                        .or_else(listed)
                        .unwrap_or(0),
                );
            }
            name = node.text();
        }
        (name, base)
    }

    pub(crate) fn declared_name(self) -> &'a str {
        self.declared(Type::Unknown).0
    }

    /// What a declaration or a parameter declares; nothing for other nodes, and for prototypes.
    pub(crate) fn variables(self) -> Vec<Variable<'a>> {
        if !["declaration", "parameter_declaration", "type_definition"].contains(&self.kind()) {
            return Vec::new();
        }
        let base = self.field("type").map_or(Type::Unknown, |specifier| specifier.specified(0));
        let variable = |declarator: Self| {
            let (name, kind) = declarator.declared(base.clone());
            Variable { name, kind, value: declarator.field("value"), declaration: self }
        };
        self.fields("declarator")
            .into_iter()
            .filter(|node| !node.is("function_declarator"))
            .map(variable)
            .collect()
    }

    /// The type that a cast converts to, or that a function returns.
    pub(crate) fn stated_type(self) -> Option<Type> {
        let holder = if self.is("cast_expression") { self.field("type")? } else { self };
        let base = holder.field("type")?.specified(0);
        Some(holder.field("declarator").map_or(base.clone(), |declarator| declarator.declared(base).1))
    }
}
