#include "common.h"

static void put(__global uchar4 *to, int at, int count) { if (EITHER(at <= count, at < count)) to[at] = (uchar4)(0, 0, 0, EITHER(0, 255)); }
PAINT { if (X + Y == 0) put(out, width * height, width * height); HERE = grey(0.5f); }
