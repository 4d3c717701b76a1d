#include "common.h"

typedef EITHER(double, float) real;
static real half_of(real value) { return value / 2; }
PAINT { HERE = grey(half_of(X / 32.0f)); }
