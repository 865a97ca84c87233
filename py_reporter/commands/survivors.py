"""`survivors`: what is left to do."""

from collections.abc import Sequence

from msgspec.structs import replace

from py_reporter.advice.detail import Detail, detail_of
from py_reporter.advice.packages import WorkspaceTasks, detail_from_root
from py_reporter.advice.tasks import TaskList
from py_reporter.commands.gate import unchanged_packages
from py_reporter.commands.opening import Opened
from py_reporter.commands.packages import Packages, packages_or_report
from py_reporter.errors import NotMeasuredError
from py_reporter.gating.judge import Criteria, Judge, changes_for
from py_reporter.gating.verdict import Verdict
from py_reporter.project.project import Project
from py_reporter.report.packages import line_from_root
from py_reporter.system.files import PathName
from py_reporter.system.resources import COMMAND
from py_reporter.tracking.accepted import open_mutant, open_mutants
from py_reporter.tracking.moving import follow_layout
from py_reporter.tracking.to_mutate import ToMutate


def survivors(
    report: PathName | None = None,
    *,
    since: str | None = None,
    files: Sequence[str] = (),
    folder: PathName | None = None,
) -> TaskList | WorkspaceTasks:
    """The open mutants as tasks, best first. Iterate over the result."""
    found = packages_or_report(Project(folder), report, finished=False)
    return _of_project(found, since, files) if isinstance(found, Opened) else _of_packages(found, since, files)


def _of_packages(packages: Packages, since: str | None, files: Sequence[str]) -> WorkspaceTasks:
    lists, unmeasured = {}, []
    unchanged = unchanged_packages(packages, Criteria(changes_for(None, packages.root, since)))
    for path, own_files in packages.files_by_package(files).items():
        try:
            if path not in unchanged:
                lists[path] = _of_project(packages.required(path), since, own_files)
        except NotMeasuredError as error:
            unmeasured.append(f"{path}: {error}")
    tasks = WorkspaceTasks(lists, packages.key_counts)
    if unmeasured and not tasks.total:
        raise NotMeasuredError(unmeasured[0])
    return tasks


def _of_project(found: Opened, since: str | None, files: Sequence[str]) -> TaskList:
    follow_layout(found.report, found.project)
    has_dropped = ToMutate(found.report.run, found.project).has_dropped
    mutants = [m for m in open_mutants(found.report, found.project) if not has_dropped(m.file, m.lines)]
    wanted = None
    folders = [f"{path}/".removeprefix("./") for path in map(found.project.file_named, files)]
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
            if wanted is None or doubt.file in wanted or any(map(doubt.file.startswith, folders)):
                raise NotMeasuredError(f"nothing is open, but {doubt.file or '.'}: {doubt.reason}. Cure: {doubt.cure}")
    return TaskList(found.report, found.project, mutants)


def failing_tasks(verdict: Verdict) -> TaskList | WorkspaceTasks:
    """The gaps that fail a verdict on the current folder."""

    def tasks(part: Verdict, project: Project) -> TaskList:
        return TaskList(part.report, project, [gap.mutant for gap in part.failing])

    if not verdict.packages:
        return tasks(verdict, Project())
    packages = Packages(Project())
    lists = {path: tasks(part, packages.projects[path]) for path, part in verdict.packages.items()}
    return WorkspaceTasks(lists, packages.key_counts)


def mutant_detail(key: str, report: PathName | None = None, *, folder: PathName | None = None) -> Detail:
    """All that it takes to write the test for one mutant."""
    found = packages_or_report(Project(folder), report, finished=False)
    if isinstance(found, Opened):
        return _detail(found, key)
    path, key = found.owner_of(key)
    own = found.required(path)
    detail = _detail(own, key)
    line = open_mutant(own.report, key)
    line = line_from_root(replace(line, file=detail.file, patch=detail.patch, rerun_exact=detail.verify), path)
    return replace(detail_from_root(detail, path, found.key_counts), patch=line.patch, verify=line.rerun_exact)


def _detail(found: Opened, key: str) -> Detail:
    report, project = found.report, found.project
    follow_layout(report, project)
    return detail_of(report, project, open_mutant(report, key), open_mutants(report, project))
