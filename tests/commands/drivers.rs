//! Finding drivers and choosing devices.

use serde_json::Value;

use crate::support::{Driver, Finished, Intel, Oclgrind, Pocl, Running, Sandbox, assert_contains};

const POCL: &str = "Portable Computing Language";
const INTEL: &str = "Intel(R) OpenCL";

/// The OpenCL platforms in the output of `devices --json`.
fn platforms(listed: Finished) -> Vec<String> {
    let json = listed.expect_status(0).json();
    let devices = json["devices"].as_array().unwrap().iter().filter(|device| device["id"] != "cpu");
    devices.map(|device| device["platform"].as_str().unwrap().to_owned()).collect()
}

fn rendered_by(sandbox: &Sandbox, device: &str) -> Value {
    let render = format!("render overlap --size 4x4 --spp 1 -o out.png --json --device '{device}'");
    sandbox.run(&render).expect_status(0).json()
}

#[test]
fn drivers_that_hide_each_other_in_one_process_are_all_listed() {
    let Some(sandbox) = Sandbox::with(&Driver::ALL) else { return };
    assert_eq!(platforms(sandbox.run("devices --json")), [INTEL, "Oclgrind", POCL]);
    let table = sandbox.run("devices").expect_status(0).stdout;
    ["0:0", "1:0", "2:0", "cpu", INTEL, POCL].iter().for_each(|part| assert_contains(&table, part));
    assert!(!table.contains("problem"), "{table}");
}

#[test]
fn a_device_is_chosen_by_id_platform_vendor_or_name() {
    let Some(sandbox) = Sandbox::with(&Driver::ALL) else { return };
    let choices = [("2:0", POCL), ("PoCL", POCL), ("portable", POCL), ("INTEL", INTEL), ("auto", INTEL)];
    for (wanted, platform) in choices.into_iter().chain([("simulator", "Oclgrind")]) {
        assert_eq!(rendered_by(&sandbox, wanted)["platform"], platform, "{wanted}");
    }
    sandbox.run("render -o out.png --device voodoo").expect_refusal(&["`voodoo`", "cpu", "0:0", INTEL, POCL]);
}

#[test]
fn compare_takes_the_cpu_path_and_every_real_device_by_default() {
    let Some(sandbox) = Sandbox::with(&Driver::ALL) else { return };
    let json = sandbox.run("compare --size 8x8 --spp 1 --json").expect_status(0).json();
    let compared: Vec<_> =
        json["results"].as_array().unwrap().iter().map(|result| &result["platform"]).collect();
    assert_eq!(compared, ["raydiff", INTEL, POCL]);
}

#[test]
fn the_loaders_variables_are_honoured_and_no_device_is_listed_twice() {
    let (Some(sandbox), Some(intel)) = (Sandbox::with(&[Pocl, Oclgrind]), Intel.library()) else { return };
    let listed = |variables: &[(&str, &str)]| platforms(sandbox.run_with(variables, "devices --json"));
    let pocl = Pocl.library().unwrap();
    assert_eq!(listed(&[("OCL_ICD_VENDORS", "../vendors/pocl.icd")]), [POCL]);
    assert_eq!(listed(&[("OCL_ICD_VENDORS", &intel)]), [INTEL]);
    let other_names = format!("libpocl.so.2:{intel}:{pocl}");
    assert_eq!(listed(&[("OCL_ICD_FILENAMES", &other_names)]), ["Oclgrind", POCL, INTEL]);
}

#[test]
fn an_unregistered_oclgrind_is_found_unless_the_vendors_are_chosen() {
    let (Some(sandbox), Some(_)) = (Sandbox::with(&[Pocl]), Oclgrind.library()) else { return };
    assert_eq!(platforms(sandbox.run("devices --json")), [POCL]);
    let mut command = sandbox.command("devices --json");
    command.env_remove("OCL_ICD_VENDORS").env("OPENCL_VENDOR_PATH", sandbox.path("../vendors"));
    let mut found = platforms(Running::start(&mut command).finish());
    found.retain(|platform| !platform.starts_with("NVIDIA"));
    assert_eq!(found, [POCL, "Oclgrind"]);
}

#[test]
fn with_no_driver_or_no_loader_the_cpu_path_draws_and_the_cure_is_named() {
    let Some(with_driver) = Sandbox::with(&[Pocl]) else { return };
    let no_loader = [("RAYDIFF_OPENCL_LOADER", "libAbsent.so.1")];
    for (sandbox, variables, cure) in
        [(&with_driver, &no_loader[..], "ocl-icd-libopencl1"), (&Sandbox::new(), &[], "pocl-opencl-icd")]
    {
        let listed = sandbox.run_with(variables, "devices --json").expect_status(0).json();
        assert_contains(listed["problems"][0]["message"].as_str().unwrap(), cure);
        let rendered = sandbox.run_with(variables, "render --size 8x8 -o out.png --json").expect_status(0);
        assert_eq!(rendered.json()["device"], "CPU path");
        assert_contains(&rendered.stderr, cure);
        sandbox.run_with(variables, "compare --size 8x8").expect_refusal(&[cure, "nothing to compare"]);
    }
}

#[test]
fn the_binary_starts_without_any_opencl_library() {
    let needed = Sandbox::new().shell("ldd $(command -v raydiff)").expect_status(0).stdout;
    assert!(needed.contains("libc.so") && !needed.contains("OpenCL"), "{needed}");
}

#[test]
fn a_workers_log_reaches_the_parents() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let command = "render --device pocl --size 4x4 --spp 1 -o out.png --json";
    let rendered = sandbox.run_with(&[("RUST_LOG", "raydiff=debug")], command).expect_status(0);
    assert_contains(&rendered.stderr, "opened device 0");
    assert_eq!(rendered.json()["spp"], 1);
}
