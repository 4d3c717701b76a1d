//! No driver takes raydiff down, and each fault is named.

use serde_json::Value;

use crate::support::{Pocl, Sandbox, assert_contains, signal, wait_until};

const JOB: &str = "field --size 16x9 --spp 2";

/// Compares the CPU path with a driver that has the fault, and returns that driver's result.
#[track_caller]
fn result_with(call: &str, fault: &str, options: &str, status: i32) -> Option<Value> {
    let sandbox = Sandbox::new();
    sandbox.add_faulty_driver("Faulty", call, fault)?;
    let compare = format!("compare {JOB} --device cpu --device faulty --json {options}");
    let json = sandbox.run(&compare).expect_status(status).json();
    assert_eq!(json["results"][0]["error"], Value::Null);
    assert_eq!(sandbox.workers(), [0; 0]);
    Some(json["results"][1].clone())
}

#[track_caller]
fn assert_fails(call: &str, fault: &str, options: &str, parts: &[&str]) {
    let Some(result) = result_with(call, fault, options, 1) else { return };
    parts.iter().for_each(|part| assert_contains(result["error"].as_str().unwrap_or("no error"), part));
}

#[test]
fn drivers_that_cannot_list_are_named_and_the_others_work() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(()) = sandbox.add_faulty_driver("crashing", "clGetDeviceIDs", "crash()") else { return };
    sandbox.add_faulty_driver("deviceless", "clGetDeviceIDs", "CL_DEVICE_NOT_FOUND");
    sandbox.add_faulty_driver("erring", "clGetDeviceIDs", "CL_OUT_OF_HOST_MEMORY");
    sandbox.add_faulty_driver("platformless", "clGetPlatformIDs", "CL_PLATFORM_NOT_FOUND_KHR");
    sandbox.register("uninstalled", "libUninstalled.so");
    sandbox.register("blank", "\n");
    sandbox.write("libText.so", "not a library");
    sandbox.register("text", "./libText.so");

    let json = sandbox.run("devices --json").expect_status(0).json();
    let expected = [
        ("blank.icd", "names no library"),
        ("crashing.icd", "SIGSEGV"),
        ("deviceless.icd", "has no devices"),
        ("erring.icd", "clGetDeviceIDs returned CL_OUT_OF_HOST_MEMORY"),
        ("platformless.icd", "offers no platform"),
        ("text.icd", "file too short"),
        ("uninstalled.icd", "No such file"),
    ];
    let problems = json["problems"].as_array().unwrap();
    assert_eq!(problems.len(), expected.len(), "{json:#}");
    for (problem, (driver, reason)) in problems.iter().zip(expected) {
        assert_contains(problem["driver"].as_str().unwrap(), driver);
        assert_contains(problem["message"].as_str().unwrap(), reason);
    }
    assert_contains(&sandbox.run(&format!("compare {JOB}")).expect_status(0).stderr, "crashing.icd");
}

#[test]
fn a_driver_that_hangs_while_listing_is_given_up_on() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(()) = sandbox.add_faulty_driver("hanging", "clGetPlatformIDs", "hang()") else { return };
    let json =
        sandbox.run_with(&[("RAYDIFF_DRIVER_TIMEOUT", "10")], "devices --json").expect_status(0).json();
    assert_eq!(json["devices"][0]["platform"], "Portable Computing Language");
    assert_contains(json["problems"][0]["driver"].as_str().unwrap(), "hanging.icd");
    assert_contains(json["problems"][0]["message"].as_str().unwrap(), "timed out");
    assert_eq!(sandbox.workers(), [0; 0]);
}

#[test]
fn a_crash_is_reported_with_its_stage_and_last_words() {
    let stages =
        [("clCreateContext", "opening"), ("clBuildProgram", "building"), ("clEnqueueReadBuffer", "reading")];
    for (call, stage) in stages {
        assert_fails(call, "crash()", "", &["SIGSEGV", stage, "the driver's last words"]);
    }
    assert_fails("clWaitForEvents", "(exit(0), 0)", "", &["exited with status 0"]);
}

#[test]
fn a_launch_that_never_ends_is_stopped() {
    // The first launch only warms the driver up, and has the build's longer deadline.
    let fault = "({ static int launches; launches++ ? hang() : proceed(); })";
    assert_fails("clEnqueueNDRangeKernel", fault, "--timeout 5", &["timed out", "running the kernel", "5 s"]);
}

#[test]
fn an_error_from_each_call_in_turn_is_named() {
    let returning_objects = [
        ("clCreateContext", 5),
        ("clCreateCommandQueue", 3),
        ("clCreateProgramWithSource", 4),
        ("clCreateKernel", 2),
        ("clCreateBuffer", 4),
    ];
    for (call, position) in returning_objects {
        let fault = format!("no_object({position}, CL_OUT_OF_HOST_MEMORY)");
        assert_fails(call, &fault, "", &[call, "CL_OUT_OF_HOST_MEMORY (-6)"]);
    }
    for call in [
        "clBuildProgram",
        "clGetKernelWorkGroupInfo",
        "clSetKernelArg",
        "clEnqueueNDRangeKernel",
        "clWaitForEvents",
        "clGetEventProfilingInfo",
        "clEnqueueReadBuffer",
    ] {
        assert_fails(call, "CL_OUT_OF_RESOURCES", "", &[call, "CL_OUT_OF_RESOURCES (-5)"]);
    }
}

#[test]
fn answers_outside_the_specification_are_named_too() {
    assert_fails(
        "clEnqueueNDRangeKernel",
        "-1094",
        "",
        &["clEnqueueNDRangeKernel", "does not define (-1094)"],
    );
    assert_fails("clCreateBuffer", "no_object(4, CL_SUCCESS)", "", &["clCreateBuffer", "no object"]);
    let silent_failure = "(proceed(), CL_BUILD_PROGRAM_FAILURE)";
    assert_fails("clBuildProgram", silent_failure, "", &["clBuildProgram", "CL_BUILD_PROGRAM_FAILURE"]);
}

#[test]
fn errors_that_need_not_stop_the_picture_do_not() {
    for call in ["clGetDeviceInfo", "clReleaseEvent", "clGetProgramBuildInfo"] {
        let Some(result) = result_with(call, "CL_INVALID_VALUE", "", 0) else { return };
        assert_eq!(result["differing_pixels"], 0);
    }
}

#[test]
fn a_worker_that_sends_garbage_is_ended() {
    assert_fails("clEnqueueReadBuffer", r#"garble("nonsense", 8)"#, "", &["garbled"]);
    let short_message = r#"garble("raydiff\0\2\0\0\0\0\0\0\0\377\377", 18)"#;
    assert_fails("clEnqueueReadBuffer", short_message, "", &["garbled"]);
}

#[test]
fn floods_of_output_and_endless_logs_are_cut_and_disarmed() {
    let sandbox = Sandbox::new();
    let Some(()) = sandbox.add_faulty_driver("Flooder", "clBuildProgram", "flood()") else { return };
    sandbox.add_faulty_driver("Logger", "clGetProgramBuildInfo", r#"log_of("\377 warning\n", 500000)"#);
    let compared = sandbox.run(&format!("compare {JOB} --json")).expect_status(0);
    assert_contains(&compared.stderr, "cut at the limit of 64 KiB");
    assert!(compared.stderr.len() < 100_000 && !compared.stderr.contains('\x1b'));
    let json = compared.json();
    let log = json["results"][2]["build_log"].as_str().unwrap();
    assert!(log.len() < 1_100_000 && log.ends_with("limit of 1 MiB]"));
}

#[test]
fn when_the_reference_fails_the_others_are_still_compared() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(()) = sandbox.add_faulty_driver("Crasher", "clBuildProgram", "crash()") else { return };
    let json =
        sandbox.run(&format!("compare {JOB} -d crasher -d cpu -d pocl --json")).expect_status(1).json();
    assert_eq!((&json["identical"], &json["results"][2]["differing_pixels"]), (&false.into(), &0.into()));
    sandbox.run(&format!("compare {JOB} -d crasher -d crasher")).expect_refusal(&["no device drew"]);
    sandbox.run(&format!("render {JOB} -d crasher -o out.png")).expect_refusal(&["Crasher", "SIGSEGV"]);
    assert!(!sandbox.path("out.png").exists());
}

#[test]
fn no_worker_outlives_the_program_however_it_ends() {
    for ending in [libc::SIGKILL, libc::SIGINT, libc::SIGTERM] {
        let sandbox = Sandbox::new();
        let Some(()) = sandbox.add_faulty_driver("Hanger", "clBuildProgram", "hang()") else { return };
        let mut program = sandbox.start(&format!("render {JOB} --device hanger -o out.png"));
        wait_until("the driver hangs", || sandbox.path("hanging").exists());
        assert_eq!(sandbox.workers().len(), 1);
        signal(program.id(), ending);
        assert!(!program.finish().status.success());
        wait_until("the worker is gone", || sandbox.workers().is_empty());
        assert_eq!(sandbox.list("../tmp"), [""; 0]);
    }
}
