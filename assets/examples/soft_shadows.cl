// Sky light on the current scene, one random ray a launch. raydiff recognises the spheres, the
// camera, the seeds, the frame counter and the running sum, so it needs no launch file.
#pragma OPENCL FP_CONTRACT OFF

typedef struct {
    float4 center_radius;
    float4 color;
} Sphere;

typedef struct {
    float4 origin, lower_left_corner, horizontal, vertical;
} Camera;

static float random(uint *state)
{
    *state = *state * 1664525u + 1013904223u;
    return (*state >> 8) * 0x1p-24f;
}

// The built-in `dot` rounds differently from vendor to vendor.
static float inner(float3 a, float3 b)
{
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

// Returns the index of the nearest sphere, or -1. `range` counts lengths of `direction`.
static int nearest(__global const Sphere *spheres, int count, float3 origin, float3 direction, float *range)
{
    int found = -1;
    float scale = inner(direction, direction);
    *range = 1e30f;
    for (int i = 0; i < count; i++) {
        float4 ball = spheres[i].center_radius;
        float3 to_center = ball.xyz - origin;
        float along = inner(to_center, direction);
        float room = along * along - scale * (inner(to_center, to_center) - ball.w * ball.w);
        float t = room > 0.0f ? (along - sqrt(room)) / scale : -1.0f;
        if (t > 0.0f && t < *range) {
            *range = t;
            found = i;
        }
    }
    return found;
}

static float3 in_ball(uint *state)
{
    float3 point;
    do {
        point.x = 2.0f * random(state) - 1.0f;
        point.y = 2.0f * random(state) - 1.0f;
        point.z = 2.0f * random(state) - 1.0f;
    } while (inner(point, point) > 1.0f);
    return point;
}

__kernel void render(__global uchar4 *pixels, __global float4 *sums, __global uint *seeds,
                     __global const Sphere *spheres, int sphere_count, Camera camera,
                     int width, int height, int frame)
{
    int x = get_global_id(0), y = get_global_id(1), index = y * width + x;
    uint state = seeds[index];
    float across = (x + random(&state)) / width;
    float up = 1.0f - (y + random(&state)) / height;
    float3 origin = camera.origin.xyz;
    float3 direction = (camera.lower_left_corner + across * camera.horizontal + up * camera.vertical).xyz - origin;

    float range;
    float3 light = (float3)(0.75f, 0.85f, 1.0f);
    int hit = nearest(spheres, sphere_count, origin, direction, &range);
    if (hit >= 0) {
        float3 point = origin + range * direction;
        float3 normal = (point - spheres[hit].center_radius.xyz) / spheres[hit].center_radius.w;
        bool is_shaded = nearest(spheres, sphere_count, point + 0.01f * normal, normal + in_ball(&state), &range) >= 0;
        light = spheres[hit].color.xyz * (is_shaded ? 0.1f : 1.0f);
    }
    seeds[index] = state;
    sums[index] += (float4)(light, 1.0f);
    pixels[index] = convert_uchar4_sat_rte(255.0f * sqrt(sums[index] / (float)(frame + 1)));
}
