"""The seam between a selection and its results: what an engine is, and how engines follow each other."""

from collections.abc import Callable, Generator, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from py_reporter.engine.log import Log
from py_reporter.engine.selection import Selection
from py_reporter.inputs import Basis
from py_reporter.model import Mutant, MutantId, MutantResult, TestedFile, Undecided
from py_reporter.project.project import Project
from py_reporter.report.observations import Observation
from py_reporter.system.text import counted, one_line


class Observed(NamedTuple):
    """What some test files did with a survivor."""

    mutant: MutantId
    observations: list[Observation]


# A test file is announced before any result names one of its tests. A later finding replaces an earlier one.
# A `Basis` by itself holds the latest dry run of each test file.
Finding = MutantResult | Undecided | TestedFile | Basis | Observed


@dataclass(frozen=True)
class EngineContext:
    """What every engine of one command is given."""

    project: Project
    selection: Selection
    log: Log
    heartbeat: Callable[[], None]  # To be called while waiting. It raises if the command is cancelled.


class Engine(Protocol):
    """A way to turn mutants into results."""

    name: str

    def test(self, mutants: Sequence[Mutant]) -> Generator[Finding]:
        """A result for each mutant as soon as it is known, or the reason why there is none."""


def chained(
    engines: Sequence[Engine], mutants: Sequence[Mutant], log: Log, even_idle: bool = False
) -> Generator[Finding]:
    """Each engine gets the mutants that the one before it could not decide. `even_idle`, the first starts with none."""
    for engine, following in zip(engines, [*engines[1:], None], strict=True):
        if not mutants and not (even_idle and engine is engines[0]):
            return
        passed_on = []
        with (
            log.timed(f"{engine.name} on {counted(len(mutants), 'mutant')}"),
            closing(engine.test(mutants)) as findings,
        ):
            for finding in findings:
                if isinstance(finding, Undecided) and following and not finding.final:
                    log.note(
                        f"{finding.mutant.id} in {finding.mutant.id.file} goes to {following.name}: {finding.reason}"
                    )
                    passed_on.append(finding)
                else:
                    yield finding
        if following and passed_on:
            reason = one_line(passed_on[0].reason, 300)
            log.say(f"asking {following.name} about {counted(len(passed_on), 'mutant')}: {reason}")
        mutants = [undecided.mutant for undecided in passed_on]
