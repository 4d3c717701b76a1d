// The peer on the GPU: one CUDA kernel, a thread to a pixel, and a binary BVH. Run by peers.py.

#include <algorithm>
#include <numeric>

#include "tracer.h"

constexpr int STACK_DEPTH = 64;
constexpr int END = INT32_MIN;

struct alignas(16) Box {
    Vec low = {1e30f, 1e30f, 1e30f};
    int link = 0; // a node's index, or the complement of a sphere's
    Vec high = {-1e30f, -1e30f, -1e30f};
};

struct Node {
    Box left, right;
};

ANYWHERE Vec lesser(Vec a, Vec b) { return {fminf(a.x, b.x), fminf(a.y, b.y), fminf(a.z, b.z)}; }
ANYWHERE Vec greater(Vec a, Vec b) { return {fmaxf(a.x, b.x), fmaxf(a.y, b.y), fmaxf(a.z, b.z)}; }

static Box joined(Box a, Box b) { return {lesser(a.low, b.low), 0, greater(a.high, b.high)}; }

static float half_area(Box box)
{
    Vec side = box.high - box.low;
    return side.x * side.y + side.y * side.z + side.z * side.x;
}

static void sort_along(int axis, Box *boxes, int count)
{
    auto middle = [axis](const Box &box) {
        Vec sum = box.low + box.high;
        return axis == 0 ? sum.x : axis == 1 ? sum.y : sum.z;
    };
    std::stable_sort(boxes, boxes + count, [&](const Box &a, const Box &b) { return middle(a) < middle(b); });
}

// Tries every split along every axis, by the surface area heuristic.
static Box build(Box *boxes, int count, int depth, std::vector<Node> &nodes)
{
    if (count == 1)
        return boxes[0];
    if (depth == STACK_DEPTH - 1) {
        std::cerr << "the BVH is too deep for the kernel's stack\n";
        std::exit(2);
    }
    float least_cost = INFINITY;
    int best_axis = 0, left_count = count / 2;
    std::vector<Box> from(count);
    for (int axis = 0; axis < 3; axis++) {
        sort_along(axis, boxes, count);
        std::partial_sum(std::make_reverse_iterator(boxes + count), std::make_reverse_iterator(boxes), from.rbegin(), joined);
        Box before;
        for (int split = 1; split < count; split++) {
            before = joined(before, boxes[split - 1]);
            float cost = half_area(before) * split + half_area(from[split]) * (count - split);
            if (cost < least_cost)
                least_cost = cost, best_axis = axis, left_count = split;
        }
    }
    sort_along(best_axis, boxes, count);
    int index = nodes.size();
    nodes.emplace_back();
    Node node = {build(boxes, left_count, depth + 1, nodes), build(boxes + left_count, count - left_count, depth + 1, nodes)};
    nodes[index] = node;
    Box all = joined(node.left, node.right);
    all.link = index;
    return all;
}

struct Search {
    const Node *__restrict__ nodes;
    const Sphere *__restrict__ spheres;

    ANYWHERE static bool passes(Box box, Vec scale, Vec offset, float limit, float &entry)
    {
        Vec a = box.low * scale + offset, b = box.high * scale + offset;
        Vec near = lesser(a, b), far = greater(a, b);
        entry = fmaxf(fmaxf(near.x, near.y), fmaxf(near.z, 0));
        return entry <= fminf(fminf(far.x, far.y), fminf(far.z, limit));
    }

    ANYWHERE void try_sphere(int index, Vec origin, Vec direction, Hit &hit) const
    {
        Vec to_center = spheres[index].center - origin;
        float radius = spheres[index].radius, along = dot(to_center, direction);
        Vec closest = to_center - direction * along;
        float half_chord_squared = radius * radius - dot(closest, closest);
        if (half_chord_squared <= 0)
            return;
        float half_chord = sqrtf(half_chord_squared);
        float distance = along > half_chord ? along - half_chord : along + half_chord;
        if (distance > 0 && distance < hit.distance)
            hit = {index, distance};
    }

    ANYWHERE Hit operator()(Vec origin, Vec direction) const
    {
        Vec scale = {1 / direction.x, 1 / direction.y, 1 / direction.z}, offset = origin * scale * -1;
        Hit hit = {-1, 1e30f};
        int stack[STACK_DEPTH], height = 0, link = 0;
        stack[height++] = END;
        while (link != END) {
            if (link >= 0) {
                Node node = nodes[link];
                float left_entry, right_entry;
                bool left = passes(node.left, scale, offset, hit.distance, left_entry);
                bool right = passes(node.right, scale, offset, hit.distance, right_entry);
                bool right_first = right && (!left || right_entry < left_entry);
                link = right_first ? node.right.link : node.left.link;
                if (left && right)
                    stack[height++] = right_first ? node.left.link : node.right.link;
                if (!left && !right)
                    link = stack[--height];
            }
            if (link < 0 && link != END) {
                try_sphere(~link, origin, direction, hit);
                link = stack[--height];
            }
        }
        return hit;
    }
};

__global__ void trace(View view, Search search, Vec *picture)
{
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y;
    if (x < view.width && y < view.height)
        picture[y * view.width + x] = trace_pixel(view, search.spheres, x, y, search);
}

static void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        std::cerr << cudaGetErrorString(status) << "\n";
        std::exit(2);
    }
}

template <typename Item> static Item *upload(const std::vector<Item> &items)
{
    Item *copy;
    check(cudaMalloc(&copy, items.size() * sizeof(Item)));
    check(cudaMemcpy(copy, items.data(), items.size() * sizeof(Item), cudaMemcpyHostToDevice));
    return copy;
}

int main()
{
    const Task task = read_task();
    const View &view = task.view;
    std::vector<Box> boxes;
    for (const Sphere &sphere : task.spheres) {
        Vec reach = {sphere.radius, sphere.radius, sphere.radius};
        boxes.push_back({sphere.center - reach, ~int(boxes.size()), sphere.center + reach});
    }
    std::vector<Node> nodes;
    build(boxes.data(), boxes.size(), 0, nodes);

    std::vector<Vec> picture(size_t(view.width) * view.height);
    Search search = {upload(nodes), upload(task.spheres)};
    Vec *device_picture = upload(picture);
    cudaEvent_t start, end;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    std::vector<double> milliseconds;
    for (int run = 0; run <= task.runs; run++) {
        check(cudaEventRecord(start));
        trace<<<dim3((view.width + 7) / 8, (view.height + 7) / 8), dim3(8, 8)>>>(view, search, device_picture);
        check(cudaGetLastError());
        check(cudaEventRecord(end));
        check(cudaEventSynchronize(end));
        float elapsed;
        check(cudaEventElapsedTime(&elapsed, start, end));
        milliseconds.push_back(elapsed);
    }
    check(cudaMemcpy(picture.data(), device_picture, picture.size() * sizeof(Vec), cudaMemcpyDeviceToHost));
    cudaDeviceProp device;
    check(cudaGetDeviceProperties(&device, 0));
    print_result(std::string("Plain CUDA with fast maths: ") + device.name, milliseconds, picture);
}
