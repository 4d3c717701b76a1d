//! The toolbar and the camera. A saved capture tells what the window was drawing.

use serde_json::Value;

use crate::SMALL;
use crate::support::{Pocl, Sandbox, Window, wait_until};

fn samples_drawn(window: &Window<'_>) -> u32 {
    window.expect(" spp, ").split(' ').next().unwrap().parse().unwrap()
}

#[test]
fn the_toolbar_sets_the_job() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let Some(window) = sandbox.open_window(&format!("{SMALL} --device pocl")) else { return };
    window.choose("Scene", "cornell");
    window.expect_value("Scene", "cornell");
    window.click("More");
    for (field, text) in [("Fixed size", "50x40"), ("Depth", "3"), ("Seed", "5"), ("Build options", "-DMINE")]
    {
        window.enter(field, text);
    }
    window.click("4x4");
    window.enter("Sample limit", "7");
    window.press("Escape");
    window.expect("PoCL: identical at 7 spp");
    window.expect("-DMINE");
    window.save_as("Export", "PoCL capture…", "path.exr");
    let expected = sandbox.render("cornell -d cpu --size 50x40 --depth 3 --seed 5 --spp 7");
    assert!(sandbox.exr("path.exr").has_same_bits(&expected));

    window.choose("Size", "320x180");
    window.choose("Mode", "shaded");
    window.expect("PoCL: identical at 1 spp");
    window.save_as("Export", "PoCL capture…", "shaded.exr");
    assert!(
        sandbox
            .exr("shaded.exr")
            .has_same_bits(&sandbox.render("cornell -d cpu --size 320x180 --mode shaded"))
    );
    window.quit();
}

#[test]
fn a_picture_that_fits_follows_its_pane() {
    let sandbox = Sandbox::new();
    let Some(window) = sandbox.open_window("overlap --mode flat --device cpu") else { return };
    window.click("Dismiss");
    window.point_at([1, 1]);
    let before = window.widget("Picture 1").rect;
    window.desktop.xdotool(&format!("windowsize {} 1200 700", window.id));
    window
        .wait("a larger pane", |shown| shown.find("Picture 1").filter(|pane| pane.rect != before).map(drop));
    wait_until("the screen has the picture pixel for pixel", || {
        let seen = window.look_at("Picture 1");
        let render = format!(
            "render overlap --mode flat -d cpu -o expected.png --size {}x{}",
            seen.width, seen.height
        );
        sandbox.run(&render).expect_status(0);
        seen == sandbox.png("expected.png")
    });
    window.quit();
}

#[test]
fn pause_holds_the_samples_and_resume_goes_on() {
    let sandbox = Sandbox::new();
    let Some(window) = sandbox.open_window("cornell --size 64x36 --spp 1000000 --device cpu") else { return };
    window.click("Pause");
    // A changed job is drawn once even while paused, so from here the count is known.
    window.choose("Scene", "field");
    wait_until("one sample is drawn", || samples_drawn(&window) == 1);
    (0..5).for_each(|_| window.settle());
    assert_eq!(samples_drawn(&window), 1);
    window.press("space");
    wait_until("more are added", || samples_drawn(&window) > 1);
    window.quit();
}

#[test]
fn the_mouse_moves_one_camera_for_all_panes() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    sandbox.write("ball.toml", "camera.from = [0, 0, 5]\nsphere = [{ center = [0, 0, 0], radius = 1 }]");
    let Some(window) = sandbox.open_window(&format!("ball.toml {SMALL} -d cpu -d pocl")) else { return };
    let [x, y] = window.widget("Picture 1").center();
    // From the report's command, which gives the camera only once it has moved.
    let camera = || -> Vec<f32> {
        window.expect("PoCL: identical at 4 spp");
        let report = window.copy_report();
        let numbers = report.split_whitespace().skip_while(|word| *word != "--camera").nth(1).unwrap_or("");
        numbers.trim_matches('\'').split(',').flat_map(str::parse).collect()
    };
    let distance = |camera: &[f32]| camera[0].hypot(camera[1]).hypot(camera[2]);

    window.drag(1, [x, y], [x + 80, y]);
    let orbited = camera();
    assert!(
        orbited[0] < -1.0 && (distance(&orbited) - 5.0).abs() < 0.001 && orbited[3..] == [0.0; 3],
        "{orbited:?}"
    );
    window.desktop.xdotool("click 4");
    wait_until("the camera is nearer", || distance(&camera()) < 4.9);
    window.drag(3, [x, y], [x, y + 40]);
    assert!(camera()[4] > 0.1);

    window.save_as("File", "Save scene…", "moved.toml");
    let saved = sandbox.render("moved.toml --device cpu --size 4x4").record("settings")["camera"].take();
    let numbers = |key: &str| saved[key].as_array().unwrap().iter().map(Value::as_f64).collect::<Vec<_>>();
    let saved: Vec<f32> =
        [numbers("from"), numbers("at")].concat().iter().map(|n| n.unwrap() as f32).collect();
    assert_eq!(saved, camera());
    window.press("r");
    assert_eq!(camera(), [0.0; 0]);
    window.quit();
}

#[test]
fn a_slow_device_shows_a_preview_while_the_camera_moves() {
    let sandbox = Sandbox::new();
    let Some(()) = sandbox.add_faulty_driver("Slow", "clWaitForEvents", "(usleep(100000), proceed())") else {
        return;
    };
    let Some(window) = sandbox.open_window("--size 320x180 --spp 1 --device slow") else { return };
    let [x, y] = window.widget("Picture 1").center();
    window.point_at([x, y]);
    window.desktop.xdotool("mousedown 1");
    let mut offsets = (1..40).cycle();
    wait_until("a preview is shown", || {
        window.point_at([x + offsets.next().unwrap(), y]);
        window.shown().find("preview").is_some()
    });
    window.quit();
}

#[test]
fn the_question_mark_lists_the_keys() {
    let sandbox = Sandbox::new();
    let Some(window) = sandbox.open_window(SMALL) else { return };
    window.press("question");
    for part in ["Hold F", "F12", "Go to the pixel that differs most"] {
        window.expect(part);
    }
    window.press("Escape");
    window.expect_no("F12");
    window.quit();
}
