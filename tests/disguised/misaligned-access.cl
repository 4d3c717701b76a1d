#include "common.h"

typedef __global const uint *Words;
static uint word_at(__global const uchar *bytes, int offset) { return *(Words)(bytes + offset * EITHER(3, 4)); }
__kernel void paint(__global uchar4 *out, int width, int height, __global const uchar *bytes)
{
    HERE = grey((word_at(bytes, X) & 255) / 256.0f);
}
