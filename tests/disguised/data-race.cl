#include "common.h"

static float shared_sum(__local float *sum, float part)
{
    int slot = get_local_id(1) * 8 + get_local_id(0);
    sum[slot] = part;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int step = 32; step > 0; step /= 2) {
        if (slot < step)
            sum[slot] += sum[slot + step];
        EITHER(, barrier(CLK_LOCAL_MEM_FENCE));
    }
    return sum[0];
}
PAINT { __local float sum[64]; HERE = grey(shared_sum(sum, X / 4096.0f)); }
