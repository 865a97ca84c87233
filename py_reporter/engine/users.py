"""Trying a library's undetected mutants against the tests of the packages of its workspace that use it."""

import os
import posixpath
import shlex
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import Path

from msgspec.structs import replace

from py_reporter.engine.chain import EngineContext, Finding, Observed
from py_reporter.engine.direct.engine import DirectEngine
from py_reporter.engine.selection import Selection
from py_reporter.inputs import Basis, DryRun, InputSet, Reaching
from py_reporter.model import Meaning, MutantId, MutantResult, Status, TestedFile, TestId, Undecided
from py_reporter.project.loading import load_project
from py_reporter.project.project import Project
from py_reporter.project.runners import why_not_direct
from py_reporter.project.workspace import manifest_of
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.system.text import counted, one_line


def path_between(start: Project, end: Project) -> str:
    return Path(os.path.relpath(end.root, start.root)).as_posix()


def with_users(findings: Generator[Finding], context: EngineContext, users: Sequence[Project]) -> Generator[Finding]:
    """The package's own findings, with each undetected mutant held back until the users have had their turn."""
    waiting: dict[MutantId, MutantResult] = {}
    with closing(findings):
        for finding in findings:
            if isinstance(finding, MutantResult | Undecided):
                waiting.pop(finding.mutant.id, None)
            if users and isinstance(finding, MutantResult) and finding.status.meaning is Meaning.UNDETECTED:
                waiting[finding.mutant.id] = finding
            else:
                yield finding
    for user in users:
        if waiting:
            yield from _User(context, user).test(waiting)
    yield from waiting.values()


class _User:
    """A package whose runner is given the mutants of a library, as files beside its own."""

    def __init__(self, context: EngineContext, user: Project) -> None:
        self._context = context
        self._user = load_project(user)
        self._path = path_between(context.project, user)
        self._way_back = path_between(user, context.project)
        self._sets: dict[InputSet, InputSet] = {}

    def test(self, waiting: dict[MutantId, MutantResult]) -> Generator[Finding]:
        """Takes the mutants that it detects out of `waiting`, and adds to the results of the others."""
        if reason := why_not_direct(self._user.config):
            self._context.log.say(f"the tests of {self._path} are not tried, as {reason}")
            marked = Basis((), (DryRun(self._path, "", ()),))
            waiting |= {mutant: _joined(own, replace(own, basis=marked)) for mutant, own in waiting.items()}
            return
        theirs = {replace(mutant, file=f"{self._way_back}/{mutant.file}"): mutant for mutant in waiting}
        mutants = [replace(waiting[own].mutant, id=mutant) for mutant, own in theirs.items()]
        results: dict[MutantId, MutantResult] = {}
        reasons = []
        with (
            self._context.log.timed(f"the tests of {self._path} on {counted(len(mutants), 'mutant')}"),
            closing(DirectEngine(self._their_context(theirs)).test(mutants)) as findings,
        ):
            for finding in findings:
                if isinstance(finding, TestedFile):
                    yield TestedFile(self._file(finding.file), None, tuple(self._tests(finding.tests)))
                elif isinstance(finding, Observed):
                    seen = [replace(each, test_file=self._file(each.test_file)) for each in finding.observations]
                    yield Observed(theirs[finding.mutant], seen)
                elif isinstance(finding, MutantResult):  # A later one may take an earlier one back.
                    results[theirs[finding.mutant.id]] = finding
                elif isinstance(finding, Undecided):
                    results.pop(theirs[finding.mutant.id], None)
                    reasons.append(finding.reason)
        if reasons:
            said = f"the tests of {self._path} could not tell for {counted(len(reasons), 'mutant')}"
            self._context.log.say(f"{said}: {one_line(reasons[0], 300)}")
        for mutant, result in results.items():
            own = waiting[mutant]
            if result.status.is_detected:
                yield self._moved(result, waiting.pop(mutant))
            else:
                waiting[mutant] = _joined(own, self._moved(result, own))

    def _their_context(self, theirs: dict[MutantId, MutantId]) -> EngineContext:
        context, config = self._context, self._user.config
        files = {mutant.file: context.selection.files[own.file] for mutant, own in theirs.items()}
        commands = filter(None, (self._build_of_library(), config.build_command))
        config = replace(config, checkers=[], ignore_static=False, build_command=" && ".join(commands) or None)
        return EngineContext(self._user.with_config(config), Selection(files), context.log, context.heartbeat)

    def _build_of_library(self) -> str | None:
        """It is needed if the library hands its users files that do not lie among its sources."""
        library = self._context.project
        manifest = manifest_of(library.root)
        scripts = manifest.get("scripts")
        has_script = isinstance(scripts, dict) and "build" in scripts
        command = library.config.build_command or ("npm run build" if has_script else None)
        entries = _strings([manifest.get(field) for field in ("exports", "main", "module", "bin")])
        folders = {_top_folder(entry) for entry in entries if entry.endswith(SCRIPT_SUFFIXES) and ".d." not in entry}
        is_built = bool(folders - set(map(_top_folder, self._context.selection.files)))
        return f"(cd {shlex.quote(self._way_back)} && {command})" if command and is_built else None

    def _file(self, file: str) -> str:
        return posixpath.normpath(f"{self._path}/{file}")

    def _tests(self, tests: Iterable[TestId]) -> Iterator[TestId]:
        return (replace(test, file=self._file(test.file)) for test in tests)

    def _moved_sets(self, sets: Iterable[InputSet]) -> tuple[InputSet, ...]:
        for inputs in (sets := list(sets)):
            if inputs not in self._sets:
                self._sets[inputs] = frozenset(replace(each, package=self._path) for each in inputs)
        return tuple(self._sets[inputs] for inputs in sets)

    def _moved(self, result: MutantResult, own: MutantResult) -> MutantResult:
        """As the library sees it."""
        theirs = result.basis or Basis(())
        sets = self._moved_sets(dict.fromkeys(theirs.all_sets()))
        reaching = tuple(Reaching(self._file(each.file), each.tests) for each in theirs.reaching)
        # That the user's tests pass stands as one dry run, so that a change there reruns none of the library's own.
        basis = Basis(sets) if result.status.is_detected else Basis((), (DryRun(self._path, "", sets),), reaching)
        covering = frozenset(self._tests(result.covered_by or ())) | (own.covered_by or frozenset())
        killers = tuple(self._tests(result.killed_by))
        return replace(result, mutant=own.mutant, covered_by=covering, killed_by=killers, basis=basis)


def _joined(own: MutantResult, theirs: MutantResult) -> MutantResult:
    one, other = own.basis or Basis(()), theirs.basis or Basis(())
    return replace(
        own,
        status=Status.SURVIVED if Status.SURVIVED in (own.status, theirs.status) else own.status,
        covered_by=theirs.covered_by,
        static=own.static or theirs.static,
        basis=Basis(one.sets, one.dry_runs + other.dry_runs, one.reaching + other.reaching),
    )


def _top_folder(file: str) -> str:
    return posixpath.normpath(file).rpartition("/")[0].partition("/")[0]


def _strings(value: object) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _strings(each)
