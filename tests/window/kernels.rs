//! A user's own kernel: opening it, editing it, and correcting the guesses.

use crate::support::{Intel, Oclgrind, Pocl, SETTINGS, Sandbox, Window, assert_contains, wait_until};

const KERNEL: &str = r#"#include "level.h"
__kernel void fill(__global uchar4 *pixels, int width, int boost)
{
    pixels[get_global_id(1) * width + get_global_id(0)] = (uchar4)(LEVEL, boost, 0, 255);
}
"#;

/// In a window tall enough for the whole side panel.
fn open_tall<'a>(sandbox: &'a Sandbox, arguments: &str) -> Option<Window<'a>> {
    sandbox.write(SETTINGS, "window = [1024, 1060]");
    sandbox.write("my kernel/fill.cl", KERNEL);
    sandbox.write("my kernel/level.h", "#define LEVEL 200");
    sandbox.write("my kernel/fill.launch.toml", "size = [32, 32]\nargs.boost = 10");
    sandbox.open_window(arguments)
}

fn with_first_line(line: &str) -> String {
    KERNEL.replace("    pixels[", &format!("    {line}\n    pixels["))
}

fn expect_fill(window: &Window<'_>, pane: usize, color: [u8; 3]) {
    window.expect_color(window.pixel(pane, [32, 32], [16, 3]), color);
}

#[test]
fn a_dropped_kernel_is_rebuilt_on_every_device_when_a_file_of_it_is_saved() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    let Some(window) = open_tall(&sandbox, "--size 32x32 --spp 1 -d pocl -d intel") else { return };
    window.desktop.drop_file(window.id, &sandbox.path("my kernel/fill.cl"));
    [1, 2].into_iter().for_each(|pane| expect_fill(&window, pane, [200, 10, 0]));
    window.expect(": identical");

    sandbox.write("my kernel/draft", "#define LEVEL 90");
    std::fs::rename(sandbox.path("my kernel/draft"), sandbox.path("my kernel/level.h")).unwrap();
    [1, 2].into_iter().for_each(|pane| expect_fill(&window, pane, [90, 10, 0]));

    sandbox.write("my kernel/fill.cl", KERNEL.replace("boost, 0", "bost, 0"));
    window.expect("The build failed");
    window.expect("Old picture");
    assert_contains(&window.expect("fill.cl:4"), "bost");

    sandbox.write("my kernel/fill.cl", with_first_line(r#"printf("hello %d\n", 6 * 7);"#));
    window.expect_no("The build failed");
    expect_fill(&window, 2, [90, 10, 0]);
    window.expect("hello 42");
    window.quit();
}

#[test]
fn a_kernel_that_hangs_or_crashes_is_replaced_by_its_next_edit() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = open_tall(&sandbox, "'my kernel/fill.cl' -d pocl --timeout 1000") else { return };
    expect_fill(&window, 1, [200, 10, 0]);
    sandbox.write(
        "my kernel/fill.cl",
        with_first_line("while (((volatile __global int *)pixels)[0] != boost) {}"),
    );
    window.expect("Old picture");
    sandbox.write("my kernel/fill.cl", with_first_line("*(volatile __global int *)(size_t)boost = 1;"));
    window.expect("SIGSEGV");
    sandbox.write("my kernel/fill.cl", with_first_line("boost = 77;"));
    expect_fill(&window, 1, [200, 77, 0]);
    window.quit();
}

#[test]
fn a_cpu_path_that_was_named_stays_a_kernels_reference() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = open_tall(&sandbox, "'my kernel/fill.cl' --mode flat -d pocl -d cpu") else { return };
    window.expect("PoCL: 1,024 pixels differ");
    window.expect_value("Reference", "CPU path");
    window.quit();
}

#[test]
fn guesses_are_edited_and_saved_as_a_launch_file() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = open_tall(&sandbox, "'my kernel/fill.cl' -d pocl") else { return };
    expect_fill(&window, 1, [200, 10, 0]);
    window.enter("boost", "123");
    expect_fill(&window, 1, [200, 123, 0]);
    window.choose("Byte order", "bgra");
    expect_fill(&window, 1, [0, 123, 200]);
    window.expect("not saved");
    window.click("Save launch file");
    window.expect_no("not saved");
    window.quit();
    sandbox.run("render 'my kernel/fill.cl' -d pocl -o out.png").expect_status(0);
    assert_eq!(sandbox.png("out.png").pixels, [[0, 123, 200]; 32 * 32]);
}

#[test]
fn the_examples_open_from_their_menu() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = open_tall(&sandbox, "--size 32x32 --spp 1 -d pocl -d cpu") else { return };
    window.choose("Examples", "First tracer, faulty");
    window.click("Reference");
    window.click("CPU path");
    window.expect("pixels differ");
    window.choose("Examples", "First tracer, corrected");
    window.expect("first_tracer.launch.toml");
    window.expect("PoCL: identical");
    window.choose("Examples", "Vector addition");
    window.expect("float *C");
    window.press("v");
    window.expect_value("Buffer", "C");
    window.quit();
}

#[test]
fn an_edit_of_the_tracers_shaders_shows_against_the_cpu_path() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = sandbox.open_window("--size 32x18 --spp 2 -d pocl") else { return };
    window.choose("Examples", "Edit the tracer's shaders");
    window.expect("rebuilds it");
    window.expect("PoCL: identical at 2 spp");
    let math = format!("../home/.local/share/raydiff/shaders-{}/math.cl", env!("CARGO_PKG_VERSION"));
    sandbox.write(&math, sandbox.text(&math).replace("3.14159274f", "3.1416f"));
    window.expect("pixels differ at 2 spp");
    window.choose("File", "Back to the built-in tracer");
    window.expect("PoCL: identical at 2 spp");
    window.quit();
}

#[test]
fn the_benchmark_times_each_device() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = open_tall(&sandbox, "--size 32x18 --spp 2 -d pocl") else { return };
    window.expect("PoCL: identical at 2 spp");
    window.click("Benchmark");
    window.expect("Medians for 2 spp at 32x18");
    assert_contains(&window.expect("CPU path: "), "rays/s");
    window.quit();
}

#[test]
fn a_check_finds_unwritten_pixels_marks_them_and_is_content_after_the_fix() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Oclgrind]) else { return };
    let Some(window) = open_tall(&sandbox, "'my kernel/fill.cl' -d pocl") else { return };
    sandbox.write("my kernel/fill.cl", with_first_line("if (get_global_id(1) < 8) return;"));
    expect_fill(&window, 1, [0; 3]);
    window.click("Check");
    window.expect("after the full check");
    window.expect(": unwritten-pixels");
    window.expect("Fix: ");
    window.click("Show the pixels");
    wait_until("they are marked", || window.color_at(window.pixel(1, [32, 32], [16, 3]))[2] > 100);
    window.expect_color(window.pixel(1, [32, 32], [16, 20]), [200, 10, 0]);
    assert_contains(&window.copy_report(), "unwritten-pixels");

    sandbox.write("my kernel/fill.cl", KERNEL);
    expect_fill(&window, 1, [200, 10, 0]);
    window.click("Check");
    window.expect("after the full check");
    assert!(!window.shown().has("unwritten-pixels"));
    window.quit();
}

#[test]
fn the_quick_checks_follow_each_build() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = open_tall(&sandbox, "'my kernel/fill.cl' -d pocl") else { return };
    window.expect("from the quick checks");
    sandbox.write("my kernel/fill.cl", KERNEL.replace("(uchar4)(", "("));
    window.expect(": comma-literal");
    window.expect("fill.cl:4");
    sandbox.write("my kernel/fill.cl", KERNEL);
    window.expect_no("comma-literal");
    window.quit();
}
