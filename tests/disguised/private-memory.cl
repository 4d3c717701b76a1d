#include "common.h"

typedef struct { float4 stack[EITHER(2048, 8)]; } Walk;
static float walk(int x) { Walk state; state.stack[x % 8] = x / 64.0f; return state.stack[x % 8].x; }
PAINT { HERE = grey(walk(X)); }
