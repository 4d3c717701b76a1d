// What the Embree and CUDA peers share: raydiff's camera and materials in ordinary floating point,
// with no care for the bits. Each peer brings its own search for the nearest sphere.
#pragma once

#include <cmath>
#include <cstdint>
#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__ inline
#else
#define ANYWHERE inline
#endif

struct Vec {
    float x, y, z;
};

ANYWHERE Vec operator+(Vec a, Vec b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
ANYWHERE Vec operator-(Vec a, Vec b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
ANYWHERE Vec operator*(Vec a, Vec b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
ANYWHERE Vec operator*(Vec a, float scale) { return {a.x * scale, a.y * scale, a.z * scale}; }
ANYWHERE float dot(Vec a, Vec b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
ANYWHERE Vec cross(Vec a, Vec b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
ANYWHERE Vec unit(Vec a) { return a * (1.0f / sqrtf(dot(a, a))); }
inline std::istream &operator>>(std::istream &in, Vec &v) { return in >> v.x >> v.y >> v.z; }

enum { DIFFUSE, METAL, GLASS };

struct alignas(16) Sphere {
    Vec center;
    float radius;
    Vec color;
    int material;
    float parameter; // a metal's roughness, or a glass's index of refraction
};

struct View {
    int width, height, spp, depth;
    Vec eye, corner, pixel_right, pixel_down, horizon, zenith;
};

struct Task {
    View view;
    int runs;
    std::vector<Sphere> spheres;
};

struct Hit {
    int sphere; // negative for a miss
    float distance;
};

// From standard input, as peers.py writes it.
inline Task read_task()
{
    Task task;
    View &view = task.view;
    size_t count = 0;
    Vec target, up;
    float fov;
    std::cin >> view.width >> view.height >> view.spp >> view.depth >> task.runs >> count;
    std::cin >> view.eye >> target >> up >> fov >> view.horizon >> view.zenith;
    task.spheres.resize(count);
    for (Sphere &sphere : task.spheres)
        std::cin >> sphere.center >> sphere.radius >> sphere.color >> sphere.material >> sphere.parameter;
    if (!std::cin || count < 2) {
        std::cerr << "expected a task of two or more spheres on standard input\n";
        std::exit(2);
    }
    Vec forward = unit(target - view.eye), right = unit(cross(forward, up));
    float pixel = 2 * std::tan(fov * 3.14159265f / 360) / view.height;
    view.pixel_right = right * pixel;
    view.pixel_down = cross(forward, right) * pixel;
    view.corner = forward - view.pixel_right * (0.5f * view.width) - view.pixel_down * (0.5f * view.height);
    return task;
}

inline void print_result(const std::string &name, const std::vector<double> &milliseconds, const std::vector<Vec> &picture)
{
    double light = 0;
    for (Vec pixel : picture)
        light += pixel.x + pixel.y + pixel.z;
    std::printf("{\"name\": \"%s\", \"mean_light\": %f, \"milliseconds\": [", name.c_str(), light / (3 * picture.size()));
    // The first run warms up.
    for (size_t run = 1; run < milliseconds.size(); run++)
        std::printf("%s%f", run > 1 ? ", " : "", milliseconds[run]);
    std::printf("]}\n");
}

ANYWHERE uint32_t random_bits(uint32_t &state)
{
    state = state * 747796405u + 2891336453u;
    uint32_t word = ((state >> ((state >> 28) + 4)) ^ state) * 277803737u;
    return (word >> 22) ^ word;
}

ANYWHERE float random_fraction(uint32_t &state) { return (random_bits(state) >> 8) * 0x1p-24f; }

ANYWHERE Vec random_direction(uint32_t &random)
{
    float z = 1 - 2 * random_fraction(random), angle = 6.2831853f * random_fraction(random);
    float radius = sqrtf(1 - z * z);
    return {radius * cosf(angle), radius * sinf(angle), z};
}

// Turns `direction` at a surface. Returns the factor on the sphere's colour; 0 absorbs the path.
ANYWHERE float scatter(const Sphere &sphere, Vec &direction, Vec normal, bool is_inside, uint32_t &random)
{
    float cos_in = -dot(direction, normal);
    Vec mirrored = direction + normal * (2 * cos_in);
    if (sphere.material != GLASS) {
        Vec jitter = random_direction(random);
        direction = sphere.material == METAL ? mirrored + jitter * sphere.parameter : normal + jitter;
        return dot(direction, normal) > 0 ? 1 : 0;
    }
    float eta = is_inside ? sphere.parameter : 1 / sphere.parameter;
    float cos_out_squared = 1 - eta * eta * (1 - cos_in * cos_in);
    if (cos_out_squared > 0) {
        float cos_out = sqrtf(cos_out_squared);
        float s = (eta * cos_in - cos_out) / (eta * cos_in + cos_out);
        float p = (cos_in - eta * cos_out) / (cos_in + eta * cos_out);
        if (random_fraction(random) >= 0.5f * (s * s + p * p)) {
            direction = direction * eta + normal * (eta * cos_in - cos_out);
            return eta * eta;
        }
    }
    direction = mirrored;
    return 1;
}

// A pixel's mean light. `nearest` takes a ray's origin and direction, and gives a Hit.
template <typename Search>
ANYWHERE Vec trace_pixel(const View &view, const Sphere *spheres, int x, int y, const Search &nearest)
{
    const float SURFACE_OFFSET = 1e-3f;
    uint32_t random = y * view.width + x;
    random = random_bits(random);
    Vec sum = {0, 0, 0};
    for (int sample = 0; sample < view.spp; sample++) {
        float across = x + random_fraction(random), down = y + random_fraction(random);
        Vec origin = view.eye, direction = view.corner + view.pixel_right * across + view.pixel_down * down;
        Vec throughput = {1, 1, 1};
        for (int segment = 0; segment < view.depth; segment++) {
            direction = unit(direction);
            Hit hit = nearest(origin, direction);
            if (hit.sphere < 0) {
                sum = sum + throughput * (view.horizon + (view.zenith - view.horizon) * fmaxf(direction.y, 0));
                break;
            }
            const Sphere &sphere = spheres[hit.sphere];
            Vec point = origin + direction * hit.distance, outward = unit(point - sphere.center);
            bool is_inside = dot(outward, direction) > 0;
            Vec normal = is_inside ? outward * -1 : outward;
            float weight = scatter(sphere, direction, normal, is_inside, random);
            if (weight == 0)
                break;
            throughput = throughput * sphere.color * weight;
            origin = point + normal * (dot(direction, normal) > 0 ? SURFACE_OFFSET : -SURFACE_OFFSET);
        }
    }
    return sum * (1.0f / view.spp);
}
