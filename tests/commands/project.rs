//! The project keeps to what its documents say.

use std::collections::BTreeSet;
use std::fs;
use std::path::{Path, PathBuf};

use crate::support::{Pocl, ROOT, Sandbox, code_blocks};

/// Each module may import only those before it. docs/architecture.md says why.
const LAYERS: [&str; 17] = [
    "words", "files", "scene", "kernel", "job", "capture", "cpu", "opencl", "device", "compare", "lineup",
    "bench", "document", "check", "export", "cli", "app",
];

fn files_under(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| files_under(&entry.unwrap().path())).collect(),
        Err(_) => vec![path.to_owned()],
    }
}

/// Each source file but `main.rs`, with its layer and its code without comments or unit tests.
fn sources() -> Vec<(PathBuf, String, String)> {
    let source = Path::new(ROOT).join("src");
    let describe = |path: PathBuf| {
        let top = path.strip_prefix(&source).unwrap().iter().next().unwrap();
        let layer = top.to_str().unwrap().trim_end_matches(".rs").to_owned();
        let text = fs::read_to_string(&path).unwrap();
        let text = text.split("#[cfg(test)]\nmod tests {").next().unwrap();
        let code: Vec<_> = text.lines().filter(|line| !line.trim_start().starts_with("//")).collect();
        (path, layer, code.join("\n"))
    };
    files_under(&source).into_iter().map(describe).filter(|(_, layer, _)| layer != "main").collect()
}

/// The names that follow `root::`, those in `root::{a, b::c}` included.
fn names_under<'a>(root: &str, code: &'a str) -> BTreeSet<&'a str> {
    let is_name = |character: char| character.is_alphanumeric() || character == '_';
    let first_name = |text: &'a str| text.trim_start().split(|character| !is_name(character)).next().unwrap();
    let (prefix, mut names) = (format!("{root}::"), BTreeSet::new());
    for (at, _) in code.match_indices(&prefix).filter(|(at, _)| !code[..*at].ends_with(is_name)) {
        let (rest, mut depth) = (&code[at + prefix.len()..], 0);
        names.insert(first_name(rest));
        for (at, character) in rest.char_indices() {
            depth += i32::from(character == '{') - i32::from(character == '}');
            match character {
                _ if depth == 0 => break,
                '{' | ',' if depth == 1 => _ = names.insert(first_name(&rest[at + 1..])),
                _ => {}
            }
        }
    }
    names.remove("");
    names
}

#[test]
fn imports_point_one_way() {
    let sample = "use crate::{a::{x, y}, b};\nfn f() { crate::c::z(); not_crate::d }";
    assert_eq!(names_under("crate", sample), ["a", "b", "c"].into());
    let rank = |layer: &str| LAYERS.iter().position(|known| *known == layer).expect(layer);
    for (path, layer, code) in sources() {
        for imported in names_under("crate", &code) {
            assert!(rank(imported) <= rank(&layer), "{} imports `{imported}`", path.display());
        }
    }
}

#[test]
fn only_the_window_knows_egui_and_only_one_module_calls_opencl() {
    let owners =
        [("egui", "app"), ("eframe", "app"), ("rfd", "app"), ("ocl", "opencl"), ("libloading", "opencl")];
    for (library, owner) in owners {
        let users = sources().into_iter().filter(|(.., code)| !names_under(library, code).is_empty());
        assert_eq!(
            users.map(|(_, layer, _)| layer).collect::<BTreeSet<_>>(),
            [owner.to_owned()].into(),
            "{library}"
        );
    }
}

#[test]
fn drivers_are_reached_only_from_inside_a_worker() {
    let callers = sources()
        .into_iter()
        .filter(|(_, layer, code)| layer != "opencl" && names_under("crate", code).contains("opencl"));
    assert_eq!(
        callers.map(|(path, ..)| path).collect::<Vec<_>>(),
        [Path::new(ROOT).join("src/device/serve.rs")]
    );
}

#[test]
fn the_readmes_commands_work() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let script = code_blocks("README.md", "sh").concat();
    assert!(
        script.lines().count() > 3 && script.lines().all(|line| line.starts_with("raydiff ")),
        "{script}"
    );
    for command in script.lines() {
        sandbox.shell(command).expect_status(0);
        if let Some(output) = command.split(" -o ").nth(1) {
            assert!(
                sandbox.png(output).pixels.windows(2).any(|pair| pair[0] != pair[1]),
                "{output} is blank"
            );
        }
    }
}
