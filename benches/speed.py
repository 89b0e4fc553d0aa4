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
# The program itself: what pip puts on PATH is a Python script that starts it.
IDIFF = str(Path(sysconfig.get_path("platlib")) / "OpenImageIO/bin/idiff")


class Cost(NamedTuple):
    seconds: float
    megabytes: float

    def __str__(self) -> str:
        return f"{self.seconds:.2f} s, {self.megabytes:.0f} MB"


def once(command: list[str], status: int) -> Cost:
    started = time.perf_counter()
    child = subprocess.Popen(command, stdout=subprocess.DEVNULL)
    _, ended, usage = os.wait4(child.pid, 0)
    if os.waitstatus_to_exitcode(ended) != status:
        raise RuntimeError(f"{command} did not exit with {status}")
    return Cost(time.perf_counter() - started, usage.ru_maxrss / 1024)


def race(*entrants: tuple[list[str], int], runs: int = 5) -> list[Cost]:
    rounds = [[once(*entrant) for entrant in entrants] for _ in range(runs)]
    return [Cost(*map(statistics.median, zip(*costs, strict=True))) for costs in zip(*rounds, strict=True)]


def ours(line: str, status: int = 0) -> tuple[list[str], int]:
    return [FORGE_PARITY, *line.split(), "--quiet"], status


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


def draw(name: str, size: tuple[int, int], lights: int = 4, balls: int = 0) -> str:
    """Saves a correct frame and one 5% too bright, as OpenImageIO writes float EXR. Returns the command for the first."""
    case = write_case(name, size, lights, balls)
    once(*ours(f"run --case {case} --format f32 --pipeline urp --output drawn"))
    capture = json.loads(Path("drawn/report.json").read_text())["results"][0]["artifacts"]["capture"]["path"]
    save = f"drawn/{capture} -o {name}.exr --mulc 1.05,1.05,1.05,1 -o {name}-gain.exr"
    once(["oiiotool", *save.split()], 0)
    return f"compare --case {case} --output judged {name}.exr"


def compare() -> None:
    for name, balls in ("flat", 0), ("spheres", 3):
        line = draw(name, UHD, balls=balls)
        Path("golden.exr").write_bytes(Path(f"{name}.exr").read_bytes())
        right, idiff, wrong, idiff_wrong = race(
            ours(line),
            ([IDIFF, f"{name}.exr", "golden.exr"], 0),
            ours(line.replace(".exr", "-gain.exr"), 1),
            ([IDIFF, f"{name}-gain.exr", "golden.exr"], 2),
        )
        show(f"`compare`, 4K, {name}, correct", right, "`idiff`", idiff)
        show(f"`compare`, 4K, {name}, 5% gain", wrong, "`idiff`", idiff_wrong)


def three() -> None:
    listed = json.loads(subprocess.check_output([FORGE_PARITY, "list", "--json"]))["cases"]
    cases = [case["caseId"] for case in listed if case["paired"]]
    line = f"run --case {' '.join(cases)} --output drawn"
    # Dawn refuses old versions of lavapipe, so both are given SwiftShader unless a driver is named.
    driver = os.environ.get("VK_ICD_FILENAMES", "/usr/lib/chromium/vk_swiftshader_icd.json")
    sides = [ours(f"{line} {side}") for side in ("--pipeline urp", "--producer three-webgpu")]
    engine, peer = race(*((["env", f"VK_ICD_FILENAMES={driver}", *command], 0) for command, _ in sides), runs=3)
    show(f"`run`, {len(cases)} cases", engine, "three-webgpu", peer)


def many_cases(count: int) -> str:
    for index in range(count):
        write_case(f"cases-{count}/case-{index}", (64, 64), shift=index / count)
    return f"run --case cases-{count} --output results-{count}"


def validate() -> None:
    once(*ours("run --backend all --output bundled"))
    for name, line in ("bundled", ""), ("results-250", many_cases(250) + " --format f16,f32"):
        if line:
            once(*ours(line))
        # A child's peak memory starts at ours, so the large report is not read.
        verdicts = json.loads(Path(f"{name}/report.intoto.json").read_text())["predicate"]
        results = len(verdicts["passedTests"])
        print(f"| `validate`, {results} results ({name}) | {race(ours(f'validate {name}'))[0]} | | | |", flush=True)


def scaling() -> None:
    for what, few, many in (
        ("pixels", draw("tenth", (1214, 683)), draw("flat", UHD)),
        ("lights", draw("few", (1214, 683), lights=8), draw("many", (1214, 683), lights=80)),
        ("cases", many_cases(100), many_cases(1000)),
    ):
        less, more = race(ours(few), ours(many), runs=3)
        show(f"10× the {what}", more, "1×", less)


def model() -> None:
    """The model that the variable MODEL names, from its file to its evidence, on both pipelines."""
    if file := os.environ.get("MODEL"):
        cost = race(([FORGE_PARITY, "run", "--quiet", "--case", file, "--output", "model"], 0), runs=3)[0]
        print(f"| `run`, {Path(file).stem} | {cost} | | | |", flush=True)


def main() -> None:
    Path(sys.argv[2]).mkdir(parents=True, exist_ok=True)
    os.chdir(sys.argv[2])
    print("| Work | forge-parity | Beside | Time ratio | Memory ratio |\n|---|---|---|---|---|")
    for bench in compare, three, validate, scaling, model:
        if bench.__name__ in sys.argv[3:] or not sys.argv[3:]:
            bench()


if __name__ == "__main__":
    main()
