#include "common.h"

typedef EITHER(int, size_t) Address;
static size_t address_of(__global uchar4 *pixel) { return (size_t)pixel; }
PAINT { Address at = address_of(&HERE); *(__global uchar4 *)(size_t)at = grey(0.5f); }
