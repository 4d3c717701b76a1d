// The peer on the CPU: Embree 4's sphere points, one ray at a time, on all cores. Run by peers.py.

#include <embree4/rtcore.h>

#include <atomic>
#include <chrono>
#include <thread>

#include "tracer.h"

static RTCScene build_scene(RTCDevice device, const std::vector<Sphere> &spheres)
{
    RTCScene scene = rtcNewScene(device);
    rtcSetSceneBuildQuality(scene, RTC_BUILD_QUALITY_HIGH);
    RTCGeometry points = rtcNewGeometry(device, RTC_GEOMETRY_TYPE_SPHERE_POINT);
    rtcSetSharedGeometryBuffer(points, RTC_BUFFER_TYPE_VERTEX, 0, RTC_FORMAT_FLOAT4, spheres.data(), 0, sizeof(Sphere),
                               spheres.size());
    rtcCommitGeometry(points);
    rtcAttachGeometry(scene, points);
    rtcReleaseGeometry(points);
    rtcCommitScene(scene);
    return scene;
}

static Hit nearest_hit(RTCScene scene, Vec origin, Vec direction)
{
    RTCRayHit query;
    query.ray = {origin.x, origin.y, origin.z, 0, direction.x, direction.y, direction.z, 0, 1e30f, ~0u, 0, 0};
    query.hit.geomID = RTC_INVALID_GEOMETRY_ID;
    rtcIntersect1(scene, &query);
    return {query.hit.geomID == RTC_INVALID_GEOMETRY_ID ? -1 : int(query.hit.primID), query.ray.tfar};
}

int main()
{
    const Task task = read_task();
    const View &view = task.view;
    RTCDevice device = rtcNewDevice(nullptr);
    RTCScene scene = build_scene(device, task.spheres);
    if (rtcGetDeviceError(device) != RTC_ERROR_NONE) {
        std::cerr << "Embree could not build the scene\n";
        return 2;
    }

    std::vector<Vec> picture(size_t(view.width) * view.height);
    std::vector<std::thread> threads(std::thread::hardware_concurrency());
    std::vector<double> milliseconds;
    for (int run = 0; run <= task.runs; run++) {
        std::atomic<int> next_row{0};
        auto trace_rows = [&] {
            auto nearest = [scene](Vec origin, Vec direction) { return nearest_hit(scene, origin, direction); };
            for (int y; (y = next_row++) < view.height;)
                for (int x = 0; x < view.width; x++)
                    picture[size_t(y) * view.width + x] = trace_pixel(view, task.spheres.data(), x, y, nearest);
        };
        auto started = std::chrono::steady_clock::now();
        for (std::thread &thread : threads)
            thread = std::thread(trace_rows);
        for (std::thread &thread : threads)
            thread.join();
        milliseconds.push_back(std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - started).count());
    }
    print_result("Embree " RTC_VERSION_STRING ", " + std::to_string(threads.size()) + " threads", milliseconds, picture);
}
