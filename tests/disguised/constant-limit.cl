#include "common.h"

typedef EITHER(__constant, __global const) float4 *Table;
__kernel void paint(__global uchar4 *out, int width, int height, Table table) { HERE = grey(table[X].x); }
