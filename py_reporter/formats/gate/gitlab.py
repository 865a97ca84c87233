"""The verdict as a GitLab Code Quality report."""

from typing import Any

import msgspec
from msgspec import Struct

from py_reporter.formats.inert import inert_json
from py_reporter.formats.sections import mutant_fingerprint
from py_reporter.gating.verdict import Verdict
from py_reporter.system.text import short_hash


class _Issue(Struct):
    """One entry of the report, under GitLab's names."""

    description: str
    check_name: str
    fingerprint: str
    severity: str
    location: dict[str, Any]


def _location(path: str, line: int) -> dict[str, Any]:
    return {"path": path, "lines": {"begin": line}}


def render(verdict: Verdict) -> str:
    issues = []
    for doubt in verdict.doubts:
        path = verdict.path(doubt.file)
        description = f"Not measured: {doubt.reason}. Cure: {doubt.cure}"
        fingerprint = short_hash(f"{path}\0{doubt.reason}".encode())
        issues.append(_Issue(description, doubt.kind, fingerprint, "blocker", _location(path, 1)))
    for gap in verdict.gaps:
        mutant = gap.mutant
        location = _location(verdict.path(mutant.file), mutant.git_lines.first)
        severity = "major" if gap.fails else "info"
        issues.append(
            _Issue(gap.sentence, mutant.mutator_name, mutant_fingerprint(verdict, mutant), severity, location)
        )
    for part in verdict.unjudged:
        path, severity = verdict.path(part.file), "minor" if part.why == "silenced" else "info"
        description = f"{part.title.capitalize()}: {part.sentence}"
        fingerprint = short_hash(f"{path}\0{part.line}\0{part.sentence}".encode())
        issues.append(_Issue(description, part.why, fingerprint, severity, _location(path, part.line or 1)))
    return inert_json(msgspec.json.encode(issues)) + "\n"
