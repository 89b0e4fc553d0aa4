"""Scores image-comparison tools beside forge-parity, on the same faulty and correct frames.

Run it through benches/peers, which installs them. A peer compares each frame with a golden image: the
engine's own correct frame on the first adapter. forge-parity gets no golden image.
"""

import json
import subprocess
import sys
import sysconfig
from collections.abc import Callable
from pathlib import Path

import flip_evaluator
import numpy as np
import OpenImageIO as oiio
from numpy.typing import NDArray

# The frame, its golden image, and the case's colour domain.
Pair = tuple[Path, Path, str]
# The program itself: what pip puts on PATH is a Python script that starts it.
IDIFF = Path(sysconfig.get_path("platlib")) / "OpenImageIO/bin/idiff"


def read(path: Path) -> NDArray[np.float32]:
    return np.asarray(oiio.ImageBuf(str(path)).get_pixels(oiio.FLOAT), dtype=np.float32)


def displayed(path: Path, domain: str) -> NDArray[np.float32]:
    """As a screenshot would hold it."""
    color = np.clip(np.nan_to_num(read(path)), 0, 1)
    if domain != "displayEncoded":
        linear = color[..., :3]
        color[..., :3] = np.where(linear <= 0.0031308, 12.92 * linear, 1.055 * linear ** (1 / 2.4) - 0.055)
    return color


def idiff(*flags: str) -> Callable[[Pair], bool]:
    def flags_it(pair: Pair) -> bool:
        status = subprocess.run([IDIFF, "-q", *flags, pair[0], pair[1]], capture_output=True, check=False).returncode
        if status > 2:
            raise RuntimeError(f"idiff could not compare {pair[0]}")
        return status == 2

    return flags_it


def flip(threshold: float) -> Callable[[Pair], bool]:
    def flags_it(pair: Pair) -> bool:
        frame, golden = (np.ascontiguousarray(displayed(path, pair[2])[..., :3]) for path in pair[:2])
        return bool(flip_evaluator.evaluate(golden, frame, "LDR", applyMagma=False)[1] > threshold)

    return flags_it


def pixelmatch(modules: Path) -> Callable[[Pair], bool]:
    script = """
        import pixelmatch from "pixelmatch";
        import { createInterface } from "node:readline";
        for await (const line of createInterface({ input: process.stdin })) {
          const [width, height, ...images] = line.split(" ");
          const [one, other] = images.map((hex) => new Uint8Array(Buffer.from(hex, "hex")));
          console.log(pixelmatch(one, other, null, Number(width), Number(height)));
        }"""
    command = ["node", "--input-type=module", "--eval", script]
    node = subprocess.Popen(command, cwd=modules, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)

    def flags_it(pair: Pair) -> bool:
        images = [np.round(displayed(path, pair[2]) * 255).astype(np.uint8) for path in pair[:2]]
        assert node.stdin and node.stdout
        print(images[0].shape[1], images[0].shape[0], *(image.tobytes().hex() for image in images), file=node.stdin)
        node.stdin.flush()
        return int(node.stdout.readline()) > 0

    return flags_it


def main(work: Path) -> None:
    first, second = (json.loads((work / name / "falsify.json").read_text()) for name in ("first", "second"))
    domains = {case["caseId"]: case["colorDomain"] for case in json.loads((work / "cases.json").read_text())["cases"]}
    golden = work / "first/frames/unchanged"

    def pairs(run: str, plant: str) -> list[Pair]:
        frames = sorted((work / run / "frames" / plant).glob("*.exr"))
        return [(frame, golden / frame.name, domains[frame.stem]) for frame in frames]

    faults = [plant for plant in first["plants"] if plant["role"] == "fault"]
    controls = [("first", plant) for plant in first["plants"] if plant["id"] == "f16-storage"]
    controls += [("second", plant) for plant in second["plants"] if plant["id"] == "unchanged"]
    correct = [pairs(run, plant["id"]) for run, plant in controls]
    print(f"| Tool | Faults caught, of {len(faults)} | Named |", end="")
    print(f" False alarms in {len(correct[0])} f16 frames | In {len(correct[1])} from the second driver |")
    print("|---|---|---|---|---|")
    caught = sum(bool(plant["caughtBy"]) for plant in faults)
    named = sum(plant["finding"] == "named" for plant in faults)
    print(f"| forge-parity | {caught} | {named} |", *(f"{len(plant['caughtBy'])} |" for _, plant in controls))
    peers = {
        "`idiff -fail 0.05` (absolute)": idiff("-fail", "0.05"),
        "`idiff -fail 1e-3` (absolute)": idiff("-fail", "1e-3"),
        "`idiff -fail 1e-6 -failrelative 1e-3`": idiff("-fail", "1e-6", "-failrelative", "1e-3"),
        "FLIP, mean over 0.01": flip(0.01),
        "FLIP, mean over 0.001": flip(0.001),
        "pixelmatch, default threshold": pixelmatch(work),
    }
    for name, flags_it in peers.items():
        caught = sum(any(map(flags_it, pairs("first", plant["id"]))) for plant in faults)
        print(f"| {name} | {caught} | 0 |", *(f"{sum(map(flags_it, frames))} |" for frames in correct), flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]))
