"""Laying newer results over a report. `verify`, a narrowed `run` and `merge` all do it here."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from msgspec.structs import replace

from py_reporter.errors import NotMeasuredError
from py_reporter.files import locked, read_json_bytes, work_folder, write_atomically
from py_reporter.jsonl.document import Report, parse_report
from py_reporter.jsonl.lines import MUTANT_KINDS, Run, TestFile, TestWithoutKills, encode, summarise
from py_reporter.jsonl.results import SKIPPED, Result, results_of, scope_of
from py_reporter.project import Project, previous_path
from py_reporter.resources import COMMAND
from py_reporter.source.text import has_hash, utf16_order


@dataclass
class FileResults:
    source_hash: str | None
    results: list[Result]
    ranges: list[tuple[int, int]] | None = None

    @classmethod
    def of(cls, report: Report, file: str) -> "FileResults":
        scope = report.scopes.get(file)
        return cls(scope.source_hash if scope else None, results_of(report, file), scope.ranges if scope else None)


@dataclass
class Update:
    """New results. Each file lists all its mutants, those that were not tested as SKIPPED."""

    files: dict[str, FileResults] = field(default_factory=dict)
    test_files: list[TestFile] = field(default_factory=list)
    tests_without_kills: list[TestWithoutKills] = field(default_factory=list)
    removed: set[str] = field(default_factory=set)

    @classmethod
    def of(cls, report: Report) -> "Update":
        files = {file: FileResults.of(report, file) for file in report.scopes}
        return cls(files, report.test_files, report.tests_without_kills)


def _overlay(old: FileResults, new: FileResults, same_source: bool) -> FileResults:
    earlier = {result.id: result for result in old.results if result.status != SKIPPED}
    results = []
    for result in new.results:
        kept = None if result.measured else earlier.get(result.id)
        if kept:
            kept = replace(kept, lines=result.lines or kept.lines, stale=kept.stale or not same_source)
        results.append(kept or result)
    if new.ranges is not None and same_source:  # The newer side does not know every mutant.
        known = {result.id for result in results}
        results += [result for result in old.results if result.id not in known]
        ranges = None if old.ranges is None else sorted({*old.ranges, *new.ranges})
        return FileResults(new.source_hash, results, ranges)
    return FileResults(new.source_hash, results, new.ranges)


def _test_identity(test: TestWithoutKills) -> tuple[str, str]:
    return test.file, test.name.replace(" > ", " ")  # Vitest's versions differ in how they join names.


def _still_without_kills(lines: Iterable[TestWithoutKills], other: Update) -> list[TestWithoutKills]:
    """A test has killed something if the other side ran its file and does not list it."""
    ran = {test.file for test in other.test_files}
    if any(r.status == "Killed" and not r.killers for file in other.files.values() for r in file.results):
        ran.add("")  # The command runner's one test has no file.
    listed = set(map(_test_identity, other.tests_without_kills))
    return [test for test in lines if test.file not in ran or _test_identity(test) in listed]


def _joined_without_kills(base: Report, new: Update) -> list[TestWithoutKills]:
    joined = {(test.file, test.name, test.line): test for test in _still_without_kills(base.tests_without_kills, new)}
    for test in _still_without_kills(new.tests_without_kills, Update.of(base)):
        other = joined.setdefault((test.file, test.name, test.line), test)
        if other is not test and test.covered_mutants is not None:
            other.covered_mutants = (other.covered_mutants or 0) + test.covered_mutants
    return sorted(joined.values(), key=lambda t: (utf16_order(t.file), utf16_order(t.name), t.line or 0))


def updated(base: Report, new: Update, same_source: Callable[[str, str, str], bool], shard: bool = False) -> Report:
    """`same_source` says whether two hashes of a file name one text. A `shard` is an equal part of the run."""
    files = {file: FileResults.of(base, file) for file in {*base.scopes, *base.mutants_by_file} - new.removed}
    sources_changed = False
    for file, results in new.files.items():
        old = files.get(file)
        same = old is not None and same_source(file, old.source_hash or "", results.source_hash or "")
        files[file] = _overlay(old, results, same) if old else results
        sources_changed |= not same
    versions = {(test.file, test.source_hash): test for test in base.test_files}
    for test in new.test_files:
        version = test.file, test.source_hash
        # Through a changed source, an unchanged test may now kill mutants that this update did not try.
        if version not in versions or (sources_changed and not shard):
            versions[version] = test if shard else replace(test, updated=True)
    needed = {killer for file in files.values() for result in file.results for killer in result.killers}
    needed |= {(test.file, test.source_hash) for test in base.test_files if not test.updated}
    test_files = [test for version, test in versions.items() if not test.updated or version in needed]
    idle = _joined_without_kills(base, new) if shard else _still_without_kills(base.tests_without_kills, new)
    return assembled(base.run, files, test_files, idle)


def assembled(
    run: Run, files: Mapping[str, FileResults], test_files: Iterable[TestFile], idle: list[TestWithoutKills]
) -> Report:
    report = Report(run, tests_without_kills=idle)
    statuses: Counter[str] = Counter()
    for file in sorted(files, key=utf16_order):
        results = files[file].results
        report.scopes[file] = scope_of(file, files[file].source_hash, results)
        report.scopes[file].ranges = files[file].ranges
        report.mutants += [result.mutant for result in results if result.mutant]
        statuses.update(result.status for result in results if result.status != SKIPPED)
    report.mutants.sort(key=lambda mutant: MUTANT_KINDS.index(type(mutant)))
    report.test_files = sorted(test_files, key=lambda test: (utf16_order(test.file), test.updated, test.source_hash))
    report.summary = summarise(statuses)
    return report


def set_aside(path: Path) -> None:
    """Keep the last finished report as the previous one, so that a failed run does not look finished."""
    with locked(path):
        if path.is_file():
            path.replace(previous_path(path))


def save(path: Path, pieces: Iterable[bytes]) -> None:
    with locked(path):
        write_atomically(path, pieces, work_folder(path))


def update_file(path: Path, new: Update, project: Project, fallback: Report | Run | None) -> Report | None:
    """Update a report on disk, or start from `fallback` if there is none. Safe beside other updates."""

    def same_source(file: str, *hashes: str) -> bool:
        data = project.read(file) if len(set(hashes)) > 1 else None
        return len(set(hashes)) == 1 or (data is not None and all(has_hash(data, each) for each in hashes))

    with locked(path):
        base = parse_report(read_json_bytes(path), project.shown(path)) if path.exists() else fallback
        if base is None:
            return None
        if isinstance(base, Run):
            report = assembled(base, new.files, new.test_files, new.tests_without_kills)
        else:
            report = updated(base, new, same_source)
        write_atomically(path, [encode(report.lines())], work_folder(path))
    return report


def merged(shards: Sequence[tuple[str, Report]]) -> Report:
    """The report of one full run, from all of its named shards."""
    again = f"Run every shard on one commit, with the same options: `{COMMAND} run --shard I/N`."
    by_index: dict[int, Report] = {}
    expected = shards[0][1].run.shard
    test_hashes: dict[str, str] = {}
    for name, report in shards:
        shard = report.run.shard
        if shard is None or expected is None:
            raise NotMeasuredError(f"{name} is not a shard. {again}")
        same_tests = all(test_hashes.setdefault(t.file, t.source_hash) == t.source_hash for t in report.test_files)
        if (shard.total, shard.plan) != (expected.total, expected.plan) or not same_tests:
            raise NotMeasuredError(f"{name} and {shards[0][0]} are shards of different runs. {again}")
        if by_index.setdefault(shard.index, report) is not report:
            raise NotMeasuredError(f"shard {shard.index}/{shard.total} is given twice. Pass each shard once.")
    total = expected.total if expected else 0
    if missing := next((index for index in range(1, total + 1) if index not in by_index), None):
        raise NotMeasuredError(
            f"shard {missing}/{total} is missing. Pass it, or `{COMMAND} run --shard {missing}/{total}`."
        )
    whole = Report(replace(by_index[1].run, shard=None))
    for _, report in sorted(by_index.items()):
        whole = updated(whole, Update.of(report), lambda _, old, new: old == new, shard=True)
    return whole
