"""Draws a forge-parity job with unmodified pygfx: python produce.py JOB"""

import hashlib
import importlib.util
import json
import os
import subprocess
import sys
from pathlib import Path

BACKENDS = {"Vulkan": "vulkan", "Metal": "metal", "D3D12": "dx12", "OpenGL": "gl"}


def find_pygfx() -> Path:
    """The folder of the package that will be imported: FORGE_PARITY_ENGINE's, or else the environment's."""
    if other := os.environ.get("FORGE_PARITY_ENGINE"):
        if not Path(other, "pygfx", "__init__.py").is_file():
            sys.exit(f"{other} is not a copy of pygfx. Name the folder that holds the package's `pygfx` folder.")
        sys.path.insert(0, str(Path(other).resolve()))
    spec = importlib.util.find_spec("pygfx")
    if spec is None or spec.origin is None:
        requirements = Path(__file__).resolve().parent.parent / "requirements.txt"
        sys.exit(f'pygfx was not found. Install it: "{sys.executable}" -m pip install -r "{requirements}"')
    return Path(spec.origin).parent


def describe_source(package: Path, version: str) -> dict[str, str]:
    """Identifies all of the package's code, so that a patched copy cannot pass for the release."""
    digest = hashlib.sha256()
    names = [file.relative_to(package).as_posix() for file in package.rglob("*") if file.suffix in (".py", ".wgsl")]
    for name in sorted(names):
        code = (package / name).read_bytes()
        digest.update(f"{name}\0{len(code)}\0".encode() + code)
    return {"revision": commit_of(package.parent) or version, "path": "**/*.{py,wgsl}", "hash": digest.hexdigest()}


def commit_of(folder: Path) -> str | None:
    if not (folder / ".git").exists():
        return None
    try:
        return subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=folder, text=True).strip()
    except (OSError, subprocess.CalledProcessError):
        return None


def produce(job_file: Path) -> bool:
    """Returns whether every case that pygfx can draw was drawn."""
    job = json.loads(job_file.read_text(encoding="utf-8"))
    package = find_pygfx()
    # These must come from the copy that was just put on the path.
    import numpy as np
    import pygfx
    from render import draw, open_adapter
    from support import why_unsupported

    adapter = open_adapter()
    unsupported = {task["caseId"]: reason for task in job["cases"] if (reason := why_unsupported(task))}
    description = {
        "name": "pygfx",
        "version": pygfx.__version__,
        "backend": BACKENDS.get(adapter["backend_type"]),
        "adapter": adapter["device"],
        "driver": adapter["description"],
        "adapterClass": "software" if adapter["adapter_type"] == "CPU" else "hardware",
        "source": describe_source(package, pygfx.__version__),
        "unsupported": unsupported,
    }
    job_file.with_name("producer.json").write_text(json.dumps(description), encoding="utf-8")

    is_complete = True
    for task in job["cases"]:
        if task["caseId"] in unsupported:
            continue
        try:
            np.save((job_file.parent / task["image"]).with_suffix(".npy"), draw(task))
        except Exception as error:  # noqa: BLE001 - One case's failure must not cost the others.
            print(f"{task['caseId']}: {error!r}", file=sys.stderr)
            is_complete = False
    return is_complete


if __name__ == "__main__":
    if len(sys.argv) != 2:
        sys.exit("usage: python produce.py JOB")
    sys.exit(0 if produce(Path(sys.argv[1])) else 1)
