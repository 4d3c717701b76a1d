// The nearest sphere along a ray.
//
// The answer does not depend on the BVH. A hit counts only if the ray passes the sphere's own box,
// and no earlier than it enters that box; rounding is monotonic, so the ray then passes every box
// around that one too. Equal distances go to the lower index.

#define STACK_DEPTH 64 // the host builds no tree that needs more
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
    // Subtracting, unlike negating, never gives -0, which as an integer would lie below 0.
    Slabs slabs = { scale, 0.0f - ray.origin * scale };
    return slabs;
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

// Where the ray meets the planes of a sphere's box: the near ones for `side` -1, the far ones for 1.
// Floats from 0 up sort as their bits do, which is quicker; how those below 0 sort is no matter.
static int3 box_distance_bits(Slabs slabs, float4 center_radius, float side)
{
    float3 corner = scale_add(copysign(splat(center_radius.w), slabs.scale), side, center_radius.xyz);
    return as_int3(fma(corner, slabs.scale, slabs.offset));
}

static int greatest(int3 values) { return max(max(values.x, values.y), values.z); }

static bool passes_box(Slabs slabs, float4 center_radius)
{
    int3 exits = box_distance_bits(slabs, center_radius, 1.0f);
    return max(greatest(box_distance_bits(slabs, center_radius, -1.0f)), 0) <= min(min(exits.x, exits.y), exits.z);
}

// The hit stands only if the ray passes the sphere's box, which the caller has to see to.
static void try_sphere(const World *world, uint index, Ray ray, Slabs slabs, uint from, Hit *hit)
{
    float4 sphere = world->spheres[index].center_radius;
    float distance = sphere_distance(ray, sphere, index == from);
    if (distance > 0.0f) {
        distance = as_float(max(greatest(box_distance_bits(slabs, sphere, -1.0f)), as_int(distance)));
        if (distance < hit->distance || (distance == hit->distance && index < hit->sphere)) {
            hit->sphere = index;
            hit->distance = distance;
        }
    }
}

// How far away four parallel planes are.
static int4 distance_bits(float4 planes, float scale, float offset)
{
    return as_int4(fma(planes, (float4)(scale), (float4)(offset)));
}

// The nearest child so far that the ray passes.
typedef struct {
    uint link;
    int entry; // INT_MAX while there is none
} Lead;

// Makes a child the lead if it is nearer, and stacks the other of the two.
static void challenge(Lead *lead, bool passes, uint link, int entry, uint **top)
{
    bool is_nearer = passes && entry < lead->entry;
    if (passes && lead->entry != INT_MAX)
        *(*top)++ = is_nearer ? lead->link : link;
    lead->link = is_nearer ? link : lead->link;
    lead->entry = is_nearer ? entry : lead->entry;
}

// Returns the link to follow next.
static uint visit(__global const Node *node, Slabs slabs, float limit, uint **top)
{
    float3 scale = slabs.scale, offset = slabs.offset;
    uint3 first = as_uint3(scale) >> 31, last = 1 - first;
    // Oclgrind gets max and min of a vector and a scalar wrong, hence the casts.
    int4 entry = max(distance_bits(node->planes[0][first.x], scale.x, offset.x),
                     distance_bits(node->planes[1][first.y], scale.y, offset.y));
    entry = max(max(entry, distance_bits(node->planes[2][first.z], scale.z, offset.z)), (int4)(0));
    int4 exit = min(distance_bits(node->planes[0][last.x], scale.x, offset.x),
                    distance_bits(node->planes[1][last.y], scale.y, offset.y));
    exit = min(min(exit, distance_bits(node->planes[2][last.z], scale.z, offset.z)), (int4)(as_int(limit)));

    int4 passes = entry <= exit;
    uint4 links = node->links;
    Lead lead = { links.x, passes.x ? entry.x : INT_MAX };
    challenge(&lead, passes.y, links.y, entry.y, top);
    challenge(&lead, passes.z, links.z, entry.z, top);
    challenge(&lead, passes.w, links.w, entry.w, top);
    return lead.entry != INT_MAX ? lead.link : *--*top;
}

// `from` is the sphere on which the ray starts, or NO_SPHERE.
static Hit nearest_hit(const World *world, Ray ray, uint from)
{
    Hit hit = { NO_SPHERE, FAR };
    Slabs slabs = slabs_of(ray);
    for (uint giant = 0; giant < world->giant_count; giant++) {
        uint index = world->giants[giant];
        Hit nearer = hit;
        try_sphere(world, index, ray, slabs, from, &nearer);
        if (nearer.sphere == index && passes_box(slabs, world->spheres[index].center_radius))
            hit = nearer;
    }
    uint stack[STACK_DEPTH];
    uint *top = stack;
    *top++ = NO_LINK;
    uint link = world->root;
    while (link != NO_LINK) {
        if (!(link & LEAF))
            link = visit(&world->nodes[link], slabs, hit.distance, &top);
        if ((link & LEAF) && link != NO_LINK) {
            try_sphere(world, link & ~LEAF, ray, slabs, from, &hit);
            link = *--top;
        }
    }
    return hit;
}
