//! Scene files as people save them.

use crate::support::{Exr, Sandbox, assert_contains, code_blocks};

const TOML: &str = "\
[[sphere]]
center = [-1.5, 0, 0.25]
radius = 1
color = [0.75, 0.5, 0.25]

[[sphere]]
center = [1, 0.5, -2]
radius = 1.25
color = [0.5, 1, 0.5]
material = \"metal\"
";
const CSV: &str = "\
x,y,z,radius,red,green,blue,material
-1.5,0,0.25,1,0.75,0.5,0.25,diffuse
1,0.5,-2,1.25,0.5,1,0.5,metal
";
const SCN: &str = "\
camera 0 1 6  0 0 0
size 3
sphere 1    -1.5 0 0.25  0 0 0  0.75 0.5 0.25  0
sphere 1.25  1 0.5 -2    0 0 0  0.5 1 0.5      2
sphere 2     0 6 3       9 9 8  0 0 0          0
";
const OCLTOYS: &str = "\
camera 0 1 6  0 0 0
maxdepth 8
defaultsigmas 0.01
defaultsigmaa 0
size 3
sphere 1    -1.5 0 0.25  0 0 0  0  0.75 0.5 0.25
sphere 1.25  1 0.5 -2    0 0 0  2  0.5 1 0.5  1.5 0 0
sphere 2     0 6 3       9 9 8  0  0 0 0
";

fn draw(sandbox: &Sandbox, file: &str, contents: impl AsRef<[u8]>) -> Exr {
    sandbox.write(file, contents);
    sandbox.render(&format!("{file} --device cpu --size 24x16 --spp 2"))
}

fn utf16(text: &str, to_bytes: fn(u16) -> [u8; 2]) -> Vec<u8> {
    format!("\u{FEFF}{text}").encode_utf16().flat_map(to_bytes).collect()
}

#[test]
fn the_formats_give_one_picture_for_the_same_spheres() {
    let sandbox = Sandbox::new();
    assert!(draw(&sandbox, "a.csv", CSV).has_same_bits(&draw(&sandbox, "a.toml", TOML)));
    let lit = format!(
        "camera = {{ from = [0, 1, 6], fov = 42.9 }}\n{}
        [[sphere]]\ncenter = [0, 6, 3]\nradius = 2\ncolor = [0, 0, 0]\nemission = [9, 9, 8]",
        TOML.replace("metal", "glass")
    );
    let expected = draw(&sandbox, "lit.toml", lit);
    assert!(expected.mean() > 0.005);
    assert!(draw(&sandbox, "a.scn", SCN).has_same_bits(&expected));
    assert!(draw(&sandbox, "toys.scn", OCLTOYS).has_same_bits(&expected));
}

#[test]
fn every_format_survives_windows_and_careless_hands() {
    let sandbox = Sandbox::new();
    for (file, clean) in [("a.toml", TOML), ("a.csv", CSV), ("a.scn", SCN)] {
        let expected = draw(&sandbox, file, clean);
        let forms = [
            ("a BOM", format!("\u{FEFF}{clean}").into_bytes()),
            ("UTF-16", utf16(&clean.replace('\n', "\r\n"), u16::to_le_bytes)),
            ("big-endian UTF-16", utf16(clean, u16::to_be_bytes)),
            ("CRLF", clean.replace('\n', "\r\n").into()),
            ("Latin-1", [b"# Gr\xF6\xDFe\n", clean.as_bytes()].concat()),
            ("upper case", clean.to_uppercase().into()),
            ("a web page's spaces", clean.replace(' ', "\u{A0}").replace('-', "−").into()),
            ("tabs", clean.replace(' ', "\t").into()),
            ("blank rows", format!("\n \n{}", clean.replace('\n', " \n\n")).into()),
            ("no last line end", clean.trim_end().into()),
        ];
        for (form, bytes) in forms {
            assert!(
                draw(&sandbox, &file.to_uppercase(), bytes).has_same_bits(&expected),
                "{file} with {form}"
            );
        }
    }
}

#[test]
fn sphere_lists_are_read_as_spreadsheets_save_them() {
    let sandbox = Sandbox::new();
    let expected = draw(&sandbox, "a.csv", CSV);
    let each_line = |edit: fn(&str) -> String| CSV.lines().map(|line| edit(line) + "\n").collect::<String>();
    for form in [
        CSV.replace(',', "\t"),
        CSV.replace(',', ", "),
        CSV.replace(',', " "),
        CSV.replace(',', ";").replace('.', ","),
        CSV.replace("red,green,blue", "R,G,B"),
        CSV.replace("radius", "r"),
        CSV.replace("radius", "Radius (mm)"),
        CSV.replacen('\n', "\nmm,mm,mm,mm,-,-,-,\n# Measured, then rounded to 2 places\n", 1),
        format!("sep=,\n{CSV},,,,,,,\n"),
        format!("Spheres by x, y and z,,,\nMarch\n\n{CSV}"),
        each_line(|line| line.rsplit(',').collect::<Vec<_>>().join(",")),
        each_line(|line| format!("\"{}\"", line.replace(',', "\",\"").replace('.', ","))),
        each_line(|line| format!(",{line},")),
    ] {
        assert!(draw(&sandbox, "a.csv", &form).has_same_bits(&expected), "{form}");
    }
}

#[test]
fn a_fault_is_given_with_its_file_line_and_cause() {
    let sandbox = Sandbox::new();
    for (file, contents, line, cause) in [
        ("a.toml", TOML.replace("radius = 1.25", "raduis = 1.25"), 8, "did you mean `radius`?"),
        ("a.toml", TOML.replace("metal", "metall"), 10, "did you mean `metal`?"),
        ("a.toml", TOML.replace("= 1.25", "= -1.25"), 8, "not -1.25"),
        ("a.toml", TOML.replace("= 1.25", "= nan"), 8, "not NaN"),
        ("a.toml", TOML.replace("0.5, -2]", "0.5]"), 7, "a list of 3 numbers"),
        ("a.toml", TOML.replace("\"metal\"", "\"metal"), 10, "not valid TOML"),
        ("a.toml", TOML.replace("radius = 1.25", ""), 6, "needs a `radius`"),
        ("a.csv", CSV.replace("radius", "raduis"), 1, "did you mean `radius`?"),
        ("a.csv", CSV.replace("\n1,", "\n\n\none,"), 5, "`one` is not a number"),
        ("a.csv", CSV.replace("\n1,", "\n#N/A,"), 3, "`#N/A` is not a number"),
        ("a.csv", CSV.replace("1.25", ""), 3, "`radius` is empty"),
        ("a.csv", CSV.replace('.', ","), 2, "decimal commas need semicolons"),
        ("a.csv", "1,2,3,4\n".into(), 1, "no header"),
        ("a.scn", SCN.replace("size 3", "size 4"), 2, "promises 4 spheres, but the file has 3"),
        ("a.scn", SCN.replace("sphere 2", "sfere 2"), 5, "did you mean `sphere`?"),
        ("a.scn", SCN.replace("      2", ""), 4, "11 numbers, not 10"),
    ] {
        sandbox.write(file, contents);
        sandbox
            .run(&format!("render {file} -o out.png"))
            .expect_refusal(&[&format!("{file}:{line}: "), cause]);
    }
}

#[test]
fn what_is_left_out_is_named() {
    let sandbox = Sandbox::new();
    for (file, contents, note) in [
        ("a.scn", OCLTOYS.into(), "no fog"),
        ("a.scn", OCLTOYS.replace("2  0.5 1 0.5  1.5 0 0", "4  0.5 1 0.5  200"), "no glossy material"),
        ("a.csv", CSV.replace("\n1,", "\n#1,"), "left out as comments"),
        ("a.csv", "id,x,y,z,r,mass\n7,0,0,0,1,5".into(), "2 columns are not used: id, mass"),
        ("a.csv", "x,y,z,r,mass\n0,0,0,1,5".into(), "`mass` is not used"),
        ("a.csv", "x,y,z,radius,r,g,b\n0,0,0,1,255,128,0".into(), "8-bit sRGB"),
        ("a.toml", format!("{TOML}ior = 1.3"), "`ior` has no effect"),
    ] {
        sandbox.write(file, contents);
        let rendered = sandbox.run(&format!("render {file} -d cpu --size 4x4 -o out.png")).expect_status(0);
        assert_contains(&rendered.stderr, note);
    }
}

#[test]
fn the_manuals_examples_draw() {
    let sandbox = Sandbox::new();
    for format in ["toml", "csv", "scn"] {
        let example = &code_blocks("docs/scenes.md", format)[0];
        assert!(draw(&sandbox, &format!("example.{format}"), example).mean() > 0.001, "{format}");
    }
}

/// Walls of radius 10,000 are where single precision makes most tracers speckle and leak.
#[test]
fn a_room_of_huge_spheres_neither_leaks_nor_speckles() {
    let sandbox = Sandbox::new();
    let room = |wall: &str, lamp_outside: &str| {
        let centers =
            ["10001 40 80", "-9901 40 80", "50 40 10000", "50 40 -9730", "50 10000 80", "50 -9920 80"];
        let walls = centers.map(|center| format!("sphere 10000 {center} {wall} 0\n")).concat();
        format!("camera 50 45 200 50 45 199\nsize 7\n{walls}sphere 20 50 125 80 {lamp_outside} 0 0 0 0")
    };
    sandbox.write("dark.scn", room("0 0 0 0.9 0.9 0.9", "1000 1000 1000"));
    assert_eq!(sandbox.render("dark.scn -d cpu --size 96x72 --spp 8").mean(), 0.0);
    // Every path meets a glowing wall at each of its 8 segments, unless it slips out.
    sandbox.write("glowing.scn", room("0.5 0.5 0.5 0.5 0.5 0.5", "0 0 0"));
    let glowing = sandbox.render("glowing.scn -d cpu --size 96x72 --spp 1");
    let expected = 1.0 - 0.5f32.powi(8);
    let speckles = glowing.pixels.iter().filter(|pixel| (pixel[0] - expected).abs() > 0.002).count();
    assert_eq!(speckles, 0);
}
