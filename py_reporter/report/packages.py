"""The reports of a workspace's packages as one report, with paths from its root, and taking that apart again."""

import posixpath
import shlex
from collections import Counter
from collections.abc import Callable, Mapping

import msgspec
from msgspec import Raw
from msgspec.structs import replace

from py_reporter.model import Status
from py_reporter.report.importers.producers import STRYKER_JS
from py_reporter.report.lines import (
    MUTANT_KINDS,
    SCHEMA_VERSION,
    MutantLine,
    Package,
    Run,
    Scope,
    summarise,
    unknown_spellings,
)
from py_reporter.report.report import Report
from py_reporter.report.results import results_of
from py_reporter.source.patch import patch_header
from py_reporter.system.resources import COMMAND

Move = Callable[[str], str]


def from_root(package: str) -> Move:
    return lambda file: posixpath.normpath(f"{package}/{file}")


def from_package(package: str) -> Move:
    return lambda file: posixpath.relpath(f"/{file}", f"/{package}")


def line_from_root(line: MutantLine, package: str) -> MutantLine:
    return _moved_line(line, from_root(package), package)


def _moved_line(line: MutantLine, move: Move, package: str | None) -> MutantLine:
    moved = replace(line, file=move(line.file), package=package)
    if line.patch:
        moved.patch = patch_header(moved.file) + line.patch.removeprefix(patch_header(line.file))
    if line.rerun:
        moved.rerun = f"{COMMAND} run --file {shlex.quote(moved.file)}"
        moved.rerun_exact = f"{COMMAND} verify {shlex.quote(f'{package}:{line.id}' if package else str(line.id))}"
    if line.tests:
        tests = line.covering_tests
        tests.files = [replace(entry, file=entry.file and move(entry.file)) for entry in tests.files]
        moved.tests = Raw(msgspec.json.encode(tests))
    return moved


def _moved_scope(scope: Scope, move: Move) -> Scope:
    kills = scope.killed_by and [replace(each, file=move(each.file)) for each in scope.killed_by]
    return replace(scope, file=move(scope.file), killed_by=kills)


def root_run(project_path: str | None) -> Run:
    return Run(
        schema_version=SCHEMA_VERSION,
        tool=STRYKER_JS.tool,
        disable_bail=False,
        project_path=project_path,
        workspace=True,
    )


def without_results(project_path: str | None) -> Report:
    """It stands in for the report of a package that has none."""
    return Report(replace(root_run(project_path), workspace=False), summary=summarise(Counter(), Counter()))


def joined(reports: Mapping[str, Report], project_path: str | None) -> Report:
    """`reports` are by the paths of their packages."""
    whole = Report(root_run(project_path))
    statuses: Counter[Status] = Counter()
    for path, report in sorted(reports.items()):
        move = from_root(path)
        whole.scopes |= {move(file): _moved_scope(scope, move) for file, scope in report.scopes.items()}
        whole.mutants += [line_from_root(line, path) for line in report.mutants]
        whole.tests_without_kills += [
            replace(test, file=test.file and move(test.file)) for test in report.tests_without_kills
        ]
        counts = len(report.tests_without_kills)
        whole.packages.append(
            Package(path, report.run, list(report.scopes), counts, report.test_files, report.summary, report.inputs)
        )
        statuses.update(result.status for file in report.scopes for result in results_of(report, file))
    whole.mutants.sort(key=lambda mutant: MUTANT_KINDS.index(type(mutant)))
    whole.summary = summarise(statuses, Counter(unknown_spellings(whole.mutants)))
    return whole


def parts(whole: Report) -> dict[str, Report]:
    """By the paths of their packages, the reports that were joined."""
    found, tests = {}, whole.tests_without_kills
    for package in whole.packages:
        move, names = from_package(package.path), map(from_root(package.path), package.files)
        own_tests, tests = tests[: package.tests_without_kills], tests[package.tests_without_kills :]
        found[package.path] = Report(
            package.run,
            {move(name): _moved_scope(whole.scopes[name], move) for name in names if name in whole.scopes},
            [_moved_line(line, move, None) for line in whole.mutants if line.package == package.path],
            package.test_files,
            [replace(test, file=test.file and move(test.file)) for test in own_tests],
            package.summary,
            package.inputs,
        )
    return found
