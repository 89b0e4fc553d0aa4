"""Holds a task to what pygfx can draw, so that nothing in a scene is silently left out."""

from typing import Any

# An object of job.json. docs/producers.md and docs/cases.md give the fields.
Json = dict[str, Any]

# pygfx gives every point light 24 MiB of shadow map, in one texture, even if it casts none. This many fill 2 GiB.
MOST_POINT_LIGHTS = 85


def why_unsupported(task: Json) -> str | None:
    scene = task["scene"]
    camera = scene["camera"]
    if scene.get("skybox") or scene.get("overlay") or any(light.get("atmosphere") for light in scene["lights"]):
        return "this producer draws no sky or overlay"
    if camera.get("antialias", "none") != "none" or camera.get("bloom"):
        return "this producer draws no anti-aliasing or bloom"
    for mesh in task["meshes"]:
        if (kind := mesh["material"]["type"]) not in ("unlit", "lambert", "standard"):
            return f"this producer draws no {kind} material"
    if scene.get("fog"):
        return f"pygfx has no {scene['fog'].get('kind', 'height')} fog"
    if task["colorDomain"] != "linearHdr" and camera["tonemap"] != "none":
        return f"pygfx has no {camera['tonemap']} tone curve"
    if sum(light["type"] == "point" for light in scene["lights"]) > MOST_POINT_LIGHTS:
        return f"pygfx's shadow maps for over {MOST_POINT_LIGHTS} point lights take more than 2 GiB"
    return None
