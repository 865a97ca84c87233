"""`score --by test`: the tests that run mutated code and kill none of it."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import closing

from msgspec.structs import replace

from py_reporter.commands.opening import Opened
from py_reporter.engine.chain import EngineContext
from py_reporter.engine.direct.channel import WorkerError
from py_reporter.engine.direct.idle_tests import idle_tests
from py_reporter.engine.direct.sources import BuildError
from py_reporter.engine.log import Log
from py_reporter.engine.selection import History, select
from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.model import Meaning, Status
from py_reporter.project.loading import load_project
from py_reporter.project.runners import why_not_direct
from py_reporter.report.packages import from_root
from py_reporter.report.results import results_of
from py_reporter.report.scores import IdleTestRow, IdleTests
from py_reporter.system.cancelling import stop_if_cancelled
from py_reporter.system.resources import COMMAND
from py_reporter.tracking.selectors import Selectors
from py_reporter.tracking.staleness import Staleness


def tests_without_kills(projects: Mapping[str, Opened], say: Callable[[str], None]) -> IdleTests:
    """Those that reach the most mutants come first."""
    rows = [replace(row, file=from_root(path)(row.file)) for path, own in projects.items() for row in _rows(own, say)]
    return IdleTests(sorted(rows, key=lambda row: (-row.mutants, row.file, row.name)))


def _rows(found: Opened, say: Callable[[str], None]) -> Iterator[IdleTestRow]:
    project = load_project(found.project, found.report.run.test_runner)
    if reason := why_not_direct(project.config):
        raise InputError(f"each test cannot be tried by itself, as {reason}. Choose another --by.")
    project = project.with_config(replace(project.config, disable_bail=True))
    staleness = Staleness(found.report, project)
    results = (r for file in found.report.scopes if not staleness.of_file(file) for r in results_of(found.report, file))
    known = [result for result in results if result.basis and not staleness.of_result(result)]
    alive = {r.id for r in known if r.status.meaning is Meaning.UNDETECTED or r.status is Status.COMPILE_ERROR}
    with closing(Log(project.config.report, "score", say)) as log:
        selection = select(project, Selectors(), History(), lambda: None)
        try:
            idle = idle_tests(EngineContext(project, selection, log, stop_if_cancelled), alive)
        except (WorkerError, BuildError) as error:
            raise NotMeasuredError(f"the tests do not start: {error}. Run `{COMMAND} doctor`.") from error
    return (IdleTestRow(test.file, test.name, mutants) for test, mutants in idle)
