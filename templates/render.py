"""A producer for forge-parity. It is given a job's path, and writes one image for each case of that job.

`render` is a small ray caster for unlit and Lambert surfaces. Replace it with a call to your own renderer.
"""

import json
import math
import struct
import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

Vector = Sequence[float]
Json = dict[str, Any]


def plus(a: Vector, b: Vector, scale: float) -> Vector:
    return (a[0] + b[0] * scale, a[1] + b[1] * scale, a[2] + b[2] * scale)


def dot(a: Vector, b: Vector) -> float:
    return a[0] * b[0] + a[1] * b[1] + a[2] * b[2]


def cross(a: Vector, b: Vector) -> Vector:
    return (a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0])


def unit(a: Vector) -> Vector:
    return plus((0, 0, 0), a, 1 / math.sqrt(dot(a, a)))


def saturate(value: float) -> float:
    return min(max(value, 0.0), 1.0)


def illuminance(light: Json, point: Vector, normal: Vector) -> float:
    """Lux on the surface."""
    intensity: float = light["intensity"]
    if light["type"] == "directional":
        return intensity * saturate(-dot(normal, unit(light["direction"])))
    offset = plus(light["position"], point, -1)
    distance_squared = dot(offset, offset)
    share = saturate(dot(normal, unit(offset))) / max(distance_squared, 0.01)
    if light["range"]:
        window = saturate(1 - (distance_squared / light["range"] ** 2) ** 2)
        share *= window * window
    if light["type"] == "spot":
        inner, outer = (math.cos(math.radians(light[name])) for name in ("innerConeDeg", "outerConeDeg"))
        cosine = -dot(unit(offset), unit(light["direction"]))
        t = saturate((cosine - outer) / (inner - outer)) if inner > outer else float(cosine >= outer)
        share *= t * t * (3 - 2 * t)
    return intensity * share


def shade(material: Json, lights: list[Json], point: Vector, normal: Vector) -> Vector:
    color: Vector = material["color"]
    if material["type"] == "unlit":
        return color
    lit: Vector = (0, 0, 0)
    for light in lights:
        lit = plus(lit, light["color"], illuminance(light, point, normal))
    return [albedo * lux / math.pi for albedo, lux in zip(color, lit)]


def trace(case: Json, origin: Vector, ray: Vector) -> Vector:
    """`ray` advances one metre of view depth for each unit of its length."""
    scene = case["scene"]
    color: Vector = scene["background"][:3]
    nearest = scene["camera"]["far"]
    for mesh in case["meshes"]:
        for corners in mesh["indices"]:
            a, b, c = (mesh["positions"][corner] for corner in corners)
            ab, ac, start = plus(b, a, -1), plus(c, a, -1), plus(origin, a, -1)
            across = cross(ray, ac)
            facing = dot(ab, across)
            if facing <= 0:
                continue
            along = cross(start, ab)
            u, v, depth = dot(start, across) / facing, dot(ray, along) / facing, dot(ac, along) / facing
            if min(u, v, 1 - u - v) < -1e-9 or not scene["camera"]["near"] <= depth <= nearest:
                continue
            normal: Vector = (0, 0, 0)
            for corner, weight in zip(corners, (1 - u - v, u, v)):
                normal = plus(normal, mesh["normals"][corner], weight)
            color, nearest = shade(mesh["material"], scene["lights"], plus(origin, ray, depth), unit(normal)), depth
    return color


def render(case: Json) -> Iterator[Vector]:
    """Linear RGB at the centre of each pixel, from the bottom row up."""
    width, height, camera = (case["scene"][name] for name in ("width", "height", "camera"))
    ahead = unit(plus(camera["target"], camera["position"], -1))
    right = unit(cross(ahead, camera["up"]))
    up = cross(right, ahead)
    is_perspective = camera["type"] == "perspective"
    half_height = math.tan(math.radians(camera["fovYDeg"]) / 2) if is_perspective else camera["halfHeight"]
    pitch = 2 * half_height / height
    for y in range(height):
        for x in range(width):
            offset = plus(plus((0, 0, 0), right, (x + 0.5 - width / 2) * pitch), up, (y + 0.5 - height / 2) * pitch)
            if is_perspective:
                yield trace(case, camera["position"], plus(ahead, offset, 1))
            else:
                yield trace(case, plus(camera["position"], offset, 1), ahead)


def main(job_file: Path) -> None:
    unsupported = {}
    for case in json.loads(job_file.read_text(encoding="utf-8"))["cases"]:
        if any(mesh["material"]["type"] not in ("unlit", "lambert") for mesh in case["meshes"]):
            unsupported[case["caseId"]] = "render.py draws only unlit and Lambert materials"
            continue
        # PFM is a short header and then floats. EXR, NPY and PNG are read too.
        header = f"PF\n{case['scene']['width']} {case['scene']['height']}\n-1.0\n".encode()
        pixels = b"".join(struct.pack("<3f", *color) for color in render(case))
        (job_file.parent / case["image"]).with_suffix(".pfm").write_bytes(header + pixels)
    description = {"name": "my-renderer", "version": "0", "adapter": "Python", "unsupported": unsupported}
    (job_file.parent / "producer.json").write_text(json.dumps(description), encoding="utf-8")


if __name__ == "__main__":
    main(Path(sys.argv[-1]))
