"""Chooses each bug's cases, and draws them with three.js."""

import hashlib
import json
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from bugs import Bug, Json

PRODUCER = Path(__file__).resolve().parents[2] / "producers" / "three"
THREE = PRODUCER / "node_modules" / "three"

# Drawn for every bug, so that a cause can be checked against cases that it should not touch.
COMMON_CASES = (
    "unlit-layout",
    "directional-lambert-tilted",
    "point-lambert-range",
    "spot-lambert-penumbra",
    "point-standard-dielectric",
    "standard-orthographic-flat",
    "smooth-sphere",
    "texture-srgb-and-linear",
    "blend-linear",
    "exp2-fog-ground",
    "tone-linear-unit-srgb",
    "ambient-materials",
    "mip-level-linear",
)
# three.js fails these with no patch, by faults of its own loader.
LOADER_FAILURES = {"morph-two-targets", "morph-tangents"}
MOST_OTHER_CASES = 23

# Written last into a folder of captures, so that one without it is unfinished.
RECORD = "drawn.json"


def forge_parity(*arguments: str | Path) -> Json:
    """What the command prints. A failed or blocked case is no error."""
    command = [os.environ.get("FORGE_PARITY", "forge-parity"), *map(str, arguments), "--json"]
    printed: Json = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout or "{}")
    if not printed or "error" in printed:
        sys.exit(f"{' '.join(command)} failed: {printed.get('error', 'it printed nothing')}")
    return printed


def read(file: Path) -> Json:
    return json.loads(file.read_text(encoding="utf-8")) if file.exists() else {}


def digest(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()


@cache
def drawable(scene: str, selectors: tuple[str, ...]) -> dict[str, str]:
    """The hash of each selected case that three.js has the features for, by its id."""
    with tempfile.TemporaryDirectory() as folder:
        manifest = Path(folder, "manifest.json")
        flags = ["--producer", "three-webgl", "--scene", scene, "--quiet"]
        forge_parity("generate-manifest", *flags, "--output", manifest, "--case", *selectors)
        return {case["caseId"]: case["caseHash"] for case in read(manifest)["cases"]}


def cases_of(bug: Bug) -> dict[str, str]:
    """The common cases, and those of its groups whose ids have the least SHA-256. A new case displaces at most one."""
    common = drawable(bug.scene, COMMON_CASES)
    covering = drawable(bug.scene, tuple(bug.groups))
    left_out = common.keys() | (LOADER_FAILURES if bug.scene == "gltf" else set())
    sampled = sorted(covering.keys() - left_out, key=digest)[:MOST_OTHER_CASES]
    return common | {name: covering[name] for name in sampled}


def unpatched_folder(root: Path, scene: str) -> Path:
    return root / f"unpatched-{scene}"


def images(folder: Path) -> dict[str, Path]:
    """Where the producer writes each case of a folder's job."""
    tasks = read(folder / "job.json").get("cases", [])
    return {task["caseId"]: (folder / task["image"]).with_suffix(".npy") for task in tasks}


def run_producer(job: Path, patched_files: dict[str, str]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        copy = shutil.copytree(THREE, Path(folder, "three"), ignore=shutil.ignore_patterns("src", "three.webgpu*"))
        for name, text in patched_files.items():
            (copy / name).write_text(text, encoding="utf-8")
        command = ["node", str(PRODUCER / "src" / "produce.mjs"), "three-webgl", str(job)]
        if subprocess.run(command, env=os.environ | {"FORGE_PARITY_ENGINE": str(copy)}, check=False).returncode:
            sys.exit(f"three.js did not draw all of {job}")


def draw(folder: Path, scene: str, cases: dict[str, str], patched_files: dict[str, str]) -> int:
    """Makes `folder` the captures of `cases`, and returns how many of them had to be drawn."""
    record = {"scene": scene, "patch": digest(json.dumps(patched_files)), "cases": cases}
    earlier = read(folder / RECORD)
    if earlier == record:
        return 0
    is_same_renderer = earlier | {"cases": cases} == record
    kept = images(folder) if is_same_renderer else {}
    kept = {name: file for name, file in kept.items() if file.exists() and earlier["cases"][name] == cases.get(name)}

    fresh = folder.with_suffix(".partial")
    shutil.rmtree(fresh, ignore_errors=True)
    flags = ["--convention", "three-webgl", "--features", "all", "--scene", scene, "--quiet"]
    forge_parity("export", *flags, "--output", fresh, "--case", *sorted(cases))
    for name, file in images(fresh).items():
        if name in kept:
            file.parent.mkdir(exist_ok=True)
            shutil.copyfile(kept[name], file)
    job = read(fresh / "job.json")
    job["cases"] = [task for task in job["cases"] if task["caseId"] not in kept]
    remainder = fresh / "remainder.json"
    remainder.write_text(json.dumps(job), encoding="utf-8")
    run_producer(remainder, patched_files)
    remainder.unlink()

    (fresh / RECORD).write_text(json.dumps(record), encoding="utf-8")
    shutil.rmtree(folder, ignore_errors=True)
    fresh.rename(folder)
    return len(job["cases"])


def draw_all(root: Path, chosen: list[Bug], every_bug: Iterable[Bug]) -> None:
    """Draws the chosen bugs, and with no patch every case that any bug has been drawn on."""
    for bug in chosen:
        bug.patched_files(THREE)
    root.mkdir(parents=True, exist_ok=True)
    for bug in chosen:
        count = draw(root / bug.id, bug.scene, cases_of(bug), bug.patched_files(THREE))
        print(f"{bug.id}: drew {count}", flush=True)

    unions: dict[str, dict[str, str]] = {}
    for bug in every_bug:
        if (root / bug.id / RECORD).exists():
            unions.setdefault(bug.scene, {}).update(cases_of(bug))
    for scene, cases in unions.items():
        folder = unpatched_folder(root, scene)
        print(f"{folder.name}: drew {draw(folder, scene, cases, {})}", flush=True)
