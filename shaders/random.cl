// A 32-bit permuted congruential generator. Each sample of each pixel has a stream of its own.

static uint advance(uint state) { return state * 747796405u + 2891336453u; }

static uint permute(uint state)
{
    uint word = ((state >> ((state >> 28) + 4u)) ^ state) * 277803737u;
    return (word >> 22) ^ word;
}

static uint hash(uint value) { return permute(advance(value)); }

static uint random_stream(uint seed, uint pixel, uint sample)
{
    return hash(hash(hash(seed) + pixel) + sample);
}

static uint random_bits(uint *state)
{
    *state = advance(*state);
    return permute(*state);
}

// From 0 up to but not including 1.
static float random_fraction(uint *state) { return (float)(random_bits(state) >> 8) * 0x1p-24f; }
