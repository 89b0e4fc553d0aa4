"""Random cases, for measuring false alarms. A family, a seed and an index always give the same case."""

import math
from collections.abc import Callable
from random import Random
from typing import Any

Json = dict[str, Any]
Vector = list[float]

CURVES = ["linear", "reinhard", "cineon", "aces-filmic", "agx", "neutral"]


def vector(random: Random, reach: float) -> Vector:
    return [random.uniform(-reach, reach) for _ in range(3)]


def color(random: Random) -> Vector:
    return [random.uniform(0.03, 1) for _ in range(3)]


def log_uniform(random: Random, least: float, most: float) -> float:
    return math.exp(random.uniform(math.log(least), math.log(most)))


def material(random: Random) -> Json:
    kind = random.choice(["unlit", "lambert", "standard", "standard"])
    if kind != "standard":
        return {"type": kind, "color": color(random)}
    metalness = random.choice([0, 1, random.random()])
    roughness = random.choice([0, 1, random.random(), random.random()])
    return {"type": kind, "baseColor": color(random), "metalness": metalness, "roughness": roughness}


def shape(random: Random) -> Json:
    center = vector(random, 1.5)
    size = [log_uniform(random, 0.05, 2) for _ in range(3)]
    shapes: list[Json] = [
        {"quad": {"center": center, "u": vector(random, 2), "v": vector(random, 2)}},
        {"box": {"center": center, "size": size, "rotationDeg": vector(random, 180)}},
        {"sphere": {"center": center, "radius": random.uniform(0.1, 1)}},
    ]
    return random.choice(shapes) | {"material": material(random)}


def floor(random: Random, height: float, half_side: float) -> Json:
    quad = {"center": [0, height, 0], "u": [half_side, 0, 0], "v": [0, 0, -half_side]}
    return {"quad": quad, "material": material(random)}


def light(random: Random) -> Json:
    position = vector(random, 4)
    position[1] = abs(position[1]) + 0.2
    aim = [near - far for near, far in zip(vector(random, 1), position, strict=True)]
    local = {"position": position, "intensity": log_uniform(random, 1, 40), "range": random.choice([0, 3, 6, 12])}
    outer = random.uniform(5, 80)
    cone = {"outerConeDeg": outer, "innerConeDeg": outer * random.random()}
    lights: list[Json] = [
        {"type": "directional", "direction": aim, "intensity": random.uniform(0.3, 3)},
        {"type": "point"} | local,
        {"type": "spot", "direction": aim} | local | cone,
    ]
    return random.choice(lights) | {"color": color(random)}


def camera(random: Random) -> Json:
    turn = random.uniform(0, math.tau)
    distance = random.uniform(3, 7)
    position = [distance * math.sin(turn), random.uniform(0, 4), distance * math.cos(turn)]
    if random.random() < 0.2:
        return {"type": "orthographic", "position": position, "halfHeight": random.uniform(1, 3)}
    return {"position": position, "fovYDeg": random.uniform(20, 90)}


def shapes(random: Random) -> Json:
    """Lit and fogged quads, boxes and spheres, in any domain."""
    objects = [shape(random) for _ in range(random.randint(1, 4))] + [floor(random, -1.5, random.uniform(2, 8))]
    scene: Json = {
        "width": random.randint(33, 80),
        "height": random.randint(33, 64),
        "background": [0.05 * channel for channel in color(random)],
        "camera": camera(random),
        "objects": objects,
        "lights": [light(random) for _ in range(random.randint(1, 5))],
    }
    if random.random() < 0.4:
        falloff = random.choice([0, random.random()])
        scene["fog"] = {"color": color(random), "density": log_uniform(random, 0.005, 0.3), "heightFalloff": falloff}
    domain = random.choice(["linearHdr", "linearHdr", "linearLdr", "displayEncoded"])
    if domain != "linearHdr":
        scene["camera"] |= {"tonemap": random.choice(CURVES), "exposure": log_uniform(random, 0.5, 2)}
    return {"colorDomain": domain, "scene": scene}


def textures(random: Random) -> Json:
    """The same shapes with textures, masks and blending."""
    case = shapes(random)
    columns = random.randint(1, 9)
    rows = [" ".join(random.randbytes(4).hex() for _ in range(columns)) for _ in range(random.randint(1, 9))]
    case["scene"]["textures"] = [{"name": "noise", "rows": rows}]
    for thing in case["scene"]["objects"]:
        thing["material"]["texture"] = {
            "name": "noise",
            "colorSpace": random.choice(["srgb", "linear"]),
            "filter": random.choice(["nearest", "linear"]),
            "wrapU": random.choice(["repeat", "clamp", "mirror"]),
            "scale": [log_uniform(random, 0.3, 8) for _ in range(2)],
            "rotationDeg": random.uniform(0, 360),
        }
        thing["material"]["alpha"] = {"mode": random.choice(["opaque", "opaque", "mask", "blend", "additive"])}
    return case


def soups(random: Random) -> Json:
    """Many triangles on few vertices, so that edges are shared, doubled and non-manifold."""
    case = shapes(random)
    positions = [vector(random, 2) for _ in range(random.randint(4, 9))]
    indices = [random.sample(range(len(positions)), 3) for _ in range(random.randint(4, 30))]
    alpha = random.choice([{"mode": "opaque"}, {"mode": "blend", "opacity": random.uniform(0.2, 0.9)}])
    soup = {"mesh": {"positions": positions, "indices": indices}, "material": material(random) | {"alpha": alpha}}
    case["scene"]["objects"][:-1] = [soup]
    return case


def grazing(random: Random) -> Json:
    """A floor of up to a kilometre, seen from as little as 3 mm above it. These are the extreme triangles."""
    case = shapes(random)
    view = case["scene"]["camera"]
    view.pop("halfHeight", None)
    height = log_uniform(random, 0.003, 2)
    view["position"][1] = height
    view |= {"type": "perspective", "fovYDeg": random.uniform(20, 90), "target": [0, random.choice([0, height]), 0]}
    case["scene"]["objects"] = [floor(random, 0, log_uniform(random, 5, 1000))]
    return case


def effects(random: Random) -> Json:
    """Short sequences with anti-aliasing, bloom, a sky and motion."""
    case = shapes(random)
    scene = case["scene"]
    scene |= {"width": random.randint(17, 40), "height": random.randint(17, 32)}
    scene["camera"]["antialias"] = random.choice(["none", "fxaa", "msaa", "taa"])
    if scene["camera"]["antialias"] == "msaa":
        case["pipelines"] = ["urp"]
    if random.random() < 0.5:
        scene["camera"]["bloom"] = {"threshold": random.uniform(0.05, 1), "intensity": random.uniform(0.2, 1)}
    if random.random() < 0.3:
        sky = {"turbidity": random.uniform(2, 9)}
        scene["lights"].append({"type": "directional", "direction": vector(random, 1), "atmosphere": sky})
    scene["objects"][0]["name"] = "mover"
    pose = {"translation": vector(random, 0.2), "rotationDeg": vector(random, 10)}
    move = {"type": "edit", "name": "mover", "set": {"pose": pose}}
    case["phases"] = [{"name": "still", "frames": 2}, {"name": "moved", "frames": 2, "steps": [move]}]
    return case


def lighting(random: Random) -> Json:
    """The same shapes with shadows, ambient light, a rectangle and a constant environment."""
    case = shapes(random)
    scene = case["scene"]
    for lamp in scene["lights"]:
        bias = random.choice([0.01, 0.05, 0.2])
        shadow = {"mapSize": random.choice([256, 1024]), "bias": bias, "normalBias": bias}
        of_sun = {"radius": 8, "cascades": random.randint(1, 4)}
        lamp["shadow"] = shadow | of_sun if lamp["type"] == "directional" else shadow
    for thing in scene["objects"]:
        thing["material"]["doubleSided"] = random.random() < 0.5
    turn = random.uniform(0, math.tau)
    across = [math.cos(turn), 0, math.sin(turn)]
    rect = {"center": vector(random, 3), "u": across, "v": [0, random.uniform(0.1, 2), 0], "intensity": 3}
    others: list[Json] = [
        {"type": "ambient"},
        {"type": "hemisphere", "groundColor": color(random), "up": vector(random, 1)},
        {"type": "rect"} | rect,
    ]
    scene["lights"].append(random.choice(others) | {"color": color(random)})
    if random.random() < 0.5:
        scene["environment"] = {"color": color(random), "intensity": 0.3}
    return case


FAMILIES: dict[str, Callable[[Random], Json]] = {
    family.__name__: family for family in [shapes, textures, soups, grazing, effects, lighting]
}


def generate(family: str, seed: int, index: int) -> Json:
    name = f"{family}-{seed}-{index}"
    return {"schemaVersion": 1, "caseId": name} | FAMILIES[family](Random(name))
