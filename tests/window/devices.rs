//! Panes and the devices in them.

use crate::support::{Intel, Pocl, Sandbox, assert_contains, is_running, signal, wait_for, wait_until};
use crate::{CPU, INTEL, POCL, SMALL};

#[test]
fn it_opens_on_two_vendors_and_shows_verdicts_timing_and_logs() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    let Some(window) = sandbox.open_window(SMALL) else { return };
    window.expect_value("Platform 1", INTEL);
    window.expect_value("Platform 2", POCL);
    window.expect("Intel: identical at 4 spp");
    window.expect("PoCL: identical at 4 spp");
    assert_contains(&window.expect("4 spp, "), "rays/s");
    window.widget("Timing plot");

    sandbox.run(&format!("render {SMALL} --device cpu -o expected.png")).expect_status(0);
    let expected = sandbox.png("expected.png");
    for (pane, [x, y]) in [(1, [20, 25]), (2, [40, 10])] {
        window.expect_color(window.pixel(pane, [64, 36], [x, y]), expected.at(x as usize, y as usize));
    }

    window.click("Timing");
    assert_contains(&window.expect("Built in"), "-cl-std=CL1.2");
    window.click("Raw");
    window.expect("Compilation done");
    window.click("Log of PoCL");
    window.expect("(the log is empty)");

    let libraries = std::fs::read_to_string(format!("/proc/{}/maps", window.program.id())).unwrap();
    assert!(["libOpenCL", "libpocl", "libintelocl"].iter().all(|name| !libraries.contains(name)));
    assert!(!window.desktop.property(window.id, "_NET_WM_ICON").is_empty());
    window.quit();
}

#[test]
fn a_dropdown_switches_one_pane_and_leaves_the_other_running() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    let Some(window) = sandbox.open_window(&format!("{SMALL} -d pocl -d cpu")) else { return };
    window.expect("PoCL: identical at 4 spp");
    window.choose("Platform 2", INTEL);
    window.expect("Intel: identical at 4 spp");
    let both = sandbox.workers();
    window.choose("Platform 2", CPU);
    window.expect_value("Device 2", "CPU path");
    let [left] = wait_for(|| <[u32; 1]>::try_from(sandbox.workers()).map_err(|all| format!("{all:?} run")));
    assert!(both.contains(&left));
    window.expect("PoCL: identical at 4 spp");
    window.quit();
}

#[test]
fn the_device_dropdown_switches_within_a_platform() {
    let Some(mut sandbox) = Sandbox::with(&[Pocl]) else { return };
    sandbox.set_variable("POCL_DEVICES", "basic pthread");
    let listed = sandbox.run("devices --json").json();
    let Some(window) = sandbox.open_window(&format!("{SMALL} --device 0:0")) else { return };
    window.expect("PoCL: identical at 4 spp");
    window.choose("Device 1", listed["devices"][1]["name"].as_str().unwrap());
    window.expect("PoCL 2: identical at 4 spp");
    window.quit();
}

#[test]
fn there_are_one_to_four_panes_and_any_device_can_be_the_reference() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = sandbox.open_window(&format!("{SMALL} --device cpu")) else { return };
    window.expect("Only the reference is drawing");
    window.click("Platform 1");
    window.widget(POCL);
    window.press("Escape");
    window.click("Add pane");
    window.expect_value("Platform 2", POCL);
    window.press("a a a");
    window.widget("Picture 4");
    assert!(!window.shown().has("Picture 5") && window.shown().find("Add pane").is_none());
    for pane in [4, 3] {
        window.click(&format!("Close pane {pane}"));
        window.expect_no(&format!("Picture {pane}"));
    }
    window.click("Reference");
    window.click(&window.expect("PoCL: pthread"));
    window.expect("CPU path: identical at 4 spp");
    window.click("Close pane 1");
    window.expect_value("Platform 1", POCL);
    window.expect_no("Close pane");
    window.quit();
}

#[test]
fn a_killed_worker_leaves_a_message_and_restarts_on_a_click() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = sandbox.open_window(&format!("{SMALL} --device pocl")) else { return };
    window.expect("PoCL: identical at 4 spp");
    sandbox.workers().into_iter().for_each(|worker| signal(worker, libc::SIGKILL));
    window.expect("SIGKILL");
    window.click("Restart");
    window.expect_no("SIGKILL");
    window.expect("PoCL: identical at 4 spp");
    window.quit();
}

#[test]
fn faulty_drivers_are_named_while_the_other_panes_draw() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(()) = sandbox.add_faulty_driver("Crasher", "clGetDeviceIDs", "crash()") else { return };
    let fault = "({ static int launches; launches++ ? hang() : proceed(); })";
    sandbox.add_faulty_driver("Hanger", "clEnqueueNDRangeKernel", fault);
    let Some(window) = sandbox.open_window(&format!("{SMALL} -d hanger -d pocl --timeout 8")) else { return };
    window.expect("PoCL: identical at 4 spp");
    window.expect("The driver did not answer in time");
    window.widget("Restart");
    window.expect("Drivers that do not work");
    window.expect("SIGSEGV");
    window.quit();
}

#[test]
fn with_no_loader_it_draws_on_the_cpu_path_and_says_what_to_install() {
    let Some(mut sandbox) = Sandbox::with(&[Pocl]) else { return };
    sandbox.set_variable("RAYDIFF_OPENCL_LOADER", "libAbsent.so.1");
    let Some(window) = sandbox.open_window(SMALL) else { return };
    window.expect("install ocl-icd-libopencl1");
    window.expect_value("Device 1", "CPU path");
    window.expect("4 spp, ");
    window.quit();
}

#[test]
fn the_device_sheet_marks_what_differs() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    let Some(window) = sandbox.open_window(&format!("{SMALL} -d pocl -d intel")) else { return };
    window.choose("View", "Device sheet");
    window.expect("Δ Driver");
    window.expect("Δ cl_intel_");
    window.widget("Address width");
    window.click("Only what differs");
    window.expect_no("Address width");
    window.press("Escape");
    window.expect_no("Δ Driver");
    window.quit();
}

#[test]
fn killing_the_window_ends_its_workers() {
    let sandbox = Sandbox::new();
    let Some(()) = sandbox.add_faulty_driver("Hanger", "clBuildProgram", "hang()") else { return };
    let Some(window) = sandbox.open_window("--device hanger --spp 1") else { return };
    wait_until("the driver hangs", || sandbox.path("hanging").exists());
    let workers = sandbox.workers();
    assert!(!workers.is_empty());
    signal(window.program.id(), libc::SIGKILL);
    wait_until("the workers are gone", || !workers.iter().copied().any(is_running));
    assert_eq!(sandbox.list("../tmp"), [""; 0]);
}

#[test]
fn with_no_display_it_names_the_commands_that_need_none() {
    let sandbox = Sandbox::new();
    sandbox.run("").expect_refusal(&["no display", "render", "compare"]);
    let absent = [("WAYLAND_DISPLAY", "absent"), ("XDG_RUNTIME_DIR", "../tmp")];
    sandbox.run_with(&absent, "").expect_refusal(&["cannot open the window", "render", "compare"]);
}
