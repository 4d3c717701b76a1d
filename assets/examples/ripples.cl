// Two sources of waves. `time` makes it move; each device's sine rounds a little differently.
static uint pack(float3 color)
{
    uint3 level = convert_uint3_sat_rte(color * 255.0f);
    return 0xFF000000u | level.z << 16 | level.y << 8 | level.x;
}

__kernel void ripples(__global uint *pixels, int width, int height, float time)
{
    int x = get_global_id(0), y = get_global_id(1);
    float2 at = (float2)(2 * x - width, 2 * y - height) / (float)height;
    float left = sin(28.0f * distance(at, (float2)(-0.6f, 0.1f)) - 4.0f * time);
    float right = sin(28.0f * distance(at, (float2)(0.6f, -0.1f)) - 4.0f * time);
    float crest = 0.5f + 0.25f * (left + right);
    pixels[y * width + x] = pack(mix((float3)(0.02f, 0.12f, 0.3f), (float3)(0.6f, 0.9f, 1.0f), crest * crest));
}
