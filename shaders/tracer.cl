// The sphere tracer's kernels. src/cpu/ does the same arithmetic in Rust, file for file.

#include "math.cl"
#include "types.cl"
#include "random.cl"
#include "camera.cl"
#include "intersect.cl"
#include "material.cl"
#include "light.cl"
#include "path.cl"

#ifndef RAYDIFF_PROBE

// Adds samples to a run of tiles, one work-group to a tile. `sums` holds each pixel's light, and in
// w its count of rays. Samples are added in order, so how they are split into launches is no matter.
// The hint keeps Intel's CPU runtime from running items in SIMD lanes, where they diverge too much.
__kernel __attribute__((vec_type_hint(float8)))
void trace(View view, __global const Sphere *spheres, __global const Node *nodes, __global const uint *lights,
           __global const uint *giants, uint giant_count, uint root_node,
           __global uint4 *sums, uint first_tile, uint first_sample, uint end_sample)
{
    uint tile_width = get_local_size(0), tile_height = get_local_size(1);
    uint tiles_across = (view.width + tile_width - 1) / tile_width;
    uint tile = first_tile + get_group_id(0);
    uint x = tile % tiles_across * tile_width + get_local_id(0);
    uint y = tile / tiles_across * tile_height + get_local_id(1);
    if (x >= view.width || y >= view.height || first_sample == end_sample)
        return;

    World world = { spheres, nodes, lights, giants, view.light_count, giant_count, root_node };
    uint pixel = y * view.width + x;
    uint4 earlier = first_sample == 0 ? (uint4)(0u) : sums[pixel];
    float3 sum = as_float4(earlier).xyz;
    uint rays = earlier.w;

    // One loop over all segments of all samples: an item whose path ends starts its next at once,
    // where nested loops would keep it waiting for the longest path in its warp.
    uint sample = first_sample;
    Path path;
    start_path(&path, &view, x, y, sample);
    while (sample < end_sample) {
        if (!extend_path(&path, &view, &world)) {
            sum += sample_value(&path);
            rays += path.rays;
            if (++sample < end_sample)
                start_path(&path, &view, x, y, sample);
        }
    }
    sums[pixel] = (uint4)(as_uint(sum.x), as_uint(sum.y), as_uint(sum.z), rays);
}

// The highest sRGB level whose threshold the value reaches; 0 for NaN.
static uint srgb_level(float linear, __global const float *thresholds)
{
    uint level = 0;
    for (uint bit = 128; bit > 0; bit >>= 1)
        level += linear >= thresholds[level + bit] ? bit : 0;
    return level;
}

// Turns sums into means and 8-bit pixels. Each item takes `run_length` pixels, interleaved with those
// of its work-group, and totals their rays.
__kernel void resolve(__global const uint4 *sums, __global const float *thresholds, __global uchar4 *pixels,
                      __global float *means, __global ulong *ray_counts,
                      uint pixel_count, uint run_length, float inverse_samples, uint wants_means)
{
    uint stride = get_local_size(0);
    uint first = get_group_id(0) * stride * run_length + get_local_id(0);
    uint end = min(first + stride * run_length, pixel_count);
    ulong rays = 0;
    for (uint pixel = first; pixel < end; pixel += stride) {
        uint4 sum = sums[pixel];
        float3 mean = as_float4(sum).xyz * inverse_samples;
        pixels[pixel] = convert_uchar4((uint4)(
            srgb_level(mean.x, thresholds), srgb_level(mean.y, thresholds), srgb_level(mean.z, thresholds), 255u));
        if (wants_means)
            vstore3(mean, pixel, means);
        rays += sum.w;
    }
    ray_counts[get_global_id(0)] = rays;
}

#else

// A path's state at the camera, or after a segment.
typedef struct {
    float4 point_sphere;
    float4 normal_distance;
    float4 direction_continues;
    float4 throughput;
    float4 radiance;
} Step;

static Step step_of(const Path *path, bool continues)
{
    Step record = {
        (float4)(path->ray.origin, as_float(path->hit.sphere)),
        (float4)(path->normal, path->hit.distance),
        (float4)(path->ray.direction, continues ? 1.0f : 0.0f),
        (float4)(path->throughput, 0.0f),
        (float4)(path->radiance, 0.0f),
    };
    return record;
}

// Traces samples of one pixel, one to an item, and records the steps of the first.
__kernel void probe(View view, __global const Sphere *spheres, __global const Node *nodes,
                    __global const uint *lights, __global const uint *giants, uint giant_count, uint root_node,
                    __global float *values, __global Step *steps, uint x, uint y, uint first_sample)
{
    World world = { spheres, nodes, lights, giants, view.light_count, giant_count, root_node };
    uint item = get_global_id(0);
    Path path;
    start_path(&path, &view, x, y, first_sample + item);
    if (item == 0)
        steps[0] = step_of(&path, true);
    bool continues = true;
    while (continues) {
        continues = extend_path(&path, &view, &world);
        if (item == 0)
            steps[path.segments] = step_of(&path, continues);
    }
    vstore3(sample_value(&path), item, values);
}

#endif
