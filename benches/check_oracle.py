"""Holds the oracle's shadow rays and integrals to Mitsuba 3. Run it through scripts/check-oracle, which installs that.

The point, normal and view of a pixel are the oracle's. What reaches that point, and what leaves it, is Mitsuba's.
"""

import itertools
import json
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import mitsuba_reference as reference
import numpy as np
from mitsuba_reference import Json

FORGE_PARITY = sys.argv[1]
WORK = Path(sys.argv[2])
CONVENTION = WORK / "convention.json"
ONE_BOUNCE = {"name": "one-bounce", "base": "gltf-spec", "environmentEnergy": "single-bounce", "albedo": "integrated"}

# Of an integral: Mitsuba's noise, and the oracle's quadrature.
GREATEST_ERROR = 0.02
# A pixel with less than this share of the brightest one's light is compared on that scale.
DIMMEST = 0.01

BALL_SIDE = 32
LAMBERT = {"type": "lambert", "color": [0.8, 0.6, 0.4]}
RECT = {"type": "rect", "center": [1.2, 1, 2.4], "u": [-0.8, 0, 0.6], "v": [0, 0.7, 0], "intensity": 5}
SOURCES: dict[str, Json] = {
    "an image": {"environment": {"file": "sunny.exr", "rotationDeg": 20, "intensity": 0.8}},
    "a rectangle": {"lights": [RECT]},
}


def forge_parity(*arguments: object) -> str:
    command = [FORGE_PARITY, *map(str, arguments), "--convention", str(CONVENTION)]
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def export(case: str) -> tuple[Json, Path]:
    folder = WORK / Path(case).stem
    forge_parity("export", "--case", case, "--features", "all", "--output", folder, "--quiet")
    return json.loads((folder / "job.json").read_text())["cases"][0], folder


@cache
def explain(case: str, x: int, y: int) -> Json:
    terms: Json = json.loads(forge_parity("explain", "--case", case, "--pixel", f"{x},{y}", "--json"))
    return terms


def shadow_at(case: str, x: int, y: int) -> list[float] | None:
    """The first light's exact ray, and its least and most. None where that light gives nothing anyway."""
    lights = explain(case, x, y)["lights"]
    return lights[0]["shadow"] if lights and lights[0]["nDotL"] > 0 and lights[0]["cone"] > 0 else None


def shadow_pixels(case: str, side: int) -> set[tuple[int, int]]:
    """A grid, and between any two of its neighbours that differ, a bisection to the shadow's edge."""
    steps = range(side // 4, side * 7 // 8, side // 8)
    pixels = set(itertools.product(steps, steps))
    for y, (left, right) in itertools.product(steps, itertools.pairwise(steps)):
        first, last = shadow_at(case, left, y), shadow_at(case, right, y)
        while first and last and first[0] != last[0] and right - left > 1:
            middle = (left + right) // 2
            pixels.add((middle, y))
            found = shadow_at(case, middle, y)
            left, right = (middle, right) if found and found[0] == first[0] else (left, middle)
    return pixels


def check_shadow(case: str) -> bool:
    task, _ = export(case)
    casters = reference.Casters(task)
    rows = [
        (*shadow, casters.let_through(task["scene"]["lights"][0], explain(case, *pixel)["surface"]))
        for pixel in shadow_pixels(case, task["scene"]["width"])
        if (shadow := shadow_at(case, *pixel))
    ]
    exact, least, most, theirs = np.array(rows).T
    is_certain = least == most
    rays_differ = np.sum(exact != theirs)
    certain_differ = np.sum(is_certain & (least != theirs))
    print(f"| `{case}` | {len(rows)} | {np.sum(theirs == 0)} | {rays_differ} | {is_certain.sum()} | {certain_differ} |")
    return bool(rays_differ == 0 and certain_differ == 0)


def ball_case(name: str, material: Json, source: Json) -> str:
    file = WORK / f"{name}.json"
    scene = {
        "width": BALL_SIDE,
        "height": BALL_SIDE,
        "camera": {"position": [0.5, 0.7, 5], "fovYDeg": 24},
        "objects": [{"sphere": {"center": [0, 0, 0], "radius": 1}, "material": material}],
        **source,
    }
    file.write_text(json.dumps({"schemaVersion": 1, "caseId": name, "scene": scene}))
    return str(file)


def masking_gap(surface: Json) -> float:
    """Smith's Λ of the view. Height-correlated masking, which is ours, is 1 to 1 + Λ times Mitsuba's separable form."""
    if surface["roughness"] is None:
        return 0.0
    tangent_squared = np.dot(surface["normal"], surface["towardEye"]) ** -2 - 1
    return float(np.sqrt(1 + surface["roughness"] ** 4 * tangent_squared) - 1) / 2


def check_integral(title: str, case: str) -> bool:
    task, folder = export(case)
    lights = task["scene"]["lights"]
    source = reference.rectangle(lights[0]) if lights else reference.environment(task, folder)
    steps = range(6, BALL_SIDE - 5, 6)
    pixels = [terms for x, y in itertools.product(steps, steps) if (terms := explain(case, x, y))["surface"]]
    ours = np.array([terms["indirect"][0]["radiance"] for terms in pixels])
    theirs = np.array([reference.radiance(source, terms["surface"]) for terms in pixels])
    gaps = np.array([[masking_gap(terms["surface"])] for terms in pixels])

    scale = np.maximum(theirs, DIMMEST * theirs.max())
    difference = np.abs(ours - theirs) / scale
    unexplained = np.abs(ours - np.clip(ours, theirs, theirs * (1 + gaps))) / scale
    figures = (np.median(difference), difference.max(), gaps.max(), unexplained.max())
    print(f"| {title} | {len(pixels)} | {' | '.join(f'{figure:.2%}' for figure in figures)} |", flush=True)
    return bool(unexplained.max() <= GREATEST_ERROR)


def main() -> None:
    WORK.mkdir(parents=True)
    CONVENTION.write_text(json.dumps(ONE_BOUNCE))
    shutil.copy("cases/environment/sunny.exr", WORK)

    print(f"Mitsuba {reference.VERSION}, with {reference.SAMPLES} samples for each integral.\n")
    print("| Case | Pixels | In shadow | Rays that differ | Certain | Certain, and differ |\n|---|---|---|---|---|---|")
    agreed = [check_shadow(case) for case in ("shadow-sun", "shadow-spot", "shadow-point")]

    print("\n| Integral | Pixels | Median difference | Greatest | Most that masking explains | Greatest beyond that |")
    print("|---|---|---|---|---|---|")
    materials: dict[str, Json] = {"Lambert": LAMBERT}
    for roughness in (0.3, 0.6):
        metal = {"type": "standard", "baseColor": [1, 1, 1], "metalness": 1, "roughness": roughness}
        materials[f"White metal of roughness {roughness}"] = metal
    for index, (material, source) in enumerate(itertools.product(materials, SOURCES)):
        case = ball_case(f"ball-{index}", materials[material], SOURCES[source])
        agreed.append(check_integral(f"{material}, under {source}", case))
    if not all(agreed):
        sys.exit(f"A shadow ray differs from Mitsuba's, or an integral does by more than {GREATEST_ERROR:.0%}.")


if __name__ == "__main__":
    main()
