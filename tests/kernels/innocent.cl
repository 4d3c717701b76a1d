// Correct code that looks like one fault or another.
__constant int table[4] = { 3, 1, 4, 1 };

#define STIR a = a + b; b = (b << 13) | (b >> 51); b = b + c; c = c + a;
#define STIR_OFTEN STIR STIR STIR STIR STIR STIR STIR STIR

static uint hash(ulong a, ulong b, ulong c)
{
    STIR_OFTEN STIR_OFTEN STIR_OFTEN
    return (uint)a;
}

__kernel void innocent(__global uchar4 *out, __global const float *in, read_only image2d_t photo, int width)
{
    int item = get_global_id(1) * width + get_global_id(0);
    __constant int *found = table + item % 4;
    int index = found - table;

    float walked[2], *cursor = walked;
    *cursor++ = 0.25f;
    *cursor++ = 0.5f;

    float4 partly;
    partly.xyz = get_image_dim(photo).y;
    index += fabs(partly).x > 1.0f;

    in += item;
    float3 swizzled = (float4)(walked[0], walked[1], *in, 1.0f).zyx;
    out[item] = (uchar4)(convert_uchar_sat(255.0f * swizzled.x), hash(item, 2, 3), index, 255);
}
