"""Holds a task to what pygfx can draw, so that nothing in a scene is silently left out."""

from typing import Any

# An object of job.json. docs/producers.md and docs/cases.md give the fields.
Json = dict[str, Any]

# pygfx gives every point light 24 MiB of shadow map, in one texture, even if it casts none. This many fill 2 GiB.
MOST_POINT_LIGHTS = 85

PUNCTUAL = ("directional", "point", "spot")

# Of materials, their layers and their slots. A job has these only where they are not at their defaults.
UNDRAWN_FIELDS = ("normalTexture", "doubleSided", "minFilter", "mipFilter", "anisotropy")


def why_unsupported(task: Json) -> str | None:
    scene = task["scene"]
    camera = scene["camera"]
    if scene.get("skybox") or scene.get("overlay") or any(light.get("atmosphere") for light in scene["lights"]):
        return "this producer draws no sky or overlay"
    if camera.get("antialias", "none") != "none" or camera.get("bloom"):
        return "this producer draws no anti-aliasing or bloom"
    if scene.get("environment") or any("shadow" in light or light["type"] not in PUNCTUAL for light in scene["lights"]):
        return "this producer draws no shadows, ambient light, environment or area lights"
    if task.get("drawFrom") == "gltf":
        return "this producer has no glTF loader"
    if any("data" in texture for texture in scene.get("textures", [])):
        return "this producer decodes no image files"
    for mesh in task["meshes"]:
        if lack := material_lack(mesh["material"]):
            return lack
    if scene.get("fog"):
        return f"pygfx has no {scene['fog'].get('kind', 'height')} fog"
    if task["colorDomain"] != "linearHdr" and camera["tonemap"] != "none":
        return f"pygfx has no {camera['tonemap']} tone curve"
    if sum(light["type"] == "point" for light in scene["lights"]) > MOST_POINT_LIGHTS:
        return f"pygfx's shadow maps for over {MOST_POINT_LIGHTS} point lights take more than 2 GiB"
    return None


def material_lack(material: Json) -> str | None:
    if material["type"] not in ("unlit", "lambert", "standard"):
        return f"this producer draws no {material['type']} material"
    # The field `anisotropy` of a slot is its filter, and not the layer of that name.
    base = {field: value for field, value in material.items() if field != "layers"}
    fields = fields_within(base).union(*map(fields_within, material.get("layers", {}).values()))
    return next((f"this producer draws no {field}" for field in UNDRAWN_FIELDS if field in fields), None)


def fields_within(value: object) -> set[str]:
    return set(value).union(*map(fields_within, value.values())) if isinstance(value, dict) else set()
