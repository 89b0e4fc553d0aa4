"""A task as pygfx's objects."""

import math

import numpy as np
import pygfx as gfx
from material import build_material
from support import Json

# An opaque material would write an alpha of 1.
REPLACE = {"method": "blended", "color_src": "one", "color_dst": "zero", "alpha_src": "one", "alpha_dst": "zero"}


def build_scene(task: Json) -> gfx.Scene:
    scene = gfx.Scene()
    background = gfx.Color.from_physical(*task["scene"]["background"])
    scene.add(gfx.Background(None, gfx.BackgroundMaterial(background, alpha_config=REPLACE, render_queue=1000)))
    for light in task["scene"]["lights"]:
        scene.add(build_light(light))
    for order, mesh in enumerate(task["meshes"]):
        scene.add(gfx.Mesh(build_geometry(mesh), build_material(mesh, task["scene"]), render_order=order))
    return scene


def build_camera(described: Json, aspect: float) -> gfx.Camera:
    depth_range = (described["near"], described["far"])
    if described["type"] == "perspective":
        # pygfx's field of view spans the mean of the frame's width and height.
        half_mean = math.tan(math.radians(described["fovYDeg"]) / 2) * (1 + aspect) / 2
        camera = gfx.PerspectiveCamera(2 * math.degrees(math.atan(half_mean)), aspect, depth_range=depth_range)
    else:
        height = 2 * described["halfHeight"]
        camera = gfx.OrthographicCamera(height * aspect, height, depth_range=depth_range)
    camera.local.position = described["position"]
    camera.world.reference_up = described["up"]
    camera.look_at(described["target"])
    return camera


def build_geometry(mesh: Json) -> gfx.Geometry:
    attributes = {
        "positions": mesh["positions"],
        "normals": mesh["normals"],
        "tangents": mesh.get("tangents"),
        "texcoords": mesh["uvs"][0],
        "texcoords1": mesh["uvs"][1],
        "colors": mesh["tints"],
    }
    arrays = {name: np.array(values, np.float32) for name, values in attributes.items() if values}
    return gfx.Geometry(indices=np.array(mesh["indices"], np.int32), **arrays)


def build_light(described: Json) -> gfx.Light:
    color = gfx.Color.from_physical(*described["color"])
    intensity = described["intensity"]
    falloff = {"distance": described.get("range") or 0, "decay": described.get("decay", 2)}
    if described["type"] == "point":
        light = gfx.PointLight(color, intensity, **falloff)
    elif described["type"] == "spot":
        outer = described["outerConeDeg"]
        penumbra = 1 - described["innerConeDeg"] / outer
        light = gfx.SpotLight(color, intensity, angle=math.radians(outer), penumbra=penumbra, **falloff)
    else:
        light = gfx.DirectionalLight(color, intensity)

    light.local.position = described.get("position", (0, 0, 0))
    if "direction" in described:
        direction = np.array(described["direction"], np.float64)
        light.target.local.position = light.local.position + direction / np.linalg.norm(direction)
    return light
