"""Scenes as plain data, for the scripts that hand them to raydiff and to its peers."""

import json
import subprocess
import tomllib
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parent.parent
DEFAULT_RAYDIFF = ROOT / "target" / "release" / "raydiff"
MATERIALS = ["diffuse", "metal", "glass"]

Vector = list[float]


@dataclass(frozen=True)
class Sphere:
    center: Vector
    radius: float
    material: str
    color: Vector
    emission: Vector
    roughness: float
    ior: float


@dataclass(frozen=True)
class Scene:
    eye: Vector
    target: Vector
    up: Vector
    fov: float
    orthographic_height: float | None
    aperture: float
    horizon: Vector
    zenith: Vector
    spheres: list[Sphere]


@dataclass(frozen=True)
class Job:
    width: int
    height: int
    spp: int
    depth: int

    def flags(self) -> list[str]:
        return [f"--size={self.width}x{self.height}", f"--spp={self.spp}", f"--depth={self.depth}"]

    def paths(self) -> int:
        return self.width * self.height * self.spp


def path_of(name: str) -> Path:
    """A built-in scene's file, or the file named."""
    return Path(name) if name.endswith(".toml") else ROOT / "assets" / "scenes" / f"{name}.toml"


def load(name: str) -> Scene:
    """Reads a TOML scene, which must state its camera and its sky."""
    file = tomllib.loads(path_of(name).read_text())
    camera, sky = file["camera"], file["sky"]
    return Scene(
        eye=camera["from"],
        target=camera.get("at", [0, 0, 0]),
        up=camera.get("up", [0, 1, 0]),
        fov=camera.get("fov", 40),
        orthographic_height=camera.get("orthographic"),
        aperture=camera.get("aperture", 0),
        horizon=sky.get("horizon", sky.get("color")),
        zenith=sky.get("zenith", sky.get("color")),
        spheres=[
            Sphere(
                center=sphere["center"],
                radius=sphere["radius"],
                material=sphere.get("material", "diffuse"),
                color=sphere.get("color", [0.8] * 3),
                emission=sphere.get("emission", [0] * 3),
                roughness=sphere.get("roughness", 0),
                ior=sphere.get("ior", 1.5),
            )
            for sphere in file["sphere"]
        ],
    )


def polished(scene: Scene) -> Scene:
    """With every metal a mirror. Renderers agree on mirrors, and each has its own rough metal."""
    return replace(scene, spheres=[replace(sphere, roughness=0) for sphere in scene.spheres])


def to_toml(scene: Scene) -> str:
    height = scene.orthographic_height
    lines = [
        f"[camera]\nfrom = {scene.eye}\nat = {scene.target}\nup = {scene.up}\naperture = {scene.aperture}",
        f"fov = {scene.fov}" if height is None else f"orthographic = {height}",
        f"[sky]\nhorizon = {scene.horizon}\nzenith = {scene.zenith}",
    ]
    for sphere in scene.spheres:
        lines += [
            f"[[sphere]]\ncenter = {sphere.center}\nradius = {sphere.radius}\nmaterial = '{sphere.material}'",
            f"color = {sphere.color}\nemission = {sphere.emission}",
            {"metal": f"roughness = {sphere.roughness}", "glass": f"ior = {sphere.ior}"}.get(sphere.material, ""),
        ]
    return "\n".join(lines) + "\n"


def ask_raydiff(program: Path, *arguments: str) -> Any:
    """Runs a raydiff command, and returns its JSON."""
    done = subprocess.run([program, *arguments, "--json"], stdout=subprocess.PIPE, check=True)
    return json.loads(done.stdout)
