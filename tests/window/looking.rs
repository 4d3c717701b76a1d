//! Finding and reading differences, against a grey capture with three planted pixels.

use crate::grey_sky;
use crate::support::{Intel, Sandbox, Window, assert_contains, wait_until};

const SIZE: [i32; 2] = [32, 18];
const GREY: [u8; 3] = [188; 3];
const WHITE: [u8; 3] = [255; 3];
const ONE_BIT: [i32; 2] = [3, 4];
const BRIGHT: [i32; 2] = [10, 9];
const DIM: [i32; 2] = [25, 14];

/// The CPU path is in pane 1, and the capture in pane 2.
fn open_planted(sandbox: &Sandbox, bright: f32) -> Option<Window<'_>> {
    sandbox.write("grey.toml", grey_sky(0.5));
    let mut capture = sandbox.render("grey.toml --device cpu --size 32x18 --spp 1");
    for ([x, y], light) in [(ONE_BIT, 0.5f32.next_up()), (BRIGHT, bright), (DIM, 0.25)] {
        *capture.at_mut(x as usize, y as usize) = [light; 3];
    }
    capture.write(&sandbox.path("planted.exr"));
    let window = sandbox.open_window("--device cpu --device planted.exr")?;
    window.expect("recording: 3 pixels differ");
    Some(window)
}

#[test]
fn the_verdict_has_figures_and_follows_the_tolerance() {
    let sandbox = Sandbox::new();
    let Some(window) = open_planted(&sandbox, 1.0) else { return };
    assert_contains(&window.expect("largest 67 levels"), "RMS 3.51");
    window.widget("Histogram");
    window.click("Tolerance");
    window.expect("recording: 2 pixels differ");
    window.enter("Tolerated levels", "67");
    window.expect("recording: within tolerance");
    window.quit();
}

#[test]
fn hovering_gives_every_devices_value() {
    let sandbox = Sandbox::new();
    let Some(window) = open_planted(&sandbox, f32::NAN) else { return };
    window.expect("1 NaN (reference 0)");
    window.point_at(window.pixel(1, SIZE, ONE_BIT));
    for part in ["Pixel 3, 4", "188 188 188", "0.50000006", "1 ULP"] {
        window.expect(part);
    }
    window.point_at(window.pixel(2, SIZE, BRIGHT));
    window.expect("not finite");
    window.quit();
}

#[test]
fn keys_and_the_heat_map_jump_to_differing_pixels_in_all_panes() {
    let sandbox = Sandbox::new();
    let Some(window) = open_planted(&sandbox, 1.0) else { return };
    // Beside the figures that are printed on a magnified pixel.
    let middle = |pane: &str| window.widget(pane).center().map(|along| along - 36);
    window.press("w");
    window.expect("Pixel 10, 9");
    window.expect_color(middle("Picture 1"), GREY);
    window.expect_color(middle("Picture 2"), WHITE);
    let [x, y] = window.widget("Picture 2").center();
    let has_ink =
        || window.desktop.look([x - 30, y - 30, x + 30, y + 30]).pixels.iter().any(|pixel| pixel[0] < 99);
    wait_until("the pixel's values are printed on it", has_ink);
    for (key, pixel) in [("n", "Pixel 25, 14"), ("n", "Pixel 3, 4"), ("shift+n", "Pixel 25, 14")] {
        window.press(key);
        window.expect(pixel);
    }
    window.press("Escape");
    window.expect_no("Pixel 25, 14");
    window.click_at(window.point_in("Heat map", SIZE, BRIGHT));
    window.expect("Pixel 10, 9");
    window.quit();
}

#[test]
fn the_wheel_magnifies_and_a_drag_moves_both_panes() {
    let sandbox = Sandbox::new();
    let Some(window) = open_planted(&sandbox, 1.0) else { return };
    let [first, second] = [1, 2].map(|pane| window.pixel(pane, SIZE, BRIGHT));
    window.point_at(first);
    window.desktop.xdotool("keydown ctrl click --repeat 6 4 keyup ctrl");
    window.expect("Drag to move");
    // One pixel now covers what two did, in the other pane too.
    window.expect_color([second[0] + 10, second[1]], WHITE);
    window.drag(1, first, [first[0] + 90, first[1]]);
    window.expect_color([second[0] + 90, second[1]], WHITE);
    window.expect_color(second, GREY);
    window.press("0");
    window.expect_color(second, WHITE);
    window.quit();
}

#[test]
fn the_wipe_and_the_flip_key_show_the_reference() {
    let sandbox = Sandbox::new();
    let Some(window) = open_planted(&sandbox, 1.0) else { return };
    let bright = window.pixel(2, SIZE, BRIGHT);
    window.expect_color(bright, WHITE);
    window.desktop.xdotool("keydown f");
    window.expect_color(bright, GREY);
    window.desktop.xdotool("keyup f");
    window.expect_color(bright, WHITE);

    window.click("Wipe");
    window.expect_color(bright, GREY);
    window.expect_color(window.pixel(2, SIZE, DIM), [137; 3]);
    window.drag(1, window.widget("Wipe edge 2").center(), window.pixel(2, SIZE, [5, 9]));
    window.expect_color(bright, WHITE);
    window.quit();
}

#[test]
fn the_difference_view_has_kinds_and_a_gain() {
    let sandbox = Sandbox::new();
    let Some(window) = open_planted(&sandbox, 1.0) else { return };
    let color_of = |pixel| window.color_at(window.pixel(2, SIZE, pixel));
    window.press("3");
    window.expect_color(window.pixel(2, SIZE, [16, 6]), [0; 3]);
    wait_until("both large differences fill the scale", || {
        color_of(BRIGHT) != [0; 3] && color_of(BRIGHT) == color_of(DIM)
    });
    window.enter("Gain", "1");
    window.expect("1.0e0");
    wait_until("they are told apart", || color_of(BRIGHT) != color_of(DIM));
    let absolute = color_of(BRIGHT);
    window.choose("Kind of difference", "relative");
    wait_until("the relative difference is drawn", || color_of(BRIGHT) != absolute);
    window.choose("Kind of difference", "signed");
    wait_until("brighter is orange and darker is blue", || {
        let ([red, _, blue], [dim_red, _, dim_blue]) = (color_of(BRIGHT), color_of(DIM));
        red > blue && dim_blue > dim_red
    });
    window.quit();
}

#[test]
fn exposure_changes_what_is_shown_and_not_the_verdict() {
    let sandbox = Sandbox::new();
    let Some(window) = open_planted(&sandbox, 1.0) else { return };
    window.enter("Exposure", "-1");
    window.expect_color(window.pixel(1, SIZE, BRIGHT), [137; 3]);
    window.expect_color(window.pixel(2, SIZE, BRIGHT), GREY);
    window.expect("largest 67 levels");
    window.quit();
}

#[test]
fn clicking_a_differing_pixel_traces_it_as_the_command_does() {
    let Some(sandbox) = Sandbox::with(&[Intel]) else { return };
    let job = "field --size 32x18 --spp 4 -d cpu -d intel";
    let trace =
        sandbox.run(&format!("compare {job} --math fast --trace worst --json")).json()["trace"].take();
    let [x, y] = [0, 1].map(|axis| trace["pixel"][axis].as_i64().unwrap() as i32);
    let Some(window) = sandbox.open_window(job) else { return };
    window.choose("Math", "fast");
    window.expect("pixels differ at 4 spp");
    window.click_at(window.pixel(2, SIZE, [x, y]));
    window.expect(&format!("Pixel {x}, {y}. {}", trace["conclusion"].as_str().unwrap()));
    window.widget(trace["first_difference"]["values"][1].as_str().unwrap());
    window.widget("first");
    window.quit();
}
