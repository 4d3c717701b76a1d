#include "common.h"

typedef EITHER(float3, float) Tint;
typedef struct { float gain; Tint tint; } Look;
__kernel void paint(__global uchar4 *out, int width, int height, Look look) { HERE = grey(look.gain * 0.5f); }
