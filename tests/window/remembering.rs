use crate::support::{Intel, Pocl, SETTINGS, Sandbox, wait_until};
use crate::{CPU, INTEL, POCL, SMALL, grey_sky};

#[test]
fn devices_layout_and_files_are_remembered_and_a_device_may_go() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    sandbox.write("mine.toml", grey_sky(0.5));
    let Some(window) = sandbox.open_window(&format!("mine.toml {SMALL} -d pocl -d cpu -d intel")) else {
        return;
    };
    window.expect("Intel: identical");
    window.click("Difference");
    window.choose("View", "Light");
    window.quit();

    let window = sandbox.open_window(SMALL).unwrap();
    for (pane, platform) in [("Platform 1", POCL), ("Platform 2", CPU), ("Platform 3", INTEL)] {
        window.expect_value(pane, platform);
    }
    window.widget("Gain");
    wait_until("the theme is light", || window.color_at([1, 1])[0] > 200);
    window.choose("File", "Open recent");
    window.widget("mine.toml");
    window.quit();

    std::fs::remove_file(sandbox.path("../vendors/intel.icd")).unwrap();
    let window = sandbox.open_window(SMALL).unwrap();
    window.expect("is no longer here");
    window.expect("PoCL: identical at 4 spp");
    window.quit();
}

#[test]
fn damaged_settings_are_set_aside_and_absurd_ones_tamed() {
    let sandbox = Sandbox::new();
    sandbox.write(SETTINGS, "window = [1024, 6");
    let Some(window) = sandbox.open_window(SMALL) else { return };
    window.expect("The settings could not be read");
    window.quit();
    assert_eq!(sandbox.text(&SETTINGS.replace(".toml", ".damaged.toml")), "window = [1024, 6");

    let panes = "[[panes]]\nname = 'Gone'\n".repeat(9);
    sandbox.write(SETTINGS, format!("window = [nan, -5]\nside_panel = inf\nfuture = 1\n{panes}"));
    let window = sandbox.open_window(SMALL).unwrap();
    window.expect("4 spp, ");
    window.quit();
}
