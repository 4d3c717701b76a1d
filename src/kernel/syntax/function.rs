//! Functions, and what they reach.

use super::mask::KERNEL;
use super::{Node, Syntax, Variable};

/// How many variables deep a value is followed back.
const MAX_STEPS_BACK: usize = 6;

#[derive(Clone, Copy)]
pub(crate) struct Function<'a> {
    pub(crate) name: &'a str,
    pub(crate) node: Node<'a>,
}

impl Syntax {
    pub(crate) fn functions(&self) -> Vec<Function<'_>> {
        let definitions = self.root().children().into_iter().filter(|node| node.is("function_definition"));
        definitions
            .filter_map(|node| Some(Function { name: node.field("declarator")?.declared_name(), node }))
            .collect()
    }

    pub(crate) fn kernel_names(&self) -> Vec<&str> {
        self.functions()
            .into_iter()
            .filter(|function| function.is_kernel())
            .map(|kernel| kernel.name)
            .collect()
    }

    pub(crate) fn function(&self, name: &str) -> Option<Function<'_>> {
        self.functions().into_iter().find(|function| function.name == name)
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
        let functions = self.node.syntax.functions();
        let called = |node: Node<'a>| {
            let name = node.callee()?;
            Some((node, *functions.iter().find(|function| function.name == name)?))
        };
        self.node.all().filter_map(called).collect()
    }

    /// Itself, and every function that it calls, directly or not.
    pub(crate) fn reach(self) -> Vec<Self> {
        let (mut reached, mut next) = (vec![self], 0);
        while let Some(function) = reached.get(next) {
            for (_, callee) in function.calls() {
                if reached.iter().all(|known| known.name != callee.name) {
                    reached.push(callee);
                }
            }
            next += 1;
        }
        reached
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
