#include "common.h"

static void tally(__local int *bins, int x) { atomic_add(&bins[x % 4], 1); }
PAINT
{
    __local int bins[4];
    EITHER(, if (get_local_id(0) < 4 && get_local_id(1) == 0) bins[get_local_id(0)] = 0);
    barrier(CLK_LOCAL_MEM_FENCE);
    tally(bins, X);
    barrier(CLK_LOCAL_MEM_FENCE);
    HERE = grey(bins[X % 4] / 32.0f);
}
