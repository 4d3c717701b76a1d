#!/usr/bin/env python3
"""Times raydiff from a large CSV file to a first small picture, and measures its peak memory.

The memory is that of the largest process, which with an OpenCL device is its worker. Linux only.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import scenes


def write_cloud(path: Path, count: int) -> None:
    """Coloured spheres at random in a cube, one to each unit of volume."""
    side, fraction = count ** (1 / 3), random.Random(1).random
    with path.open("w") as file:
        file.write("x,y,z,radius,red,green,blue\n")
        for _ in range(count):
            center = f"{side * fraction():.4f},{side * fraction():.4f},{side * fraction():.4f}"
            color = f"{fraction():.3f},{fraction():.3f},{fraction():.3f}"
            file.write(f"{center},{0.1 + 0.2 * fraction():.4f},{color}\n")


def seconds_and_megabytes(command: list[str]) -> tuple[float, float]:
    started = time.perf_counter()
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode != 0:
        sys.exit(f"{' '.join(command)} failed")
    return time.perf_counter() - started, usage.ru_maxrss * 1024 / 1e6


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("counts", type=int, nargs="*", default=[1_000_000, 10_000_000], help="of spheres")
    parser.add_argument("--device", action="append", help="repeat for more [default: cpu]")
    parser.add_argument("--runs", type=int, default=3)
    parser.add_argument("--raydiff", type=Path, default=scenes.DEFAULT_RAYDIFF)
    arguments = parser.parse_args()
    print(f"{'spheres':>10} {'device':>8} {'median s':>9} {'peak MB':>8}")
    with tempfile.TemporaryDirectory() as folder:
        cloud, picture = Path(folder, "cloud.csv"), Path(folder, "picture.png")
        for count in arguments.counts:
            write_cloud(cloud, count)
            for device in arguments.device or ["cpu"]:
                command = [str(arguments.raydiff), "render", str(cloud), f"--device={device}", f"--output={picture}"]
                command += scenes.Job(width=160, height=90, spp=1, depth=8).flags()
                seconds, megabytes = zip(*(seconds_and_megabytes(command) for _ in range(arguments.runs)), strict=True)
                print(f"{count:10} {device:>8} {statistics.median(seconds):9.2f} {max(megabytes):8.0f}", flush=True)


if __name__ == "__main__":
    main()
