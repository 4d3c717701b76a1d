"""A raydiff scene in Mitsuba 3's terms. Set Mitsuba's variant first."""

import math
from typing import Any

import mitsuba as mi
import numpy as np

from scenes import Job, Scene, Sphere, Vector


def build(scene: Scene, job: Job) -> Any:
    description: dict[str, Any] = {
        "type": "scene",
        # raydiff has no Russian roulette.
        "integrator": {"type": "path", "max_depth": job.depth, "rr_depth": job.depth + 1},
        "sensor": sensor(scene, job),
    }
    if any(scene.horizon + scene.zenith):
        description["sky"] = sky(scene)
    description |= {f"sphere{index}": shape(sphere) for index, sphere in enumerate(scene.spheres)}
    return mi.load_dict(description)


def rgb(color: Vector) -> dict[str, Any]:
    return {"type": "rgb", "value": color}


def sensor(scene: Scene, job: Job) -> dict[str, Any]:
    to_world = mi.ScalarTransform4f().look_at(origin=scene.eye, target=scene.target, up=scene.up)
    film = {"type": "hdrfilm", "width": job.width, "height": job.height, "rfilter": {"type": "box"}}
    common = {"film": film, "to_world": to_world, "far_clip": 1e6}
    if scene.orthographic_height is not None:
        half_width = scene.orthographic_height / 2 * job.width / job.height
        return common | {"type": "orthographic", "to_world": to_world.scale([half_width, half_width, 1])}
    perspective = common | {"type": "perspective", "fov": scene.fov, "fov_axis": "y"}
    if scene.aperture == 0:
        return perspective
    focus = math.dist(scene.eye, scene.target)
    return perspective | {"type": "thinlens", "aperture_radius": scene.aperture, "focus_distance": focus}


def sky(scene: Scene) -> dict[str, Any]:
    if scene.horizon == scene.zenith:
        return {"type": "constant", "radiance": rgb(scene.horizon)}
    height = np.maximum(np.cos(np.linspace(0, np.pi, 1025)), 0)[:, None, None]
    column = np.array(scene.horizon) * (1 - height) + np.array(scene.zenith) * height
    return {"type": "envmap", "bitmap": mi.Bitmap(np.repeat(column, 8, axis=1).astype(np.float32))}


def shape(sphere: Sphere) -> dict[str, Any]:
    color = rgb(sphere.color)
    bsdf = {
        "diffuse": {"type": "twosided", "side": {"type": "diffuse", "reflectance": color}},
        "metal": {"type": "twosided", "side": {"type": "conductor", "specular_reflectance": color}},
        "glass": {
            "type": "dielectric",
            "int_ior": sphere.ior,
            "ext_ior": 1.0,
            "specular_reflectance": color,
            "specular_transmittance": color,
        },
    }[sphere.material]
    lamp = {"emitter": {"type": "area", "radiance": rgb(sphere.emission)}} if any(sphere.emission) else {}
    return {"type": "sphere", "center": sphere.center, "radius": sphere.radius, "bsdf": bsdf} | lamp
