use serde_json::json;

use crate::support::{Intel, Pocl, Sandbox, assert_contains};

const FAST_ON_INTEL: &str = "compare field --size 48x27 --spp 4 --math fast --device cpu --device intel";

#[test]
fn a_trace_names_the_first_value_that_differs() {
    let Some(sandbox) = Sandbox::with(&[Intel]) else { return };
    let json = sandbox.run(&format!("{FAST_ON_INTEL} --trace worst --json")).expect_status(1).json();
    let trace = &json["trace"];
    assert_eq!(trace["pixel"], json["results"][1]["worst_pixel"]);
    assert!(trace["first_differing_sample"].as_u64().unwrap() < 4);
    assert_eq!(trace["reproduced"][0], true);
    // The camera ray is normalised with `native_rsqrt`; nothing before it is approximate.
    let first = &trace["first_difference"];
    assert_eq!((&first["bounce"], &first["name"]), (&json!(0), &json!("direction")), "{trace:#}");
    assert_ne!(first["values"][0], first["values"][1]);

    let [x, y] = [0, 1].map(|axis| &trace["pixel"][axis]);
    let text = sandbox.run(&format!("{FAST_ON_INTEL} --trace {x},{y}")).expect_status(1).stdout;
    let marked: Vec<_> = text.lines().filter(|line| line.ends_with("<< first difference")).collect();
    assert_eq!(marked.len(), 1, "{text}");
    assert_contains(marked[0], first["values"][1].as_str().unwrap());
    for name in ["sphere", "distance", "normal", "new direction", "throughput"] {
        assert_contains(&text, name);
    }
}

#[test]
fn an_exact_trace_reproduces_the_pixel_and_finds_nothing() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let compare = "compare cornell --size 8x8 --spp 300 --device pocl --trace 4,6 --json";
    let trace = sandbox.run(compare).expect_status(0).json()["trace"].take();
    assert_eq!((&trace["reproduced"], &trace["first_difference"]), (&json!([true, true]), &json!(null)));
    assert!(trace["path"].as_array().unwrap().len() > 8);
}

#[test]
fn a_reports_command_reproduces_its_verdict() {
    let Some(sandbox) = Sandbox::with(&[Intel]) else { return };
    let options = "--seed 7 --depth 3 --camera 9,3,-4,0,0.5,0 --options '-DA=1 -DB=2' --tolerance 2";
    let compared = sandbox.run(&format!("{FAST_ON_INTEL} {options} --report report.md --json"));
    let result = compared.expect_status(1).json()["results"][1].take();
    let report = sandbox.text("report.md");
    for part in ["Different from CPU path: Intel", "Intel(R) OpenCL", "Build log: Intel", "-DA=1 -DB=2"] {
        assert_contains(&report, part);
    }
    let command = report.lines().find(|line| line.starts_with("raydiff compare")).unwrap();
    let again = sandbox.shell(&format!("{command} --json")).expect_status(1).json()["results"][1].take();
    for key in ["differing_pixels", "tolerated_pixels", "rms_difference", "worst_pixel"] {
        assert_eq!(again[key], result[key], "{key}");
    }
}

#[test]
fn text_from_files_and_drivers_stays_text_in_a_report() {
    let sandbox = Sandbox::new();
    let log = r#"log_of("```\n# heading\n", 1)"#;
    let Some(()) = sandbox.add_faulty_driver("<b>Bold", "clGetProgramBuildInfo", log) else { return };
    sandbox.write("[a](b) it's.toml", "sky.color = [1, 1, 1]");
    sandbox.run(r#"compare "[a](b) it's.toml" --size 4x4 --report report.md"#).expect_status(0);
    let report = sandbox.text("report.md");
    assert_contains(&report, r"## raydiff: \[a\](b) it's.toml");
    assert_contains(&report, "| &lt;b&gt;Bold");
    assert_contains(&report, "\n```\n# heading\n````\n");
    let command = report.lines().find(|line| line.starts_with("raydiff compare")).unwrap();
    sandbox.shell(command).expect_status(0);
}
