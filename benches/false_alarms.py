"""Draws random scenes with a renderer that is taken to be right, and counts those that do not pass.

Other flags go to `forge-parity run`, such as --backend gl or --producer three-webgl.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from random_scenes import FAMILIES, generate


def standings(program: str, cases: Path, flags: list[str]) -> dict[str, str]:
    """For each case, the worst of its results: "pass", "fail", or the code that blocked it."""
    with tempfile.TemporaryDirectory() as output:
        command = [program, "run", "--case", str(cases), "--output", output, "--json", *flags]
        printed = subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout
    report = json.loads(printed or "{}")
    if "results" not in report:
        sys.exit(f"{' '.join(command)} gave no report: {printed.decode()}")
    ranked = sorted(report["results"], key=lambda result: ["pass", "blocked", "fail"].index(result["verdict"]))
    return {result["caseId"]: (result["reason"] or {}).get("code", result["verdict"]) for result in ranked}


def main() -> int:
    parser = argparse.ArgumentParser(prog="benches/false-alarms", description=__doc__, allow_abbrev=False)
    parser.add_argument("--program", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--keep", type=Path, required=True, help="the folder for the cases that do not pass")
    parser.add_argument("--seed", type=int, default=1, help="which scenes to make (default: 1)")
    parser.add_argument("--count", type=int, default=200, help="scenes of each family (default: 200)")
    parser.add_argument("--family", choices=FAMILIES, action="append", help="(default: all)")
    options, flags = parser.parse_known_args()
    options.keep.mkdir(parents=True, exist_ok=True)

    print("| Family | Scenes | Failed | In doubt | Otherwise blocked |\n|---|--:|--:|--:|--:|")
    alarms = []
    for family in options.family or FAMILIES:
        cases = [generate(family, options.seed, index) for index in range(options.count)]
        texts = {case["caseId"]: json.dumps(case) for case in cases}
        with tempfile.TemporaryDirectory() as folder:
            for name, text in texts.items():
                Path(folder, f"{name}.json").write_text(text)
            found = standings(options.program, Path(folder), flags)
        for name, standing in found.items():
            if standing in ("fail", "capture-in-doubt"):
                file = options.keep / f"{name}.json"
                file.write_text(texts[name])
                alarms.append((standing, file))
        counts = Counter(found.values())
        rest = len(found) - counts["pass"] - counts["fail"] - counts["capture-in-doubt"]
        print(f"| {family} | {len(found)} | {counts['fail']} | {counts['capture-in-doubt']} | {rest} |", flush=True)
    for standing, file in alarms:
        print(f"{standing}: {file}")
    return int(any(standing == "fail" for standing, _ in alarms))


if __name__ == "__main__":
    sys.exit(main())
