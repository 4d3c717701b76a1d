//! What a kernel does with a buffer or an image, followed through aliases and calls.

use super::{Function, Node};

const MAX_CALL_DEPTH: usize = 5;
const MAX_ACCESSES: usize = 400;

#[derive(Clone)]
pub(crate) struct Access<'a> {
    /// The assignment, the call or the read.
    pub(crate) node: Node<'a>,
    pub(crate) reads: bool,
    pub(crate) writes: bool,
    /// False where the pointer went somewhere that it cannot be followed to.
    pub(crate) is_followed: bool,
    /// All that goes into the index, and into the value written.
    pub(crate) index: Vec<Node<'a>>,
    pub(crate) value: Vec<Node<'a>>,
}

impl Access<'_> {
    pub(crate) fn is_of_first_item(&self) -> bool {
        self.is_followed && self.index.iter().all(|node| node.text() == "0")
    }

    /// Whether it goes by the global id, rather than only by the work-group's.
    pub(crate) fn is_for_each_item(&self) -> bool {
        self.index.iter().any(|node| node.callee() == Some("get_global_id"))
    }

    /// Whether each work-item has its own place in the buffer.
    pub(crate) fn is_per_item(&self) -> bool {
        self.index.iter().any(|node| {
            matches!(node.callee(), Some("get_global_id" | "get_group_id" | "get_global_linear_id"))
        })
    }
}

impl<'a> Function<'a> {
    pub(crate) fn accesses(self, pointer: &str) -> Vec<Access<'a>> {
        let mut found = Vec::new();
        Search { function: self, inherited: &[], passed: &[], depth: 0 }.follow(pointer, &mut found);
        found
    }
}

#[derive(Clone, Copy)]
struct Search<'a, 'b> {
    function: Function<'a>,
    /// What has gone into the pointer on the way here.
    inherited: &'b [Node<'a>],
    /// What the caller made each parameter from.
    passed: &'b [(&'a str, Vec<Node<'a>>)],
    depth: usize,
}

impl<'a> Search<'a, '_> {
    fn ingredients(self, expression: Node<'a>) -> Vec<Node<'a>> {
        let mut nodes = self.function.ingredients(expression);
        let is_used = |name: &str| nodes.iter().any(|node| node.is("identifier") && node.text() == name);
        let outer: Vec<Node<'a>> = self
            .passed
            .iter()
            .filter(|(name, _)| is_used(name))
            .flat_map(|(_, made_of)| made_of.clone())
            .collect();
        nodes.extend(outer);
        nodes
    }

    fn follow(self, pointer: &str, found: &mut Vec<Access<'a>>) {
        let Some(body) = self.function.node.field("body") else { return };
        if self.depth > MAX_CALL_DEPTH {
            let index = self.inherited.to_vec();
            return found.push(Access {
                node: body,
                reads: true,
                writes: false,
                is_followed: false,
                index,
                value: Vec::new(),
            });
        }
        let names: Vec<Node<'a>> =
            body.all().filter(|node| node.is("identifier") && node.text() == pointer).collect();
        // Wherever the pointer itself is moved, that goes into every index.
        let moves = names.iter().filter_map(|name| {
            name.parent().filter(|user| {
                user.is("update_expression")
                    || (user.is("assignment_expression") && user.field("left") == Some(*name))
            })
        });
        let inherited: Vec<Node<'a>> =
            self.inherited.iter().copied().chain(moves.flat_map(|step| self.ingredients(step))).collect();
        for name in names {
            if found.len() >= MAX_ACCESSES {
                return found.iter_mut().for_each(|access| access.is_followed = false);
            }
            Search { inherited: &inherited, ..self }.classify(name, found);
        }
    }

    /// Climbs from the pointer's name for as long as the expression still means it or what it points at.
    fn classify(self, name: Node<'a>, found: &mut Vec<Access<'a>>) {
        let (mut node, mut is_dereferenced, mut index) = (name, false, self.inherited.to_vec());
        let parent = loop {
            let Some(parent) = node.parent() else { return };
            let mut add_offset = |offset: Option<Node<'a>>| {
                index.extend(offset.into_iter().flat_map(|offset| self.ingredients(offset)));
            };
            match (parent.kind(), parent.operator()) {
                ("parenthesized_expression", _) => {}
                ("cast_expression" | "conditional_expression" | "update_expression", _)
                    if !is_dereferenced => {}
                ("field_expression", _) | ("pointer_expression", "*") => is_dereferenced = true,
                ("pointer_expression", _) => is_dereferenced = false,
                ("subscript_expression", _) if parent.field("argument") == Some(node) => {
                    add_offset(parent.field("index"));
                    is_dereferenced = true;
                }
                ("binary_expression", "+" | "-" | "&" | "|") if !is_dereferenced => {
                    add_offset(parent.children().into_iter().find(|side| *side != node));
                }
                _ => break parent,
            }
            node = parent;
        };
        let is_target = parent.is("assignment_expression") && parent.field("left") == Some(node);
        let plain =
            Access { node: parent, reads: true, writes: false, is_followed: true, index, value: Vec::new() };
        let deeper = |inherited| Search { inherited, depth: self.depth + 1, ..self };
        match parent.kind() {
            _ if is_dereferenced && is_target => {
                let value = parent.field("right").map(|value| self.ingredients(value)).unwrap_or_default();
                found.push(Access { reads: parent.operator() != "=", writes: true, value, ..plain });
            }
            _ if is_dereferenced => found.push(Access { writes: parent.is("update_expression"), ..plain }),
            "init_declarator" if parent.field("value") == Some(node) => {
                deeper(&plain.index).follow(parent.declared_name(), found);
            }
            // Once it is kept in a struct or returned, there is no telling how it is read.
            "initializer_list" | "initializer_pair" | "return_statement" => {
                found.push(Access { is_followed: false, ..plain });
            }
            "assignment_expression"
                if !is_target && parent.field("left").is_some_and(|left| !left.is("identifier")) =>
            {
                found.push(Access { is_followed: false, ..plain });
            }
            "assignment_expression" if !is_target => {
                let alias = parent.field("left").map(Node::text).filter(|alias| *alias != name.text());
                alias.into_iter().for_each(|alias| deeper(&plain.index).follow(alias, found));
            }
            "argument_list" => self.pass(node, parent, plain, found),
            _ => {}
        }
    }

    fn pass(self, argument: Node<'a>, list: Node<'a>, mut access: Access<'a>, found: &mut Vec<Access<'a>>) {
        let Some((call, callee)) = list.parent().and_then(|call| Some((call, call.callee()?))) else {
            return;
        };
        let arguments = list.children();
        let made_of =
            |position: usize| arguments.get(position).map(|node| self.ingredients(*node)).unwrap_or_default();
        if let Some(function) = call.syntax.function(callee) {
            let position = arguments.iter().position(|node| *node == argument);
            let parameters = function.parameters();
            let passed: Vec<_> = parameters
                .iter()
                .enumerate()
                .map(|(position, each)| (each.name, made_of(position)))
                .collect();
            if let Some(parameter) = position.and_then(|position| parameters.get(position)) {
                Search { function, inherited: &access.index, passed: &passed, depth: self.depth + 1 }
                    .follow(parameter.name, found);
            }
            return;
        }
        let starts = |prefix| callee.starts_with(prefix);
        (access.node, access.reads, access.writes) =
            (call, !starts("vstore") && !starts("write_image"), !starts("vload") && !starts("read_image"));
        // Any but an atomic function may reach past the item that it is given.
        access.is_followed = call.is_atomic();
        if starts("vstore") || starts("vload") {
            access.index.extend(made_of(usize::from(access.writes)));
        }
        if !starts("get_image") && !starts("prefetch") {
            found.push(access);
        }
    }
}
