// Where light goes from a surface. `normal` always faces the incoming ray.

typedef struct {
    float3 direction; // not yet of unit length
    float weight;     // multiplies the sphere's colour; 0 absorbs the path
} Scatter;

static float3 point_on_sphere(float height, float turn)
{
    float z = fma(height, -2.0f, 1.0f);
    return (float3)(point_on_circle(turn) * root(fma(-z, z, 1.0f)), z);
}

// The normal plus a point on the unit sphere is distributed as the cosine.
static Scatter scatter_diffuse(float3 normal, float3 jitter)
{
    float3 direction = normal + jitter;
    Scatter scatter = { dot3(direction, direction) > 0x1p-30f ? direction : normal, 1.0f };
    return scatter;
}

static Scatter scatter_metal(float3 mirrored, float3 normal, float3 jitter, float roughness)
{
    float3 direction = scale_add(jitter, roughness, mirrored);
    Scatter scatter = { direction, dot3(direction, normal) > 0.0f ? 1.0f : 0.0f };
    return scatter;
}

// The exact Fresnel equations, for unpolarised light. `eta` is this side's index over the other's.
static float reflectance(float cos_in, float cos_out, float eta)
{
    float s = fma(eta, cos_in, -cos_out) * reciprocal(fma(eta, cos_in, cos_out));
    float p = fma(-eta, cos_out, cos_in) * reciprocal(fma(eta, cos_out, cos_in));
    return 0.5f * fma(s, s, p * p);
}

static Scatter scatter_glass(float3 incoming, float3 mirrored, float3 normal, float cos_in, float eta, float choice)
{
    Scatter scatter = { mirrored, 1.0f };
    float cos_out_squared = fma(-(eta * eta), fma(-cos_in, cos_in, 1.0f), 1.0f);
    float cos_out = root(cos_out_squared);
    if (cos_out_squared > 0.0f && choice >= reflectance(cos_in, cos_out, eta)) {
        scatter.direction = scale_add(normal, fma(eta, cos_in, -cos_out), incoming * eta);
        // Refraction squeezes or spreads the beam, and radiance with it.
        scatter.weight = eta * eta;
    }
    return scatter;
}

// Every material draws the same two numbers, so that paths side by side stay in step.
static Scatter scatter(uint material, float parameter, float3 incoming, float3 normal, bool is_inside, uint *random)
{
    float first = random_fraction(random), second = random_fraction(random);
    float cos_in = -dot3(incoming, normal);
    float3 mirrored = scale_add(normal, cos_in + cos_in, incoming);
    if (material == GLASS)
        return scatter_glass(incoming, mirrored, normal, cos_in, is_inside ? parameter : reciprocal(parameter), first);
    float3 jitter = point_on_sphere(first, second);
    return material == METAL ? scatter_metal(mirrored, normal, jitter, parameter) : scatter_diffuse(normal, jitter);
}
