//! Scenes and captures on their way into the window.

use crate::support::Sandbox;
use crate::{SMALL, grey_sky};

#[test]
fn a_scene_opens_by_dialog_by_drop_and_from_the_recent_files() {
    let sandbox = Sandbox::new();
    sandbox.write("light.toml", grey_sky(0.5));
    sandbox.write("my scenes/dark.toml", grey_sky(0.25));
    sandbox.write("broken.csv", "x,y,z,radius\n1,2,three,4");
    let Some(window) = sandbox.open_window(&format!("{SMALL} -d cpu")) else { return };
    let middle = window.pixel(1, [64, 36], [5, 18]);

    window.desktop.xdotool("key ctrl+o");
    window.answer_dialog("light.toml", "ctrl+l");
    window.expect_color(middle, [188; 3]);
    window.desktop.drop_file(window.id, &sandbox.path("my scenes/dark.toml"));
    window.expect_color(middle, [137; 3]);
    window.desktop.drop_file(window.id, &sandbox.path("broken.csv"));
    window.expect("broken.csv:2: column `z`");
    window.expect_value("Scene", "dark.toml");
    window.choose("File", "Open recent");
    window.click("light.toml");
    window.expect_color(middle, [188; 3]);
    window.quit();
}

#[test]
fn a_changed_file_is_reloaded_and_a_broken_one_keeps_the_last_good_scene() {
    let sandbox = Sandbox::new();
    sandbox.write("sky.toml", grey_sky(0.5));
    let Some(window) = sandbox.open_window(&format!("sky.toml {SMALL} -d cpu")) else { return };
    let middle = window.pixel(1, [64, 36], [5, 18]);
    window.expect_color(middle, [188; 3]);
    sandbox.write("sky.toml", grey_sky(0.25));
    window.expect_color(middle, [137; 3]);

    sandbox.write("sky.toml", "[sky]\ncolour = [1, 1, 1]");
    window.expect("sky.toml:2: unknown key `colour`; did you mean `color`?");
    window.expect_color(middle, [137; 3]);

    // As most editors save.
    sandbox.write("draft", grey_sky(1.0));
    std::fs::rename(sandbox.path("draft"), sandbox.path("sky.toml")).unwrap();
    window.expect_color(middle, [255; 3]);
    window.expect_no("unknown key");
    window.quit();
}

#[test]
fn a_capture_gets_a_pane_and_the_live_devices_adopt_its_settings() {
    let sandbox = Sandbox::new();
    sandbox.render("cornell --device cpu --size 40x30 --spp 6 --seed 3");
    let Some(window) = sandbox.open_window(&format!("{SMALL} -d cpu")) else { return };
    window.desktop.drop_file(window.id, &sandbox.path("rendered.exr"));
    window.expect("Recording, not live");
    window.expect("recording: identical at 6 spp");
    window.expect_value("Scene", "cornell");

    window.choose("Size", "320x180");
    window.expect("capture's size is 40x30, not 320x180");
    window.expect("recording: not compared");
    window.click("Match the recording");
    window.expect("recording: identical at 6 spp");
    window.quit();
}

#[test]
fn the_recording_from_nvidia_is_one_click_away() {
    let sandbox = Sandbox::new();
    let Some(window) = sandbox.open_window(&format!("{SMALL} -d cpu")) else { return };
    window.click("Compare with a recorded NVIDIA GPU");
    window.expect("Recording, not live: NVIDIA");
    window.expect("NVIDIA recording: identical");
    window.quit();
}
