"""What is left to do, and what needs no doing."""

from collections.abc import Sequence

from py_reporter.advice.detail import Detail, detail_of
from py_reporter.advice.tasks import TaskList
from py_reporter.api.reports import Opened, PathName, opened
from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.gating.judge import Criteria, Judge, changes_for
from py_reporter.jsonl.accepted import Accepted, can_be_accepted, open_mutants, record_accepted
from py_reporter.jsonl.lines import Mutant
from py_reporter.jsonl.lookup import find_mutant, no_such_key
from py_reporter.resources import COMMAND


def survivors(
    report: PathName | None = None,
    *,
    since: str | None = None,
    files: Sequence[str] = (),
    folder: PathName | None = None,
) -> TaskList:
    """The open mutants as tasks, best first. Iterate over the result."""
    found = opened(report, folder, finished=False)
    mutants = open_mutants(found.report, found.project)
    wanted = None
    if files:
        known = [*found.report.scopes, *found.report.mutants_by_file]
        wanted = set(found.project.files_among(files, known, "is not in the report"))
        mutants = [mutant for mutant in mutants if mutant.file in wanted]
    if changes := changes_for(found.report, found.project, since):
        mutants = [m for m in mutants if m.file in changes.files and changes.files[m.file].touches(*m.git_lines)]
    if not mutants:  # An empty list reads as "done", which only a measured report can say.
        if found.report.summary is None:
            raise NotMeasuredError(f"nothing is open so far, but the run has not finished. Wait, or `{COMMAND} run`.")
        for doubt in Judge(found.report, found.project, Criteria(changes), found.here).verdict().doubts:
            if wanted is None or doubt.file in wanted:
                raise NotMeasuredError(f"nothing is open, but {doubt.file or '.'}: {doubt.reason}. Cure: {doubt.cure}")
    return TaskList(found.report, found.project, mutants)


def _mutant_with(found: Opened, key: str) -> Mutant:
    match = find_mutant(found.report, key)
    if match is None:
        raise no_such_key(key)
    result = match[1]
    if result.mutant is None or not can_be_accepted(result.mutant):
        state = result.status if result.measured else "not tested yet"
        raise InputError(f"{result.id} is not open: it is {state}. `{COMMAND} survivors` lists the open ones.")
    return result.mutant


def mutant_detail(key: str, report: PathName | None = None, *, folder: PathName | None = None) -> Detail:
    """All that it takes to write the test for one mutant."""
    found = opened(report, folder, finished=False)
    return detail_of(found.report, found.project, _mutant_with(found, key), open_mutants(found.report, found.project))


def accept(
    keys: Sequence[str], reason: str, *, report: PathName | None = None, folder: PathName | None = None
) -> list[Accepted]:
    """Record that no test needs to kill these mutants."""
    if not reason.strip():
        raise InputError("--reason is empty. Say why no test should kill the mutant.")
    found = opened(report, folder, finished=False)
    reason = reason.strip().encode(errors="replace").decode()
    return record_accepted(found.report, found.project, [_mutant_with(found, key) for key in keys], reason)
