"""A whole agent.jsonl in memory, and reading it."""

import posixpath
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import Any

import msgspec
from msgspec import Raw, Struct

from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.inputs import Basis
from py_reporter.report import lines
from py_reporter.report.bases import decoded_bases
from py_reporter.report.lines import (
    Aborted,
    Inputs,
    Line,
    MutantLine,
    Run,
    Scope,
    Summary,
    TestFileLine,
    TestWithoutKills,
)
from py_reporter.system.json_input import DECODE_ERRORS, describe, is_cut_short
from py_reporter.system.resources import COMMAND

_KnownLine = (
    Run
    | Scope
    | lines.Survivor
    | lines.Unverified
    | lines.Timeout
    | lines.NoCoverage
    | lines.Ignored
    | lines.Invalid
    | lines.Unknown
    | TestFileLine
    | TestWithoutKills
    | Inputs
    | lines.Package
    | Summary
    | Aborted
)
_DECODER = msgspec.json.Decoder(_KnownLine)
_RUN_AGAIN = f"Run `{COMMAND} run`."


class Report(Struct, dict=True):
    """The lines of an agent.jsonl, by kind."""

    run: Run
    scopes: dict[str, Scope] = {}
    mutants: list[MutantLine] = []
    test_files: list[TestFileLine] = []
    tests_without_kills: list[TestWithoutKills] = []
    summary: Summary | None = None
    inputs: Inputs | None = None
    packages: list[lines.Package] = []

    @cached_property
    def bases(self) -> list[Basis]:
        return decoded_bases(self.inputs) if self.inputs else []

    @property
    def tests(self) -> Basis | None:
        """The latest dry run of each test file."""
        return None if self.inputs is None or self.inputs.tests is None else self.bases[self.inputs.tests]

    @cached_property
    def mutants_by_file(self) -> dict[str, list[MutantLine]]:
        grouped = defaultdict(list)
        for mutant in self.mutants:
            grouped[mutant.file].append(mutant)
        return dict(grouped)

    def lines(self) -> list[Line]:
        ending = filter(None, (self.inputs, *self.packages, self.summary))
        return [self.run, *self.scopes.values(), *self.mutants, *self.test_files, *self.tests_without_kills, *ending]


class _Kind(Struct):
    """Any line, of which only the kind is read."""

    kind: str


def json_values(data: bytes, name: str) -> Iterator[tuple[int, bytes]]:
    """Each JSON value with the number of the line it starts on, also where jq has indented them."""
    try:
        values = msgspec.json.Decoder(Raw).decode_lines(data)
    except DECODE_ERRORS as error:
        if is_cut_short(error):
            last = data.rstrip().count(b"\n") + 1
            raise NotMeasuredError(f"{name} is cut short at line {last}. {_RUN_AGAIN}") from error
        raise InputError(f"{name}: {describe(error, data)}. Restore the file or write it anew.") from error
    number, position = 1, 0
    for value in map(bytes, values):
        start = data.index(value, position)
        number += data.count(b"\n", position, start)
        yield number, value
        number += value.count(b"\n")
        position = start + len(value)


def _decode_one_by_one(data: bytes, name: str) -> Iterator[Any]:
    known = {kind.__struct_config__.tag for kind in _KnownLine.__args__}
    for number, value in json_values(data, name):
        try:
            if msgspec.json.decode(value, type=_Kind).kind in known:
                yield _DECODER.decode(value)
        except DECODE_ERRORS as error:
            cure = "Restore the file or write it anew."
            raise InputError(f"{name}, line {number}: {describe(error, value)}. {cure}") from error


def parse_report(data: bytes, name: str, finished: bool = True) -> Report:
    """With `finished`, a file without its summary is refused."""
    try:
        found = _DECODER.decode_lines(data)
    except DECODE_ERRORS:
        found = list(_decode_one_by_one(data, name))  # Steps over unknown kinds, and names a bad line.
    if not found and not data.strip():
        raise NotMeasuredError(f"{name} is empty: no run has finished. {_RUN_AGAIN}")
    report = _sorted_by_kind(found, name)
    if finished and report.summary is None:
        raise NotMeasuredError(f"{name} has no summary line; the run did not finish. {_RUN_AGAIN}")
    _check_consistency(report, name)
    _number_twins(report.mutants)
    if data.count(b"\n") > len(found):
        for mutant in report.mutants:  # Indented `tests` would be written back over several lines.
            mutant.tests = mutant.tests and Raw(msgspec.json.format(mutant.tests, indent=-1))
    return report


def _sorted_by_kind(found: list[Any], name: str) -> Report:
    if not found or not isinstance(found[0], Run) or found[0].schema_version != lines.SCHEMA_VERSION:
        raise InputError(f'{name} does not start with a run line of format "3". Pass an agent.jsonl.')
    report = Report(found[0], summary=found[-1] if isinstance(found[-1], Summary) else None)
    for line in found[1:]:
        if isinstance(line, MutantLine):
            report.mutants.append(line)
        elif isinstance(line, Scope):
            report.scopes[line.file] = line
        elif isinstance(line, TestWithoutKills):
            report.tests_without_kills.append(line)
        elif isinstance(line, TestFileLine):
            report.test_files.append(line)
        elif isinstance(line, Inputs):
            report.inputs = line
        elif isinstance(line, lines.Package):
            report.packages.append(line)
        elif isinstance(line, Run):
            raise InputError(f"{name} holds more than one run. Join shards with `{COMMAND} merge`.")
    return report


def _number_twins(mutants: list[MutantLine]) -> None:
    """The npm tool does not, and each line needs an id of its own."""
    if len({mutant.key for mutant in mutants}) == len(mutants):
        return
    by_id = defaultdict(list)
    for mutant in mutants:
        by_id[mutant.id].append(mutant)
    for twins in by_id.values():
        for number, mutant in enumerate(twins if len(twins) > 1 else (), 1):
            mutant.twin = number


def _check_bases(scopes: Iterable[Scope], inputs: Inputs | None, name: str) -> None:
    known = len(inputs.bases) if inputs else 0
    if inputs and (inputs.tests or 0) >= known:
        raise InputError(f"{name}: its inputs line is damaged. {_RUN_AGAIN}")
    if any(max(each or 0 for each in scope.bases) >= known for scope in scopes if scope.bases):
        raise NotMeasuredError(f"{name} lacks its inputs line. Pass the whole file, not a filtered copy.")


def _check_consistency(report: Report, name: str) -> None:
    """A killed mutant is one without a line, so a file that lost lines would look better than it is."""
    for package in report.packages:
        own = (report.scopes.get(posixpath.normpath(f"{package.path}/{file}")) for file in package.files)
        _check_bases(filter(None, own), package.inputs, name)
    _check_bases(() if report.packages else report.scopes.values(), report.inputs, name)
    for scope in report.scopes.values():
        count = len(scope.keys or ())
        sound = all(each is None or len(each) == count for each in (scope.lines, scope.bases))
        for kills in scope.killed_by or ():
            sound = sound and max(kills.mutants, default=-1) < count
        if not sound:
            raise InputError(f"{name}: the scope line of {scope.file!r} does not fit its keys. {_RUN_AGAIN}")
    if summary := report.summary:
        expected = summary.total - summary.killed - summary.pending + sum((summary.unknown or {}).values())
        if len(report.mutants) < expected:
            raise NotMeasuredError(
                f"{name} has {len(report.mutants)} mutant lines where its summary counts {expected}."
                " Pass the whole file, not a filtered copy."
            )
