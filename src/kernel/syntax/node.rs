//! A node of the syntax tree that knows its text.

use std::ops::Range;

use super::Syntax;
use super::constant::evaluate;
use super::tokens::tokenize;

#[derive(Clone, Copy)]
pub(crate) struct Node<'a> {
    pub(super) syntax: &'a Syntax,
    pub(super) raw: tree_sitter::Node<'a>,
}

impl PartialEq for Node<'_> {
    fn eq(&self, other: &Self) -> bool {
        self.raw == other.raw
    }
}

impl<'a> Node<'a> {
    fn at(self, raw: tree_sitter::Node<'a>) -> Self {
        Self { raw, ..self }
    }

    /// As tree-sitter's C grammar names it.
    pub(crate) fn kind(self) -> &'a str {
        self.raw.kind()
    }

    pub(crate) fn is(self, kind: &str) -> bool {
        self.kind() == kind
    }

    pub(crate) fn text(self) -> &'a str {
        &self.syntax.texts.masked[self.bytes()]
    }

    pub(crate) fn bytes(self) -> Range<usize> {
        self.raw.byte_range()
    }

    /// In the joined source, from 1.
    pub(crate) fn line(self) -> u32 {
        self.raw.start_position().row as u32 + 1
    }

    pub(crate) fn last_line(self) -> u32 {
        self.raw.end_position().row as u32 + 1
    }

    pub(crate) fn field(self, name: &str) -> Option<Self> {
        self.raw.child_by_field_name(name).map(|raw| self.at(raw))
    }

    pub(crate) fn fields(self, name: &str) -> Vec<Self> {
        self.raw.children_by_field_name(name, &mut self.raw.walk()).map(|raw| self.at(raw)).collect()
    }

    pub(crate) fn parent(self) -> Option<Self> {
        self.raw.parent().map(|raw| self.at(raw))
    }

    pub(crate) fn ancestors(self) -> impl Iterator<Item = Self> {
        std::iter::successors(self.parent(), |node| node.parent())
    }

    pub(crate) fn children(self) -> Vec<Self> {
        self.raw.named_children(&mut self.raw.walk()).map(|raw| self.at(raw)).collect()
    }

    /// Itself and everything within it, in the order of the text.
    pub(crate) fn all(self) -> impl Iterator<Item = Self> {
        let (mut cursor, mut is_done) = (self.raw.walk(), false);
        let nodes = std::iter::from_fn(move || {
            let node = (!is_done).then(|| cursor.node())?;
            if !cursor.goto_first_child() {
                while !is_done && !cursor.goto_next_sibling() {
                    is_done = !cursor.goto_parent();
                }
            }
            Some(node)
        });
        nodes.filter(|raw| raw.is_named()).map(move |raw| self.at(raw))
    }

    pub(crate) fn operator(self) -> &'a str {
        self.field("operator").map_or("", Self::text)
    }

    /// The two sides of a binary expression with one of these operators.
    pub(crate) fn operands(self, operators: &[&str]) -> Option<[Self; 2]> {
        let sides = self.field("left").zip(self.field("right"));
        sides.filter(|_| operators.contains(&self.operator())).map(<[Self; 2]>::from)
    }

    /// Whether a declaration or a definition has this qualifier or storage class.
    pub(crate) fn has_word(self, word: &str) -> bool {
        self.children().iter().any(|child| child.text() == word)
    }

    /// Without the parentheses around it.
    pub(crate) fn bare(self) -> Self {
        let inner =
            |node: &Self| node.is("parenthesized_expression").then(|| node.children().pop()).flatten();
        std::iter::successors(Some(self), inner).last().unwrap_or(self)
    }

    /// Without the parentheses and casts around it.
    pub(crate) fn uncast(self) -> Self {
        let inner = |node: &Self| node.field("value").filter(|_| node.is("cast_expression")).map(Self::bare);
        std::iter::successors(Some(self.bare()), inner).last().unwrap_or(self)
    }

    /// The operands of `(a, b, c)`, or else itself.
    pub(crate) fn comma_parts(self) -> Vec<Self> {
        let rest = |node: &Self| node.field("right").filter(|_| node.is("comma_expression"));
        let head = |node: Self| node.field("left").filter(|_| node.is("comma_expression")).unwrap_or(node);
        std::iter::successors(Some(self.bare()), rest).map(head).collect()
    }

    /// The name of the function, if this is a call.
    pub(crate) fn callee(self) -> Option<&'a str> {
        self.field("function").filter(|_| self.is("call_expression")).map(|function| function.bare().text())
    }

    /// Whether this is a call of one of the atomic functions.
    pub(crate) fn is_atomic(self) -> bool {
        self.callee().is_some_and(|name| name.starts_with("atom"))
    }

    pub(crate) fn arguments(self) -> Vec<Self> {
        self.field("arguments").map(Self::children).unwrap_or_default()
    }

    /// Its value, if it is a constant expression.
    pub(crate) fn constant(self) -> Option<f64> {
        const MAX_BYTES: usize = 2000;
        let text = Some(self.text()).filter(|text| text.len() < MAX_BYTES)?;
        evaluate(&tokenize(text, 0), &|name| self.syntax.constants.get(name).copied())
    }
}
