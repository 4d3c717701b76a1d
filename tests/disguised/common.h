// The kernels beside this hide one fault each behind a macro, a typedef or a function.
// With -DFAULT=1 they have it, and with -DFAULT=0 they do not. A file's name starts with the finding's code.
#if FAULT
#define EITHER(faulty, fixed) faulty
#else
#define EITHER(faulty, fixed) fixed
#endif

#define PAINT __kernel void paint(__global uchar4 *out, int width, int height)
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define HERE out[Y * width + X]

static uchar4 grey(float level)
{
    return convert_uchar4_sat_rte((float4)(level, level, 0.5f, 1.0f) * 255.0f);
}
