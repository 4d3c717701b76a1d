#include "common.h"

#define HELPER EITHER(, static) inline
HELPER float ramp(int x) { return x / 64.0f; }
PAINT { HERE = grey(ramp(X)); }
