#!/usr/bin/env python3
"""Checks that raydiff draws the right picture: its mean light agrees with Mitsuba 3's within 0.5%.

Needs `pip install mitsuba numpy`. Exits with 1 if a scene disagrees.
"""

import argparse
import sys
import tempfile
from pathlib import Path

import mitsuba as mi
import numpy as np
from numpy.typing import NDArray

import mitsuba_scene
import scenes

MEAN_LIMIT = 0.005
# A mirrored or shifted picture can have the right mean, so parts are compared too. They are noisier.
REGION_LIMIT = 0.03
REGIONS_ACROSS, REGIONS_DOWN = 4, 3
CASES = [("field", 8), ("cornell", 8), ("cornell", 2), ("studio", 8), ("overlap", 8)]

Picture = NDArray[np.float64]


def draw_with_raydiff(program: Path, device: str, scene: scenes.Scene, job: scenes.Job) -> Picture:
    with tempfile.TemporaryDirectory() as folder:
        source, output = Path(folder, "scene.toml"), Path(folder, "picture.exr")
        source.write_text(scenes.to_toml(scene))
        scenes.ask_raydiff(program, "render", str(source), "--device", device, "-o", str(output), *job.flags())
        return np.array(mi.Bitmap(str(output)), dtype=np.float64)


def region_means(picture: Picture) -> Picture:
    bands = np.array_split(picture, REGIONS_DOWN)
    return np.array([[part.mean() for part in np.array_split(band, REGIONS_ACROSS, axis=1)] for band in bands])


def widest_gap(ours: Picture, theirs: Picture) -> float:
    """The relative difference that is furthest from zero."""
    gaps = ((ours - theirs) / np.maximum(theirs, 1e-6)).ravel()
    return float(gaps[np.abs(gaps).argmax()])


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--raydiff", type=Path, default=scenes.DEFAULT_RAYDIFF)
    parser.add_argument("--device", default="cpu")
    parser.add_argument("--spp", type=int, default=1024)
    arguments = parser.parse_args()
    mi.set_variant("scalar_rgb")

    print(f"Mitsuba {mi.__version__}, 96x54, {arguments.spp} spp")
    print(f"{'scene':8} {'depth':>5} {'raydiff':>8} {'Mitsuba':>8} {'worst channel':>14} {'worst region':>13}")
    all_agree = True
    for name, depth in CASES:
        scene, job = scenes.polished(scenes.load(name)), scenes.Job(96, 54, arguments.spp, depth)
        ours = draw_with_raydiff(arguments.raydiff, arguments.device, scene, job)
        theirs = np.array(mi.render(mitsuba_scene.build(scene, job), spp=job.spp), dtype=np.float64)
        channel_gap = widest_gap(ours.mean(axis=(0, 1)), theirs.mean(axis=(0, 1)))
        region_gap = widest_gap(region_means(ours), region_means(theirs))
        agrees = abs(channel_gap) <= MEAN_LIMIT and abs(region_gap) <= REGION_LIMIT
        all_agree &= agrees
        figures = f"{ours.mean():8.5f} {theirs.mean():8.5f} {channel_gap:+14.3%} {region_gap:+13.3%}"
        print(f"{name:8} {depth:5} {figures}{'' if agrees else '  DISAGREES'}", flush=True)
    return 0 if all_agree else 1


if __name__ == "__main__":
    sys.exit(main())
