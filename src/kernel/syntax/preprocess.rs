//! The preprocessor, for reading a kernel. Drivers are given the user's own text, and run their own.

use std::collections::{BTreeMap, BTreeSet};

use super::constant::evaluate;
use super::macros::Macros;
use super::tokens::{Token, is_name_part, tokenize};
use crate::kernel::source::strip_comments;

/// What every OpenCL 1.2 compiler defines.
const PREDEFINED: [&str; 9] = [
    "__OPENCL_VERSION__ 120",
    "__OPENCL_C_VERSION__ 120",
    "CL_VERSION_1_0 100",
    "CL_VERSION_1_1 110",
    "CL_VERSION_1_2 120",
    "CL_VERSION_2_0 200",
    "__ENDIAN_LITTLE__ 1",
    "__IMAGE_SUPPORT__ 1",
    "cl_khr_fp64 1",
];

#[derive(Default)]
pub(super) struct Preprocessed {
    /// A `#pragma` is one token.
    pub(super) tokens: Vec<Token>,
    /// The macros that stand for numbers.
    pub(super) constants: BTreeMap<String, f64>,
    /// Names that a condition found undefined before an `#error` was reached.
    pub(super) demanded: BTreeSet<String>,
}

#[derive(Clone, Copy, PartialEq)]
enum Branch {
    Taken,
    /// A later `#elif` or `#else` may be taken.
    Waiting,
    Done,
}

#[derive(Default)]
struct Preprocessor {
    macros: Macros,
    branches: Vec<Branch>,
    /// Code since the last directive: a macro's arguments may span lines.
    pending: Vec<Token>,
    found_undefined: BTreeSet<String>,
    result: Preprocessed,
}

/// `definitions` are as they would follow `#define`.
pub(super) fn preprocess(text: &str, definitions: &[String]) -> Preprocessed {
    let mut state = Preprocessor::default();
    PREDEFINED
        .into_iter()
        .chain(definitions.iter().map(String::as_str))
        .for_each(|text| state.macros.define(text));
    let (mut in_comment, mut joined, mut first_line) = (false, String::new(), None);
    for (number, line) in (1..).zip(text.lines()) {
        let start = *first_line.get_or_insert(number);
        if let Some(continued) = line.trim_end().strip_suffix('\\') {
            joined += continued;
            continue;
        }
        let code = strip_comments(&(std::mem::take(&mut joined) + line), &mut in_comment);
        first_line = None;
        match code.trim().strip_prefix('#') {
            Some(directive) => state.obey(directive.trim_start(), start),
            None if state.is_live() => state.pending.extend(tokenize(&code, start)),
            None => {}
        }
    }
    state.flush();
    let number = |(name, body): (&str, Vec<Token>)| Some((name.to_owned(), evaluate(&body, &|_| None)?));
    Preprocessed { constants: state.macros.objects().filter_map(number).collect(), ..state.result }
}

impl Preprocessor {
    fn is_live(&self) -> bool {
        self.branches.last().is_none_or(|branch| *branch == Branch::Taken)
    }

    fn flush(&mut self) {
        self.result.tokens.extend(self.macros.expand(std::mem::take(&mut self.pending)));
    }

    fn obey(&mut self, directive: &str, line: u32) {
        self.flush();
        let (keyword, rest) =
            directive.split_at(directive.find(|next| !is_name_part(next)).unwrap_or(directive.len()));
        let rest = rest.trim();
        match keyword {
            "if" | "ifdef" | "ifndef" => {
                let branch = if self.is_live() { self.test(keyword, rest) } else { Branch::Done };
                self.branches.push(branch);
            }
            "elif" | "else" => {
                let is_waiting = self.branches.pop() == Some(Branch::Waiting);
                let branch = if is_waiting { self.test(keyword, rest) } else { Branch::Done };
                self.branches.push(branch);
            }
            "endif" => _ = self.branches.pop(),
            _ if !self.is_live() => {}
            "define" => self.macros.define(rest),
            "undef" => self.macros.undefine(rest),
            "pragma" => self.result.tokens.push(Token { text: format!("#{directive}"), line }),
            "error" => self
                .result
                .demanded
                .extend(self.found_undefined.iter().filter(|name| !self.macros.has(name)).cloned()),
            _ => {}
        }
    }

    fn test(&mut self, keyword: &str, condition: &str) -> Branch {
        let condition = match keyword {
            "ifdef" => format!("defined {condition}"),
            "ifndef" => format!("!defined {condition}"),
            "else" => "1".into(),
            _ => condition.into(),
        };
        let mut is_asked = false;
        let mut tokens = tokenize(&condition, 0);
        tokens.retain_mut(|token| {
            if token.is("defined") {
                is_asked = true;
                return false;
            }
            if token.is_name() && !self.macros.has(&token.text) {
                self.found_undefined.insert(token.text.clone());
            }
            if token.is_name() && std::mem::take(&mut is_asked) {
                token.text = u8::from(self.macros.has(&token.text)).to_string();
            }
            true
        });
        match evaluate(&self.macros.expand(tokens), &|_| Some(0.0)) {
            Some(0.0) | None => Branch::Waiting,
            Some(_) => Branch::Taken,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn code(text: &str) -> String {
        let tokens = preprocess(text, &["FLAG 2".into()]).tokens;
        tokens.iter().map(|token| format!("{}@{}", token.text, token.line)).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn macros_and_conditions_keep_their_lines() {
        assert_eq!(code("#if FLAG > 2 || defined(NO)\na\n#elif FLAG\nb\n#else\nc\n#endif"), "b@4");
        assert_eq!(code("#if 0\n#if 1\na\n#else\nb\n#endif\n#endif\nc // d"), "c@8");
        assert_eq!(code("#define V(t, n) t##n \\\n x\nV(float,\n4) V"), "float4@3 x@3 V@4");
        assert_eq!(code("#define A B\n#define B A\n#define F(x) x\n#define G F\nA G(F(1))"), "A@5 1@5");
    }

    #[test]
    fn a_macro_bomb_is_cut_short() {
        let bomb: String = (1..60).map(|level| format!("#define M{level} M{0} M{0}\n", level - 1)).collect();
        assert!(preprocess(&(bomb + "M59"), &[]).tokens.len() < 3_000_000);
    }
}
