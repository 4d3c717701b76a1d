//! Five bug reports, each of which must end in a right and readable answer.

use crate::support::{Intel, Pocl, ROOT, Sandbox, assert_contains};
use crate::{check, find, on_all_drivers};

fn fault(name: &str) -> String {
    format!("'{ROOT}/tests/faults/{name}'")
}

#[test]
fn a_tracer_draws_on_one_vendor_only() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    sandbox.run("examples .").expect_status(0);
    let (_, told) = check(&sandbox, "first_tracer_faulty.cl");
    assert_eq!(find(&told, "image-channel-type")["severity"], "error");

    std::fs::remove_file(sandbox.path("first_tracer_faulty.launch.toml")).unwrap();
    let (status, findings) = check(&sandbox, "first_tracer_faulty.cl --scene overlap");
    assert_eq!(status, 1);
    let image = find(&findings, "image-channel-type");
    for part in ["CL_SIGNED_INT8", "CL_UNSIGNED_INT8 is not one of them", "which does your host create"] {
        assert_contains(image["message"].as_str().unwrap(), part);
    }
    let line = sandbox
        .text("first_tracer_faulty.cl")
        .lines()
        .position(|line| line.contains("write_imagei"))
        .unwrap()
        + 1;
    assert_eq!((&image["file"], &image["line"]), (&"first_tracer_faulty.cl".into(), &line.into()));
    assert_eq!(find(&findings, "alpha-zero")["pixels"], 640 * 360);
    assert_eq!(find(&findings, "include-path")["severity"], "note");
}

#[test]
fn a_driver_update_crashes_every_program_and_a_block_size_of_18_breaks_a_kernel() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(()) = sandbox.add_faulty_driver("updated", "clGetPlatformIDs", "crash()") else { return };
    let (_, findings) =
        check(&sandbox, &format!("{} --local 18x18", fault("local-size-not-dividing/fixed.cl")));
    assert_contains(&find(&findings, "broken-driver").to_string(), "clGetPlatformIDs");
    let group = find(&findings, "work-group-size");
    assert_contains(group["message"].as_str().unwrap(), "18x18 does not divide the range of 64x48");
    assert_contains(group["fix"].as_str().unwrap(), "16x16");
}

#[test]
fn a_mistyped_option_leaves_the_output_as_it_was() {
    let Some(sandbox) = on_all_drivers() else { return };
    let (status, findings) =
        check(&sandbox, &format!("{} --options cl.std.CL1.2", fault("alpha-zero/fixed.cl")));
    assert_eq!((status, findings.len()), (1, 1), "{findings:#?}");
    assert_contains(find(&findings, "build-option")["fix"].as_str().unwrap(), "`-cl-std=CL1.2`");
}

#[test]
fn a_masked_pointer_works_only_where_buffers_are_well_aligned() {
    let Some(sandbox) = on_all_drivers() else { return };
    for (integer, code) in [("int", "pointer-truncation"), ("uintptr_t", "misaligned-access")] {
        let start = format!("(__global const float *)(({integer})(in + 1) & ~255)");
        sandbox.write("mask.cl", format!("kernel void copy(global const float *in, global float *out) {{\n out[get_global_id(0)] = ({start})[get_global_id(0)];\n}}"));
        let (_, findings) = check(&sandbox, "mask.cl");
        assert_eq!(findings[0]["code"], code, "{findings:#?}");
        for label in ["guaranteed alignment", "PoCL 128 bytes", "Intel 128 bytes", "Oclgrind"] {
            assert_contains(&findings[0]["evidence"].to_string(), label);
        }
    }
}

#[test]
fn an_oversized_image_and_too_many_constants_are_caught_before_the_call() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    let (_, findings) = check(&sandbox, &format!("{} --size 100000x2", fault("image-too-large/faulty.cl")));
    assert_eq!((find(&findings, "image-limit")["severity"].as_str(), findings.len()), (Some("error"), 1));
    let (_, findings) = check(&sandbox, &format!("{} -d pocl", fault("constant-buffer-too-large/faulty.cl")));
    assert_contains(
        find(&findings, "constant-limit")["message"].as_str().unwrap(),
        "160 KiB, over the 64 KiB",
    );
}

#[test]
fn a_check_that_could_not_run_is_said() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let finished = sandbox.run(&format!("check {}", fault("alpha-zero/fixed.cl"))).expect_status(0);
    ["Not checked:", "install `oclgrind`", "not compared"]
        .into_iter()
        .for_each(|part| assert_contains(&finished.stdout, part));
    sandbox.run("check field").expect_refusal(&["takes a kernel"]);
}
