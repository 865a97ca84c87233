"""What a report keeps of each result, a kill too, and the scope line that holds it."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import repeat
from typing import NamedTuple

from msgspec import Struct

from py_reporter.inputs import Basis
from py_reporter.model import LineRange, MutantId, Status
from py_reporter.report.lines import Kills, MutantLine, Scope, Skipped, status_of
from py_reporter.report.report import Report

# Looking a member of an enum up is slow, and these are needed for every mutant.
_KILLED, _PENDING, _SKIPPED = Status.KILLED, Status.PENDING, Status.SKIPPED


class TestFileVersion(NamedTuple):
    """A test file with the hash that it had, if that is known."""

    file: str
    source_hash: str | None


class StoredResult(Struct, gc=False, frozen=True):
    """A result as a report keeps it. Of a killed mutant that is no more than its id, lines and killers."""

    id: MutantId
    lines: LineRange | None  # Unknown for a killed mutant in a file of the npm tool.
    status: Status
    line: MutantLine | None = None
    killers: tuple[TestFileVersion, ...] = ()
    stale: bool = False
    basis: Basis | None = None

    @property
    def reason(self) -> str | None:
        return (self.line.reason or self.line.status_reason) if self.line else None

    def untested(self) -> StoredResult:
        return StoredResult(self.id, self.lines, _SKIPPED)


def mutant_ids(file: str, keys: Sequence[str]) -> list[MutantId]:
    """The ids of all the mutants of a file, whose keys come in position order."""
    if len(set(keys)) == len(keys):
        return list(map(MutantId, repeat(file), keys))
    seen: Counter[str] = Counter()
    ids = []
    for key in keys:
        seen[key] += 1
        ids.append(MutantId(file, key, seen[key]))
    return ids


def results_of(report: Report, file: str) -> list[StoredResult]:
    """In position order."""
    scope = report.scopes.get(file) or Scope(file)
    keys = list(scope.keys or ())
    spans: list[LineRange | None] = [*scope.lines] if scope.lines else [None] * len(keys)
    statuses = [_KILLED] * len(keys)
    killers: list[tuple[TestFileVersion, ...]] = [()] * len(keys)
    for kills in scope.killed_by or ():
        version = (TestFileVersion(kills.file, kills.source_hash),)
        for index in kills.mutants:
            killers[index] += version
    bases: list[Basis | None] = [None] * len(keys)
    if scope.bases and report.inputs:
        bases = [None if at is None else report.bases[at] for at in scope.bases]
    if pending := set(scope.pending or ()):
        statuses = [_PENDING if key in pending else _KILLED for key in keys]
    for skipped in scope.skipped or ():
        keys.insert(skipped.index, skipped.key)
        spans.insert(skipped.index, skipped.lines)
        statuses.insert(skipped.index, _SKIPPED)
        killers.insert(skipped.index, ())
        bases.insert(skipped.index, None)

    stale = set(scope.stale or ())
    unclaimed = {line.id: line for line in report.mutants_by_file.get(file, ())}
    results = []
    ids = mutant_ids(file, keys)
    for mutant, span, status, killed_by, basis in zip(ids, spans, statuses, killers, bases, strict=True):
        is_stale = mutant.key in stale
        if status is not _SKIPPED and (line := unclaimed.pop(mutant, None)):
            results.append(StoredResult(mutant, span or line.lines, status_of(line), line, (), is_stale, basis))
        else:
            results.append(StoredResult(mutant, span, status, None, killed_by, is_stale, basis))
    return results + [StoredResult(line.id, line.lines, status_of(line), line) for line in unclaimed.values()]


def scope_of(file: str, source_hash: str | None, results: Sequence[StoredResult]) -> Scope:
    listed = [result for result in results if result.status is not _SKIPPED]
    kills = defaultdict(list)
    for index, result in enumerate(listed):
        for killer in result.killers:
            kills[killer].append(index)
    spans = [result.lines for result in listed if result.lines]
    scope = Scope(
        file,
        source_hash,
        keys=[result.id.key for result in listed],
        pending=[result.id.key for result in listed if result.status is _PENDING],
        lines=spans if len(spans) == len(listed) else None,
        killed_by=[Kills(killer.file, mutants, killer.source_hash) for killer, mutants in kills.items()] or None,
        stale=[result.id.key for result in listed if result.stale] or None,
    )
    if len(listed) < len(results):
        scope.skipped = [Skipped(r.id.key, r.lines, at) for at, r in enumerate(results) if r.status is _SKIPPED]
    return scope
