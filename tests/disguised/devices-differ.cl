#include "common.h"

typedef uchar Level;
static Level level(float light) { return (Level)(EITHER(light, fmin(light, 1.0f)) * 255.0f); }
PAINT { HERE = (uchar4)(level(X / 8.0f), 0, 90, 255); }
