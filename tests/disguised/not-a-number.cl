#include "common.h"

static float rim(float cosine) { return acos(EITHER(cosine, fmin(cosine, 1.0f))); }
PAINT { uchar level = 100.0f * rim(X / 16.0f); HERE = (uchar4)(level, 0, 90, 255); }
