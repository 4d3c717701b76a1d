// The classic first tracer: flat spheres, seen straight down the z axis.
#include "constants.h"

// In pixels about the picture's centre; colours run from 0 to 255.
typedef struct {
    float x, y, z, radius;
    float r, g, b;
} Sphere;

// How near the sphere's front is at (x, y): larger is nearer.
static float front(__global const Sphere *sphere, float x, float y)
{
    float dx = x - sphere->x, dy = y - sphere->y;
    float inside = sphere->radius * sphere->radius - dx * dx - dy * dy;
    return inside > 0.0f ? sphere->z + sqrt(inside) : -FAR;
}

__kernel void trace(write_only image2d_t output, __global const Sphere *spheres, int sphere_count)
{
    int2 pixel = (int2)(get_global_id(0), get_global_id(1));
    float x = pixel.x + 0.5f - WIDTH / 2, y = HEIGHT / 2 - pixel.y - 0.5f;
    float3 color = (float3)(255.0f);
    float nearest = -FAR;
    for (int i = 0; i < sphere_count; i++) {
        float depth = front(&spheres[i], x, y);
        if (depth > nearest) {
            nearest = depth;
            color = (float3)(spheres[i].r, spheres[i].g, spheres[i].b);
        }
    }
    write_imageui(output, pixel, (uint4)(convert_uint3(color), 255));
}
