"""The verdict as a GitLab Code Quality report."""

from typing import Any

import orjson

from py_reporter.formats.inert import inert_json
from py_reporter.gating.verdict import Verdict
from py_reporter.system.text import short_hash


def _item(description: str, check: str, fingerprint: str, severity: str, path: str, line: int) -> dict[str, Any]:
    return {
        "description": description,
        "check_name": check,
        "fingerprint": fingerprint,
        "severity": severity,
        "location": {"path": path, "lines": {"begin": line}},
    }


def render(verdict: Verdict) -> str:
    items = []
    for doubt in verdict.doubts:
        path = verdict.path(doubt.file)
        description = f"Not measured: {doubt.reason}. Cure: {doubt.cure}"
        items.append(_item(description, doubt.kind, short_hash(f"{path}\0{doubt.reason}".encode()), "blocker", path, 1))
    for gap in verdict.gaps:
        mutant = gap.mutant
        # Two packages of one repository can have the same key.
        fingerprint = (
            str(mutant.id) if verdict.path_in_repository == "." else f"{verdict.path_in_repository}:{mutant.id}"
        )
        severity = "major" if gap.fails else "info"
        items.append(
            _item(
                gap.sentence, mutant.mutator_name, fingerprint, severity, verdict.path(mutant.file), mutant.git_lines[0]
            )
        )
    return inert_json(orjson.dumps(items)) + "\n"
