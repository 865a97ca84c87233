"""The verdict as SARIF 2.1.0, for GitHub code scanning."""

from typing import Any
from urllib.parse import quote

import orjson

from py_reporter.formats.inert import inert_json
from py_reporter.formats.sections import mutant_fingerprint
from py_reporter.gating.verdict import Gap, Unjudged, Verdict
from py_reporter.system.resources import COMMAND

_MAX_RESULTS = 25_000  # GitHub refuses a run with more.
_SCHEMA = "https://docs.oasis-open.org/sarif/sarif/v2.1.0/errata01/os/schemas/sarif-schema-2.1.0.json"


def _message(text: str) -> dict[str, str]:
    """Braces are placeholders in a SARIF message, and brackets are links."""
    return {"text": text.replace("{", "{{").replace("}", "}}").replace("[", "\\[").replace("]", "\\]")}


def _rule(mutator: str) -> dict[str, Any]:
    name = mutator[:200]
    return {
        "id": mutator,
        "shortDescription": _message(f"Undetected {name} mutant"),
        "fullDescription": _message(f"No test fails when the {name} mutator changes this code."),
        "help": {"text": f"Add a test that fails with the change, then run `{COMMAND} verify KEY`."},
    }


def _result(verdict: Verdict, gap: Gap) -> dict[str, Any]:
    mutant = gap.mutant
    first, last = mutant.git_lines
    start, end = mutant.location.start, mutant.location.end
    region = {"startLine": first, "startColumn": start.column, "endLine": last, "endColumn": end.column}
    return {
        "ruleId": mutant.mutator_name,
        "level": "error" if gap.fails else "note",
        "message": _message(gap.sentence),
        "locations": [
            {"physicalLocation": {"artifactLocation": {"uri": quote(verdict.path(mutant.file))}, "region": region}}
        ],
        # GitHub's upload adds `primaryLocationLineHash` itself, and warns of each one that it did not compute.
        "partialFingerprints": {"mutant/v1": mutant_fingerprint(verdict, mutant)},
    } | ({} if gap.new is None else {"baselineState": "new" if gap.new else "unchanged"})


def _notification(verdict: Verdict, part: Unjudged) -> dict[str, Any]:
    """No result, since that would open an alert which no test can close."""
    path = verdict.path(part.file)
    place = {"artifactLocation": {"uri": quote(path)}, "region": {"startLine": part.line or 1}}
    return {
        "level": "warning" if part.why == "silenced" else "note",
        "message": _message(f"{path}: {part.title}: {part.sentence}"),
        "locations": [{"physicalLocation": place}],
    }


def render(verdict: Verdict) -> str:
    gaps = sorted(verdict.gaps, key=lambda gap: not gap.fails)[:_MAX_RESULTS]
    notices = [f"{verdict.path(doubt.file)}: {doubt.reason}. Cure: {doubt.cure}" for doubt in verdict.doubts]
    if len(gaps) < len(verdict.gaps):
        notices.append(f"Only {len(gaps)} of {len(verdict.gaps)} undetected mutants are listed.")
    run = {
        "tool": {"driver": {"name": COMMAND, "rules": list(map(_rule, sorted({g.mutant.mutator_name for g in gaps})))}},
        "columnKind": "utf16CodeUnits",
        "invocations": [
            {
                "executionSuccessful": not verdict.doubts,
                "toolExecutionNotifications": [
                    *({"level": "error", "message": _message(text)} for text in notices),
                    *(_notification(verdict, part) for part in verdict.unjudged),
                ],
            }
        ],
        "results": [_result(verdict, gap) for gap in gaps],
    }
    return inert_json(orjson.dumps({"$schema": _SCHEMA, "version": "2.1.0", "runs": [run]})) + "\n"
