//! TOML read by hand-written rules: keys in any letter case, and errors with a line and a suggestion.

use std::cell::OnceCell;
use std::str::FromStr;

use toml::Spanned;
use toml::de::{DeTable, DeValue};

use super::text::line_at;
use super::{InputError, unknown};

#[derive(Clone, Copy)]
pub(crate) struct Table<'a> {
    text: &'a str,
    offset: usize,
    entries: &'a DeTable<'a>,
}

#[derive(Clone, Copy)]
pub(crate) struct Value<'a> {
    text: &'a str,
    pub(crate) key: &'a str,
    value: &'a Spanned<DeValue<'a>>,
}

impl<'a> Table<'a> {
    /// Parses `text` and hands its top table to `read`.
    pub(crate) fn parse<T>(
        text: &str,
        read: impl FnOnce(Table<'_>) -> Result<T, InputError>,
    ) -> Result<T, InputError> {
        // Text that has been through a web page or a word processor.
        let retyped = OnceCell::new();
        let retype = || text.replace('\u{A0}', " ").replace(['“', '”'], "\"").replace('−', "-");
        let (text, top) = match DeTable::parse(text) {
            Err(_) if !text.is_ascii() => {
                let text = retyped.get_or_init(retype).as_str();
                (text, DeTable::parse(text))
            }
            top => (text, top),
        };
        let top = top.map_err(|error| InputError {
            line: error.span().map(|span| line_at(text, span.start)),
            ..InputError::new(format!("not valid TOML: {}", error.message()))
        })?;
        read(Table { text, offset: 0, entries: top.get_ref() })
    }

    pub(crate) fn values(self) -> impl Iterator<Item = Value<'a>> {
        self.entries.iter().map(move |(key, value)| Value { text: self.text, key: key.get_ref(), value })
    }

    /// The values of `keys`, in that order. Any other key is an error.
    pub(crate) fn fields<const N: usize>(
        self,
        keys: [&str; N],
    ) -> Result<[Option<Value<'a>>; N], InputError> {
        let mut fields = [None; N];
        for value in self.values() {
            let Some(slot) = keys.iter().position(|key| key.eq_ignore_ascii_case(value.key)) else {
                return Err(value.located(unknown("key", value.key, &keys)));
            };
            if fields[slot].replace(value).is_some() {
                return Err(value.error("is given twice, in different letter case"));
            }
        }
        Ok(fields)
    }

    pub(crate) fn error(self, cause: impl Into<String>) -> InputError {
        InputError::at_line(line_at(self.text, self.offset), cause)
    }
}

impl<'a> Value<'a> {
    pub(crate) fn located(self, cause: impl Into<String>) -> InputError {
        InputError::at_line(line_at(self.text, self.value.span().start), cause)
    }

    /// An error whose sentence starts with this value's key.
    pub(crate) fn error(self, predicate: impl AsRef<str>) -> InputError {
        self.located(format!("`{}` {}", self.key, predicate.as_ref()))
    }

    fn expected(self, kind: &str) -> InputError {
        let written = self.text.get(self.value.span()).and_then(|text| text.lines().next()).unwrap_or("");
        self.error(format!("must be {kind}, not {}", written.chars().take(60).collect::<String>()))
    }

    pub(crate) fn table(self) -> Result<Table<'a>, InputError> {
        let entries = self.value.get_ref().as_table().ok_or_else(|| self.expected("a table"))?;
        Ok(Table { text: self.text, offset: self.value.span().start, entries })
    }

    pub(crate) fn list(self) -> Result<Vec<Self>, InputError> {
        let items = self.value.get_ref().as_array().ok_or_else(|| self.expected("a list"))?;
        Ok(items.iter().map(|value| Self { value, ..self }).collect())
    }

    pub(crate) fn text(self) -> Result<&'a str, InputError> {
        self.value.get_ref().as_str().ok_or_else(|| self.expected("text in quotes"))
    }

    /// Parses straight to `T`: going through `f64` would round an `f32` twice.
    pub(crate) fn number<T: FromStr>(self) -> Result<T, InputError> {
        let parsed = match self.value.get_ref() {
            DeValue::Float(float) => float.as_str().parse().ok(),
            DeValue::Integer(integer) => i128::from_str_radix(integer.as_str(), integer.radix())
                .ok()
                .and_then(|whole| whole.to_string().parse().ok()),
            _ => None,
        };
        let takes_fractions = "0.5".parse::<T>().is_ok();
        parsed.ok_or_else(|| {
            self.expected(if takes_fractions { "a number" } else { "a whole number from 0 up" })
        })
    }

    pub(crate) fn numbers<T: FromStr>(self) -> Result<Vec<T>, InputError> {
        self.list()?.into_iter().map(Self::number).collect()
    }

    pub(crate) fn array<T: FromStr, const N: usize>(self) -> Result<[T; N], InputError> {
        let wrong_shape = || self.expected(&format!("a list of {N} numbers"));
        self.list().map_err(|_| wrong_shape())?;
        self.numbers()?.try_into().map_err(|_| wrong_shape())
    }
}
