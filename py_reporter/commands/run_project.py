"""`run` in one project."""

import dataclasses
import shlex
from collections import Counter
from collections.abc import Callable, Sequence
from contextlib import closing
from dataclasses import dataclass
from typing import NamedTuple

from py_reporter.commands.opening import baseline_of, read_baseline
from py_reporter.commands.packages import Place
from py_reporter.engine.log import Log
from py_reporter.engine.recorder import Destination, Listener, Recorder, Saving
from py_reporter.engine.selection import History, Selection, select
from py_reporter.engine.stryker.arguments import StrykerArguments
from py_reporter.engine.testing import DIRECT, STRYKER, Session
from py_reporter.engine.users import path_between
from py_reporter.errors import InputError, NotMeasuredError, ReporterError
from py_reporter.gating.judge import Criteria, Judge, changes_for
from py_reporter.gating.verdict import Doubt, Verdict
from py_reporter.model import MutantId, Undecided
from py_reporter.project.config import previous_path
from py_reporter.project.globs import DEFAULT_MUTATE, MutatePatterns, literal_pattern
from py_reporter.project.loading import load_project
from py_reporter.project.project import Project, looks_like_config
from py_reporter.report.importers.convert import run_line
from py_reporter.report.importers.producers import STRYKER_JS
from py_reporter.report.lookup import with_config_of
from py_reporter.report.opening import open_report
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.report import Report
from py_reporter.system.files import PathName
from py_reporter.system.packages import CORE, dotted, package_version
from py_reporter.system.text import counted, one_line
from py_reporter.tracking.selectors import Selectors
from py_reporter.tracking.to_mutate import ToMutate


@dataclass
class RunRequest(Selectors):
    """What to run, and how. With no selector, the whole project."""

    max_mutants: int | None = None
    stryker_arguments: Sequence[str] = ()
    folder: PathName | None = None
    engine: str = DIRECT
    place: Place | None = None  # Set for a package that is run from the root of its workspace.


class _Start(NamedTuple):
    """All that is known before any mutant is looked for."""

    project: Project
    history: History
    arguments: StrykerArguments


def _earlier_report(project: Project) -> Report | None:
    """After a failed run the results are in the previous file. They are kept, but the failure puts all in doubt."""
    path = project.config.report
    found = next((each for each in (path, previous_path(path)) if each.is_file()), None)
    try:
        report = open_report(found, project) if found else None
    except ReporterError:
        return None  # A damaged report is set aside, not overwritten.
    for scope in report.scopes.values() if report and found != path else ():
        scope.stale = scope.keys
    return report


def _named_project(request: RunRequest, config_file: str | None) -> Project:
    project = Project(request.folder, config_file)
    if config_file and _is_source_or_folder(project, config_file):
        raise InputError(f"{config_file} is no Stryker config. To test its mutants, use `run --file {config_file}`.")
    if config_file and not project.config_file:
        raise InputError(f"the config file {config_file} does not exist. Check the path.")
    if not project.config_file and not (project.root / "package.json").is_file():
        raise InputError(f"{project.root} has no package.json. Go to the project's folder.")
    return project


def _is_source_or_folder(project: Project, name: str) -> bool:
    """Loading a config runs it, which a source file must be spared."""
    own = MutatePatterns(Project(project.root).own_mutate or DEFAULT_MUTATE, project.root)
    file = project.file_named(name)
    return (project.root / file).is_dir() or (not looks_like_config(file) and bool(own.select(file)))


def _start(request: RunRequest) -> _Start:
    if request.engine not in (DIRECT, STRYKER):
        raise InputError(f"there is no engine {request.engine!r}. Choose {DIRECT} or {STRYKER}.")
    arguments = StrykerArguments.parse(request.stryker_arguments, request.narrow)
    named = _named_project(request, arguments.config_file)
    project = load_project(named)
    earlier = _earlier_report(project)
    if earlier and (not named.config_file or (request.narrow and not request.shard and not arguments.config_file)):
        project = load_project(with_config_of(earlier.run, named), earlier.run.test_runner)
    project = project.with_config(arguments.applied_to(project.config))
    earlier = None if request.shard else earlier
    baseline = baseline_of(project, read_baseline(request.baseline, project), request.place is not None)
    users = [path_between(project, user) for user in request.place.users] if request.place else []
    history = History(earlier, changes_for(earlier, project, request.since), baseline, users)
    return _Start(project, history, arguments)


def _selection(request: RunRequest, start: _Start, before_listing: Callable[[], None] = lambda: None) -> Selection:
    selection = select(start.project, request, start.history, before_listing)
    check_size(request, len(selection.to_test))
    return selection


def check_size(request: RunRequest, count: int) -> None:
    if request.max_mutants is not None and count > request.max_mutants:
        raise InputError(
            f"{count} mutants are selected, more than --max-mutants {request.max_mutants}. Narrow the run."
        )


def selection_in_project(request: RunRequest) -> Selection:
    return _selection(request, _start(request))


def _destination(request: RunRequest, project: Project, selection: Selection) -> Destination:
    config, earlier = project.config, selection.earlier
    options = config.options() | {"configFile": project.named_config, "incremental": False}
    version = dotted(package_version(project.root, CORE) or ()) or None
    run = run_line(options, STRYKER_JS, version, ProjectPaths(str(project.root), ()), project)
    run.shard, run.project_mutate = selection.shard, None
    if request.since is not None or request.files or request.symbols:
        run.mutate, run.project_mutate = list(map(literal_pattern, selection.files)), config.mutate
    if earlier is None or selection.is_whole:
        return Destination(config.report, Saving.REPLACE, run, config.writes_partial)
    looks_for_changes = request.stale or request.since is not None
    # As the gate sees the config, without Node, or it would miss these files.
    dropped = ToMutate(earlier.run, Project(project.root, project.named_config)).has_dropped
    gone = [file for file in earlier.scopes if looks_for_changes and (project.read(file) is None or dropped(file))]
    return Destination(config.report, Saving.UPDATE, run, config.writes_partial, gone)


def _explained(undecided: Undecided) -> str:
    if test := undecided.broken_test:
        return f"{test} fails without any mutant"
    return undecided.reason


def _verdict(request: RunRequest, start: _Start, selection: Selection, recorder: Recorder) -> Verdict:
    if recorder.report is None:
        reasons = "\n".join(dict.fromkeys(map(_explained, recorder.undecided.values())))
        is_broken = any(each.broken_test for each in recorder.undecided.values())
        raise NotMeasuredError(f"nothing was measured. Mend this, then run again:\n{reasons}" if is_broken else reasons)
    criteria = Criteria(start.history.changes, start.history.baseline, baseline_name=str(request.baseline))
    if request.place:
        criteria.package, criteria.baseline_name = request.place.path, request.place.baseline_name
    # What --since selects, the gate selects too; and what --stale leaves is still valid.
    if request.picks_mutants:
        by_file: dict[str, set[MutantId]] = {file: set() for file in selection.files}
        for mutant in selection.mutants:
            by_file[mutant.id.file].add(mutant.id)
        criteria.selection = by_file
    judge = Judge(recorder.report, start.project, criteria, start.project)
    verdict = judge.verdict()
    # The report may keep an earlier result for these, but this run cannot pass on it.
    again = judge.command(
        dataclasses.replace(request, baseline=request.baseline and criteria.baseline_name).arguments()
    )
    counts = Counter((mutant.file, _explained(each)) for mutant, each in recorder.undecided.items())
    for (file, reason), count in sorted(counts.items()):
        sentence = f"could not tell for {counted(count, 'mutant')}: {one_line(reason, 600)}"
        verdict.doubts.append(Doubt("unmeasured", file, sentence, f"mend that, then {again}"))
    return verdict


def run_project(request: RunRequest, listener: Listener, say: Callable[[str], None]) -> Verdict:
    start = _start(request)
    with closing(Log(start.project.config.report, "run", say)) as log:
        session = Session(start.project, log, listener, request.engine, start.arguments.passed_on)
        session.users = request.place.users if request.place else ()
        with closing(session):
            with log.timed(f"the selection of `{shlex.join(request.arguments())}`"):
                selection = _selection(request, start, lambda: session.get_ready(is_whole=not request.narrow))
            recorder = session.test(selection, _destination(request, start.project, selection))
    return _verdict(request, start, selection, recorder)
