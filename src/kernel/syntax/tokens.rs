//! C's tokens.

const OPERATORS: [&str; 23] = [
    "<<=", ">>=", "...", "->", "++", "--", "<<", ">>", "<=", ">=", "==", "!=", "&&", "||", "+=", "-=", "*=",
    "/=", "%=", "&=", "|=", "^=", "##",
];

#[derive(Clone, Debug, PartialEq)]
pub(super) struct Token {
    pub(super) text: String,
    pub(super) line: u32,
}

impl Token {
    pub(super) fn is(&self, text: &str) -> bool {
        self.text == text
    }

    pub(super) fn is_name(&self) -> bool {
        self.text.starts_with(|first: char| first.is_alphabetic() || first == '_')
    }
}

pub(super) fn is_name_part(character: char) -> bool {
    character.is_alphanumeric() || character == '_'
}

/// Splits code that has no comments.
pub(super) fn tokenize(code: &str, line: u32) -> Vec<Token> {
    let mut tokens = Vec::new();
    let mut rest = code.trim_start();
    while let Some(first) = rest.chars().next() {
        let is_number =
            rest.strip_prefix('.').unwrap_or(rest).starts_with(|digit: char| digit.is_ascii_digit());
        let length = match first {
            _ if is_number => number_length(rest),
            _ if is_name_part(first) => rest.find(|next| !is_name_part(next)).unwrap_or(rest.len()),
            '"' | '\'' => quotation_length(rest, first),
            _ => OPERATORS
                .iter()
                .find(|known| rest.starts_with(**known))
                .map_or(first.len_utf8(), |known| known.len()),
        };
        tokens.push(Token { text: rest[..length].into(), line });
        rest = rest[length..].trim_start();
    }
    tokens
}

fn number_length(text: &str) -> usize {
    let mut previous = ' ';
    let is_past = |next: char| {
        let is_exponent_sign = "+-".contains(next) && "eEpP".contains(previous);
        previous = next;
        !(is_name_part(next) || next == '.' || is_exponent_sign)
    };
    text.find(is_past).unwrap_or(text.len())
}

fn quotation_length(text: &str, quote: char) -> usize {
    let mut is_escaped = false;
    let closes = |next: char| {
        let closes = next == quote && !is_escaped;
        is_escaped = next == '\\' && !is_escaped;
        closes
    };
    text[1..].find(closes).map_or(text.len(), |end| end + 2)
}
