"""One run of the project's Stryker on chosen mutants, with our reporter in the place of the project's."""

import shlex
import time
from collections.abc import Generator, Iterator, Sequence
from contextlib import contextmanager
from itertools import takewhile
from pathlib import Path
from typing import Any

from msgspec.structs import replace

from py_reporter.engine.chain import EngineContext, Finding
from py_reporter.engine.discovery import driver_job
from py_reporter.engine.sandbox import sandbox
from py_reporter.engine.stryker.inputs import StrykerInputs
from py_reporter.errors import InputError
from py_reporter.model import Meaning, Mutant, MutantId, MutantResult, Status, TestedFile, Undecided
from py_reporter.project.globs import MutatePatterns, literal_pattern, range_pattern
from py_reporter.project.runners import COMMAND_RUNNER, RUNNERS, Runner
from py_reporter.project.scripts import runner_variables
from py_reporter.project.tree import Tree
from py_reporter.report.importers import events
from py_reporter.report.importers.events import as_planned
from py_reporter.report.paths import ProjectPaths
from py_reporter.source.text import Source
from py_reporter.system import node
from py_reporter.system.files import WORK_FOLDER
from py_reporter.system.resources import COMMAND
from py_reporter.system.scratch import scratch_folder

_POLL_SECONDS = 0.02
_SECONDS_TO_CLEAN_UP = 20


class _StrykerFailedError(Exception):
    """The end of a Stryker run without its report."""


class StrykerEngine:
    """The engine that starts Stryker."""

    name = "Stryker"

    def __init__(self, context: EngineContext, arguments: Sequence[str], in_copy: bool) -> None:
        self._context = context
        self._project = context.project
        self._config = context.project.config
        self._arguments = arguments
        self._in_copy = in_copy and not self._config.in_place
        self._found_tests = False

    def test(self, mutants: Sequence[Mutant]) -> Generator[Finding]:
        waiting = {mutant.id: mutant for mutant in mutants}
        try:
            node.stryker_command(self._project.root)  # Says so if Stryker is not installed.
            self._inputs = StrykerInputs(self._project)
            with self._folder() as folder:
                yield from self._run(folder, waiting, self._overrides(mutants))
                if not self._found_tests and (every_test := self._every_test()):
                    yield from self._run(folder, waiting, self._overrides(mutants) | every_test)
        except (_StrykerFailedError, InputError) as error:
            yield from (Undecided(mutant, str(error)) for mutant in waiting.values())
            return
        for mutant in waiting.values():
            if self._found_tests:
                yield Undecided(mutant, "Stryker did not keep to the selection, and left mutants out")
            else:
                yield self._with_basis(MutantResult(mutant, Status.NO_COVERAGE, through_stryker=True))

    @contextmanager
    def _folder(self) -> Iterator[Path]:
        if not self._in_copy:
            yield self._project.root
            return
        with sandbox(self._project) as box:
            box.fill()
            box.fetch_all()
            yield box.root

    def _overrides(self, mutants: Sequence[Mutant]) -> dict[str, Any]:
        config, mutate = self._config, []
        patterns = MutatePatterns(config.mutate, self._project.root)
        for file in dict.fromkeys(mutant.id.file for mutant in mutants):
            spans = patterns.select(file)
            mutate += [range_pattern(file, s) for s in spans] if isinstance(spans, list) else [literal_pattern(file)]
        environments = [f"/{literal_pattern(folder)}" for folder in Tree(config).virtual_environments]
        return {
            "mutate": mutate,
            "incremental": False,  # A result that it replays is no measurement.
            "reporters": ["agent-run"],
            "ignorers": [*config.ignorers, "agent-casts"],
            "appendPlugins": [*config.append_plugins, str(node.DRIVERS / "stryker-plugin.mjs")],
            "ignorePatterns": [*config.ignore_patterns, *environments, WORK_FOLDER],
            "allowEmpty": True,
            "dryRunOnly": False,
            "thresholds": {"break": None},  # A low score is no failure of Stryker.
            "cleanTempDir": config.clean_temp_dir and "always",
        }

    def _every_test(self) -> dict[str, Any]:
        """No test imports these files, but a set-up file or a computed path may still load them."""
        runner = self._config.test_runner
        option = RUNNERS.get(runner, Runner()).related_option
        return {runner: getattr(self._config, runner) | {option: False}} if option else {}

    def _run(self, folder: Path, waiting: dict[MutantId, Mutant], overrides: dict[str, Any]) -> Iterator[Finding]:
        """Takes each mutant that gets a result out of `waiting`."""
        held_back, any_was_loaded = [], False
        for finding in self._findings(folder, list(waiting.values()), overrides):
            if isinstance(finding, TestedFile):
                yield finding
            elif mutant := waiting.get(finding.mutant.id):
                result = self._with_basis(replace(finding, mutant=mutant, through_stryker=True))
                if self._lacks_coverage(result):
                    held_back.append(result)
                    continue
                any_was_loaded |= result.status.meaning is not Meaning.UNSCORED
                del waiting[mutant.id]
                yield result
        # When no test loads a mutated file, Stryker sees no coverage at all and calls everything a survivor.
        for result in held_back:
            del waiting[result.mutant.id]
            yield result if any_was_loaded else replace(result, status=Status.NO_COVERAGE)

    def _with_basis(self, result: MutantResult) -> MutantResult:
        return replace(result, basis=self._inputs.basis(result.status, (test.file for test in result.killed_by)))

    def _lacks_coverage(self, result: MutantResult) -> bool:
        has_analysis = self._config.test_runner != COMMAND_RUNNER and self._config.coverage_analysis != "off"
        return has_analysis and result.status is Status.SURVIVED and result.static is None

    def _findings(
        self, folder: Path, mutants: Sequence[Mutant], overrides: dict[str, Any]
    ) -> Iterator[MutantResult | TestedFile]:
        paths = ProjectPaths(str(folder), (), self._config.temp_dir_name)
        reader = events.EventReader(self._project, paths)
        for event in events.decode_events(self._event_lines(folder, mutants, overrides)):
            match event:
                case events.SourceText():
                    self._check_unchanged(reader.source(event))
                case events.DryRun():
                    self._inputs.note_tests(event, paths)
                    tested = [replace(each, source=self._inputs.text_of(each.file)) for each in reader.dry_run(event)]
                    self._found_tests = bool(tested)
                    yield from tested
                case events.PlanReady():
                    reader.plan(event)
                case events.Tested() if result := reader.result(event):
                    yield result

    def _check_unchanged(self, source: Source) -> None:
        selected = self._context.selection.files.get(source.file)
        if selected and selected.file.source.hash != source.hash:
            raise _StrykerFailedError(f"{source.file} changed while Stryker started. Run the command again.")

    def _event_lines(self, folder: Path, mutants: Sequence[Mutant], overrides: dict[str, Any]) -> Iterator[bytes]:
        command = [*node.stryker_command(folder), "run", str(node.DRIVERS / "stryker-config.mjs"), *self._arguments]
        log = self._context.log.path.with_name("stryker.log")
        job = driver_job(self._project)
        job["overrides"] |= overrides
        job["selected"] = list(map(as_planned, mutants))
        with scratch_folder() as scratch, log.open("wb") as output, (scratch / "events").open("w+b") as stream:
            self._context.log.note(f"started {shlex.join(command)}")
            variables = runner_variables(self._project, folder, {})
            launch = node.Launch(command, folder, job | {"events": stream.name}, variables)
            process = node.start(launch, scratch, output)
            try:
                rest, running = b"", True
                while running:
                    time.sleep(_POLL_SECONDS)
                    running = process.poll() is None
                    *lines, rest = (rest + stream.read()).split(b"\n")
                    yield from (line + b"\n" for line in lines)
                    self._context.heartbeat()
            finally:
                node.end(process, patience=_SECONDS_TO_CLEAN_UP)
        if process.returncode != 0:
            cure = f"Its output is in {self._project.shown(log)}. Mend this, then run again:"
            raise _StrykerFailedError(f"Stryker failed. {cure}\n{_complaint(log.read_bytes())}")


def _complaint(log: bytes) -> str:
    rows = node.output_tail(log, 1000).splitlines()
    first = next((index for index, row in enumerate(rows) if "ERROR" in row or row.startswith(COMMAND)), -8)
    before_the_trace = takewhile(lambda row: not row.startswith(("file://", "node:")), rows[first:][:12])
    return "\n".join(row for row in before_the_trace if " INFO " not in row)
