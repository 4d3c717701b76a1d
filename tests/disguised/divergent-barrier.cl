#include "common.h"

static void wait_if(bool is_wanted) { if (EITHER(is_wanted, true)) barrier(CLK_LOCAL_MEM_FENCE); }
PAINT { wait_if(X % 3 == 0); HERE = grey(X / 64.0f); }
