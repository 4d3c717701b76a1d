#include "common.h"

static float4 right_of(read_only image2d_t source, int2 at) { return read_imagef(source, at + (int2)(EITHER(1, 0), 0)); }
__kernel void paint(read_only image2d_t source, write_only image2d_t out)
{
    write_imagef(out, (int2)(X, Y), (float4)(right_of(source, (int2)(X, Y)).xyz, 1.0f));
}
