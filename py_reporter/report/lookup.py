"""Finding a mutant by its key, and the project that a report is about."""

from itertools import islice
from pathlib import Path

from py_reporter.errors import InputError
from py_reporter.project.project import Project, looks_like_config, stays_inside
from py_reporter.report.lines import Run
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult, results_of
from py_reporter.source.text import has_hash
from py_reporter.system.resources import COMMAND

_FILES_SAMPLED = 20


def find_mutant(report: Report, typed: str) -> StoredResult | None:
    """The result of the mutant with this key, or with the only key that starts so."""
    prefix, _, twin = typed.strip().lower().partition(".")
    files = {mutant.file for mutant in report.mutants if mutant.key.startswith(prefix)}
    for scope in report.scopes.values():
        keys = (*(scope.keys or ()), *(skipped.key for skipped in scope.skipped or ()))
        if prefix in " ".join(keys):
            files.add(scope.file)
    found = [
        result
        for file in sorted(files)
        for result in results_of(report, file)
        if prefix and result.id.key.startswith(prefix) and str(result.id.twin) == (twin or "1")
    ]
    if len(found) > 1:
        examples = ", ".join(str(result.id) for result in found[:5])
        raise InputError(f"{typed!r} starts {len(found)} keys, such as {examples}. Give more of the key.")
    return found[0] if found else None


def no_such_key(typed: str) -> InputError:
    return InputError(f"no mutant has the key {typed!r}. `{COMMAND} survivors` lists the open ones.")


def locate_project(report: Report, path: Path, here: Project) -> Project:
    """The folder that a report's paths are relative to, which need not be the one we were started in."""
    top = here.git_root or here.root
    named = report.run.project_path
    roots = [top / named] if named and stays_inside(named) and (top / named).is_dir() else []
    if report.run.workspace:
        return Project(roots[0]) if roots else here
    above_report = [folder for folder in path.resolve().parents if folder.is_relative_to(top)]
    # Twin packages can hold equal files, and then the report's own place decides.
    packages = [folder for folder in above_report if folder != top and (folder / "package.json").is_file()]
    roots = [*packages[:1], *roots, *above_report, here.root, top]
    projects = [Project(root) for root in dict.fromkeys(roots) if root.resolve().is_relative_to(top)]
    sample = list(islice(report.scopes.values(), _FILES_SAMPLED))
    if not sample and not named and not packages:
        return here

    def likeness(project: Project) -> int:
        found = [(project.read(scope.file), scope.source_hash or "") for scope in sample]
        return sum(1 + has_hash(data, source_hash) for data, source_hash in found if data is not None)

    return with_config_of(report.run, max(projects, key=likeness) if len(projects) > 1 else projects[0])


def with_config_of(run: Run, project: Project) -> Project:
    """A config is code that `run` and `verify` execute, so a report may not name just any script."""
    config = run.config_file or ""
    return Project(project.root, config) if looks_like_config(config) and project.read(config) is not None else project
