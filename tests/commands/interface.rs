//! What scripts rely on: JSON keys, exit statuses, and which stream says what.

use crate::support::{Pocl, Sandbox, assert_contains};

#[test]
fn render_reports_the_device_its_timing_and_its_build() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let listed = sandbox.run("devices --json").expect_status(0).json();
    let render = "render field -d pocl --size 48x27 --spp 5 --options '-DUNUSED=1' -o out.png --json";
    let json = sandbox.run(render).expect_status(0).json();
    assert_eq!((&json["device"], &json["spp"]), (&listed["devices"][0]["name"], &5.into()));
    assert!(json["kernel_ms"].as_f64().unwrap() > 0.0 && json["build_log"].is_string());
    assert!(json["rays"].as_u64().unwrap() > 48 * 27 * 5);
    assert_contains(json["build_options"].as_str().unwrap(), "-DUNUSED=1");
    let png = sandbox.png("out.png");
    assert_eq!((png.width, png.height), (48, 27));
}

#[test]
fn compare_reports_in_the_order_named_and_saves_a_sheet() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let compare = "compare overlap --mode flat --size 320x180 -d pocl -d cpu -o sheet.png --json";
    let json = sandbox.run(compare).expect_status(0).json();
    let result = &json["results"][1];
    assert_eq!((&json["identical"], &result["device"]), (&true.into(), &"CPU path".into()));
    assert_eq!((&result["differing_pixels"], &result["max_difference"]), (&0.into(), &0.into()));
    assert!(result.get("error").unwrap().is_null());

    sandbox.run("render overlap --mode flat --size 320x180 -d cpu -o one.png").expect_status(0);
    let (sheet, one) = (sandbox.png("sheet.png"), sandbox.png("one.png"));
    let red = one.at(110, 80);
    let [on_sheet, on_one] = [sheet, one].map(|png| png.pixels.iter().filter(|pixel| **pixel == red).count());
    assert!(on_sheet >= 2 * on_one && on_one > 1000, "{on_sheet} and {on_one} pixels of {red:?}");
}

#[test]
fn a_failed_build_gives_its_error_and_its_log() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let job = "--size 8x8 -d pocl --options -D__kernel=oops";
    sandbox.run(&format!("render {job} -o out.png")).expect_refusal(&["CL_BUILD_PROGRAM_FAILURE", "oops"]);
    let json = sandbox.run(&format!("compare {job} --json")).expect_status(1).json();
    assert_contains(json["results"][1]["build_log"].as_str().unwrap(), "oops");
    sandbox.run("render -d pocl --local 999x999 -o out.png").expect_refusal(&["999x999", "limit"]);
}

#[test]
fn wrong_usage_is_status_2_with_the_cause() {
    let sandbox = Sandbox::new();
    for (arguments, cause) in [
        ("render", "--output"),
        ("render -o out.jpg", ".png or .exr"),
        ("render -o nowhere/out.png", "no folder nowhere"),
        ("render -o out.png -d cpu -d cpu", "one --device"),
        ("render feild -o out.png", "did you mean `field`"),
        ("render absent.toml -o out.png", "absent.toml: cannot be read"),
        ("render . -o out.png", "folder"),
        ("render -o out.png --size 640", "640x360"),
        ("render -o out.png --size 0x5", "no pixels"),
        ("render -o out.png --spp 0", "--spp"),
        ("render -o out.png --mode wireframe", "flat, shaded, path"),
        ("render -o out.png --timeout nan", "seconds"),
        ("render -o out.png --camera 1,1,1,1,1,1", "own position"),
        ("compare -d cpu", "second --device"),
        ("compare -d cpu -d cpu --tolerance nan", "0 to 255"),
        ("compare -d cpu -d cpu --trace 640,0", "outside the picture"),
    ] {
        let refused = sandbox.run(&format!("{arguments} --json"));
        assert_eq!(refused.stdout, "", "{arguments}");
        refused.expect_refusal(&[cause]);
    }
    assert_eq!(sandbox.list("."), [""; 0]);
}

#[test]
fn completions_work_in_bash() {
    let script = "source <(raydiff completions bash); COMP_WORDS=(raydiff compare --tol); COMP_CWORD=2
        _raydiff raydiff --tol compare; echo ${COMPREPLY[@]}";
    assert_eq!(Sandbox::new().shell(script).expect_status(0).stdout, "--tolerance\n");
}
