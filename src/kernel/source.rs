//! A kernel and its headers, joined into one text that remembers where each line came from.
//!
//! Drivers then never open a file, so none can serve a header from a stale cache or trip over a
//! path or an encoding, and their line numbers, however they name the file, map back to the user's.

use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use crate::files::{self, InputError};

const MAX_BYTES: u64 = 16 << 20;
const MAX_INCLUDE_DEPTH: usize = 64;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Source {
    pub(crate) text: String,
    /// The main file first. Paths are text here, as they are only shown.
    files: Vec<String>,
    /// For each line of `text`, an index into `files` and the line there.
    origins: Vec<(u32, u32)>,
    /// Every path that was read or looked for: a change to any of them may change the source.
    #[serde(skip)]
    pub(crate) watched: Vec<PathBuf>,
    /// `#include`s that only the kernel's own folder could answer: the line of `text`, and the header.
    pub(crate) found_by_folder: Vec<(u32, String)>,
}

/// A line in the user's own files.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub(crate) struct Place {
    pub(crate) file: String,
    pub(crate) line: u32,
    pub(crate) text: String,
}

impl std::fmt::Display for Place {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "{}:{}", self.file, self.line)
    }
}

type Reader<'a> = &'a dyn Fn(&Path) -> Option<Result<String, InputError>>;

impl Source {
    /// Reads `path`. Headers are looked for beside their includer, in `include_folders`, then beside `path`.
    pub(crate) fn load(path: &Path, include_folders: &[PathBuf]) -> Result<Self, InputError> {
        let read = |path: &Path| path.is_file().then(|| files::read_text(path, MAX_BYTES));
        Self::assemble(path, &files::read_text(path, MAX_BYTES)?, include_folders, &read)
    }

    /// Joins files held in memory as names and texts; the first is the main one.
    pub(crate) fn embedded(files: &[(&str, &str)]) -> Self {
        let find = |path: &Path| files.iter().find(|(name, _)| path.ends_with(name));
        let read = |path: &Path| find(path).map(|(_, text)| files::decode(text.as_bytes().to_vec()));
        let (name, text) = files[0];
        let source =
            Self::assemble(Path::new(name), text, &[], &read).expect("the tests build every embedded source");
        Self { watched: Vec::new(), ..source }
    }

    fn assemble(
        path: &Path,
        text: &str,
        include_folders: &[PathBuf],
        read: Reader<'_>,
    ) -> Result<Self, InputError> {
        let source = Self { watched: vec![path.to_owned()], ..Self::default() };
        let home = path.parent().unwrap_or(Path::new(""));
        let mut assembler =
            Assembler { source, home, include_folders, read, open: Vec::new(), spent: Vec::new() };
        assembler.add_file(path, text, false)?;
        Ok(assembler.source)
    }

    /// Where a line of `text`, counted from 1, came from.
    pub(crate) fn place(&self, line: u32) -> Option<Place> {
        let index = (line as usize).checked_sub(1)?;
        let (file, line) = *self.origins.get(index)?;
        let text = self.text.lines().nth(index)?.trim().to_owned();
        Some(Place { file: self.files[file as usize].clone(), line, text })
    }

    /// With lines in front that belong to no file.
    pub(crate) fn with_prelude(&self, prelude: &str) -> Self {
        let origins = prelude.lines().map(|_| (0, 1)).chain(self.origins.iter().copied()).collect();
        Self { text: format!("{prelude}\n{}", self.text), origins, ..self.clone() }
    }

    /// Whether a header is named by a macro, which only the compiler can resolve.
    pub(crate) fn has_computed_include(&self) -> bool {
        let lines = split_directives(&self.text);
        lines
            .iter()
            .filter_map(Line::directive)
            .any(|(keyword, name)| keyword == "include" && !name.starts_with(['"', '<']))
    }

    /// The main file's path.
    pub(crate) fn name(&self) -> &str {
        self.files.first().map_or("", String::as_str)
    }

    pub(crate) fn fingerprint(&self) -> u64 {
        xxhash_rust::xxh3::xxh3_64(self.text.as_bytes())
    }
}

struct Assembler<'a> {
    source: Source,
    home: &'a Path,
    include_folders: &'a [PathBuf],
    read: Reader<'a>,
    /// The chain of files being included.
    open: Vec<PathBuf>,
    /// Guarded headers that are certainly in already, so that a web of includes stays small.
    spent: Vec<PathBuf>,
}

impl Assembler<'_> {
    fn add_file(&mut self, path: &Path, text: &str, is_conditional: bool) -> Result<(), InputError> {
        let identity = path.canonicalize().unwrap_or_else(|_| path.to_owned());
        // In a cycle, the file's guard would leave nothing of it.
        if self.open.contains(&identity) || self.spent.contains(&identity) {
            return Ok(());
        }
        let shown = path.to_string_lossy().into_owned();
        let file = self.source.files.iter().position(|known| *known == shown).unwrap_or_else(|| {
            self.source.files.push(shown);
            self.source.files.len() - 1
        }) as u32;

        let lines = split_directives(text);
        let has_guard = has_include_guard(&lines);
        let is_once = lines.iter().any(|line| line.directive() == Some(("pragma", "once")));
        if (has_guard || is_once) && !is_conditional {
            self.spent.push(identity.clone());
        }
        if is_once {
            let guard = format!("RAYDIFF_ONCE_{:x}", xxhash_rust::xxh3::xxh3_64(text.as_bytes()));
            self.add_line(&format!("#ifndef {guard}"), file, 1);
            self.add_line(&format!("#define {guard}"), file, 1);
        }
        self.open.push(identity);
        let mut nesting = -i32::from(has_guard);
        for (number, line) in (1..).zip(&lines) {
            let is_replaced = match line.directive() {
                Some(("include", argument)) => self
                    .include(path, argument, is_conditional || nesting > 0, (file, number))
                    .map_err(|error| {
                        InputError { line: error.line.or(Some(number as usize)), ..error }.in_file(path)
                    })?,
                // `#line` would spoil the map from the driver's lines to the user's.
                Some(("pragma", "once") | ("line", _)) => true,
                Some((keyword, _)) => {
                    nesting += i32::from(keyword.starts_with("if")) - i32::from(keyword == "endif");
                    false
                }
                None => false,
            };
            if is_replaced {
                self.add_line(line.comment_edges, file, number);
            } else {
                self.add_line(line.text, file, number);
            }
        }
        self.open.pop();
        if is_once {
            self.add_line("#endif", file, lines.len() as u32);
        }
        Ok(())
    }

    /// Returns whether the header was found. If not, the line stays, and the compiler judges whether it matters.
    fn include(
        &mut self,
        from: &Path,
        argument: &str,
        is_conditional: bool,
        at: (u32, u32),
    ) -> Result<bool, InputError> {
        let Some(name) = argument.strip_prefix(['"', '<']).and_then(|rest| rest.split(['"', '>']).next())
        else {
            return Ok(false);
        };
        let name = name.replace('\\', "/");
        // A compiler is given the main file as a string, so it knows only a header's folder.
        let beside = from.parent().filter(|_| self.open.len() > 1);
        let usual =
            beside.into_iter().chain(self.include_folders.iter().map(PathBuf::as_path)).map(|f| (f, false));
        // Hosts often run from a folder above the kernel's, and name headers from there.
        let above = name.contains('/').then(|| (1..=3).map(|levels| self.home.join("../".repeat(levels))));
        let above: Vec<PathBuf> = above.into_iter().flatten().collect();
        let lucky =
            [self.home].into_iter().chain(above.iter().map(PathBuf::as_path)).map(|folder| (folder, true));
        for (folder, is_by_folder) in usual.chain(lucky) {
            let path: PathBuf = folder.join(&name).components().collect();
            if !self.source.watched.contains(&path) {
                self.source.watched.push(path.clone());
            }
            let Some(text) = (self.read)(&path).transpose()? else { continue };
            if self.open.len() >= MAX_INCLUDE_DEPTH {
                return Err(InputError::new(format!(
                    "includes nest deeper than the limit of {MAX_INCLUDE_DEPTH}"
                )));
            }
            if (self.source.text.len() + text.len()) as u64 > MAX_BYTES {
                return Err(InputError::new(format!(
                    "with its headers, is over the limit of {} MiB",
                    MAX_BYTES >> 20
                )));
            }
            self.add_line(&format!("// #include \"{}\"", name.replace("*/", "* /")), at.0, at.1);
            if is_by_folder && Path::new(&name).is_relative() {
                self.source.found_by_folder.push((self.source.origins.len() as u32, name));
            }
            self.add_file(&path, &text, is_conditional)?;
            return Ok(true);
        }
        Ok(false)
    }

    fn add_line(&mut self, text: &str, file: u32, number: u32) {
        self.source.text.extend([text, "\n"]);
        self.source.origins.push((file, number));
    }
}

struct Line<'a> {
    text: &'a str,
    /// The line without comments, if it is a directive.
    code: Option<String>,
    /// What must stay of a directive that is taken out: the start of a comment that runs on.
    comment_edges: &'static str,
    is_blank: bool,
}

impl Line<'_> {
    /// The keyword after `#`, and the rest.
    fn directive(&self) -> Option<(&str, &str)> {
        let rest = self.code.as_ref()?.trim().strip_prefix('#')?.trim_start();
        let (keyword, argument) =
            rest.split_at(rest.find(|c: char| !c.is_ascii_alphabetic()).unwrap_or(rest.len()));
        Some((keyword, argument.trim()))
    }
}

fn split_directives(text: &str) -> Vec<Line<'_>> {
    let mut in_comment = false;
    let split = |text| {
        let began_in_comment = in_comment;
        let code = strip_comments(text, &mut in_comment);
        let is_directive = !began_in_comment && code.trim_start().starts_with('#');
        Line {
            text,
            is_blank: code.trim().is_empty(),
            code: is_directive.then_some(code),
            comment_edges: if in_comment { "/*" } else { "" },
        }
    };
    text.lines().map(split).collect()
}

/// One line without its comments. `in_comment` carries a block comment from line to line.
pub(super) fn strip_comments(line: &str, in_comment: &mut bool) -> String {
    let mut code = String::with_capacity(line.len());
    let mut quote = None;
    let mut characters = line.chars().peekable();
    while let Some(character) = characters.next() {
        if *in_comment {
            *in_comment = !(character == '*' && characters.next_if_eq(&'/').is_some());
            continue;
        }
        match (quote, character) {
            (None, '/') if characters.next_if_eq(&'/').is_some() => break,
            (None, '/') if characters.next_if_eq(&'*').is_some() => {
                *in_comment = true;
                code.push(' ');
                continue;
            }
            (None, '"' | '\'') => quote = Some(character),
            (Some(_), '\\') => {
                code.push(character);
                code.extend(characters.next());
                continue;
            }
            (Some(opening), _) if opening == character => quote = None,
            _ => {}
        }
        code.push(character);
    }
    code
}

/// Whether all of a file is within one `#ifndef X`, `#define X` … `#endif`.
fn has_include_guard(lines: &[Line<'_>]) -> bool {
    let directives: Vec<(&str, &str)> = lines.iter().filter_map(Line::directive).collect();
    let [("ifndef", guard), ("define", defined), inner @ .., ("endif", _)] = directives.as_slice() else {
        return false;
    };
    let mut code = lines.iter().filter(|line| !line.is_blank);
    let is_enclosed = [code.next(), code.next_back()].iter().flatten().all(|line| line.directive().is_some());
    let mut nesting = 0;
    is_enclosed
        && defined.split_whitespace().next() == Some(guard)
        && inner.iter().all(|(keyword, _)| {
            nesting += i32::from(keyword.starts_with("if")) - i32::from(*keyword == "endif");
            nesting >= i32::from(keyword.starts_with("el"))
        })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_map_back_through_includes() {
        let source = Source::embedded(&[
            ("main.cl", "/*\n#include \"a.h\"\n*/\n#include \"a.h\" // why\n#include <a.h>\nint last;\n"),
            ("a.h", "#ifndef A\n#define A\n#include \"main.cl\"\nint first;\n#endif\n"),
        ]);
        let place_of = |wanted: &str| {
            let found: Vec<u32> =
                (1..).zip(source.text.lines()).filter(|(_, l)| *l == wanted).map(|l| l.0).collect();
            assert_eq!(found.len(), 1, "{}", source.text);
            source.place(found[0]).map(|place| (place.file, place.line))
        };
        assert_eq!(place_of("int first;"), Some(("a.h".into(), 4)));
        assert_eq!(place_of("int last;"), Some(("main.cl".into(), 6)));
    }

    #[test]
    fn a_header_first_met_in_a_dead_branch_still_comes_in() {
        let main = "#if 0\n#include \"a.h\"\n#include \"absent.h\"\n#endif\n#include \"a.h\"\n";
        let source = Source::embedded(&[("main.cl", main), ("a.h", "#pragma once\nint a;\n")]);
        assert_eq!(source.text.matches("int a;").count(), 2);
        assert!(source.text.contains("\n#include \"absent.h\"\n"));
    }
}
