#include "common.h"

typedef EITHER(int, float) Power;
static float raised(float base, Power power) { return EITHER(min, pow)(base, power); }
PAINT { HERE = grey(raised(X / 64.0f, 2)); }
