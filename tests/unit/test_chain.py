"""Engines in a row, and what the recorder keeps of their findings."""

import pytest

import py_reporter
from py_reporter.engine.chain import chained
from py_reporter.engine.key_selection import KnownMutant, select_known
from py_reporter.engine.log import Log
from py_reporter.engine.recorder import Destination, Recorder, Saving
from py_reporter.model import MutantResult, Status, Undecided
from py_reporter.project.project import Project
from py_reporter.report.results import results_of
from tests.support.gated import FILE, new, old
from tests.support.measured import Measured
from tests.support.runs import a_mutant


class Answering:
    """An engine that gives each mutant to a function."""

    def __init__(self, name, answer):
        self.name, self.answer = name, answer

    def test(self, mutants):
        yield from map(self.answer, mutants)


def test_the_next_engine_gets_what_the_first_cannot_decide_and_the_log_says_why(tmp_path):
    mutants, said = list(map(a_mutant, range(3))), []
    firsts = [
        MutantResult(mutants[0], Status.KILLED),
        Undecided(mutants[1], "too odd"),
        Undecided(mutants[2], "", final=True),
    ]
    engines = [
        Answering("the first", lambda mutant: firsts[mutants.index(mutant)]),
        Answering("the second", lambda mutant: MutantResult(mutant, Status.SURVIVED)),
    ]
    log = Log(tmp_path / "agent.jsonl", "run", said.append)
    assert list(chained(engines, mutants, log)) == [firsts[0], firsts[2], MutantResult(mutants[1], Status.SURVIVED)]
    assert said == ["asking the second about 1 mutant: too odd"]
    assert "000000000001 in src/a.js goes to the second: too odd" in log.path.read_text()
    assert "ended the first on 3 mutants, after" in log.path.read_text()


@pytest.mark.parametrize(
    "second",
    [None, lambda mutant: Undecided(mutant, "no idea"), lambda mutant: MutantResult(mutant, Status.UNVERIFIED)],
    ids=["interrupted", "undecided", "unverified"],
)
def test_results_are_kept_however_a_command_ends_and_none_is_lost_to_could_not_tell(tmp_path, second):
    report, project = Measured(tmp_path).report(old("Survived"), new()), Project(tmp_path)
    selection = select_known(project, report, [KnownMutant(report, result) for result in results_of(report, FILE)])
    recorder = Recorder(
        project, selection, Destination(project.config.report, Saving.UPDATE, report.run), lambda _: None
    )
    with pytest.raises(KeyboardInterrupt), recorder.recording():
        recorder.record(MutantResult(selection.mutants[0], Status.KILLED))
        if second:
            recorder.record(second(selection.mutants[1]))
        raise KeyboardInterrupt
    saved = py_reporter.read_report(folder=tmp_path)
    assert [result.status for result in results_of(saved, FILE)] == [Status.KILLED, Status.SURVIVED]
