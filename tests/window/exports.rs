use crate::support::{Pocl, Sandbox, assert_contains};
use crate::{SMALL, grey_sky};

#[test]
fn the_window_a_pane_and_a_sheet_are_saved_through_the_dialog() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = sandbox.open_window(&format!("{SMALL} -d pocl -d cpu")) else { return };
    window.expect("PoCL: identical at 4 spp");
    sandbox.run(&format!("render {SMALL} -d cpu -o expected.png")).expect_status(0);
    let expected = sandbox.png("expected.png");

    window.save_as("Export", "Window…", "my window.png");
    let (saved, [x, y]) = (sandbox.png("my window.png"), window.pixel(1, [64, 36], [30, 2]));
    assert_eq!((saved.width, saved.height), (1024, 640));
    assert_eq!(saved.at(x as usize, y as usize), expected.at(30, 2));

    window.save_as("Export", "PoCL picture…", "pane.png");
    assert!(sandbox.png("pane.png") == expected);

    window.save_as("Export", "Comparison sheet…", "sheet.png");
    let sheet = sandbox.png("sheet.png");
    assert!(sheet.width > 2 * 64 && expected.pixels.iter().all(|pixel| sheet.pixels.contains(pixel)));
    window.quit();
}

#[test]
fn a_key_saves_without_a_dialog_and_never_overwrites() {
    let sandbox = Sandbox::new();
    sandbox.write("grey.toml", grey_sky(0.5));
    let Some(window) = sandbox.open_window(&format!("grey.toml {SMALL} -d cpu")) else { return };
    let [x, y] = window.widget("Picture 1").center();
    window.expect_color([x, y], [188; 3]);
    for (key, name) in [("F12", "window.png"), ("F12", "window-2.png"), ("shift+F12", "sheet.png")] {
        window.press(key);
        window.expect(&format!("Saved {}", sandbox.path(&format!("raydiff-grey-{name}")).display()));
    }
    assert_eq!(sandbox.png("raydiff-grey-window.png").at(x as usize, y as usize), [188; 3]);
    window.quit();
}

#[test]
fn on_a_desktop_without_dialogs_the_file_is_saved_all_the_same() {
    let mut sandbox = Sandbox::new();
    sandbox.set_variable("PATH", "/nowhere");
    let Some(window) = sandbox.open_window(&format!("field {SMALL} -d cpu")) else { return };
    window.press("ctrl+e");
    assert_contains(&window.expect("Saved "), "no file dialog");
    assert_eq!(sandbox.png("raydiff-field-window.png").width, 1024);
    window.quit();
}

#[test]
fn a_save_that_fails_says_why() {
    let sandbox = Sandbox::new();
    let Some(window) = sandbox.open_window(&format!("field {SMALL} -d cpu")) else { return };
    std::os::unix::fs::symlink("absent/file.png", sandbox.path("raydiff-field-window.png")).unwrap();
    window.press("F12");
    assert_contains(&window.expect("cannot save"), "No such file or directory");
    window.quit();
}

#[test]
fn the_copied_report_reproduces_the_verdict() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = sandbox.open_window(&format!("cornell {SMALL} -d pocl")) else { return };
    window.expect("PoCL: identical at 4 spp");
    let report = window.copy_report();
    for part in ["**Identical to CPU path**", "Portable Computing Language", "Build log: PoCL"] {
        assert_contains(&report, part);
    }
    let command = report.lines().find(|line| line.starts_with("raydiff compare")).unwrap();
    assert_contains(&sandbox.shell(command).expect_status(0).stdout, "cornell, 64x36");
    window.quit();
}
