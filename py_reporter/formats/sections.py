"""What a verdict has to say beside its gaps, for the formats that people read."""

from collections.abc import Iterator

from msgspec import Struct

from py_reporter.gating.verdict import Gap, Unjudged, Verdict
from py_reporter.report.lines import MutantLine


class Entry(Struct):
    """One row of a list of mutants."""

    place: str
    key: str
    change: str
    remark: str = ""


def entry_of(verdict: Verdict, mutant: MutantLine, remark: str = "") -> Entry:
    return Entry(f"{verdict.path(mutant.file)}:{mutant.git_lines.first}", str(mutant.id), mutant.change, remark)


def mutant_fingerprint(verdict: Verdict, mutant: MutantLine) -> str:
    """A mutant's name in the whole repository, where two packages can have the same key."""
    return f"{verdict.path(mutant.file)}:{mutant.id}"


def gap_entry(verdict: Verdict, gap: Gap) -> Entry:
    return entry_of(verdict, gap.mutant, "; ".join(filter(None, (gap.state, gap.history))))


def _unjudged_entry(verdict: Verdict, part: Unjudged) -> Entry:
    return Entry(verdict.path(part.file) + (f":{part.line}" if part.line else ""), "", part.function or "", part.reason)


def hunk_rows(mutant: MutantLine) -> list[str]:
    rows = (mutant.patch or "").split("\n")[3:]
    return [row.removesuffix("\r") for row in rows if row.startswith(("-", "+"))]


def sections(verdict: Verdict) -> Iterator[tuple[str, list[Entry]]]:
    silenced = {silenced.mutant.id for silenced in verdict.silenced}
    found = {
        "Unverified": [entry_of(verdict, mutant) for mutant in verdict.unverified],
        "Silenced, not fixed": [_unjudged_entry(verdict, part) for part in verdict.unjudged if part.why == "silenced"]
        + [
            entry_of(verdict, each.mutant, f"{each.how}: {each.reason}" if each.reason else each.how)
            for each in verdict.silenced
        ],
        "Not judged": [_unjudged_entry(verdict, part) for part in verdict.unjudged if part.why != "silenced"],
        "Newly accepted": [
            Entry(verdict.path(entry.file), str(entry.id), entry.change, entry.reason)
            for entry in verdict.newly_accepted
            if entry.id not in silenced
        ],
        "Accepted entries that match nothing": [
            Entry(verdict.path(entry.file), str(entry.id), entry.change, entry.reason)
            for entry in verdict.unused_accepted
        ],
        "No longer killed, but not through this change": [gap_entry(verdict, gap) for gap in verdict.drifted],
        "Fixed": [entry_of(verdict, mutant) for mutant in verdict.fixed],
        "Remaining": [gap_entry(verdict, gap) for gap in verdict.gaps if not gap.fails],
    }
    return ((title, entries) for title, entries in found.items() if entries)
