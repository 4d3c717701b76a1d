//! The value of a constant expression.

use super::tokens::Token;
use crate::kernel::Scalar;

const MAX_NESTING: u32 = 100;

/// From the loosest to the tightest.
const BINARY: [&[&str]; 10] = [
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", ">", "<=", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

#[derive(Clone, Copy)]
struct Number {
    value: f64,
    is_whole: bool,
}

struct Reader<'a> {
    tokens: &'a [Token],
    look_up: &'a dyn Fn(&str) -> Option<f64>,
}

/// `None` unless all of `tokens` is one constant. `look_up` gives the values of names.
pub(super) fn evaluate(tokens: &[Token], look_up: &dyn Fn(&str) -> Option<f64>) -> Option<f64> {
    let mut reader = Reader { tokens, look_up };
    let number = reader.conditional(0)?;
    reader.tokens.is_empty().then_some(number.value)
}

fn whole(value: impl Into<i64>) -> Number {
    Number { value: value.into() as f64, is_whole: true }
}

impl Reader<'_> {
    fn take(&mut self, text: &str) -> bool {
        let is_next = self.tokens.first().is_some_and(|token| token.is(text));
        self.tokens = &self.tokens[usize::from(is_next)..];
        is_next
    }

    fn conditional(&mut self, depth: u32) -> Option<Number> {
        let condition = self.binary(0, depth)?;
        if !self.take("?") {
            return Some(condition);
        }
        let (yes, _, no) = (self.conditional(depth + 1)?, self.take(":"), self.conditional(depth + 1)?);
        Some(if condition.value != 0.0 { yes } else { no })
    }

    fn binary(&mut self, level: usize, depth: u32) -> Option<Number> {
        let Some(operators) = BINARY.get(level) else { return self.unary(depth) };
        let mut left = self.binary(level + 1, depth)?;
        while let Some(operator) = operators.iter().find(|operator| self.take(operator)) {
            left = apply(operator, left, self.binary(level + 1, depth)?)?;
        }
        Some(left)
    }

    fn unary(&mut self, depth: u32) -> Option<Number> {
        let token = self.tokens.split_off_first().filter(|_| depth < MAX_NESTING)?;
        match token.text.as_str() {
            "+" => self.unary(depth + 1),
            "-" => self.unary(depth + 1).map(|number| Number { value: -number.value, ..number }),
            "!" => self.unary(depth + 1).map(|number| whole(number.value == 0.0)),
            "~" => self.unary(depth + 1).map(|number| whole(!(number.value as i64))),
            "(" => match self.cast() {
                Some(scalar) if scalar.is_float() => {
                    self.unary(depth + 1).map(|number| Number { is_whole: false, ..number })
                }
                Some(_) => self.unary(depth + 1).map(|number| whole(number.value as i64)),
                None => self.conditional(depth + 1).filter(|_| self.take(")")),
            },
            name if token.is_name() => {
                (self.look_up)(name).map(|value| Number { value, is_whole: value.fract() == 0.0 })
            }
            digits => literal(digits),
        }
    }

    /// Takes the rest of a cast to a number's type, if that is what follows a `(`.
    fn cast(&mut self) -> Option<Scalar> {
        let end = self.tokens.iter().take(5).position(|token| token.is(")"))?;
        let words: Vec<&str> = self.tokens[..end]
            .iter()
            .map(|token| token.text.as_str())
            .filter(|word| *word != "const")
            .collect();
        let (scalar, _) = Scalar::named(&words.join(" ")).filter(|(_, lanes)| *lanes == 1)?;
        self.tokens = &self.tokens[end + 1..];
        Some(scalar)
    }
}

fn literal(text: &str) -> Option<Number> {
    let text = text.to_lowercase();
    let digits = text.trim_end_matches(['u', 'l']);
    let integer = match digits.strip_prefix("0x") {
        Some(digits) => u64::from_str_radix(digits, 16),
        None => u64::from_str_radix(digits, if digits.starts_with('0') { 8 } else { 10 }),
    };
    let float =
        || text.trim_end_matches(['f', 'h']).parse().ok().map(|value| Number { value, is_whole: false });
    integer.ok().map(|value| whole(value as i64)).or_else(float)
}

fn apply(operator: &str, left: Number, right: Number) -> Option<Number> {
    let (a, b, is_whole) = (left.value, right.value, left.is_whole && right.is_whole);
    let (i, j) = (a as i64, b as i64);
    Some(match operator {
        "+" => Number { value: a + b, is_whole },
        "-" => Number { value: a - b, is_whole },
        "*" => Number { value: a * b, is_whole },
        "/" if is_whole => whole(i.checked_div(j)?),
        "/" => Number { value: a / b, is_whole },
        "%" => whole(i.checked_rem(j)?),
        "<<" => whole(i.checked_shl(j.try_into().ok()?)?),
        ">>" => whole(i.checked_shr(j.try_into().ok()?)?),
        "&" => whole(i & j),
        "|" => whole(i | j),
        "^" => whole(i ^ j),
        "&&" => whole(a != 0.0 && b != 0.0),
        "||" => whole(a != 0.0 || b != 0.0),
        "==" => whole(a == b),
        "!=" => whole(a != b),
        "<" => whole(a < b),
        ">" => whole(a > b),
        "<=" => whole(a <= b),
        _ => whole(a >= b),
    })
}

#[cfg(test)]
mod tests {
    use super::super::tokens::tokenize;
    use super::*;

    #[test]
    fn constants_follow_c() {
        let value = |text: &str| evaluate(&tokenize(text, 1), &|name| (name == "N").then_some(6.0));
        let cases = [
            ("(1 << 22) / 16", 262_144.0),
            ("7 / 2 + 0x10u", 19.0),
            ("(float)N / 4", 1.5),
            ("N > 5 ? -1e-1f : 2", -0.1),
        ];
        cases.into_iter().for_each(|(text, wanted)| assert_eq!(value(text), Some(wanted), "{text}"));
        ["x + 1", "1 / 0", "(1", &"(".repeat(100_000)]
            .into_iter()
            .for_each(|text| assert_eq!(value(text), None));
    }
}
