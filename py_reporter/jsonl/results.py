"""One result for every mutant of a file, the killed ones too, and the scope line that stores them."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import repeat

from msgspec import Struct

from py_reporter.jsonl.document import Report
from py_reporter.jsonl.lines import Kills, Mutant, Scope, Skipped, mutant_id, status_of

Killer = tuple[str, str | None]  # A test file, and its hash when it did the killing.
SKIPPED = "(skipped)"  # The status of a mutant that a selection left out.


class Result(Struct, gc=False):
    key: str
    twin: int | None
    lines: tuple[int, int] | None  # Unknown for a killed mutant in a file of the npm tool.
    status: str
    mutant: Mutant | None = None
    killers: tuple[Killer, ...] = ()
    stale: bool = False

    @property
    def id(self) -> str:
        return mutant_id(self.key, self.twin)

    @property
    def measured(self) -> bool:
        return self.status not in (SKIPPED, "Pending")

    def skipped(self) -> "Result":
        """The same mutant, with no verdict."""
        return Result(self.key, self.twin, self.lines, SKIPPED)


def twins(keys: Sequence[str]) -> list[int | None]:
    """For each key that occurs more than once, which occurrence it is."""
    if len(set(keys)) == len(keys):
        return [None] * len(keys)
    totals = Counter(keys)
    seen: Counter[str] = Counter()
    numbers: list[int | None] = []
    for key in keys:
        seen[key] += 1
        numbers.append(seen[key] if totals[key] > 1 else None)
    return numbers


def results_of(report: Report, file: str) -> list[Result]:
    """In position order."""
    scope = report.scopes.get(file) or Scope(file)
    pending, stale = set(scope.pending or ()), set(scope.stale or ())
    results = [
        Result(key, None, span, "Pending" if key in pending else "Killed", stale=key in stale)
        for key, span in zip(scope.keys or (), scope.lines or repeat(None), strict=False)
    ]
    for kills in scope.killed_by or ():
        for index in kills.mutants:
            results[index].killers += ((kills.file, kills.source_hash),)
    for skipped in scope.skipped or ():
        results.insert(skipped.index, Result(skipped.key, None, skipped.lines, SKIPPED))
    waiting: dict[tuple[str, int | None], list[Mutant]] = defaultdict(list)
    for line in report.mutants_by_file.get(file, ()):
        waiting[line.key, line.twin].append(line)
    for result, twin in zip(results, twins([result.key for result in results]), strict=True):
        result.twin = twin
        # The npm tool does not number twins.
        queue = waiting.get((result.key, twin)) or waiting.get((result.key, None))
        if queue and result.status != SKIPPED:
            mutant = result.mutant = queue.pop(0)
            result.status, result.lines = status_of(mutant), result.lines or span_of(mutant)
    unlisted = (mutant for queue in waiting.values() for mutant in queue)
    return results + [Result(m.key, m.twin, span_of(m), status_of(m), m) for m in unlisted]


def span_of(mutant: Mutant) -> tuple[int, int]:
    return mutant.location.start.line, mutant.location.end.line


def scope_of(file: str, source_hash: str | None, results: Sequence[Result]) -> Scope:
    listed = [result for result in results if result.status != SKIPPED]
    kills = defaultdict(list)
    for index, result in enumerate(listed):
        for killer in result.killers:
            kills[killer].append(index)
    spans = [result.lines for result in listed if result.lines]
    scope = Scope(
        file,
        source_hash,
        [result.key for result in listed],
        [result.key for result in listed if result.status == "Pending"],
        spans if len(spans) == len(listed) else None,
        [Kills(test, mutants, test_hash) for (test, test_hash), mutants in kills.items()] or None,
        stale=[result.key for result in listed if result.stale] or None,
    )
    if len(listed) < len(results):
        scope.skipped = [Skipped(r.key, r.lines, at) for at, r in enumerate(results) if r.status == SKIPPED]
    return scope
