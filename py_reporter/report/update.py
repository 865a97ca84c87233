"""Laying newer results over a report. `verify`, `run` and `merge` all do it here."""

from collections import Counter
from collections.abc import Collection, Iterable, Mapping
from itertools import groupby
from typing import NamedTuple

from msgspec import Struct
from msgspec.structs import replace

from py_reporter.inputs import Basis, Input
from py_reporter.model import LineRange, Status
from py_reporter.report.bases import inputs_line
from py_reporter.report.importers.producers import STRYKER_JS
from py_reporter.report.lines import (
    MUTANT_KINDS,
    Run,
    Scope,
    TestFileLine,
    TestWithoutKills,
    summarise,
    unknown_spellings,
)
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult, TestFileVersion, results_of, scope_of
from py_reporter.source.text import utf16_order


class Place(NamedTuple):
    """Where a mutant is, in terms that an edit elsewhere in its file, or a formatter, leaves alone."""

    part: str  # The hash of its function's body, or of the top level.
    number: int  # Among the mutants there, in the instrumenter's order.


class Code(Struct):
    """What tells a mutant again after its file has changed."""

    hash: str  # Of the file without comments and layout.
    layout: bytes
    places: list[Place]  # One for each mutant.


class FileResults(Struct):
    """The results of all the mutants of one source file."""

    source_hash: str | None
    results: list[StoredResult]
    ranges: list[LineRange] | None = None
    code: Code | None = None

    @classmethod
    def of(cls, report: Report, file: str) -> FileResults:
        scope, results = report.scopes.get(file) or Scope(file), results_of(report, file)
        places = [Place(part, number) for part, numbers in scope.parts or () for number in numbers]
        code = Code(scope.code_hash, scope.layout, places) if scope.code_hash and len(places) == len(results) else None
        return cls(scope.source_hash, results, scope.ranges, code)


class Update(Struct):
    """New results. Each file lists all its mutants, those that were not tested as skipped or pending."""

    files: dict[str, FileResults] = {}
    test_files: list[TestFileLine] = []
    tests_without_kills: list[TestWithoutKills] = []
    removed: set[str] = set()
    tests: Basis | None = None  # The latest dry run of each test file.
    renewed: Mapping[Input, Input] = {}  # Inputs whose files have changed only in comments or layout.

    @classmethod
    def of(cls, report: Report) -> Update:
        files = {file: FileResults.of(report, file) for file in report.scopes}
        return cls(files, report.test_files, report.tests_without_kills, tests=report.tests)


def _overlay(old: FileResults, new: FileResults, same_source: bool, keeps_unlisted: bool) -> FileResults:
    """What could not be told never overwrites what was known."""
    earlier = {result.id: result for result in old.results if result.status is not Status.SKIPPED}
    results = []
    for result in new.results:
        kept = earlier.pop(result.id, None)
        if kept and not result.status.is_measured and (kept.status.is_measured or result.line is None):
            results.append(replace(kept, lines=result.lines or kept.lines, stale=kept.stale or not same_source))
        else:
            results.append(result)
    if new.ranges is not None and same_source:  # The newer side does not know every mutant.
        known = {result.id for result in results}
        results += [result for result in old.results if result.id not in known]
        ranges = None if old.ranges is None else sorted({*old.ranges, *new.ranges})
        return FileResults(new.source_hash, results, ranges)
    if keeps_unlisted:
        results += [replace(result, stale=result.stale or not same_source) for result in earlier.values()]
    code = (new.code or (old.code if same_source else None)) if len(results) == len(new.results) else None
    return FileResults(new.source_hash, results, new.ranges, code)


def _test_identity(test: TestWithoutKills) -> tuple[str, str]:
    return test.file, test.name.replace(" > ", " ")  # Vitest's versions differ in how they join names.


def _still_without_kills(lines: Iterable[TestWithoutKills], other: Update) -> list[TestWithoutKills]:
    """A test has killed something if the other side ran its file and does not list it."""
    ran = {test.file for test in other.test_files}
    if any(r.status is Status.KILLED and not r.killers for file in other.files.values() for r in file.results):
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


def _overlaid_files(base: Report, new: Update, unchanged: Collection[str]) -> dict[str, FileResults]:
    files = {file: FileResults.of(base, file) for file in {*base.scopes, *base.mutants_by_file} - new.removed}
    # Another tool's mutants are missing from Stryker's list though their code is still there.
    keeps_unlisted = base.run.tool != STRYKER_JS.tool
    for file, results in new.files.items():
        files[file] = _overlay(files[file], results, file in unchanged, keeps_unlisted) if file in files else results
    return files


def _doubt_results_without_inputs(
    base: Report, new: Update, files: Mapping[str, FileResults], unchanged: Collection[str]
) -> None:
    """Nothing says that they did not depend on a source that has changed since."""
    if any(file in base.scopes and file not in unchanged for file in new.files):
        for file in files.values():
            file.results = [replace(r, stale=True) if r.status.is_detected and not r.basis else r for r in file.results]


def updated(base: Report, new: Update, unchanged: Collection[str]) -> Report:
    """Where a file is not among the `unchanged`, the results that it keeps are marked stale."""
    files = _overlaid_files(base, new, unchanged)
    sources_changed = any(file not in unchanged for file in new.files)
    if sources_changed and base.run.tool == STRYKER_JS.tool:
        _doubt_results_without_inputs(base, new, files, unchanged)
    versions = {TestFileVersion(test.file, test.source_hash): test for test in base.test_files}
    needed = {version for version, test in versions.items() if not test.updated}
    needed |= {killer for file in files.values() for result in file.results for killer in result.killers}
    for test in new.test_files:
        version = TestFileVersion(test.file, test.source_hash)
        if version not in versions or sources_changed:
            versions[version] = replace(test, updated=True)
    test_files = [test for version, test in versions.items() if version in needed]
    idle = _still_without_kills(base.tests_without_kills, new)
    return assembled(base.run, Update(files, test_files, idle, tests=new.tests or base.tests, renewed=new.renewed))


def with_shard(base: Report, shard: Update) -> Report:
    """A shard is an equal part of the same run."""
    in_both = base.scopes.keys() & shard.files.keys()
    unchanged = {file for file in in_both if base.scopes[file].source_hash == shard.files[file].source_hash}
    test_files = {(test.file, test.source_hash): test for test in (*shard.test_files, *base.test_files)}
    files = _overlaid_files(base, shard, unchanged)
    idle = _joined_without_kills(base, shard)
    return assembled(base.run, Update(files, list(test_files.values()), idle, tests=base.tests or shard.tests))


def assembled(run: Run, whole: Update) -> Report:
    report = Report(run, tests_without_kills=whole.tests_without_kills)
    statuses: Counter[Status] = Counter()
    numbers: dict[Basis, int] = {}
    for name in sorted(whole.files, key=utf16_order):
        file = whole.files[name]
        scope = report.scopes[name] = scope_of(name, file.source_hash, file.results)
        scope.ranges = file.ranges
        bases = [result.basis for result in file.results if result.status is not Status.SKIPPED]
        if any(bases):
            scope.bases = [None if basis is None else numbers.setdefault(basis, len(numbers)) for basis in bases]
        if file.code:
            scope.code_hash, scope.layout = file.code.hash, file.code.layout
            runs = groupby(file.code.places, lambda place: place.part)
            scope.parts = [(part, [place.number for place in same]) for part, same in runs] or None
        report.mutants += [result.line for result in file.results if result.line]
        statuses.update(result.status for result in file.results)
    report.mutants.sort(key=lambda mutant: MUTANT_KINDS.index(type(mutant)))
    report.test_files = sorted(whole.test_files, key=lambda t: (utf16_order(t.file), t.updated, t.source_hash))
    report.summary = summarise(statuses, Counter(unknown_spellings(report.mutants)))
    tests = None if whole.tests is None else numbers.setdefault(whole.tests, len(numbers))
    if numbers:
        report.inputs = inputs_line(list(numbers), whole.renewed)
        report.inputs.tests = tests
    return report
