"""Plants publicly reported bugs in three.js, and counts those that forge-parity catches, names and places.

FORGE_PARITY names the program. It exits 1 if three.js with no patch fails a case.
"""

import argparse
import sys
from collections import Counter
from pathlib import Path

import captures
from bugs import SETS, Bug, Json, load
from scoring import Outcome, failed_cases, outcome


def compare(folder: Path) -> Json:
    if not (folder / captures.RECORD).exists():
        sys.exit(f"{folder} has no captures. Run the draw stage first.")
    output = folder.parent / "reports" / folder.name
    return captures.forge_parity("compare", "--captures", folder, "--convention", "three-webgl", "--output", output)


def changed_count(root: Path, bug: Bug) -> int:
    """How many of the bug's captures differ at all from those with no patch."""
    unpatched = captures.images(captures.unpatched_folder(root, bug.scene))
    pairs = [(file, unpatched.get(name)) for name, file in captures.images(root / bug.id).items() if file.exists()]
    return sum(other is not None and file.read_bytes() != other.read_bytes() for file, other in pairs)


def judge_bugs(root: Path, bugs: list[Bug]) -> None:
    totals: dict[str, Counter[Outcome]] = {}
    print("| Bug | Set | Cases | Changed | Failed | Outcome | Findings |\n|---|---|--:|--:|--:|---|---|")
    for bug in bugs:
        report = compare(root / bug.id)
        scored = outcome(report, bug)
        totals.setdefault(bug.set, Counter())[scored] += 1
        titles = "; ".join(finding["title"] for finding in report.get("findings", []))
        counts = f"{len(report['results'])} | {changed_count(root, bug)} | {len(failed_cases(report))}"
        print(f"| [{bug.id}]({bug.report}) | {bug.set} | {counts} | {scored} | {titles} |", flush=True)

    columns = [kind for kind in Outcome if kind != Outcome.MISSED]
    print(f"\n| Set | Bugs | Caught | {' | '.join(kind.capitalize() for kind in columns)} |")
    print("|---|--:|--:|" + "--:|" * len(columns))
    for name, total in totals.items():
        cells = [total.total(), total.total() - total[Outcome.MISSED], *(total[kind] for kind in columns)]
        print(f"| {name} | {' | '.join(map(str, cells))} |")


def judge_unpatched(root: Path, scene: str) -> bool:
    """Whether no case fails."""
    results = compare(captures.unpatched_folder(root, scene))["results"]
    others = [result for result in results if result["verdict"] != "pass"]
    print(f"\nWith no patch, three.js passes {len(results) - len(others)} of {len(results)} cases drawn from {scene}.")
    for result in others:
        print(f"  {result['caseId']}: {(result['reason'] or {}).get('code', result['verdict'])}")
    return all(result["verdict"] != "fail" for result in others)


def main() -> int:
    every_bug = load()
    parser = argparse.ArgumentParser(prog="benches/reported-bugs/run", description=__doc__, allow_abbrev=False)
    parser.add_argument("stage", choices=["draw", "judge"], help="draw what is not drawn yet, or judge what is")
    parser.add_argument("--captures", type=Path, required=True, help="the folder that keeps the captures and reports")
    parser.add_argument("--id", nargs="+", choices=[bug.id for bug in every_bug], metavar="ID", help="only these bugs")
    parser.add_argument("--set", choices=SETS, help="only this set")
    parser.add_argument("--skip-unpatched", action="store_true", help="do not judge three.js with no patch")
    options = parser.parse_args()
    chosen = [bug for bug in every_bug if bug.id in (options.id or [bug.id]) and options.set in (None, bug.set)]
    if not chosen:
        parser.error("no bug is chosen")

    if options.stage == "draw":
        captures.draw_all(options.captures, chosen, every_bug)
        return 0
    judge_bugs(options.captures, chosen)
    scenes = [] if options.skip_unpatched else sorted({bug.scene for bug in chosen})
    verdicts = [judge_unpatched(options.captures, scene) for scene in scenes]
    return int(not all(verdicts))


if __name__ == "__main__":
    sys.exit(main())
