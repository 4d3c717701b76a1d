#include "common.h"

typedef struct { float3 normal; float range; } Hit;
static void probe(Hit *hit, int x) { hit->range = 1.0f; if (EITHER(x > 16, true)) hit->normal = (float3)(0.25f, 0.5f, 0.75f); }
__kernel void paint(__global float4 *out, int width, int height) { Hit hit; probe(&hit, X); HERE = (float4)(hit.normal, 1.0f); }
