"""What every command needs at the root of a workspace: its packages, their reports, and whose a key or a path is."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from py_reporter.commands.opening import Opened, opened, report_path
from py_reporter.errors import InputError, NotMeasuredError, ReporterError
from py_reporter.project.config import partial_path, previous_path
from py_reporter.project.globs import DEFAULT_MUTATE, MutatePatterns
from py_reporter.project.project import Project, stays_inside
from py_reporter.project.tree import Tree
from py_reporter.project.workspace import Workspace
from py_reporter.report.lines import encode
from py_reporter.report.lookup import find_mutant, no_such_key
from py_reporter.report.opening import open_report
from py_reporter.report.packages import joined, parts
from py_reporter.report.report import Report
from py_reporter.report.saving import save
from py_reporter.system.files import PathName
from py_reporter.system.resources import COMMAND


def is_root(here: Project) -> bool:
    """A folder with sources of its own where Stryker looks by default is one project, even without a config."""
    if not Workspace(here).packages:
        return False
    patterns = MutatePatterns(DEFAULT_MUTATE, here.root)
    return not any(map(patterns.select, Tree(here.config, patterns.may_select_in).files))


class Place(NamedTuple):
    """A package as it is seen from the root of its workspace."""

    path: str
    users: Sequence[Project]
    baseline_name: str = ""  # As it was typed there.


class Packages:
    """The packages of a workspace. Each keeps its own report, and the root has them joined."""

    def __init__(self, root: Project, named: Opened | None = None) -> None:
        """`named` is a joined report that is to stand for the packages' own."""
        self.root = root
        self.workspace = Workspace(root)
        self._named = named
        self.projects = self.workspace.packages
        if named and not self.workspace.members:  # Without a checkout, the report is judged from its lines.
            self.projects = {path: Project(root.root / path) for path in self._parts if stays_inside(path)}

    @classmethod
    def of(cls, found: Opened) -> Packages | None:
        return cls(found.project, found) if found.report.run.workspace and found.report.summary else None

    def place_of(self, path: str, baseline_name: str = "") -> Place:
        return Place(path, [self.projects[user] for user in self.workspace.users_of(path)], baseline_name)

    @cached_property
    def _parts(self) -> dict[str, Report]:
        if self._named:
            return parts(self._named.report)
        path = self.root.config.report
        return parts(open_report(path, self.root)) if path.is_file() else {}

    def _takes_joined(self, path: str) -> bool:
        """The joined report is the newer one after `merge`, or when it alone was kept from another job."""
        own, whole = self.projects[path].config.report, self.root.config.report
        if self._named or not whole.is_file():
            return self._named is not None
        if own.is_file():
            return own.stat().st_mtime_ns < whole.stat().st_mtime_ns and path in self._parts
        return not previous_path(own).exists()

    def opened(self, path: str, finished: bool = True) -> Opened | None:
        """None for a package that has no report."""
        project = self.projects[path]
        own = project.config.report
        if self._takes_joined(path):
            return Opened(self._parts[path], own, project, project) if path in self._parts else None
        has_run = own.exists() or previous_path(own).exists()
        return Opened(open_report(own, project, finished), own, project, project) if has_run else None

    def required(self, path: str) -> Opened:
        """Also of a run that has not finished."""
        found = self.opened(path, finished=False)
        if found is None:
            raise NotMeasuredError(f"there is no report yet. Run `{COMMAND} run --stale`.")
        return found

    def hand_out(self) -> None:
        """Before a command that updates the packages' own reports."""
        with suppress(ReporterError):  # A damaged joined report holds nothing that is not to be had again.
            for path in [path for path in self.projects if self._takes_joined(path) and path in self._parts]:
                own, data = self.projects[path].config.report, encode(self._parts[path].lines())
                if not own.is_file() or own.read_bytes() != data:
                    save(own, [data])

    def join(self, paths: Iterable[str]) -> Report:
        reports = {}
        for path in paths:
            with suppress(ReporterError):  # The gate then finds that package missing.
                reports[path] = open_report(self.projects[path].config.report, self.projects[path])
        whole = joined(reports, self.root.path_in_repository)
        save(self.root.config.report, [encode(whole.lines())])
        return whole

    @cached_property
    def _reports(self) -> dict[str, Report]:
        """As far as they can be read, also of a run that is going on."""
        reports: dict[str, Report] = {}
        for path, project in self.projects.items():
            try:
                found = self.opened(path, finished=False)
                reports |= {path: found.report} if found else {}
            except ReporterError:
                with suppress(ReporterError):
                    reports[path] = open_report(partial_path(project.config.report), project, finished=False)
        return reports

    @cached_property
    def key_counts(self) -> Counter[str]:
        """How many packages have each key."""
        scopes = (report.scopes.values() for report in self._reports.values())
        return Counter(key for each in scopes for key in {key for scope in each for key in scope.keys or ()})

    def owner_of(self, typed: str) -> tuple[str, str]:
        """The package of a `KEY` or a `PACKAGE:KEY`, and the key."""
        package, _, key = typed.rpartition(":")
        if package and self.root.file_named(package) not in self.projects:
            raise InputError(f"{package} is no package with a Stryker config. Write PACKAGE:KEY with its path.")
        if not self._reports:
            raise InputError(f"no package has a report yet. Run `{COMMAND} run`.")
        wanted = {path: r for path, r in self._reports.items() if not package or path == self.root.file_named(package)}
        owners = [path for path, report in wanted.items() if find_mutant(report, key)]
        if len(owners) > 1:
            raise InputError(
                f"several packages have the key {key!r}. Write {' or '.join(f'{o}:{key}' for o in owners)}."
            )
        if not owners:
            raise no_such_key(typed)
        return owners[0], key

    def keys_by_package(self, keys: Sequence[str]) -> dict[str, list[str]]:
        grouped = defaultdict(list)
        for package, key in map(self.owner_of, keys):
            grouped[package].append(key)
        return grouped

    def files_by_package(self, typed: Sequence[str]) -> Mapping[str, list[str]]:
        """A folder that holds packages stands for all of each. With no path, every package is there, with none."""
        grouped: dict[str, list[str]] = defaultdict(list) if typed else {path: [] for path in self.projects}
        for file in map(self.root.file_named, typed):
            inside = [path for path in self.projects if file == "." or Path(path).is_relative_to(file)]
            around = max((path for path in self.projects if file.startswith(f"{path}/")), key=len, default=None)
            if not inside and not around:
                raise InputError(f"{file} is in no package that has a Stryker config. Check --file.")
            for path in inside:
                grouped[path].append(".")
            if around and not inside:
                grouped[around].append(file.removeprefix(f"{around}/"))
        return grouped


def packages_or_report(here: Project, report: PathName | None, finished: bool = True) -> Packages | Opened:
    """What a command that reads a report is about."""
    if is_root(here) and report_path(here, report).resolve() == here.config.report.resolve():
        return Packages(here)
    found = opened(report, here.root, finished)
    return Packages.of(found) or found
