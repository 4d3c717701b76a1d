use serde_json::json;

use crate::support::{Exr, Pocl, ROOT, Sandbox, assert_contains};

const SETTINGS: &str = "--size 30x20 --spp 3 --depth 4 --seed 9 --camera 8,3,5,0,0.5,0";

/// A capture of `field`, changed by `edit` and saved as `edited.exr`.
fn edited_capture(sandbox: &Sandbox, edit: impl FnOnce(&mut Exr)) {
    let mut capture = sandbox.render(&format!("field --device cpu {SETTINGS}"));
    edit(&mut capture);
    capture.write(&sandbox.path("edited.exr"));
}

#[test]
fn a_capture_records_how_it_was_made_and_another_machine_adopts_that() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let capture = sandbox.render(&format!("field --device pocl {SETTINGS}"));
    assert_eq!(capture.record("format"), 1);
    assert_eq!(capture.record("device")["platform"], "Portable Computing Language");
    assert_ne!(capture.record("device")["driver"], "");
    assert_eq!(capture.record("subject")["scene"], "field");
    assert_eq!(capture.record("settings")["camera"]["from"], json!([8.0, 3.0, 5.0]));
    assert!(capture.record("timing")["kernel_ms"].as_f64().unwrap() > 0.0);
    assert!(capture.record("build")["log"].is_string());

    let elsewhere = Sandbox::new();
    std::fs::copy(sandbox.path("rendered.exr"), elsewhere.path("there.exr")).unwrap();
    for arguments in ["there.exr", "field --device there.exr", "--device cpu --device there.exr"] {
        let json = elsewhere.run(&format!("compare {arguments} --json")).expect_status(0).json();
        assert_eq!((&json["results"][0]["spp"], &json["results"][1]["spp"]), (&json!(3), &json!(3)));
    }
    assert!(elsewhere.render("there.exr --device cpu").has_same_bits(&capture));
}

#[test]
fn a_capture_carries_a_scene_that_is_not_built_in() {
    let sandbox = Sandbox::new();
    sandbox.write("mine.csv", "x,y,z,radius\n0,0,0,1\n2,0,0,0.5\n");
    sandbox.render("mine.csv --device cpu --size 20x10 --spp 2");
    std::fs::remove_file(sandbox.path("mine.csv")).unwrap();
    assert_contains(&sandbox.run("compare rendered.exr").expect_status(0).stdout, "mine.csv, 20x10");
}

#[test]
fn a_different_scene_or_setting_is_said_and_not_diffed() {
    let sandbox = Sandbox::new();
    edited_capture(&sandbox, |_| {});
    for (arguments, cause) in [
        ("cornell", "different scene (field)"),
        ("--size 20x30", "size is 30x20, not 20x30"),
        ("--spp 4", "sample count is 3, not 4"),
        ("--mode flat", "mode is path, not flat"),
        ("--camera 1,2,3,0,0,0", "different camera"),
    ] {
        let json =
            sandbox.run(&format!("compare {arguments} -d cpu -d edited.exr --json")).expect_status(1).json();
        assert_contains(json["results"][1]["error"].as_str().unwrap(), cause);
        assert_eq!(json["results"][1]["differing_pixels"], json!(null));
    }
}

#[test]
fn planted_pixels_are_counted_and_nan_apart() {
    let sandbox = Sandbox::new();
    edited_capture(&sandbox, |capture| {
        capture.at_mut(1, 1)[0] = capture.at(1, 1)[0].next_up();
        *capture.at_mut(5, 2) = [0.0; 3];
        capture.at_mut(29, 19)[1] = f32::NAN;
        capture.at_mut(0, 19)[2] = f32::INFINITY;
    });
    for (options, differing) in [("", 4), ("--tolerance 1", 3), ("--tolerance 255", 2)] {
        let json =
            sandbox.run(&format!("compare -d cpu -d edited.exr --json {options}")).expect_status(1).json();
        let counts =
            ["differing_pixels", "nan_pixels", "infinite_pixels"].map(|key| &json["results"][1][key]);
        assert_eq!(counts, [differing, 1, 1], "{options}");
    }
}

#[test]
fn another_programs_exr_is_compared_by_its_pixels() {
    let sandbox = Sandbox::new();
    edited_capture(&sandbox, |capture| capture.header.clear());
    sandbox.run(&format!("compare field --device edited.exr {SETTINGS}")).expect_status(0);
    sandbox.run("compare field --device edited.exr --spp 1").expect_status(1);
}

#[test]
fn a_captures_build_options_never_reach_a_compiler() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    edited_capture(&sandbox, |capture| {
        capture.header.insert("raydiff.build".into(), r#"{"options": "-D__kernel=oops"}"#.into());
    });
    sandbox.run("compare edited.exr --device pocl").expect_status(0);
}

#[test]
fn damaged_and_newer_captures_are_refused_with_the_cause() {
    let sandbox = Sandbox::new();
    let refused = |cause| sandbox.run("compare edited.exr").expect_refusal(&["edited.exr", cause]);
    for (name, from, to, cause) in [
        ("raydiff.format", "1", "99", "format 99"),
        ("raydiff.settings", "\"spp\":3", "\"spp\":0", "0 samples"),
        ("raydiff.device", "{", "", "damaged `raydiff.device`"),
    ] {
        edited_capture(&sandbox, |capture| {
            capture.header.insert(name.into(), capture.header[name].replacen(from, to, 1));
        });
        refused(cause);
    }
    let whole = std::fs::read(sandbox.path("rendered.exr")).unwrap();
    for bytes in [&[][..], b"P6 1 1 255", &whole[..100], &whole[..whole.len() - 10]] {
        sandbox.write("edited.exr", bytes);
        refused("not a readable OpenEXR file");
    }
}

#[test]
fn the_cpu_path_draws_the_recording_from_nvidia_bit_for_bit() {
    let recording = Exr::read(format!("{ROOT}/assets/captures/nvidia.exr").as_ref());
    assert_eq!(recording.record("device")["platform"], "NVIDIA CUDA");
    assert!(Sandbox::new().render("sample.exr --device cpu").has_same_bits(&recording));
}
