//! Kernels and launch files as people really save them, and as they get them wrong.

use crate::on_all_drivers;
use crate::support::{Intel, Pocl, Sandbox, assert_contains};

const RAMP: &str =
    "kernel void ramp(global uchar *out, int width, int height) { out[get_global_id(0)] = LEVEL; }\n";

#[test]
fn a_log_names_the_users_own_file_and_line_on_every_driver() {
    let Some(sandbox) = on_all_drivers() else { return };
    sandbox.write("my kernels/k.cl", format!("// A comment.\n#include \"inc/level.h\"\n{RAMP}"));
    sandbox.write("my kernels/inc/level.h", "#define LEVEL 9\n\nfloat broken(void) { return nothing; }\n");
    for driver in ["pocl", "intel", "oclgrind"] {
        let finished =
            sandbox.run(&format!("render 'my kernels/k.cl' -d {driver} -o k.png")).expect_status(2);
        assert_contains(
            &finished.stderr,
            "my kernels/inc/level.h:3: error: use of undeclared identifier 'nothing'\n    float broken",
        );
        assert_eq!(finished.stderr.matches("undeclared").count(), 1, "{}", finished.stderr);
    }
}

#[test]
fn a_changed_header_is_never_served_from_a_cache() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    let source = [&b"\xef\xbb\xbf// caf\xe9\r\n#include <level.h>\r\n"[..], RAMP.as_bytes()].concat();
    sandbox.write("k.cl", source);
    for level in [11, 22] {
        sandbox.write("inc dir/level.h", format!("// na\u{ef}ve\r\n#define LEVEL {level}"));
        sandbox.run("render k.cl --options '-I \"inc dir\"' --size 4x4 -o k.png").expect_status(0);
        assert_eq!(sandbox.png("k.png").at(3, 3), [level; 3]);
    }
}

#[test]
fn templates_and_computed_includes_build() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    sandbox.write(
        "template.h",
        "#ifndef NAME\n#define NAME first\n#endif\nstatic int NAME(void) { return 4; }\n",
    );
    sandbox.write("inc/level.h", "#define LEVEL first() + second()\n");
    let twice = "#include \"template.h\"\n#undef NAME\n#define NAME second\n#include \"template.h\"\n";
    sandbox.write("k.cl", format!("{twice}#define HEADER \"level.h\"\n#include HEADER\n{RAMP}"));
    sandbox.run("render k.cl --options -Iinc --size 4x4 -o k.png").expect_status(0);
    assert_eq!(sandbox.png("k.png").at(3, 3), [8; 3]);
}

#[test]
fn names_of_built_in_functions_are_bound_alike_on_every_driver() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    sandbox.write(
        "k.cl",
        "kernel void k(global float *out, int length, float step) { out[get_global_id(0)] = length * step; }",
    );
    sandbox.write("k.launch.toml", "size = [4, 2]\n[args]\nstep = 0.5");
    for driver in ["pocl", "intel"] {
        assert_eq!(sandbox.render(&format!("k.cl -d {driver}")).at(0, 0), [4.0; 3], "{driver}");
    }
}

#[test]
fn printf_appears_and_is_capped() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    sandbox.write("k.cl", "kernel void k(global int *out) { printf(\"item %d\\n\", (int)get_global_id(0)); out[get_global_id(0)] = 1; }");
    let finished = sandbox.run("render k.cl -o k.png --json").expect_status(0);
    assert_eq!(finished.json()["spp"], 1);
    ["item ", "[cut at the limit"].into_iter().for_each(|part| assert_contains(&finished.stderr, part));
}

#[test]
fn what_cannot_be_launched_is_refused_with_its_cause() {
    let Some(sandbox) = Sandbox::with(&[Intel]) else { return };
    let plain = RAMP.replace("LEVEL", "1");
    let nodes = "typedef struct { int left; } Node;\nkernel void k(global int *out, global const Node *nodes) { out[0] = nodes[nodes[1].left].left; }";
    let cases = [
        (nodes, "", &["`global Node *nodes` cannot be guessed", "nodes = { file = \"nodes.bin\" }"][..]),
        (nodes, "[args]\nnodes = { file = \"gone.bin\" }", &["k.launch.toml:2", "gone.bin"]),
        ("int helper(void) { return 1; }", "", &["no `__kernel` function"]),
        ("kernel void k(int x) {}", "", &["no buffer or image that it can write"]),
        (&plain, "kernel = \"rmap\"", &["did you mean `ramp`"]),
        (&plain, "[args]\nwidht = 3", &["did you mean `width`"]),
        (&plain, "[args]\nwidth = [1, 2]", &["8 bytes for `int width`"]),
        (&plain, "\nsise = [4, 4]", &["k.launch.toml:2", "did you mean `size`"]),
        (&plain, "[args]\nwidth = 0x753c49e6748fea9b", &["k.launch.toml:2", "more than 53 bits"]),
        (&plain, "size = [0, 4]", &["k.launch.toml:1", "none of them 0"]),
        (&plain, "[output]\nchannel = \"unorm8\"", &["k.launch.toml:2", "unorm_int8"]),
        (
            &plain,
            "[args]\nout = { type = \"double16\", count = 1000000000 }",
            &["`out` takes", "over the limit"],
        ),
        (&plain, "size = [64, 48]\nlocal = [7]", &["does not divide"]),
    ];
    for (source, launch, cause) in cases {
        sandbox.write("k.cl", source);
        sandbox.write("k.launch.toml", launch);
        sandbox.run("render k.cl -o k.png").expect_refusal(cause);
    }
    sandbox.run("render k.cl -d cpu -o k.png").expect_refusal(&["the CPU path cannot run a kernel"]);
}

#[test]
fn absurdly_nested_code_takes_nothing_down() {
    let sandbox = Sandbox::new();
    let deep = |open: &str, close: &str| format!("{}1{}", open.repeat(100_000), close.repeat(100_000));
    let kernel = |body: String| format!("kernel void k(global int *out) {{ out[0] = {body}; }}");
    for source in [
        format!("#if {}\n#endif", deep("!", "")),
        kernel(deep("(", ")")),
        kernel(deep("out[0]+", "")),
        format!("int {}p;", "*".repeat(100_000)),
    ] {
        sandbox.write("k.cl", source);
        sandbox.run("check k.cl").expect_refusal(&["no OpenCL device"]);
    }
}
