"""Scores a report's findings against what is known of the bug."""

import math
import re
from enum import StrEnum

from bugs import Bug, Json

# A fitted number is reported as the roundest that fits.
NUMBER_TOLERANCE = 0.03


class Outcome(StrEnum):
    NAMED = "named"
    PLACED = "placed"
    ONLY_CAUGHT = "only caught"
    NAMED_WRONGLY = "named wrongly"
    MISSED = "missed"


def agrees(wanted: object, given: object) -> bool:
    if isinstance(wanted, list):
        return any(agrees(choice, given) for choice in wanted)
    if isinstance(wanted, int | float) and isinstance(given, int | float):
        return math.isclose(wanted, given, rel_tol=NUMBER_TOLERANCE, abs_tol=0 if wanted else NUMBER_TOLERANCE)
    return wanted == given


def is_true(cause: Json, bug: Bug) -> bool:
    given = cause.get("parameters", {}) | {"id": cause["id"]}
    return any(all(agrees(wanted, given.get(name)) for name, wanted in truth.items()) for truth in bug.causes)


def holds_true_cause(finding: Json, bug: Bug) -> bool:
    explanations = [finding["causes"], *finding.get("alternatives", [])]
    return any(is_true(cause, bug) for causes in explanations for cause in causes)


def holds_place_word(place: Json, bug: Bug) -> bool:
    """Whole words count, and their plurals. A hyphen, or a capital within a word, is a space."""
    phrases = [*place.get("shared", []), *place.get("terms", []), *place.get("sentences", [])]
    if place.get("channels") == "a":
        phrases.append("alpha")
    text = re.sub(r"-|(?<=[a-z]{2})(?=[A-Z])", " ", "\n".join(phrases)).lower()
    return any(re.search(rf"\b{re.escape(word)}s?\b", text) for word in bug.place)


def failed_cases(report: Json) -> list[str]:
    return [result["caseId"] for result in report["results"] if result["verdict"] == "fail"]


def outcome(report: Json, bug: Bug) -> Outcome:
    if not failed_cases(report):
        return Outcome.MISSED
    findings = report.get("findings", [])
    if any(finding["causes"] and not holds_true_cause(finding, bug) for finding in findings):
        return Outcome.NAMED_WRONGLY
    if any(holds_true_cause(finding, bug) for finding in findings):
        return Outcome.NAMED
    if findings and holds_place_word(findings[0]["place"], bug):
        return Outcome.PLACED
    return Outcome.ONLY_CAUGHT
