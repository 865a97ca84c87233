"""Whether the files on disk are those that the gate is asked about."""

import os
from collections.abc import Iterator, Sequence

from py_reporter.gating.verdict import Doubt
from py_reporter.project.changes import Changes
from py_reporter.project.config_files import MANIFEST, stryker_configs
from py_reporter.project.project import CONFIG_NAMES, Project
from py_reporter.project.test_names import looks_like_test
from py_reporter.project.unselectable import go_to, no_file_selected, packages_in
from py_reporter.report.report import Report
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.system import git
from py_reporter.system.ci_event import head_to_judge
from py_reporter.system.text import one_line, readable
from py_reporter.tracking.to_mutate import ToMutate

_FILL_IN = "git sparse-checkout disable"


def require_files(report: Report, project: Project, to_mutate: ToMutate) -> None:
    """With nothing to mutate, every change would pass."""
    if not to_mutate.is_known or not all(map(to_mutate.has_dropped, {*report.scopes, *report.mutants_by_file})):
        return
    has_checkout = project.config_file or (project.root / MANIFEST).is_file() or packages_in(project, CONFIG_NAMES)
    if has_checkout and not to_mutate.files:
        raise no_file_selected(project, to_mutate.patterns)


def gone_files(report: Report, project: Project, to_mutate: ToMutate) -> list[str]:
    """The report's files that the checkout lacks. With no checkout, the report is judged from its lines."""
    unseen = report.scopes.keys() - set(to_mutate.files)
    gone = sorted(file for file in unseen if not os.path.lexists(f"{project.root}/{file}"))
    return gone if to_mutate.is_known and (to_mutate.files or len(gone) < len(report.scopes)) else []


def absent_sources(project: Project, to_mutate: ToMutate) -> Iterator[Doubt]:
    """A sparse checkout with some of the sources would pass for the whole project."""
    if to_mutate.files and project.git_root and git.may_be_sparse(project.git_root):
        skipped = git.start_listing(project.root, SCRIPT_SUFFIXES)().skipped
        for file in sorted(filter(to_mutate.select, skipped.keys() - set(to_mutate.files))):
            yield Doubt("unmeasured", file, "this sparse checkout lacks it", _FILL_IN)


def wrong_commit(project: Project) -> Iterator[Doubt]:
    """By default a `pull_request_target` job checks out the base branch, where nothing has changed."""
    head = head_to_judge(project.git_root) if project.git_root else None
    if head and not git.head_contains(project.root, head):
        reason = f"the pull request's last commit, {one_line(head, 64)}, is not in this checkout"
        yield Doubt("unmeasured", "", reason, "run the job on `pull_request`, and check out its default ref")


def absent_changes(project: Project, changes: Changes, to_mutate: ToMutate) -> Iterator[Doubt]:
    for file in changes.absent_files:
        if to_mutate.select(file) or looks_like_test(file) or file in stryker_configs(project):
            reason = "it changed, but this sparse checkout lacks it"
            yield Doubt("unmeasured", readable(file), reason, _FILL_IN)
    for folder in filter(to_mutate.may_select_in, changes.absent_submodules):
        reason = "this submodule changed, but its new commit is not checked out"
        yield Doubt("unmeasured", readable(folder), reason, "git submodule update --init --recursive")


def other_projects(project: Project, outside_mutate: Sequence[str]) -> Iterator[Doubt]:
    """The root of a monorepo, with no config of its own, cannot speak for its packages."""
    if project.config_file is None and outside_mutate:
        packages = packages_in(project, CONFIG_NAMES)
        if changed := [each for each in packages if any(file.startswith(f"{each}/") for file in outside_mutate)]:
            reason = "this folder has no Stryker config, and packages that have one changed"
            yield Doubt("unmeasured", "", reason, f"run and gate {go_to(changed)}")
