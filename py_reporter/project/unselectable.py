"""The errors for a `mutate` that leaves a run nothing to read."""

import posixpath
from collections.abc import Iterable, Sequence

from py_reporter.errors import InputError
from py_reporter.project.project import CONFIG_NAMES, Project
from py_reporter.project.tree import Tree
from py_reporter.system.text import one_line, readable


def packages_in(project: Project, marks: Sequence[str]) -> list[str]:
    """The folders below the project that hold a file with one of these names."""
    places = map(posixpath.split, Tree(project.config).files)
    return sorted({folder for folder, name in places if folder and name in marks})


def go_to(packages: Iterable[str]) -> str:
    return f"in each package's own folder: {one_line(readable(', '.join(packages)), 500)}"


def no_file_selected(project: Project, patterns: Sequence[str]) -> InputError:
    cause = f"`mutate` selects no file: {one_line(', '.join(patterns), 500) or 'it is empty'}."
    if project.config_file:
        return InputError(f"{cause} Mend `mutate` or `ignorePatterns` in {project.config_file}.")
    if packages := packages_in(project, CONFIG_NAMES) or packages_in(project, ["package.json"]):
        return InputError(f"{cause} This folder has no Stryker config. Run the command {go_to(packages)}.")
    return InputError(f"{cause} That is Stryker's default. Name your sources under `mutate` in stryker.config.json.")


def require_utf8_name(file: str) -> None:
    if readable(file) != file:
        raise InputError(f"Stryker cannot open {readable(file)}, whose name is not UTF-8. Rename it.")
