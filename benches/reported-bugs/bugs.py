"""The reported bugs, as bugs.toml gives them."""

import re
import sys
import tomllib
from dataclasses import dataclass
from pathlib import Path
from typing import Any

SETS = ("development", "held-out")

# The build keeps each shader as one string, with its white space escaped.
WHITE_SPACE = r"(?:\s|\\[nt])+"

Json = dict[str, Any]


@dataclass(frozen=True)
class Edit:
    find: str
    replace: str
    file: str = "build/three.module.js"


@dataclass(frozen=True)
class Bug:
    id: str
    set: str
    report: str
    fault: str
    groups: list[str]
    causes: list[Json]
    place: list[str]
    patch: list[Edit]
    scene: str = "meshes"

    def patched_files(self, package: Path) -> dict[str, str]:
        """The new text of each file that the patch changes. Exits unless each edit matches once."""
        texts = {edit.file: (package / edit.file).read_text(encoding="utf-8") for edit in self.patch}
        for edit in self.patch:
            pieces = re.split(WHITE_SPACE.join(map(re.escape, edit.find.split())), texts[edit.file])
            if len(pieces) != 2:
                sys.exit(f"{self.id}: {edit.file} must hold this once, but does {len(pieces) - 1} times: {edit.find}")
            texts[edit.file] = edit.replace.join(pieces)
        return texts


def load() -> list[Bug]:
    bugs: dict[str, Bug] = {}
    for entry in tomllib.loads(Path(__file__).with_name("bugs.toml").read_text(encoding="utf-8"))["bug"]:
        try:
            bug = Bug(**entry | {"patch": [Edit(**edit) for edit in entry.get("patch", [])]})
        except TypeError as error:
            sys.exit(f"bugs.toml, in {entry.get('id')}: {error}")
        if bug.id in bugs or bug.set not in SETS or not bug.patch:
            sys.exit(f"bugs.toml, in {bug.id}: a bug needs an id of its own, a patch, and a set from {SETS}")
        bugs[bug.id] = bug
    return list(bugs.values())
