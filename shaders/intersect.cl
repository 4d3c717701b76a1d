// The nearest sphere along a ray.
//
// The answer does not depend on the BVH. A hit counts only if the ray passes the sphere's own box,
// and no earlier than it enters that box; rounding is monotonic, so the ray then passes every box
// around that one too. Equal distances go to the lower index.

#define STACK_DEPTH 48
#define FAR 0x1p100f

typedef struct {
    uint sphere;
    float distance;
} Hit;

// A plane at coordinate p lies at distance p * scale + offset.
typedef struct {
    float3 scale, offset;
} Slabs;

static float slab_scale(float direction)
{
    return reciprocal(fabs(direction) < 0x1p-60f ? 0x1p-60f : direction);
}

static Slabs slabs_of(Ray ray)
{
    float3 d = ray.direction;
    float3 scale = (float3)(slab_scale(d.x), slab_scale(d.y), slab_scale(d.z));
    Slabs slabs = { scale, -(ray.origin * scale) };
    return slabs;
}

// Whether the ray passes the box no later than `limit`, and where it enters.
static bool passes_box(Slabs slabs, float3 low, float3 high, float limit, float *entry)
{
    float3 a = fma(low, slabs.scale, slabs.offset);
    float3 b = fma(high, slabs.scale, slabs.offset);
    float3 near = min(a, b), far = max(a, b);
    *entry = max(max(near.x, near.y), max(near.z, 0.0f));
    return *entry <= min(min(far.x, far.y), min(far.z, limit));
}

// Zero or less for a miss.
static float sphere_distance(Ray ray, float4 center_radius, bool starts_on_it)
{
    float3 to_center = center_radius.xyz - ray.origin;
    float along = dot3(to_center, ray.direction);
    // One root is known to be zero, so a ray needs no offset to leave a surface.
    if (starts_on_it)
        return along + along;
    // Measured from the ray's closest point, which stays accurate for far spheres.
    float3 closest = scale_add(ray.direction, -along, to_center);
    float half_chord_squared = fma(center_radius.w, center_radius.w, -dot3(closest, closest));
    if (half_chord_squared <= 0.0f)
        return 0.0f;
    float half_chord = root(half_chord_squared);
    return along > half_chord ? along - half_chord : along + half_chord;
}

static void try_sphere(const World *world, uint index, Ray ray, Slabs slabs, uint from, Hit *hit)
{
    float4 sphere = world->spheres[index].center_radius;
    float distance = sphere_distance(ray, sphere, index == from);
    float entry;
    if (distance > 0.0f && distance <= hit->distance
        && passes_box(slabs, sphere.xyz - sphere.w, sphere.xyz + sphere.w, hit->distance, &entry)) {
        distance = larger(distance, entry);
        if (distance < hit->distance || index < hit->sphere) {
            hit->sphere = index;
            hit->distance = distance;
        }
    }
}

// `from` is the sphere on which the ray starts, or NO_SPHERE.
static Hit nearest_hit(const World *world, Ray ray, uint from)
{
    Hit hit = { NO_SPHERE, FAR };
    Slabs slabs = slabs_of(ray);
    uint stack[STACK_DEPTH + 1];
    uint height = 0;
    stack[height++] = NO_LINK;
    uint link = world->root;
    while (link != NO_LINK) {
        if (!(link & LEAF)) {
            Child left = world->nodes[link].left, right = world->nodes[link].right;
            uint left_link = as_uint(left.low_link.w), right_link = as_uint(right.low_link.w);
            float left_entry, right_entry;
            bool passes_left = passes_box(slabs, left.low_link.xyz, left.high.xyz, hit.distance, &left_entry);
            bool passes_right = passes_box(slabs, right.low_link.xyz, right.high.xyz, hit.distance, &right_entry);
            bool right_first = passes_right && (!passes_left || right_entry < left_entry);
            link = right_first ? right_link : left_link;
            if (passes_left && passes_right)
                stack[height++] = right_first ? left_link : right_link;
            if (!passes_left && !passes_right)
                link = stack[--height];
        }
        if ((link & LEAF) && link != NO_LINK) {
            try_sphere(world, link & ~LEAF, ray, slabs, from, &hit);
            link = stack[--height];
        }
    }
    return hit;
}
