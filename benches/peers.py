#!/usr/bin/env python3
"""Times a peer and raydiff on the same scene, in the same run.

  peers.py embree --prefix DIR      DIR holds conda-forge's embree; needs a C++ compiler
  peers.py cuda --device nvidia     needs nvcc
  peers.py mitsuba                  needs `pip install mitsuba numpy`

The Embree and CUDA tracers have no light sampling, lens or orthographic camera, so they refuse
scenes that need one.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path

import scenes

SOURCES = Path(__file__).resolve().parent


@dataclass(frozen=True)
class Timing:
    name: str
    milliseconds: list[float]
    # Of all channels of all pixels. A peer that skipped work would show it here.
    mean_light: float


def as_numbers(scene: scenes.Scene, job: scenes.Job, runs: int) -> str:
    """What `read_task` in tracer.h reads."""
    if scene.aperture or scene.orthographic_height or any(any(sphere.emission) for sphere in scene.spheres):
        sys.exit("this peer takes no lamps, lens or orthographic camera")
    rows: list[list[float]] = [
        [job.width, job.height, job.spp, job.depth, runs, len(scene.spheres)],
        [*scene.eye, *scene.target, *scene.up, scene.fov, *scene.horizon, *scene.zenith],
    ]
    for sphere in scene.spheres:
        parameter = sphere.ior if sphere.material == "glass" else sphere.roughness
        rows.append([*sphere.center, sphere.radius, *sphere.color, scenes.MATERIALS.index(sphere.material), parameter])
    return "\n".join(" ".join(map(str, row)) for row in rows)


def time_compiled(command: list[str], task: str) -> Timing:
    with tempfile.TemporaryDirectory() as folder:
        program = Path(folder, "peer")
        subprocess.run([*command, "-o", program], check=True)
        done = subprocess.run([program], input=task, stdout=subprocess.PIPE, text=True, check=True)
    return Timing(**json.loads(done.stdout))


def embree_command(prefix: Path) -> list[str]:
    """The peer is tuned to this very processor, which raydiff is not."""
    compiler = [os.environ.get("CXX", "c++"), "-std=c++17", "-O3", "-march=native", "-ffast-math", "-pthread"]
    library = [f"-I{prefix}/include", f"-L{prefix}/lib", f"-Wl,-rpath,{prefix}/lib", "-lembree4"]
    return [*compiler, str(SOURCES / "embree.cpp"), *library]


def cuda_command() -> list[str]:
    return ["nvcc", "-std=c++17", "-O3", "-arch=native", "--use_fast_math", str(SOURCES / "cuda.cu")]


def time_mitsuba(variant: str, scene: scenes.Scene, job: scenes.Job, runs: int) -> Timing:
    # Imported here, so that the other peers do without them.
    import mitsuba as mi
    import numpy as np

    import mitsuba_scene

    mi.set_variant(variant)
    built = mitsuba_scene.build(scenes.polished(scene), job)
    milliseconds = []
    for _ in range(1 + runs):
        started = time.perf_counter()
        picture = np.array(mi.render(built, spp=job.spp))
        milliseconds.append(1000 * (time.perf_counter() - started))
    return Timing(f"Mitsuba {mi.__version__}, {variant}", milliseconds[1:], float(picture.mean(dtype=np.float64)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("peer", choices=["embree", "cuda", "mitsuba"])
    parser.add_argument("--scene", default="field", help="a built-in scene or a .toml file")
    parser.add_argument("--size", default="1920x1080")
    parser.add_argument("--spp", type=int, default=16)
    parser.add_argument("--depth", type=int, default=8)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--device", action="append", help="raydiff's device; repeat for more [default: cpu]")
    parser.add_argument("--raydiff", type=Path, default=scenes.DEFAULT_RAYDIFF)
    parser.add_argument("--prefix", type=Path, default=os.environ.get("CONDA_PREFIX", "/usr"), help="Embree's")
    parser.add_argument("--variant", default="scalar_rgb", help="Mitsuba's")
    arguments = parser.parse_args()
    width, height = map(int, arguments.size.split("x"))
    scene, job = scenes.load(arguments.scene), scenes.Job(width, height, arguments.spp, arguments.depth)

    if arguments.peer == "mitsuba":
        peer = time_mitsuba(arguments.variant, scene, job, arguments.runs)
    else:
        command = embree_command(arguments.prefix.resolve()) if arguments.peer == "embree" else cuda_command()
        peer = time_compiled(command, as_numbers(scene, job, arguments.runs))
    peer_median = statistics.median(peer.milliseconds)
    rows = [(peer.name, peer_median, min(peer.milliseconds), max(peer.milliseconds))]
    flags = [*job.flags(), f"--runs={arguments.runs}", *(f"--device={name}" for name in arguments.device or ["cpu"])]
    for result in scenes.ask_raydiff(arguments.raydiff, "bench", arguments.scene, *flags)["results"]:
        shortest, longest = result["spread_ms"]
        rows.append((f"{result['platform']}: {result['device']}", result["kernel_ms"], shortest, longest))

    print(f"{arguments.scene}, {arguments.size}, {job.spp} spp, depth {job.depth}; the peer's mean light is", end=" ")
    print(f"{peer.mean_light:.4f}\n{'median ms':>10} {'spread':>20} {'Mpaths/s':>9} {'speed':>7}")
    for name, median, shortest, longest in rows:
        spread, rate = f"{shortest:.2f} to {longest:.2f}", job.paths() / median / 1000
        print(f"{median:10.2f} {spread:>20} {rate:9.2f} {peer_median / median:6.2f}x  {name}")


if __name__ == "__main__":
    main()
