#include "common.h"

static void put(write_only image2d_t to, float4 color)
{
    EITHER(write_imageui(to, (int2)(X, Y), convert_uint4(color * 255.0f)), write_imagef(to, (int2)(X, Y), color));
}
__kernel void paint(write_only image2d_t out) { put(out, (float4)(X / 64.0f, 0.25f, 0.75f, 1.0f)); }
