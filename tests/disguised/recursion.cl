#include "common.h"

static float shade(int left);
static float trace(int left) { return left > 0 ? 0.5f * shade(left - 1) : 1.0f; }
static float shade(int left) { return 0.125f + EITHER(trace(left), 0.5f); }
PAINT { HERE = grey(trace(X % 3)); }
