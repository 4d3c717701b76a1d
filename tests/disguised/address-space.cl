#include "common.h"

typedef EITHER(uchar4, __global uchar4) *Cursor;
PAINT { Cursor row = out + Y * width; row[X] = grey(0.5f); }
