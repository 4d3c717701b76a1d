// The sky, and light sampling for diffuse surfaces.
//
// A lamp is reached both by aiming at it and by a chance bounce. The power heuristic shares the
// credit, from the odds: how much likelier the bounce was than the aim to take that direction.

static float3 sky_radiance(const View *view, float3 direction)
{
    return scale_add(view->zenith.xyz - view->horizon.xyz, larger(direction.y, 0.0f), view->horizon.xyz);
}

// One minus the cosine of the cone that a lamp fills; 0 from inside, where it cannot be aimed at.
static float cone_height(float4 center_radius, float3 point)
{
    float3 to_center = center_radius.xyz - point;
    float distance_squared = dot3(to_center, to_center);
    float radius_squared = center_radius.w * center_radius.w;
    if (distance_squared <= radius_squared)
        return 0.0f;
    float sine_squared = larger(radius_squared * reciprocal(distance_squared), 0x1p-60f);
    return sine_squared * reciprocal(1.0f + root(1.0f - sine_squared));
}

static float bounce_odds(const World *world, float cosine, float cone)
{
    return (cosine + cosine) * (cone * (float)world->light_count);
}

// The share of a lamp's light that a bounce keeps. `cosine` is 0 unless the bounce was diffuse.
static float bounce_share(const World *world, float4 center_radius, float3 point, float cosine)
{
    float cone = cone_height(center_radius, point);
    if (cosine <= 0.0f || cone == 0.0f)
        return 1.0f;
    float odds = bounce_odds(world, cosine, cone);
    return (odds * odds) * reciprocal(fma(odds, odds, 1.0f));
}

// Uniform within the cone, on the branchless basis of Duff and others (2017).
static float3 direction_in_cone(float3 axis, float cone, float height, float turn)
{
    float drop = height * cone;
    float2 side = point_on_circle(turn) * root(drop * (2.0f - drop));
    float flip = axis.z < 0.0f ? -1.0f : 1.0f;
    float a = -reciprocal(flip + axis.z);
    float b = (axis.x * axis.y) * a;
    float3 tangent = (float3)(fma(flip * axis.x, axis.x * a, 1.0f), flip * b, -(flip * axis.x));
    float3 bitangent = (float3)(b, fma(axis.y, axis.y * a, flip), -axis.y);
    return unit(scale_add(tangent, side.x, scale_add(bitangent, side.y, axis * (1.0f - drop))));
}

// Light that a white diffuse surface reflects from one lamp, chosen at random.
static float3 direct_light(const World *world, float3 point, float3 normal, uint from, uint *random, uint *rays)
{
    uint lamp = world->lights[mul_hi(random_bits(random), world->light_count)];
    float height = random_fraction(random), turn = random_fraction(random);
    float4 center_radius = world->spheres[lamp].center_radius;
    float cone = cone_height(center_radius, point);
    if (lamp == from || cone == 0.0f)
        return splat(0.0f);
    Ray shadow = { point, direction_in_cone(unit(center_radius.xyz - point), cone, height, turn) };
    float cosine = dot3(shadow.direction, normal);
    if (cosine <= 0.0f)
        return splat(0.0f);
    *rays += 1;
    if (nearest_hit(world, shadow, from).sphere != lamp)
        return splat(0.0f);
    float odds = bounce_odds(world, cosine, cone);
    return world->spheres[lamp].emission_parameter.xyz * (odds * reciprocal(fma(odds, odds, 1.0f)));
}
