use std::collections::BTreeMap;
use std::path::Path;

use clap::ValueEnum;

use super::{BufferSpec, Given, LaunchFile, word_for};
use crate::files::{self, SaveError};

type Entry<'a> = (&'a str, Option<String>);

fn quoted(text: &str) -> String {
    toml::Value::from(text).to_string()
}

fn word(value: &impl ValueEnum) -> String {
    quoted(&word_for(value))
}

fn list(items: impl IntoIterator<Item = impl ToString>) -> String {
    format!("[{}]", items.into_iter().map(|item| item.to_string()).collect::<Vec<_>>().join(", "))
}

fn number(value: &f64) -> String {
    format!("{value:?}").trim_end_matches(".0").to_lowercase()
}

fn assignments<'a>(entries: impl IntoIterator<Item = Entry<'a>>) -> Vec<String> {
    let key = |key: &str| {
        if key.chars().all(|part| part.is_ascii_alphanumeric() || part == '_') {
            key.into()
        } else {
            quoted(key)
        }
    };
    entries.into_iter().filter_map(|(name, value)| Some(format!("{} = {}", key(name), value?))).collect()
}

impl std::fmt::Display for Given {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&match self {
            Self::Numbers(numbers) if numbers.len() == 1 => number(&numbers[0]),
            Self::Numbers(numbers) => list(numbers.iter().map(number)),
            Self::Meaning(meaning) => word(meaning),
            Self::Buffer(BufferSpec { item, count, fill, range, values, file, fields, channel }) => {
                let entries = [
                    (
                        "type",
                        item.map(|(scalar, lanes)| {
                            if lanes == 1 { format!("\"{scalar}\"") } else { format!("\"{scalar}{lanes}\"") }
                        }),
                    ),
                    ("count", count.map(|count| count.to_string())),
                    ("fill", fill.as_ref().map(word)),
                    ("range", range.map(|range| list(range.iter().map(number)))),
                    ("values", values.as_ref().map(|values| list(values.iter().map(number)))),
                    ("file", file.as_ref().map(|file| quoted(&file.name))),
                    ("fields", fields.as_ref().map(|fields| list(fields.iter().map(word)))),
                    ("channel", channel.as_ref().map(word)),
                ];
                format!("{{ {} }}", assignments(entries).join(", "))
            }
        })
    }
}

impl LaunchFile {
    /// Keeps the comments of the file that it replaces.
    pub(crate) fn save(&self, path: &Path) -> Result<(), SaveError> {
        let earlier = files::read_text(path, u32::MAX.into()).unwrap_or_default();
        files::write(path, with_comments(&self.lines(), &earlier).as_bytes())
    }

    fn lines(&self) -> Vec<String> {
        let output = &self.output;
        let mut lines = assignments([
            ("kernel", self.kernel.as_deref().map(quoted)),
            ("options", self.options.as_deref().map(quoted)),
            ("size", self.size.map(list)),
            ("local", self.local.as_ref().map(list)),
            ("global", self.global.as_ref().map(list)),
            ("scene", self.scene.as_deref().map(quoted)),
            ("mode", self.mode.as_deref().map(quoted)),
            ("colors", self.colors.as_ref().map(word)),
        ]);
        let output = assignments([
            ("buffer", output.buffer.as_deref().map(quoted)),
            ("format", output.format.as_ref().map(word)),
            ("channel", output.channel.as_ref().map(word)),
            ("channels", output.channels.map(|count| count.to_string())),
            ("order", output.order.as_ref().map(word)),
            ("rows", output.rows.as_ref().map(word)),
            ("gamma", output.gamma.map(|gamma| gamma.to_string())),
            ("holds", output.sum.map(|is_sum| quoted(if is_sum { "sum" } else { "mean" }))),
            ("white", output.white.map(|white| white.to_string())),
        ]);
        let args =
            assignments(self.args.iter().map(|(name, given)| (name.as_str(), Some(given.to_string()))));
        for (heading, section) in
            [("[output]", output), ("[args]", args)].into_iter().filter(|(_, section)| !section.is_empty())
        {
            lines.extend([String::new(), heading.into()].into_iter().chain(section));
        }
        lines
    }
}

/// Puts each comment of `earlier` back by its key. Those whose key is gone go to the end.
fn with_comments(lines: &[String], earlier: &str) -> String {
    let key_of = |code: &str| code.split('=').next().unwrap_or("").trim().to_owned();
    let (mut comments, mut above) = (BTreeMap::<String, [Vec<&str>; 2]>::new(), Vec::new());
    for line in earlier.lines() {
        let mut is_quoted = false;
        let starts_comment = |character| {
            is_quoted ^= character == '"';
            character == '#' && !is_quoted
        };
        let (code, comment) = line.split_at(line.find(starts_comment).unwrap_or(line.len()));
        let comment = Some(comment).filter(|comment| !comment.is_empty());
        if code.trim().is_empty() {
            above.extend(comment);
        } else {
            let [before, beside] = comments.entry(key_of(code)).or_default();
            before.append(&mut above);
            beside.extend(comment);
        }
    }
    let mut text = Vec::new();
    for line in lines {
        let [before, beside] = comments.remove(&key_of(line)).unwrap_or_default();
        text.extend(before.into_iter().map(String::from));
        text.push([vec![line.as_str()], beside].concat().join("  "));
    }
    text.extend(comments.into_values().flatten().flatten().chain(above).map(String::from));
    text.join("\n").trim_start().to_owned() + "\n"
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_launch_file_survives_saving_with_its_comments() {
        let text = "# Mine.\nkernel = \"a#b\"  # why\nsize = [64, 48]\nlocal = [8]\n\n[output]\nchannel = \"unorm_int8\"\n\
                    gamma = 2.2\nholds = \"sum\"\n\n[args]\n\"camera.fov\" = 1e-7\n# A table.\n\
                    curve = { type = \"float4\", count = 9, fill = \"ramp\" }\nn = \"sphere_count\"\ntint = [1, 0.5]\n";
        let launch = LaunchFile::parse(text, Path::new(".")).unwrap();
        assert_eq!(with_comments(&launch.lines(), text), text);
    }
}
