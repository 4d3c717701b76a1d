#include "common.h"

#define WEIGHTS 4
static float weight(int index) { float all[WEIGHTS] = { 0.125f, 0.25f, 0.5f, 1.0f }; return all[index % EITHER(5, 4)]; }
PAINT { HERE = grey(weight(X)); }
