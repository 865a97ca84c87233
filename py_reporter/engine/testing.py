"""Testing a selection from end to end. `run` and `verify` both do it here."""

import itertools
import sys
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass

from py_reporter.engine.chain import Engine, EngineContext, chained
from py_reporter.engine.direct.crew import Crew
from py_reporter.engine.direct.engine import DirectEngine
from py_reporter.engine.log import Log
from py_reporter.engine.recorder import Destination, Listener, Recorder
from py_reporter.engine.reporters import run_reporters
from py_reporter.engine.selection import Selection
from py_reporter.engine.stryker.engine import StrykerEngine
from py_reporter.engine.users import with_users
from py_reporter.errors import InputError
from py_reporter.project.project import Project
from py_reporter.project.runners import why_not_direct
from py_reporter.system.cancelling import stop_if_cancelled
from py_reporter.system.text import counted

STRYKER, DIRECT = "stryker", "direct"


@dataclass
class Session:
    """The settings of one command that tests mutants."""

    project: Project
    log: Log
    listener: Listener = lambda _: None
    engine: str = DIRECT
    stryker_arguments: Sequence[str] = ()  # Those that only Stryker understands.
    stryker_in_copy: bool = False  # Whether Stryker, too, is to leave no trace in the project.
    users: Sequence[Project] = ()  # The packages of the workspace whose tests get the mutants that are left.
    _crew: Crew | None = None

    def get_ready(self, is_whole: bool) -> None:
        """Start the direct engine's first runner while the mutants are still being listed, or for a whole run all."""
        if self.engine == DIRECT and not self.stryker_arguments and not why_not_direct(self.project.config):
            self._crew = Crew(self.project, self.log, launched=sys.maxsize if is_whole else 1)
            self._crew.start_runners()

    def close(self) -> None:
        if self._crew:
            self._crew.close()

    def test(self, selection: Selection, destination: Destination) -> Recorder:
        context = EngineContext(self.project, selection, self.log, self._heartbeat)
        recorder = Recorder(self.project, selection, destination, self.listener)
        findings = chained(
            self._engines(context), selection.to_test, self.log, selection.renews_tests and self.engine == DIRECT
        )
        findings = with_users(findings, context, self.users)
        try:
            with recorder.recording(), closing(findings):
                for finding in itertools.chain(selection.ignored, findings):
                    recorder.record(finding)
        finally:
            self.log.note(f"{len(recorder.results)} of {counted(len(selection.mutants), 'mutant')} decided")
        if recorder.report and destination.report.resolve() == self.project.config.report.resolve():
            try:
                with self.log.timed("the project's reporters"):
                    run_reporters(context, recorder)
            except InputError as error:  # The results are saved, and the verdict does not depend on these.
                self.log.say(f"Stryker's own reports are not up to date: {error}")
        return recorder

    def _heartbeat(self) -> None:
        stop_if_cancelled()
        self.listener(None)

    def _engines(self, context: EngineContext) -> list[Engine]:
        stryker = StrykerEngine(context, self.stryker_arguments, self.stryker_in_copy)
        if context.selection.tests:
            return [DirectEngine(context)]
        if self.engine == STRYKER:
            return [stryker]
        refusal = f"only Stryker knows {self.stryker_arguments[0]}" if self.stryker_arguments else None
        return [DirectEngine(context, refusal, self._crew), stryker]
