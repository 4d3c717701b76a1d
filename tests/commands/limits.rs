//! Past a stated limit comes a refusal that names it, even with little memory.

use std::fs::File;

use crate::support::{Finished, Pocl, Sandbox};

fn render_in_4_gb(sandbox: &Sandbox, arguments: &str) -> Finished {
    sandbox.shell(&format!("ulimit -v 4000000; raydiff render --device cpu -o out.png {arguments}"))
}

#[test]
fn oversized_jobs_are_refused() {
    let sandbox = Sandbox::new();
    for (arguments, limit) in [
        ("--size 100000x100000", "40000000 pixels"),
        ("--size 4294967296x4294967296", "40000000 pixels"),
        ("--size 9000000x1", "8388608 pixels along a side"),
        ("--spp 1048577", "1048576"),
        ("--depth 1025", "1024"),
    ] {
        render_in_4_gb(&sandbox, arguments).expect_refusal(&[limit]);
    }
}

#[test]
fn long_thin_pictures_are_fine() {
    let sandbox = Sandbox::new();
    for (width, height) in [(200_000, 1), (1, 200_000)] {
        render_in_4_gb(&sandbox, &format!("overlap --mode flat --size {width}x{height}")).expect_status(0);
        let png = sandbox.png("out.png");
        assert_eq!((png.width, png.height), (width, height));
    }
}

#[test]
fn oversized_files_are_refused_unread() {
    let sandbox = Sandbox::new();
    for (file, limit) in
        [("a.toml", "64 MiB"), ("a.csv", "2048 MiB"), ("a.scn", "2048 MiB"), ("a.exr", "2048 MiB")]
    {
        File::create(sandbox.path(file)).unwrap().set_len(100 << 30).unwrap();
        render_in_4_gb(&sandbox, file).expect_refusal(&[file, "limit", limit]);
    }
    std::os::unix::fs::symlink("/dev/zero", sandbox.path("endless.toml")).unwrap();
    render_in_4_gb(&sandbox, "endless.toml").expect_refusal(&["limit of 64 MiB"]);
}

#[test]
fn too_many_spheres_are_refused_before_any_is_read() {
    let sandbox = Sandbox::new();
    // Reading the rows would end at the first with another error.
    sandbox.write("many.csv", format!("x,y,z,r\n{}", "1\n".repeat((1 << 25) + 1)));
    sandbox.write("many.scn", "size 99999999999\nsphere 1");
    for file in ["many.csv", "many.scn"] {
        render_in_4_gb(&sandbox, file).expect_refusal(&[file, "limit of 33554432 spheres"]);
    }
}

#[test]
fn oversized_kernels_includes_and_buffers_are_refused() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let refused = |file: &str, parts: &[&str]| {
        let render = format!("ulimit -v 4000000; raydiff render {file} --device pocl --size 8x8 -o out.png");
        sandbox.shell(&render).expect_refusal(parts);
    };
    for file in ["large.cl", "large.bin"] {
        File::create(sandbox.path(file)).unwrap().set_len(100 << 30).unwrap();
    }
    refused("large.cl", &["limit of 16 MiB"]);

    for depth in 0..70 {
        sandbox.write(&format!("deep{depth}.cl"), format!("#include \"deep{}.cl\"", depth + 1));
        // Each level doubles the text.
        sandbox.write(&format!("wide{depth}.cl"), format!("#include \"wide{}.cl\"\n", depth + 1).repeat(2));
    }
    sandbox.write("wide40.cl", "int x;\n".repeat(1000));
    refused("deep0.cl", &["limit of 64"]);
    refused("wide0.cl", &["limit of 16 MiB"]);

    sandbox.write(
        "copy.cl",
        "__kernel void copy(__global float *out, __global const float *data) { *out = *data; }",
    );
    for (buffer, limit) in [
        ("{ count = 99999999999 }", "1073741824"),
        ("{ count = 999999999 }", "limit"),
        ("{ file = 'large.bin' }", "limit of 1024 MiB"),
    ] {
        sandbox.write("copy.launch.toml", format!("args.data = {buffer}"));
        refused("copy.cl", &[limit]);
    }
}

#[test]
fn a_capture_that_claims_a_huge_size_is_refused() {
    let sandbox = Sandbox::new();
    sandbox.render("--device cpu --size 7x5 --spp 1");
    let mut bytes = std::fs::read(sandbox.path("rendered.exr")).unwrap();
    let attribute = b"dataWindow\0box2i\0\x10\0\0\0";
    let corners = bytes.windows(attribute.len()).position(|at| at == attribute).unwrap() + attribute.len();
    bytes[corners + 8..][..4].copy_from_slice(&500_000_000i32.to_le_bytes());
    sandbox.write("huge.exr", bytes);
    render_in_4_gb(&sandbox, "huge.exr").expect_refusal(&["limit of 40000000 pixels"]);
}
