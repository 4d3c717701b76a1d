//! What is passed to a kernel, seen in what it draws.

use crate::support::{Intel, Png, Pocl, Sandbox, assert_contains};

const SCENE: &str = "[camera]\nfrom = [1, 2, 30]\nat = [1, 2, 3]\n\n[[sphere]]\ncenter = [10, 20, 30]\nradius = 40\ncolor = [0.25, 0.5, 1]\n\n\
                     [[sphere]]\ncenter = [1, 2, 3]\nradius = 4\nmaterial = \"glass\"\nemission = [5, 6, 7]\n";

fn draw(sandbox: &Sandbox, source: &str, launch: &str, flags: &str) -> Png {
    sandbox.write("k.cl", source);
    sandbox.write("k.launch.toml", launch);
    sandbox.write("scene.toml", SCENE);
    sandbox.run(&format!("render k.cl --scene scene.toml -d intel -o k.png {flags}")).expect_status(0);
    sandbox.png("k.png")
}

/// The three numbers that `expression` gives in a kernel with these `parameters`.
fn probe(sandbox: &Sandbox, types: &str, parameters: &str, expression: &str, launch: &str) -> [u8; 3] {
    let body = format!("pixels[get_global_id(0)] = convert_uchar4_rte((float4)({expression}, 1.0f * 255));");
    let source = format!("{types}\nvoid kernel\nprobe(global uchar4 *pixels, {parameters}) {{ {body} }}");
    draw(sandbox, &source, &format!("size = [2, 1]\ncolors = \"linear\"\n{launch}"), "--spp 3").at(1, 0)
}

#[test]
fn spheres_reach_any_layout() {
    let Some(sandbox) = Sandbox::with(&[Intel]) else { return };
    let cases = [
        (
            "typedef struct { float radius; float3 pos, color; } Ball;",
            "constant Ball *s, int n",
            "s[0].pos.y, s[n - 1].radius, s[0].color.y * 8",
            [20, 4, 4],
        ),
        (
            "typedef struct { float x, y, z; } Vec; enum Refl { SPEC = 3, REFR, DIFF }; struct Sphere { float rad; Vec p, e, c; enum Refl refl; };",
            "global const struct Sphere *sphere",
            "sphere[1].e.z + sphere[0].c.z, sphere[0].refl, sphere[1].refl",
            [8, 5, 4],
        ),
        (
            "typedef struct { float x, y, z, radius, r, g, b; } S;",
            "global S *spheres",
            "spheres[0].z, spheres[1].radius, spheres[0].r * 8",
            [30, 4, 2],
        ),
        (
            "typedef struct { char tag; union { float r; int bits; }; float center[3]; } Sphere;",
            "global Sphere *s",
            "s[1].r, s[1].center[2], s[0].center[0]",
            [4, 3, 10],
        ),
        (
            "",
            "global float3 *centers, global float *radii, uint numSpheres",
            "centers[1].y, radii[0], numSpheres",
            [2, 40, 2],
        ),
        (
            "typedef struct ball_s Ball; struct ball_s { float3 center; float radius; };",
            "global Ball *b",
            "b[1].center",
            [1, 2, 3],
        ),
        ("", "global float4 *spheres", "spheres[0].w, spheres[NUM_SPHERES - 1].x, WIDTH", [40, 1, 2]),
        (
            "typedef struct { float3 center; float radius; } Sphere; typedef struct { Sphere spheres[3]; int sphere_count; } Scene;",
            "constant Scene *scene",
            "scene->spheres[1].radius, scene->spheres[0].center.z, scene->sphere_count",
            [4, 30, 2],
        ),
    ];
    for (types, parameters, expression, wanted) in cases {
        assert_eq!(probe(&sandbox, types, parameters, expression, ""), wanted, "{parameters}");
    }
}

#[test]
fn cameras_counters_and_given_values_arrive() {
    let Some(sandbox) = Sandbox::with(&[Intel]) else { return };
    sandbox.write("nodes.bin", [7, 0, 0, 0, 9, 0, 0, 0]);
    let cases = [
        (
            "typedef struct { float3 position, view, up; } Camera;",
            "Camera cam",
            "cam.position.z, -cam.view.z, cam.up.y",
            "",
            [30, 1, 1],
        ),
        (
            "",
            "float3 origin, float3 lower_left_corner, float3 vertical",
            "origin.y, lower_left_corner.z, vertical.y",
            "",
            [2, 3, 20],
        ),
        ("", "constant int *imgWidth, int h, int frame", "*imgWidth, h, frame", "", [2, 1, 2]),
        (
            "typedef struct { struct { float x, y, z; } a; float pitch; } Cam;",
            "Cam cam",
            "cam.a.y, cam.a.z, cam.pitch",
            "[args]\n\"cam.a\" = \"eye\"",
            [2, 30, 1],
        ),
        (
            "",
            "global float *sum, float time",
            "sum[get_global_id(0)] += 2, time * 60, 0",
            "[args]\nsum = { fill = \"zero\" }",
            [6, 2, 0],
        ),
        (
            "typedef struct { float4 pos, color; } Light;",
            "global Light *lights, int num_lights",
            "lights[num_lights - 1].pos.y, lights[0].color.x, num_lights",
            "",
            [20, 1, 1],
        ),
        (
            "",
            "int srcStride, constant float *mask, int maskSize, int width",
            "srcStride, maskSize, mask[maskSize] < 1",
            "",
            [2, 3, 1],
        ),
        ("", "int frame, float gain, float time", "6.0f / frame, gain, time * 60", "", [2, 1, 2]),
        (
            "typedef struct { int left, right; } Node;",
            "global Node *nodes, float2 tint",
            "nodes[0].right, tint",
            "[args]\nnodes = { file = \"nodes.bin\" }\ntint = [3, 4]",
            [9, 3, 4],
        ),
        (
            "typedef struct { int a, b; } P;",
            "P p, global int *ramp, int n",
            "p.b, ramp[n - 1], p.a",
            "[args]\np = { b = 8 }\nramp = { count = 7, fill = \"ramp\" }\nn = 7",
            [8, 6, 1],
        ),
    ];
    for (types, parameters, expression, launch, wanted) in cases {
        assert_eq!(probe(&sandbox, types, parameters, expression, launch), wanted, "{parameters}");
    }
}

#[test]
fn every_kind_of_output_shows_the_same_picture() {
    let Some(sandbox) = Sandbox::with(&[Intel]) else { return };
    let cases = [
        ("global float3 *out", "out[i] = c;", ""),
        (
            "global float *out",
            "for (int k = 0; k < 3; k++) out[3 * i + k] = k == 0 ? c.x : k == 1 ? c.y : c.z;",
            "",
        ),
        (
            "global uchar *out",
            "global uchar *p = out + i * 4; p[0] = l.x; p[1] = l.y; p[2] = l.z; p[3] = 0;",
            "",
        ),
        ("global int *out", "out[i] = l.x | l.y << 8 | l.z << 16;", ""),
        ("global int *out", "out[i] = l.z | l.y << 8 | l.x << 16;", "order = \"bgra\""),
        (
            "global float4 *out",
            "out[(height - 1 - y) * width + x] = (float4)(c * c, 0);",
            "rows = \"bottom\"\ngamma = 2",
        ),
        ("global float4 *out, int frame", "out[i] += (float4)(c, 1);", ""),
        ("write_only image2d_t out", "write_imagef(out, (int2)(x, y), (float4)(c, 0));", ""),
        ("write_only image2d_t out", "write_imageui(out, (int2)(x, y), (uint4)(l, 0));", ""),
        (
            "read_only image2d_t last, write_only image2d_t out, int frame",
            "write_imagef(out, (int2)(x, y), read_imagef(last, (int2)(x, y)) + (float4)(c, 1));",
            "",
        ),
    ];
    for (parameters, store, output) in cases {
        let setup = "int x = get_global_id(0), y = get_global_id(1), i = y * width + x; uint3 l = (uint3)(x * 50, y * 100, 7); float3 c = convert_float3(l) / 255;";
        let source = format!(
            "#if 0\nkernel void dead(int x) {{}}\n#endif\nkernel void draw({parameters}, int width, int height) {{ {setup} {store} }}"
        );
        let picture = draw(&sandbox, &source, &format!("[output]\n{output}"), "--size 3x2 --spp 4");
        assert_eq!([picture.at(2, 0), picture.at(1, 1)], [[100, 0, 7], [50, 100, 7]], "{store}");
    }
}

#[test]
fn a_size_in_the_source_is_followed() {
    let Some(sandbox) = Sandbox::with(&[Intel]) else { return };
    let kernel = |index: &str| {
        format!(
            "kernel void k(global uchar *out) {{ int x = get_global_id(0), y = get_global_id(1); out[{index}] = x; }}"
        )
    };
    let defined = draw(
        &sandbox,
        &format!("#define WIDTH 40\n#define HEIGHT (WIDTH / 2)\n{}", kernel("y * WIDTH + x")),
        "",
        "--size 8x8",
    );
    assert_eq!((defined.width, defined.height, defined.at(39, 19)), (40, 20, [39; 3]));
    let textured =
        format!("#define TEX_WIDTH 4\n#define TEX_HEIGHT 4\n{}", kernel("y * get_global_size(0) + x"));
    assert_eq!(draw(&sandbox, &textured, "", "--size 8x8").width, 8);
    assert_eq!(draw(&sandbox, &kernel("y * 48 + x"), "", "").width, 48);
}

#[test]
fn the_first_tracer_differs_exactly_where_it_is_wrong() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    sandbox.run("examples .").expect_status(0);
    sandbox.run("compare first_tracer.cl -d cpu -d pocl -d intel").expect_status(0);
    let json = sandbox.run("compare first_tracer_faulty.cl -d cpu -d pocl --json").expect_status(1).json();
    for name in ["first_tracer", "first_tracer_faulty"] {
        sandbox.run(&format!("render {name}.cl -d pocl -o {name}.png")).expect_status(0);
    }
    let [right, wrong] = ["first_tracer.png", "first_tracer_faulty.png"].map(|name| sandbox.png(name).pixels);
    let overlaps: Vec<_> = right.iter().zip(&wrong).filter(|(right, wrong)| right != wrong).collect();
    assert!(
        overlaps.len() > 1000
            && overlaps.iter().all(|(right, wrong)| **right != [255; 3] && **wrong != [255; 3])
    );
    assert_eq!(json["results"][1]["differing_pixels"], overlaps.len());
}

#[test]
fn a_kernel_that_draws_nothing_is_compared_buffer_by_buffer() {
    let Some(sandbox) = Sandbox::with(&[Pocl, Intel]) else { return };
    sandbox.run("examples .").expect_status(0);
    sandbox.run("compare vector_add.cl").expect_status(0);
    let sum = sandbox.render("vector_add.cl -d pocl");
    sandbox.run("render vector_add.cl -d pocl -o sum.exr").expect_status(0);
    sandbox.run("compare vector_add.cl -d sum.exr -d intel").expect_status(0);
    sandbox.run("compare sum.exr -d intel").expect_status(1);
    let parts = ["A", "B"].map(|name| {
        sandbox.write("vector_add.launch.toml", format!("[output]\nbuffer = \"{name}\""));
        sandbox.render("vector_add.cl -d intel")
    });
    assert!((parts[0].mean() - 0.5).abs() < 0.01 && !parts[0].has_same_bits(&parts[1]));
    assert!(
        (0..sum.pixels.len())
            .all(|item| sum.pixels[item][0] == parts[0].pixels[item][0] + parts[1].pixels[item][0])
    );

    let vendor = "#ifdef POCL_DEVICE_ADDRESS_BITS\n#define VENDOR 1\n#else\n#define VENDOR 2\n#endif\n";
    sandbox.write("two.cl", format!("{vendor}kernel void k(global float *out, global long *debug) {{ int i = get_global_id(0); out[i] = 1; debug[i] = i == 5 ? VENDOR : 0; }}"));
    let finished = sandbox.run("compare two.cl").expect_status(1);
    assert_contains(&finished.stdout, "`debug` differs in 1 of its items, from item 5");
}

#[test]
fn edited_shaders_are_held_to_the_cpu_path() {
    let Some(sandbox) = Sandbox::with(&[Pocl]) else { return };
    sandbox.run("examples .").expect_status(0);
    let compare = || sandbox.run("compare field --shaders shaders --size 32x18 --spp 2");
    compare().expect_status(0);
    sandbox.write(
        "shaders/math.cl",
        format!("#undef fma\n#define fma(a, b, c) ((a) * (b) + (c))\n{}", sandbox.text("shaders/math.cl")),
    );
    assert_contains(&compare().expect_status(1).stdout, "differ");
}
