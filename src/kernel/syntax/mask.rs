//! Disguises OpenCL C as plain C, for a C parser.

use std::collections::HashSet;

use super::tokens::Token;
use crate::kernel::Scalar;

/// C qualifiers that no kernel uses stand in for OpenCL's, so that the tree still shows them.
pub(super) const KERNEL: &str = "_Noreturn";
pub(super) const LOCAL: &str = "_Atomic";
pub(super) const CONSTANT: &str = "constexpr";

/// Two texts with every token at the same line and byte.
pub(super) struct Texts {
    pub(super) real: String,
    pub(super) masked: String,
}

pub(super) fn mask(tokens: &[Token]) -> Texts {
    let type_names = typedef_names(tokens);
    let is_type =
        |token: &Token| Scalar::named(&token.text).is_some() || type_names.contains(token.text.as_str());
    let mut texts = Texts { real: String::new(), masked: String::new() };
    let (mut line, mut hidden_until) = (1, 0);
    for (index, token) in tokens.iter().enumerate() {
        let next = |offset: usize| tokens.get(index + offset);
        if token.is("__attribute__") || token.is("_Pragma") {
            hidden_until = index + 1 + bracketed_length(&tokens[index + 1..]);
        }
        let disguise = match token.text.strip_prefix("__").unwrap_or(&token.text) {
            text if index < hidden_until || text.starts_with('#') => "",
            "kernel" => KERNEL,
            "local" => LOCAL,
            "constant" => CONSTANT,
            "global" | "private" | "read_only" | "write_only" | "read_write" => "",
            // Without this, `(float4)(a, b, c, d)` could be a call.
            "(" if next(1).is_some_and(is_type) && next(2).is_some_and(|close| close.is(")")) => "(const",
            _ => &token.text,
        };
        let breaks = "\n".repeat(token.line.saturating_sub(line) as usize);
        line = line.max(token.line);
        let width = token.text.len().max(disguise.len()) + 1;
        for (text, word) in [(&mut texts.real, token.text.as_str()), (&mut texts.masked, disguise)] {
            text.extend([&breaks, word, &" ".repeat(width - word.len())]);
        }
    }
    texts
}

/// How many tokens the parentheses at the start of `tokens` span.
fn bracketed_length(tokens: &[Token]) -> usize {
    let mut nesting = 0;
    let closes = |token: &Token| {
        nesting += i32::from(token.is("(")) - i32::from(token.is(")"));
        nesting <= 0
    };
    tokens.iter().take(1000).position(closes).map_or(0, |end| end + 1)
}

fn typedef_names(tokens: &[Token]) -> HashSet<&str> {
    let (mut names, mut nesting, mut typedef_at) = (HashSet::new(), 0, None);
    for (token, next) in tokens.iter().zip(tokens.iter().skip(1)) {
        nesting += i32::from(token.is("{") || token.is("(")) - i32::from(token.is("}") || token.is(")"));
        if token.is("typedef") {
            typedef_at = Some(nesting);
        } else if typedef_at == Some(nesting) && token.is(";") {
            typedef_at = None;
        } else if typedef_at == Some(nesting)
            && token.is_name()
            && [";", ",", "[", "__attribute__"].contains(&next.text.as_str())
        {
            names.insert(token.text.as_str());
        }
    }
    names
}
