//! A kernel's syntax tree, after preprocessing. It parses broken code too, as far as it can.

mod access;
mod constant;
mod function;
mod macros;
mod mask;
mod node;
mod preprocess;
mod tokens;
mod types;

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::Arc;

pub(crate) use access::Access;
pub(crate) use function::Function;
pub(crate) use node::Node;
pub(crate) use types::{Type, Variable};

use super::{Source, options};

/// Code beyond either of these would take minutes to walk, and is read as empty.
const MAX_DEPTH: u32 = 1000;
const MAX_FUNCTION_NODES: usize = 60_000;

pub(crate) struct Syntax {
    texts: mask::Texts,
    tree: tree_sitter::Tree,
    types: HashMap<String, Type>,
    /// Typedefs of structs that had not been defined yet, with their tags.
    forward_types: HashMap<String, String>,
    outline: Vec<function::Outline>,
    enums: Vec<Arc<[(String, i64)]>>,
    /// Enumerators, and constants at the top level.
    constants: BTreeMap<String, f64>,
    /// The macros that stand for numbers.
    pub(crate) macros: BTreeMap<String, f64>,
    demanded: BTreeSet<String>,
    pub(crate) is_too_large: bool,
}

impl Syntax {
    /// `options` are the build's, for their `-D`s.
    pub(crate) fn of(source: &Source, options: &str) -> Self {
        let code = preprocess::preprocess(&source.text, &options::definitions(options));
        let texts = mask::mask(&code.tokens);
        let mut parser = tree_sitter::Parser::new();
        parser.set_language(&tree_sitter_c::LANGUAGE.into()).expect("the grammar suits this tree-sitter");
        let mut parse = |text: &str| parser.parse(text, None).expect("parsing is never cancelled");
        let tree = Some(parse(&texts.masked)).filter(is_walkable);
        let (is_too_large, tree) = (tree.is_none(), tree.unwrap_or_else(|| parse("")));
        let mut syntax = Self {
            texts,
            tree: tree.clone(),
            types: HashMap::new(),
            forward_types: HashMap::new(),
            outline: Vec::new(),
            enums: Vec::new(),
            constants: BTreeMap::new(),
            macros: code.constants,
            demanded: code.demanded,
            is_too_large,
        };
        tree.root_node().named_children(&mut tree.walk()).for_each(|item| syntax.learn(item));
        syntax.outline = function::outline(&syntax);
        syntax
    }

    /// Notes the types and the constants that one top-level item declares.
    fn learn(&mut self, raw: tree_sitter::Node<'_>) {
        let item = Node { syntax: self, raw };
        let (mut types, mut enums, mut constants) = (Vec::new(), Vec::new(), Vec::new());
        let mut forward = Vec::new();
        for node in item.all() {
            if let Some(tag) = node.kind().strip_suffix("_specifier").filter(|_| node.field("body").is_some())
            {
                let kind = node.specified(0);
                if let Type::Enum(enumerators) = &kind {
                    constants.extend(enumerators.iter().map(|(name, value)| (name.clone(), *value as f64)));
                    enums.push(Arc::clone(enumerators));
                }
                types.extend(node.field("name").map(|name| (format!("{tag} {}", name.text()), kind)));
            } else if node.is("type_definition") {
                let tag =
                    node.field("type").and_then(|specifier| specifier.field("name")).map_or("", Node::text);
                for alias in node.variables() {
                    match alias.kind {
                        Type::Unknown => forward.push((alias.name.to_owned(), format!("struct {tag}"))),
                        kind => types.push((alias.name.to_owned(), kind)),
                    }
                }
            }
        }
        constants.extend(
            item.variables()
                .iter()
                .filter_map(|named| Some((named.name.to_owned(), named.value?.constant()?))),
        );
        self.types.extend(types);
        self.forward_types.extend(forward);
        self.enums.extend(enums);
        self.constants.extend(constants);
    }

    pub(crate) fn root(&self) -> Node<'_> {
        Node { syntax: self, raw: self.tree.root_node() }
    }

    /// The preprocessed source, which `Node::bytes` indexes.
    pub(crate) fn preprocessed(&self) -> &str {
        &self.texts.real
    }

    /// Every name that stands for one number: macros, enumerators and top-level constants.
    pub(crate) fn named_numbers(&self) -> impl Iterator<Item = (&str, f64)> {
        self.macros.iter().chain(&self.constants).map(|(name, value)| (name.as_str(), *value))
    }

    /// Names that the code uses or insists on, and nothing defines.
    pub(crate) fn undefined_names(&self) -> BTreeSet<&str> {
        let declared: BTreeSet<&str> =
            self.root().all().flat_map(Node::variables).map(|variable| variable.name).collect();
        let is_called = |node: &Node<'_>| {
            node.parent().is_some_and(|parent| parent.callee().is_some() || parent.is("function_declarator"))
        };
        let is_defined = |name: &str| declared.contains(name) || self.constants.contains_key(name);
        let used = self
            .root()
            .all()
            .filter(|node| node.is("identifier") && !is_defined(node.text()) && !is_called(node));
        used.map(Node::text).chain(self.demanded.iter().map(String::as_str)).collect()
    }
}

fn is_walkable(tree: &tree_sitter::Tree) -> bool {
    let is_vast = |item: tree_sitter::Node<'_>| {
        item.kind() == "function_definition" && item.descendant_count() > MAX_FUNCTION_NODES
    };
    depth_of(tree) <= MAX_DEPTH && !tree.root_node().children(&mut tree.walk()).any(is_vast)
}

fn depth_of(tree: &tree_sitter::Tree) -> u32 {
    let (mut cursor, mut depth, mut deepest) = (tree.walk(), 0, 0);
    loop {
        if cursor.goto_first_child() {
            depth += 1;
            deepest = depth.max(deepest);
            continue;
        }
        while !cursor.goto_next_sibling() {
            if !cursor.goto_parent() {
                return deepest;
            }
            depth -= 1;
        }
    }
}

impl Variable<'_> {
    pub(crate) fn is_local(&self) -> bool {
        self.declaration.has_word(mask::LOCAL)
    }

    pub(crate) fn is_constant(&self) -> bool {
        self.declaration.has_word(mask::CONSTANT)
    }
}
