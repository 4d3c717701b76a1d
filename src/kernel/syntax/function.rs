//! Functions, and what they reach.

use std::collections::{BTreeSet, HashMap};

use super::mask::KERNEL;
use super::{Node, Syntax, Variable};

/// How many variables deep a value is followed back.
const MAX_STEPS_BACK: usize = 6;

#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    pub(crate) name: &'a str,
    pub(crate) node: Node<'a>,
    index: usize,
}

/// One function's place in the call graph.
pub(super) struct Outline {
    name: String,
    /// Among the root's named children.
    position: u32,
    callees: Vec<usize>,
}

pub(super) fn outline(syntax: &Syntax) -> Vec<Outline> {
    let items = (0..).zip(syntax.root().children()).filter(|(_, node)| node.is("function_definition"));
    let found: Vec<_> = items
        .filter_map(|(position, node)| Some((position, node, node.field("declarator")?.declared_name())))
        .collect();
    let indices: HashMap<&str, usize> =
        found.iter().enumerate().rev().map(|(index, (.., name))| (*name, index)).collect();
    let describe = |(position, node, name): &(u32, Node<'_>, &str)| {
        let callees: BTreeSet<usize> =
            node.all().filter_map(|node| indices.get(node.callee()?).copied()).collect();
        Outline { name: (*name).into(), position: *position, callees: callees.into_iter().collect() }
    };
    found.iter().map(describe).collect()
}

impl Syntax {
    fn function_at(&self, index: usize) -> Option<Function<'_>> {
        let Outline { name, position, .. } = &self.outline[index];
        Some(Function {
            name,
            node: Node { syntax: self, raw: self.tree.root_node().named_child(*position)? },
            index,
        })
    }

    pub(crate) fn functions(&self) -> Vec<Function<'_>> {
        (0..self.outline.len()).filter_map(|index| self.function_at(index)).collect()
    }

    pub(crate) fn kernel_names(&self) -> Vec<&str> {
        self.functions()
            .into_iter()
            .filter(|function| function.is_kernel())
            .map(|kernel| kernel.name)
            .collect()
    }

    pub(crate) fn function(&self, name: &str) -> Option<Function<'_>> {
        self.function_at(self.outline.iter().position(|function| function.name == name)?)
    }
}

impl<'a> Function<'a> {
    pub(crate) fn is_kernel(self) -> bool {
        self.node.has_word(KERNEL)
    }

    /// Whether the parser lost its way somewhere in it.
    pub(crate) fn has_errors(self) -> bool {
        self.node.raw.has_error()
    }

    pub(crate) fn parameters(self) -> Vec<Variable<'a>> {
        let list =
            self.node.field("declarator").and_then(|head| head.all().find(|node| node.is("parameter_list")));
        list.map(Node::children).unwrap_or_default().into_iter().flat_map(Node::variables).collect()
    }

    /// Its parameters, and everything declared in its body.
    pub(crate) fn variables(self) -> impl Iterator<Item = Variable<'a>> {
        self.node.all().flat_map(Node::variables)
    }

    /// Its calls to the source's own functions.
    pub(crate) fn calls(self) -> Vec<(Node<'a>, Self)> {
        self.node.all().filter_map(|node| Some((node, self.node.syntax.function(node.callee()?)?))).collect()
    }

    fn reached_indices(self) -> Vec<usize> {
        let outline = &self.node.syntax.outline;
        let (mut reached, mut is_reached, mut next) = (vec![self.index], vec![false; outline.len()], 0);
        is_reached[self.index] = true;
        while let Some(&index) = reached.get(next) {
            reached.extend(
                outline[index]
                    .callees
                    .iter()
                    .filter(|callee| !std::mem::replace(&mut is_reached[**callee], true)),
            );
            next += 1;
        }
        reached
    }

    /// Itself, and every function that it calls, directly or not.
    pub(crate) fn reach(self) -> Vec<Self> {
        self.reached_indices().into_iter().filter_map(|index| self.node.syntax.function_at(index)).collect()
    }

    pub(crate) fn reaches(self, other: Self) -> bool {
        self.reached_indices().contains(&other.index)
    }

    /// Every node that can run when it does.
    pub(crate) fn code(self) -> Vec<Node<'a>> {
        self.reach().into_iter().flat_map(|function| function.node.all()).collect()
    }

    /// What the variable `name` is initialised with or assigned.
    pub(crate) fn values_of(self, name: &str) -> Vec<Node<'a>> {
        let value = |node: Node<'a>| match node.kind() {
            "init_declarator" => node.field("value").filter(|_| node.declared_name() == name),
            "assignment_expression" => {
                node.field("right").filter(|_| node.field("left").is_some_and(|left| left.text() == name))
            }
            _ => None,
        };
        self.node.all().filter_map(value).collect()
    }

    /// The nodes of `expression`, and of whatever its variables were made from.
    pub(crate) fn ingredients(self, expression: Node<'a>) -> Vec<Node<'a>> {
        let (mut nodes, mut followed, mut start): (Vec<_>, Vec<&str>, _) =
            (expression.all().collect(), Vec::new(), 0);
        for _ in 0..MAX_STEPS_BACK {
            let names: Vec<&str> =
                nodes[start..].iter().filter(|node| node.is("identifier")).map(|node| node.text()).collect();
            start = nodes.len();
            for name in names {
                if !followed.contains(&name) {
                    followed.push(name);
                    nodes.extend(self.values_of(name).into_iter().flat_map(Node::all));
                }
            }
        }
        nodes
    }
}
