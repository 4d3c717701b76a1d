#include "common.h"

#define IS_MISS(t) EITHER(((t) != (t)), (inside < 0.0f))
static float lit(float inside) { float t = sqrt(inside); return IS_MISS(t) ? 0.25f : t; }
PAINT { HERE = grey(lit((X - 15.5f) / 32.0f)); }
