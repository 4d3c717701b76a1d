// Arithmetic that gives the same bits on every device.
//
// OpenCL rounds +, -, * and fma correctly, and promises less of everything else. So the rest is
// built from those four, and the compiler may not fuse any on its own. With RAYDIFF_FAST, the
// vendor's native functions take over.

#ifndef RAYDIFF_FAST
#pragma OPENCL FP_CONTRACT OFF
#endif

// The least argument for a root: well clear of the denormals, which some devices flush to zero.
#define TINY 0x1p-120f

static float larger(float a, float b) { return a > b ? a : b; }

static float3 splat(float value) { return (float3)(value, value, value); }

// a * scale + b
static float3 scale_add(float3 a, float scale, float3 b) { return fma(a, splat(scale), b); }

static float dot3(float3 a, float3 b) { return fma(a.z, b.z, fma(a.y, b.y, a.x * b.x)); }

#ifdef RAYDIFF_FAST

static float inverse_root(float x) { return native_rsqrt(larger(x, TINY)); }

static float root(float x) { return native_sqrt(larger(x, TINY)); }

static float reciprocal(float x) { return native_recip(x); }

static float2 point_on_circle(float turn)
{
    float angle = (turn - 0.5f) * 6.28318531f;
    return (float2)(native_cos(angle), native_sin(angle));
}

#else

// A first guess from the bits, within 4%, then Newton steps, which each square the error.
static float inverse_root(float x)
{
    x = larger(x, TINY);
    float half_x = 0.5f * x;
    float y = as_float(0x5F375A86u - (as_uint(x) >> 1));
    y = fma(y, fma(-(half_x * y), y, 0.5f), y);
    y = fma(y, fma(-(half_x * y), y, 0.5f), y);
    return fma(y, fma(-(half_x * y), y, 0.5f), y);
}

static float root(float x) { return larger(x, TINY) * inverse_root(x); }

static float reciprocal(float x)
{
    float y = as_float(0x7EF311C7u - as_uint(x));
    y = fma(y, fma(-x, y, 1.0f), y);
    y = fma(y, fma(-x, y, 1.0f), y);
    return fma(y, fma(-x, y, 1.0f), y);
}

// Taylor series on half the angle, where they converge well, then the double-angle formulas.
static float2 point_on_circle(float turn)
{
    float a = (turn - 0.5f) * 3.14159274f;
    float a2 = a * a;
    float s = fma(a2, -2.50521079e-8f, 2.75573188e-6f);
    s = fma(a2, s, -1.98412701e-4f);
    s = fma(a2, s, 8.33333377e-3f);
    s = fma(a2, s, -1.66666672e-1f);
    s = fma(a2, s, 1.0f) * a;
    float c = fma(a2, 2.08767559e-9f, -2.75573200e-7f);
    c = fma(a2, c, 2.48015876e-5f);
    c = fma(a2, c, -1.38888892e-3f);
    c = fma(a2, c, 4.16666679e-2f);
    c = fma(a2, c, -0.5f);
    c = fma(a2, c, 1.0f);
    return (float2)(fma(c, c, -(s * s)), (s + s) * c);
}

#endif

static float3 unit(float3 v) { return v * inverse_root(dot3(v, v)); }
