//! Arguments that count the items of another.

use super::argument::TABLE_LENGTH;
use super::{Argument, Binder, Contents, Field, Meaning, Passing, Space, names};
use crate::kernel::syntax::Access;

const COUNT_WORDS: &str = "n count size length len num total number";

impl Binder<'_> {
    /// Gives `n`, `count` and `num_lights` the length of the buffer that they most likely speak of.
    pub(super) fn settle_counts(&self, arguments: &mut [Argument]) {
        for index in 0..arguments.len() {
            let argument = &arguments[index];
            let is_open = !argument.is_given && argument.has(Meaning::Number) && argument.layout.lanes() == 1;
            if let Some(field) = self
                .count_for(&argument.parameter.name, arguments)
                .filter(|_| is_open && !argument.layout.first_scalar().is_float())
            {
                arguments[index].contents = Contents::Fields(vec![field]);
            }
        }
    }

    fn count_for(&self, name: &str, arguments: &[Argument]) -> Option<Field> {
        let mut buffers = arguments.iter().filter(|argument| {
            matches!(argument.parameter.passing, Passing::Pointer(Space::Global | Space::Constant))
        });
        let length = |buffer: &Argument| match buffer.has_scene() {
            true => Field::of(Meaning::SphereCount),
            // A guessed table is long so that it is never overrun, and its count may well be a radius.
            false if !buffer.is_given && buffer.count == TABLE_LENGTH => Field::fixed(vec![3.0]),
            false => Field::fixed(vec![(buffer.bytes() / buffer.declared.bytes.max(1)) as f64]),
        };
        if !names::is_among(name, COUNT_WORDS) {
            let is_counted = |buffer: &&Argument| {
                let (plain, stem) = (names::plain(name), names::plain(&buffer.parameter.name));
                names::is_among(
                    &plain.replacen(&stem, "", 1).replacen(stem.trim_end_matches('s'), "", 1),
                    COUNT_WORDS,
                )
            };
            let is_side = self.global.len() > 1 && names::is_among(name, "m k dim");
            return buffers.find(is_counted).map(length).or(is_side.then(|| Field::of(Meaning::Width)));
        }
        let is_table = |buffer: &&Argument| {
            !buffer.is_written && !self.accesses(&buffer.parameter).iter().any(Access::is_per_item)
        };
        let table = buffers
            .filter(is_table)
            .filter(|buffer| buffer.count > 1)
            .max_by_key(|buffer| buffer.has_scene());
        match (table, self.global.len()) {
            (Some(table), dimensions) if table.has_scene() || dimensions > 1 => Some(length(table)),
            (_, 1) if !self.names().any(|name| names::of_launch(name) == Some(Meaning::Width)) => {
                Some(Field::of(Meaning::PixelCount))
            }
            (Some(table), _) => Some(length(table)),
            _ => (!self.names().any(|name| names::of_launch(name) == Some(Meaning::Width)))
                .then(|| Field::of(Meaning::Width)),
        }
    }
}
