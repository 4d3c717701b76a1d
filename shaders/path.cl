// One sample of one pixel, followed a segment at a time.

// Light below this is dropped, so that it never matters whether a device keeps denormals.
#define NEGLIGIBLE 0x1p-60f

typedef struct {
    Ray ray;
    Hit hit;       // the latest
    float3 normal; // there, facing the ray that arrived
    float3 throughput;
    float3 radiance;
    float diffuse_cosine; // of the latest bounce; 0 unless it was diffuse
    uint random;
    uint segments;
    uint rays;
} Path;

// In place: NVIDIA's compiler would keep a returned Path in memory, not in registers.
static void start_path(Path *path, const View *view, uint x, uint y, uint sample)
{
    path->random = random_stream(view->seed, y * view->width + x, sample);
    path->ray = camera_ray(view, x, y, &path->random);
    path->hit.sphere = NO_SPHERE;
    path->hit.distance = 0.0f;
    path->normal = splat(0.0f);
    path->throughput = splat(1.0f);
    path->radiance = splat(0.0f);
    path->diffuse_cosine = 0.0f;
    path->segments = 0;
    path->rays = 0;
}

// Traces the next segment. Returns whether another follows.
static bool extend_path(Path *path, const View *view, const World *world)
{
    Ray ray = path->ray;
    uint from = path->hit.sphere;
    path->hit = nearest_hit(world, ray, from);
    path->segments += 1;
    path->rays += 1;
    if (path->hit.sphere == NO_SPHERE) {
        path->radiance = fma(path->throughput, sky_radiance(view, ray.direction), path->radiance);
        return false;
    }

    Sphere sphere = world->spheres[path->hit.sphere];
    float3 color = sphere.color_material.xyz, emission = sphere.emission_parameter.xyz;
    float3 point = scale_add(ray.direction, path->hit.distance, ray.origin);
    float3 outward = unit(point - sphere.center_radius.xyz);
    float facing = dot3(outward, ray.direction);
    bool is_inside = facing > 0.0f;
    path->normal = is_inside ? -outward : outward;
    path->ray.origin = point;
    if (view->mode != MODE_PATH) {
        path->radiance = view->mode == MODE_FLAT ? color : color * fabs(facing);
        return false;
    }

    if (emission.x != 0.0f || emission.y != 0.0f || emission.z != 0.0f) {
        float cosine = path->hit.sphere == from ? 0.0f : path->diffuse_cosine;
        float share = bounce_share(world, sphere.center_radius, ray.origin, cosine);
        path->radiance = fma(path->throughput, emission * share, path->radiance);
    }
    if (path->segments == view->depth)
        return false;

    uint material = as_uint(sphere.color_material.w);
    path->throughput *= color;
    if (material == DIFFUSE && world->light_count > 0) {
        float3 direct = direct_light(world, point, path->normal, path->hit.sphere, &path->random, &path->rays);
        path->radiance = fma(path->throughput, direct, path->radiance);
    }
    Scatter next = scatter(material, sphere.emission_parameter.w, ray.direction, path->normal, is_inside, &path->random);
    path->ray.direction = unit(next.direction);
    path->throughput *= next.weight;
    path->diffuse_cosine = material == DIFFUSE ? dot3(path->ray.direction, path->normal) : 0.0f;
    return path->throughput.x >= NEGLIGIBLE || path->throughput.y >= NEGLIGIBLE || path->throughput.z >= NEGLIGIBLE;
}

static float3 sample_value(const Path *path)
{
    return select(path->radiance, splat(0.0f), path->radiance < NEGLIGIBLE);
}
