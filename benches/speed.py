"""Times forge-parity beside its peers. Run it through benches/speed, which installs them.

Commands that are compared take turns, and each figure is the median of its runs.
"""

import json
import os
import statistics
import subprocess
import sys
import sysconfig
import time
from pathlib import Path
from typing import Any, NamedTuple

FORGE_PARITY = str(Path(sys.argv[1]).resolve())
UHD = (3840, 2160)
FULL_HD = (1920, 1080)
# A tenth of UHD.
SMALL = (1214, 683)
# The program itself: what pip puts on PATH is a Python script that starts it.
IDIFF = str(Path(sysconfig.get_path("platlib")) / "OpenImageIO/bin/idiff")


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def once(command: list[str], status: int) -> Cost:
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, ended, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(ended) != status:
        raise RuntimeError(f"{command} did not exit with {status}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def race(*entrants: tuple[list[str], int], runs: int = 5) -> list[Cost]:
    rounds = [[once(*entrant) for entrant in entrants] for _ in range(runs)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def ours(line: str, status: int = 0) -> tuple[list[str], int]:
    return [FORGE_PARITY, *line.split(), "--quiet"], status


def oiiotool(line: str) -> None:
    once(["oiiotool", *line.split()], 0)


def show(work: str, cost: Cost, peer: str, other: Cost) -> None:
    ratios = f"{cost.seconds / other.seconds:.2f} | {cost.megabytes / other.megabytes:.2f}"
    print(f"| {work} | {cost} | {peer}: {other} | {ratios} |", flush=True)


def write_case(name: str, size: tuple[int, int], lights: int = 4, balls: int = 0, shift: float = 0) -> str:
    """A standard floor and wall that fill the frame."""
    material = {"type": "standard", "baseColor": [0.8, 0.6, 0.4], "metalness": 0.3, "roughness": 0.4}
    shapes: list[dict[str, Any]] = [
        {"quad": {"center": [0, 0, 0], "u": [12, 0, 0], "v": [0, 0, -4]}},
        {"quad": {"center": [0, 4, -4], "u": [12, 0, 0], "v": [0, 4, 0]}},
        *({"sphere": {"center": [2.4 * ball - 2.4, 1, -1], "radius": 1}} for ball in range(balls)),
    ]
    kinds: list[dict[str, Any]] = [
        {"type": "directional", "direction": [0.3, -1, -0.5]},
        {"type": "point", "position": [-2, 2, 0], "intensity": 12, "range": 9, "color": [1, 0.7, 0.5]},
        {"type": "point", "position": [3, 1.5, -2], "intensity": 8, "color": [0.5, 0.7, 1]},
        {"type": "spot", "position": [0, 5, 2], "direction": [0, -1, -0.7], "intensity": 60, "innerConeDeg": 20},
    ]
    scene = {
        "width": size[0],
        "height": size[1],
        "camera": {"position": [shift, 3, 6], "target": [0, 0.8, 0], "fovYDeg": 40},
        "objects": [{**shape, "material": material} for shape in shapes],
        "lights": [kinds[light % 4] for light in range(lights)],
    }
    file = Path(f"{name}.json")
    file.parent.mkdir(exist_ok=True)
    file.write_text(json.dumps({"schemaVersion": 1, "caseId": file.stem, "scene": scene}))
    return str(file)


def write_model_case(name: str, is_surrounded: bool) -> str:
    """The model of that name in the folder that MODELS names. Without that folder, textured spheres stand in for it."""
    scene: dict[str, Any] = {"width": FULL_HD[0], "height": FULL_HD[1]}
    case: dict[str, Any] = {"schemaVersion": 1, "caseId": name.lower(), "scene": scene}
    if folder := os.environ.get("MODELS"):
        case["gltf"] = str(next(Path(folder, name).glob("*.gl*")))
    else:
        oiiotool("--pattern noise:type=uniform 64x64 3 --resize 512x512 -d uint8 -o noise.png")
        scene |= json.loads(Path(write_case("spheres", FULL_HD, lights=2, balls=3)).read_text())["scene"]
        scene["textures"] = [{"name": "noise", "file": "noise.png"}]
        scene["objects"] = scene["objects"][2:]
        for ball in scene["objects"]:
            ball["material"]["texture"] = {"name": "noise", "colorSpace": "srgb", "mipFilter": "linear"}
        floor = {"center": [0, 0, -1], "u": [4, 0, 0], "v": [0, 0, -1.5]}
        scene["objects"].append({"quad": floor, "material": {"type": "lambert"}})
    if is_surrounded:
        oiiotool("--pattern noise:type=uniform 16x8 3 --resize 512x256 -d half -o sky.exr")
        scene["environment"] = {"file": "sky.exr"}
        scene["lights"] = [{"type": "directional", "direction": [0.5, -1, -0.5], "intensity": 3, "shadow": {}}]
    Path(f"{name}.json").write_text(json.dumps(case))
    return f"{name}.json"


def draw(case: str) -> str:
    """Saves a correct frame and one 5% too bright, as OpenImageIO writes float EXR. Returns the command for the first."""
    name = case.removesuffix(".json")
    once(*ours(f"run --case {case} --format f32 --pipeline urp --output drawn"))
    capture = json.loads(Path("drawn/report.json").read_text())["results"][0]["artifacts"]["capture"]["path"]
    oiiotool(f"drawn/{capture} -o {name}.exr --mulc 1.05,1.05,1.05,1 -o {name}-gain.exr")
    return f"compare --case {case} --output judged {name}.exr"


def compare_beside_idiff(work: str, case: str) -> None:
    line, image = draw(case), Path(case).with_suffix(".exr")
    Path("golden.exr").write_bytes(image.read_bytes())
    right, idiff = race(ours(line), ([IDIFF, str(image), "golden.exr"], 0))
    whole, wrong = race(ours(f"{line} --measure-all"), ours(line.replace(".exr", "-gain.exr"), 1), runs=1)
    show(f"`compare`, {work}", right, "`idiff`", idiff)
    show("The same with `--measure-all`", whole, "without", right)
    show("The same with a 5% gain, diagnosed", wrong, "correct", right)


def compare() -> None:
    for name, balls in ("flat", 0), ("spheres", 3):
        compare_beside_idiff(f"4K, {name}", write_case(name, UHD, balls=balls))


def models() -> None:
    for name in ("Cube", "Duck", "house", "DamagedHelmet") if "MODELS" in os.environ else ("textured", "surrounded"):
        compare_beside_idiff(f"1080p, {name}", write_model_case(name, name in ("DamagedHelmet", "surrounded")))


def three() -> None:
    listed = json.loads(subprocess.check_output([FORGE_PARITY, "list", "--json"]))["cases"]
    cases = [case["caseId"] for case in listed if case["paired"]]
    line = f"run --case {' '.join(cases)} --output drawn"
    # Dawn refuses old versions of lavapipe, so both are given SwiftShader unless a driver is named.
    driver = os.environ.get("VK_ICD_FILENAMES", "/usr/lib/chromium/vk_swiftshader_icd.json")
    sides = [ours(f"{line} {side}") for side in ("--pipeline urp", "--producer three-webgpu")]
    engine, peer = race(*((["env", f"VK_ICD_FILENAMES={driver}", *command], 0) for command, _ in sides), runs=1)
    show(f"`run`, {len(cases)} cases", engine, "three-webgpu", peer)


def many_cases(count: int) -> str:
    for index in range(count):
        write_case(f"cases-{count}/case-{index}", (64, 64), shift=index / count)
    return f"run --case cases-{count} --output results-{count}"


def validate() -> None:
    once(*ours(many_cases(250) + " --format f16,f32"))
    print(
        f"| `validate`, 1,000 lit 64×64 results | {race(ours('validate results-250'), runs=3)[0]} | | | |", flush=True
    )


def write_mesh_case(name: str, rings: int) -> str:
    case = json.loads(Path(write_case(name, SMALL, balls=3)).read_text())
    for ball in case["scene"]["objects"][2:]:
        ball["sphere"] |= {"segments": 2 * rings, "rings": rings}
    Path(f"{name}.json").write_text(json.dumps(case))
    return f"{name}.json"


def scaling() -> None:
    for what, few, many in (
        ("pixels", draw(write_case("tenth", SMALL)), draw(write_case("flat", UHD))),
        ("lights", draw(write_case("few", SMALL, lights=8)), draw(write_case("many", SMALL, lights=80))),
        ("triangles", draw(write_mesh_case("coarse", 40)), draw(write_mesh_case("fine", 126))),
        ("cases", many_cases(100), many_cases(1000)),
    ):
        less, more = race(ours(few), ours(many), runs=3)
        show(f"10× the {what}", more, "1×", less)


def suite() -> None:
    """The variable PEER may name another build, such as an earlier release."""
    fog, peer = ours("run --case fog --output bundled"), os.environ.get("PEER", FORGE_PARITY)
    own, other = race(fog, ([peer, *fog[0][1:-2], "peer", "--quiet"], 0))
    show("`run --case fog`", own, "PEER" if "PEER" in os.environ else "itself", other)
    print(f"| `run`, every bundled case | {once(*ours('run --output bundled'))} | | | |", flush=True)


def model() -> None:
    """The model that the variable MODEL names, from its file to its evidence, on both pipelines."""
    if file := os.environ.get("MODEL"):
        cost = race(([FORGE_PARITY, "run", "--quiet", "--case", file, "--output", "model"], 0), runs=3)[0]
        print(f"| `run`, {Path(file).stem} | {cost} | | | |", flush=True)


def main() -> None:
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[2])
    print("| Work | forge-parity | Beside | Time ratio | Memory ratio |\n|---|---|---|---|---|")
    for bench in compare, models, three, validate, scaling, suite, model:
        if bench.__name__ in sys.argv[3:] or not sys.argv[3:]:
            bench()


if __name__ == "__main__":
    main()
