"""What Mitsuba 3 gives for parts of a job: whether a light is hidden, and the radiance that leaves a point."""

from pathlib import Path
from typing import Any

import mitsuba as mi
import numpy as np

mi.set_variant("scalar_rgb")

# An object of job.json, of `explain --json`, or of a Mitsuba scene.
Json = dict[str, Any]

VERSION: str = mi.__version__
SAMPLES = 2**16
# Metres by which a shadow ray starts off its surface. Mitsuba's geometry is f32.
RAY_OFFSET = 1e-5
PATCH_RADIUS = 0.01


class Casters:
    """All of a task's meshes."""

    def __init__(self, task: Json) -> None:
        shapes = {f"mesh{index}": triangles(mesh) for index, mesh in enumerate(task["meshes"])}
        self.scene = mi.load_dict({"type": "scene", **shapes})

    def let_through(self, light: Json, surface: Json) -> bool:
        start = np.array(surface["position"]) + RAY_OFFSET * np.array(surface["normal"])
        is_sun = light["type"] == "directional"
        toward = -np.array(light["direction"]) if is_sun else np.array(light["position"]) - start
        distance = float(np.linalg.norm(toward))
        ray = mi.Ray3f(mi.Point3f(start), mi.Vector3f(toward / distance))
        if not is_sun:
            ray.maxt = distance
        return not self.scene.ray_test(ray)


def triangles(mesh: Json) -> Any:
    made = mi.Mesh("mesh", len(mesh["positions"]), len(mesh["indices"]))
    parameters = mi.traverse(made)
    parameters["vertex_positions"] = np.ravel(mesh["positions"]).astype(np.float32)
    parameters["faces"] = np.ravel(mesh["indices"]).astype(np.uint32)
    parameters.update()
    return made


def environment(task: Json, folder: Path) -> Json:
    texels = np.load(folder / task["environmentMap"])
    declared = task["scene"]["environment"]
    # Mitsuba's first and last rows are at the poles, so it is given the rows' edges as well as their centres.
    padded = np.concatenate([texels[:1], texels, texels[-1:]])
    rows = np.empty((2 * len(texels) + 1, *texels.shape[1:]), np.float32)
    rows[0::2] = (padded[:-1] + padded[1:]) / 2
    rows[1::2] = texels
    # The middle of its image is +Z, where ours is +X.
    turn = mi.ScalarTransform4f().rotate([0, 1, 0], 90 + declared["rotationDeg"])
    return {"type": "envmap", "bitmap": mi.Bitmap(rows), "scale": declared["intensity"], "to_world": turn}


def rectangle(light: Json) -> Json:
    normal = np.cross(light["u"], light["v"])
    placing = np.identity(4)
    placing[:3] = np.column_stack([light["u"], light["v"], normal / np.linalg.norm(normal), light["center"]])
    radiance = {"type": "rgb", "value": [channel * light["intensity"] for channel in light["color"]]}
    emitter = {"type": "area", "radiance": radiance}
    return {"type": "rectangle", "to_world": mi.ScalarTransform4f(placing), "emitter": emitter}


def bsdf(surface: Json) -> Json:
    """A standard material must be a white metal."""
    if surface["material"]["type"] == "lambert":
        return {"type": "diffuse", "reflectance": {"type": "rgb", "value": surface["material"]["color"]}}
    return {"type": "roughconductor", "material": "none", "distribution": "ggx", "alpha": surface["roughness"] ** 2}


def radiance(source: Json, surface: Json) -> list[float]:
    """One bounce towards the eye, off a small disc that has the surface's place and normal."""
    position, normal, toward_eye = (np.array(surface[name]) for name in ("position", "normal", "towardEye"))
    up = mi.Frame3f(mi.Vector3f(normal)).s
    placing = mi.ScalarTransform4f().look_at(position, position + normal, up).scale(PATCH_RADIUS)
    meter = {
        "type": "radiancemeter",
        "origin": (position + PATCH_RADIUS * toward_eye).tolist(),
        "direction": (-toward_eye).tolist(),
        "film": {"type": "hdrfilm", "width": 1, "height": 1, "rfilter": {"type": "box"}},
        "sampler": {"type": "ldsampler", "sample_count": SAMPLES},
    }
    patch = {"type": "disk", "to_world": placing, "bsdf": bsdf(surface)}
    scene = {"type": "scene", "integrator": {"type": "direct"}, "meter": meter, "source": source, "patch": patch}
    return [float(channel) for channel in np.ravel(mi.render(mi.load_dict(scene)))]
