"""The verdict as JSON Lines: what was judged, and a summary that ends in the verdict."""

from collections.abc import Iterator
from typing import Any

import msgspec
from msgspec.structs import replace

from py_reporter.formats.inert import inert_json
from py_reporter.gating.verdict import Gap, Verdict
from py_reporter.report.lines import MutantLine, NoCoverage, Survivor, encode


def _extended(line: msgspec.Struct, **fields: Any) -> msgspec.Raw:
    extra = msgspec.json.encode({name: value for name, value in fields.items() if value is not None})
    return msgspec.Raw(msgspec.json.encode(line)[:-1] + (b"," + extra[1:] if len(extra) > 2 else b"}"))


def _reference(kind: str, mutant: MutantLine, **fields: Any) -> dict[str, Any]:
    line = {
        "kind": kind,
        "key": mutant.key,
        "file": mutant.file,
        "mutatorName": mutant.mutator_name,
        "original": mutant.original,
        "replacement": mutant.replacement,
        "location": mutant.location,
        "twin": mutant.twin,
        "package": mutant.package,
        **fields,
    }
    return {name: value for name, value in line.items() if value is not None}


def _gaps(gaps: list[Gap], kind: type[MutantLine]) -> Iterator[msgspec.Raw]:
    for gap in gaps:
        if isinstance(gap.mutant, kind):
            yield _extended(
                gap.mutant, wasKilledBy=gap.was_killed_by, changedInputs=gap.changed_inputs or None, new=gap.new
            )


def _summary(verdict: Verdict) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    if verdict.since is not None:
        fields |= {"scoped": True, "staleCount": len({d.file for d in verdict.doubts if d.kind == "stale"})}
    if verdict.has_baseline:
        fields |= {
            "newSurvivors": sum(bool(gap.new) and isinstance(gap.mutant, Survivor) for gap in verdict.gaps),
            "fixedSurvivors": len(verdict.fixed),
            "outOfScope": len(verdict.out_of_scope),
        }
    score = verdict.score
    return fields | {
        "judgedScore": None if score is None else float(score),
        "verdict": verdict.label,
        "reason": verdict.reason,
    }


def render(verdict: Verdict) -> str:
    report = verdict.report
    assert report.summary
    doubts = [doubt for doubt in verdict.doubts if doubt.kind != "unverified"]
    lines = [
        report.run,
        *(replace(scope, bases=None, code_hash=None, layout=b"", parts=None) for scope in report.scopes.values()),
        *({"kind": d.kind, "file": d.file, "reason": d.reason, "cure": d.cure} for d in doubts),
        *_gaps(verdict.gaps, Survivor),
        *verdict.unverified,
        *verdict.timeouts,
        *_gaps(verdict.gaps, NoCoverage),
        *(_reference("fixedSurvivor", mutant) for mutant in verdict.fixed),
        *(_reference("outOfScope", mutant) for mutant in verdict.out_of_scope),
        *(_reference("silenced", each.mutant, how=each.how, reason=each.reason) for each in verdict.silenced),
        *verdict.unjudged,
        *(_reference("drifted", gap.mutant, wasKilledBy=gap.was_killed_by) for gap in verdict.drifted),
        *(_extended(entry, new=True) for entry in verdict.newly_accepted),
        *(_extended(entry, unused=True) for entry in verdict.unused_accepted),
        *(
            {"kind": "packageVerdict", "path": path, "verdict": part.label, "reason": part.reason}
            for path, part in verdict.packages.items()
        ),
        _extended(report.summary, **_summary(verdict)),
    ]
    return inert_json(encode(lines))
