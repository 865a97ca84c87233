"""Running Stryker."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import msgspec

from py_reporter.api.gating import read_baseline
from py_reporter.api.reports import PathName
from py_reporter.errors import InputError, ReporterError
from py_reporter.gating.judge import Criteria, Judge, changes_for
from py_reporter.gating.verdict import Verdict
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.lookup import with_config_of
from py_reporter.project import DEFAULT_REPORT, Project, previous_path
from py_reporter.report.load import open_report
from py_reporter.stryker.launch import Listener, StrykerArguments
from py_reporter.stryker.options import load_options, with_runner
from py_reporter.stryker.run import Job
from py_reporter.stryker.selection import Selectors


@dataclass
class RunRequest:
    """What to run. With no selector, the whole project."""

    since: str | None = None
    baseline: PathName | None = None
    files: Sequence[str] = ()
    symbols: Sequence[str] = ()
    mutators: Sequence[str] = ()
    stale: bool = False
    shard: tuple[int, int] | None = None
    max_mutants: int | None = None
    stryker_arguments: Sequence[str] = ()
    folder: PathName | None = None


def _earlier(project: Project, path: Path) -> Report | None:
    """After a failed run the results are in the previous file. They count as far as their hashes still hold."""
    found = next((each for each in (path, previous_path(path)) if each.is_file()), None)
    return open_report(found, project) if found else None


def prepare(request: RunRequest) -> Job:
    selectors = Selectors(None, None, request.files, request.symbols, request.mutators, request.stale, request.shard)
    narrowed = selectors.narrow or request.since is not None
    arguments = StrykerArguments.parse(request.stryker_arguments, narrowed)
    project = Project(request.folder, arguments.config_file)
    if arguments.config_file and not project.config_file:
        raise InputError(f"the config file {arguments.config_file} does not exist. Check the path.")
    if not project.config_file and not (project.root / "package.json").is_file():
        raise InputError(f"{project.root} has no package.json. Go to the project's folder.")
    options = load_options(project)
    path = project.root / options.agent_reporter.get("fileName", DEFAULT_REPORT)
    try:
        earlier = _earlier(project, path) if (narrowed and not request.shard) or not project.config_file else None
    except ReporterError:
        earlier = None  # A damaged report vouches for nothing. It is set aside, not overwritten.
    if earlier and not arguments.config_file and earlier.run.config_file:
        project = with_config_of(earlier.run, project)
        options = load_options(project)
    options = msgspec.structs.replace(
        with_runner(options, project, earlier.run if earlier else None), **arguments.options
    )
    selectors.changes = changes_for(earlier, project, request.since)
    selectors.baseline = read_baseline(request.baseline, project)
    return Job(project, options, path, selectors, earlier, arguments.passed_on)


def run(
    request: RunRequest | None = None,
    *,
    listener: Listener = lambda _: None,
    say: Callable[[str], None] = lambda _: None,
) -> Verdict:
    """Run Stryker on what the request selects, update the report, and judge what was run."""
    request = request or RunRequest()
    job = prepare(request)
    selectors = job.selectors
    selection = job.selection(request.max_mutants) if selectors.narrow or request.max_mutants is not None else None
    report = job.carry_out(selection if selectors.narrow else None, listener, say)
    criteria = Criteria(selectors.changes, selectors.baseline, baseline_name=str(request.baseline))
    # What --since selects, the gate selects too; and what --stale leaves is still vouched for.
    if selection and (selectors.files or selectors.symbols or selectors.mutators or selectors.shard):
        only: dict[str, set[str]] = {file: set() for file in selection.files}
        for target in selection.targets:
            only[target.file].add(target.id)
        criteria.only = only
    return Judge(report, job.project, criteria, job.project).verdict()
