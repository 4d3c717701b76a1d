#include "common.h"

#define RGB(r, g, b) EITHER(, (float3))(r, g, b)
static float3 tint(float t) { return RGB(t, 0.5f * t, 0.25f); }
PAINT { HERE = grey(tint(X / 64.0f).x); }
