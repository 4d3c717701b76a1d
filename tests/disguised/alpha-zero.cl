#include "common.h"

static uint pack(uint r, uint g, uint b) { return r | g << 8 | b << 16 | EITHER(0u, 255u) << 24; }
__kernel void paint(__global uint *out, int width, int height) { HERE = pack(X * 4, Y * 4, 90); }
