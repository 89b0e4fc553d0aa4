"""Checks that no crate's top-level modules import one another in a circle, and that the judge stays light."""

import re
import subprocess
import sys
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

PROJECT = Path(__file__).resolve().parent.parent
NOT_FOR_THE_JUDGE = {"clap", "ctrlc", "indicatif", "wgpu"}


def code_of(file: Path) -> str:
    """Without comments, and without the module of tests at its end."""
    text = re.sub(r"//.*", "", file.read_text(encoding="utf-8"))
    return re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", text)[0]


def first_names(tree: str) -> list[str]:
    """Of `a::b` or of `{a::b, c::{d, e}}`: a, and then c."""
    if not tree.startswith("{"):
        return re.findall(r"^\w+", tree)
    depth, outermost = 0, ""
    for character in tree:
        depth += (character == "{") - (character == "}")
        if depth == 0:
            break
        outermost += character if depth == 1 else ""
    return re.findall(r"[{,]\s*(\w+)", outermost)


def imports(source: Path) -> dict[str, set[str]]:
    """For each top-level module, the others that it names. What the root re-exports belongs to its own module."""
    root = code_of(source / "lib.rs")
    home = {module: module for module in re.findall(r"\bmod (\w+);", root)}
    graph: dict[str, set[str]] = {module: set() for module in home}
    for module, names in re.findall(r"\buse (?:crate::)?(\w+)::([^;]+);", root):
        if module in graph:
            home |= {name: module for name in re.findall(r"\w+", names) if name not in graph}
    for file in source.rglob("*.rs"):
        path = [part for part in file.relative_to(source).with_suffix("").parts if part != "mod"]
        if path[0] not in graph or "tests" in path:
            continue
        code = code_of(file)
        for found in re.finditer(rf"(?<![\w:])(?:crate::|(?:super::){{{len(path)}}})", code):
            graph[path[0]] |= {home[name] for name in first_names(code[found.end() :]) if name in home} - {path[0]}
    return graph


def problems() -> list[str]:
    found = []
    for source in [PROJECT / "src", *sorted(PROJECT.glob("crates/*/src"))]:
        try:
            TopologicalSorter(imports(source)).prepare()
        except CycleError as error:
            found.append(f"{source.relative_to(PROJECT)}: {' uses '.join(reversed(error.args[1]))}")
    listing = ["cargo", "tree", "--locked", "--package", "forge-judge", "--edges", "normal", "--prefix", "none"]
    crates = {line.split()[0] for line in subprocess.check_output(listing, cwd=PROJECT, text=True).splitlines()}
    return found + [f"forge-judge depends on {name}" for name in sorted(crates & NOT_FOR_THE_JUDGE)]


if __name__ == "__main__":
    sys.exit("\n".join(problems()) or None)
