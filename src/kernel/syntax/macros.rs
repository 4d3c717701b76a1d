//! Macro definitions, and their expansion.

use std::cell::Cell;
use std::collections::{HashMap, VecDeque};

use super::tokens::{Token, is_name_part, tokenize};

const MAX_NESTING: usize = 100;
/// Expansion stops here, since a few lines of macros can stand for more tokens than memory holds.
const MAX_TOKENS: usize = 2_000_000;

struct Macro {
    parameters: Option<Vec<String>>,
    body: Vec<Token>,
}

#[derive(Default)]
pub(super) struct Macros {
    defined: HashMap<String, Macro>,
    tokens_made: Cell<usize>,
}

enum Item {
    Token(Token),
    /// The innermost macro's replacement ends here.
    End,
}

impl Macros {
    /// `definition` is what follows `#define`.
    pub(super) fn define(&mut self, definition: &str) {
        let (name, rest) =
            definition.split_at(definition.find(|next| !is_name_part(next)).unwrap_or(definition.len()));
        let parameter = |name: &str| name.trim().replace("...", "__VA_ARGS__");
        let (parameters, body) = match rest.strip_prefix('(').and_then(|rest| rest.split_once(')')) {
            Some((list, body)) => (Some(list.split(',').map(parameter).collect()), body),
            None => (None, rest),
        };
        self.defined.insert(name.into(), Macro { parameters, body: tokenize(body, 0) });
    }

    pub(super) fn undefine(&mut self, name: &str) {
        self.defined.remove(name);
    }

    pub(super) fn has(&self, name: &str) -> bool {
        self.defined.contains_key(name)
    }

    /// Each macro that takes no arguments, with what it stands for.
    pub(super) fn objects(&self) -> impl Iterator<Item = (&str, Vec<Token>)> {
        let objects = self.defined.iter().filter(|(_, definition)| definition.parameters.is_none());
        objects.map(|(name, definition)| (name.as_str(), self.expand(definition.body.clone())))
    }

    pub(super) fn expand(&self, tokens: Vec<Token>) -> Vec<Token> {
        self.expand_within(tokens, &mut Vec::new(), 0)
    }

    /// `active` are the macros being replaced, which do not expand again.
    fn expand_within(&self, tokens: Vec<Token>, active: &mut Vec<String>, depth: usize) -> Vec<Token> {
        let mut input: VecDeque<Item> = tokens.into_iter().map(Item::Token).collect();
        let mut output = Vec::new();
        while let Some(token) = next_token(&mut input, active) {
            let has_room = depth + active.len() < MAX_NESTING && self.tokens_made.get() < MAX_TOKENS;
            let is_called = input
                .iter()
                .find_map(|item| if let Item::Token(next) = item { Some(next.is("(")) } else { None });
            let found = self
                .defined
                .get(&token.text)
                .filter(|found| found.parameters.is_none() || is_called == Some(true));
            let Some(definition) = found.filter(|_| has_room && !active.contains(&token.text)) else {
                output.push(token);
                continue;
            };
            let arguments =
                definition.parameters.as_ref().map(|names| take_arguments(&mut input, active, names.len()));
            let replacement = self.substitute(definition, &arguments.unwrap_or_default(), active, depth);
            input.push_front(Item::End);
            replacement
                .into_iter()
                .rev()
                .for_each(|part| input.push_front(Item::Token(Token { line: token.line, ..part })));
            active.push(token.text);
        }
        output
    }

    fn substitute(
        &self,
        definition: &Macro,
        arguments: &[Vec<Token>],
        active: &mut Vec<String>,
        depth: usize,
    ) -> Vec<Token> {
        let (body, mut output) = (&definition.body, Vec::<Token>::new());
        for (index, token) in body.iter().enumerate().filter(|(_, token)| !token.is("##") && !token.is("#")) {
            let follows = |text| index > 0 && body[index - 1].is(text);
            let is_pasted = follows("##") || body.get(index + 1).is_some_and(|next| next.is("##"));
            let position = definition.parameters.iter().flatten().position(|name| token.is(name));
            let mut part = match position.map(|position| arguments.get(position).cloned().unwrap_or_default())
            {
                Some(_) if follows("#") => tokenize("\"\"", 0),
                Some(argument) if is_pasted => argument,
                Some(argument) => self.expand_within(argument, active, depth + 1),
                None => vec![token.clone()],
            };
            if let Some(last) = output.last_mut().filter(|_| follows("##") && !part.is_empty()) {
                last.text += &part.remove(0).text;
            }
            self.tokens_made.update(|made| made + part.len());
            output.extend(part);
            if self.tokens_made.get() >= MAX_TOKENS {
                break;
            }
        }
        output
    }
}

fn next_token(input: &mut VecDeque<Item>, active: &mut Vec<String>) -> Option<Token> {
    loop {
        match input.pop_front()? {
            Item::Token(token) => return Some(token),
            Item::End => _ = active.pop(),
        }
    }
}

/// The last of `count` arguments takes any further commas, as `...` does.
fn take_arguments(input: &mut VecDeque<Item>, active: &mut Vec<String>, count: usize) -> Vec<Vec<Token>> {
    let (mut arguments, mut current, mut nesting) = (Vec::new(), Vec::new(), 0);
    next_token(input, active);
    while let Some(token) = next_token(input, active).filter(|token| nesting > 0 || !token.is(")")) {
        nesting += i32::from(token.is("(")) - i32::from(token.is(")"));
        if nesting == 0 && token.is(",") && arguments.len() + 1 < count {
            arguments.push(std::mem::take(&mut current));
        } else {
            current.push(token);
        }
    }
    arguments.push(current);
    arguments
}
