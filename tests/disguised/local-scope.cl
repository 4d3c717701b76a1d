#include "common.h"

static float scratch(float value) { EITHER(__local, ) float kept[2]; kept[0] = value; return kept[0]; }
PAINT { HERE = grey(scratch(X / 64.0f)); }
