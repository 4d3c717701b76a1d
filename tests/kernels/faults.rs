//! Each faulty kernel gets its code, and its corrected twin is passed.

use std::fs;
use std::path::PathBuf;

use crate::support::ROOT;
use crate::{check, find, on_all_drivers};

fn entries(folder: &str) -> Vec<PathBuf> {
    let mut paths: Vec<PathBuf> =
        fs::read_dir(format!("{ROOT}/tests/{folder}")).unwrap().map(|entry| entry.unwrap().path()).collect();
    paths.sort();
    paths
}

#[test]
fn each_fault_is_named() {
    let Some(sandbox) = on_all_drivers() else { return };
    assert_eq!(entries("faults").len(), 30);
    for folder in entries("faults") {
        let case: toml::Table = fs::read_to_string(folder.join("case.toml")).unwrap().parse().unwrap();
        let code = case["code"].as_str().unwrap();
        let limit = if code == "timeout" { "--timeout 3" } else { "" };
        let (status, findings) = check(&sandbox, &format!("{:?} {limit}", folder.join("faulty.cl")));
        let is_note = find(&findings, code)["severity"] == "note";
        assert_eq!(is_note, ["double-precision", "include-path"].contains(&code), "{folder:?}");
        assert_eq!(status, i32::from(!is_note), "{folder:?}: {findings:#?}");
    }
}

#[test]
fn each_corrected_twin_passes() {
    let Some(sandbox) = on_all_drivers() else { return };
    for folder in entries("faults") {
        let (status, findings) = check(&sandbox, &format!("{:?}", folder.join("fixed.cl")));
        assert_eq!(status, 0, "{folder:?}: {findings:#?}");
        // Every twin draws a pattern, so one colour would mean a wrong guess.
        sandbox.run(&format!("render {:?} -d pocl -o twin.png", folder.join("fixed.cl"))).expect_status(0);
        let picture = sandbox.png("twin.png");
        assert!(picture.pixels.iter().any(|pixel| *pixel != picture.pixels[0]), "{folder:?}");
    }
}

#[test]
fn a_disguise_hides_no_fault_and_raises_no_alarm() {
    let Some(sandbox) = on_all_drivers() else { return };
    for kernel in entries("disguised").into_iter().filter(|path| path.extension().unwrap() == "cl") {
        let code = kernel.file_name().unwrap().to_str().unwrap().split('.').next().unwrap();
        let options = if code == "fast-math" { "-I . -cl-fast-relaxed-math" } else { "-I ." };
        let run = |fault: u8| {
            check(&sandbox, &format!("{kernel:?} --size 32x32 --options '{options} -DFAULT={fault}'"))
        };
        find(&run(1).1, code);
        let (status, findings) = run(0);
        assert!(
            status == 0 && findings.iter().all(|finding| finding["code"] != code || code == "devices-differ"),
            "{kernel:?}: {findings:#?}"
        );
    }
}

#[test]
fn correct_code_that_looks_suspicious_passes() {
    let Some(sandbox) = on_all_drivers() else { return };
    assert_eq!(check(&sandbox, &format!("'{ROOT}/tests/kernels/innocent.cl' --size 16x16")), (0, Vec::new()));
}

#[test]
fn a_mere_warning_does_not_take_the_blame_for_a_failure() {
    let Some(sandbox) = on_all_drivers() else { return };
    let helper = "typedef struct { int left; } Node;\ninline int next(global Node *nodes) { return nodes[nodes[1].left].left; }";
    sandbox.write(
        "k.cl",
        format!("{helper}\nkernel void k(global int *out, global Node *nodes) {{ out[0] = next(nodes); }}"),
    );
    let (_, findings) = check(&sandbox, "k.cl");
    assert_eq!(findings[0]["code"], "unbound-argument");
    assert_eq!(find(&findings, "inline-linkage")["severity"], "warning");
}

#[test]
fn the_examples_that_are_meant_to_be_right_pass() {
    let Some(sandbox) = on_all_drivers() else { return };
    sandbox.run("examples .").expect_status(0);
    for example in ["first_tracer.cl", "soft_shadows.cl --size 32x18", "ripples.cl", "vector_add.cl"] {
        let (status, findings) = check(&sandbox, example);
        assert_eq!(status, 0, "{example}: {findings:#?}");
    }
}

#[test]
fn the_manual_explains_every_code() {
    let [manual, source] = ["docs/findings.md", "src/check/finding.rs"]
        .map(|page| fs::read_to_string(format!("{ROOT}/{page}")).unwrap());
    let variants = source.split("enum Code {").nth(1).unwrap().split('}').next().unwrap();
    let explained = manual.replace('-', "");
    for variant in variants.split(',').map(str::trim).filter(|variant| !variant.is_empty()) {
        assert!(explained.contains(&format!("`{}`", variant.to_lowercase())), "{variant}");
    }
}
