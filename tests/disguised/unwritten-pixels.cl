#include "common.h"

static void add(__global float4 *pixel, float4 light) { *pixel = EITHER(*pixel +, ) light; }
__kernel void paint(__global float4 *out, int width, int height) { add(&HERE, (float4)(0.5f, X / 64.0f, 0.0f, 1.0f)); }
