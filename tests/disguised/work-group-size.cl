#include "common.h"

#define SIDE EITHER(32, 8)
__attribute__((reqd_work_group_size(SIDE, SIDE, 1))) PAINT { HERE = grey(X / 64.0f); }
