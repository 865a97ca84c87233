"""What changed in a project since a merge base, line by line."""

import os
import posixpath
import re
import sys
from bisect import bisect_right
from collections.abc import Collection, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
lazy import tempfile

from msgspec import Struct
lazy from unidiff.patch import PatchSet

from py_reporter.model import LineRange
from py_reporter.project.config_files import runner_configs, stryker_configs
from py_reporter.project.project import ACCEPTED_FILE, Project
from py_reporter.project.work_tree import Differences
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.system import git

EVERY_LINE = [LineRange(1, sys.maxsize)]


class Shift(NamedTuple):
    """How far the lines after a hunk have moved."""

    from_line: int
    to_old_number: int


class DisableComment(NamedTuple):
    """A `Stryker disable` comment."""

    line: int
    next_line_only: bool


class FileChange(Struct, dict=True):
    """A file that differs from the merge base. Lines are numbered as git numbers them."""

    new: bytes
    old_file: str | None = None
    spans: list[LineRange] = []
    shifts: list[Shift] = []

    def touches(self, first: int, last: int) -> bool:
        index = bisect_right(self.spans, (last, sys.maxsize))
        return index > 0 and self.spans[index - 1].last >= first

    def old_line(self, line: int) -> int:
        """The number that a line had, or 0 if it is a changed one."""
        index = bisect_right(self.shifts, (line, sys.maxsize))
        return 0 if self.touches(line, line) else line + (self.shifts[index - 1].to_old_number if index else 0)

    @cached_property
    def added_disable_comments(self) -> list[DisableComment]:
        return [
            DisableComment(number, b"next-line" in line)
            for number, line in enumerate(self.new.split(b"\n"), 1)
            if b"Stryker disable" in line and self.touches(number, number)
        ]


class Changes(Struct, dict=True):
    """The files that differ from the merge base, by their paths in the project."""

    ref: str
    files: dict[str, FileChange] = {}
    deleted: set[str] = set()
    old_contents: dict[str, bytes] = {}  # By the names that the files had then.
    absent_files: list[str] = []  # These two changed, but the checkout does not show how.
    absent_submodules: list[str] = []
    merge_base: str = ""

    @cached_property
    def renamed(self) -> dict[str, str]:
        return {c.old_file: file for file, c in self.files.items() if c.old_file and c.old_file != file}

    def affects(self, file: str) -> bool:
        return file in self.files or file in self.deleted or file in self.renamed


def changes_since(project: Project, ref: str, known: Collection[str] = ()) -> Changes:
    """Committed, staged, unstaged and untracked changes to scripts, configs, and files like the `known` ones."""
    configs = (*stryker_configs(project), *runner_configs(project.config))
    like_known = {posixpath.splitext(file)[1] or file for file in known}
    suffixes = (*SCRIPT_SUFFIXES, ACCEPTED_FILE, *like_known, *(c for c in configs if not c.endswith(SCRIPT_SUFFIXES)))
    base = git.merge_base(project.root, ref)
    found = Differences(project, base, suffixes, configs)
    files = {file: FileChange(data, spans=EVERY_LINE) for file, data in found.new.items()}
    changes = Changes(ref, files, found.deleted, found.old, found.absent_files, found.absent_submodules, base)
    if changes.old_contents:
        _find_changed_lines(changes)
    return changes


def _find_changed_lines(changes: Changes) -> None:
    """Fill in the changed lines and the old name of each file that has an old version."""
    old = changes.old_contents
    any_gone = any(file not in changes.files for file in old)
    new = {file: change.new for file, change in changes.files.items() if file in old or any_gone}
    names = list({**old, **new})
    for file in old.keys() & new.keys():
        changes.files[file] = FileChange(new[file], file)
    for patched in PatchSet(_diff(old, new, names), metadata_only=True):
        if "/dev/null" in (patched.source_file, patched.target_file):
            continue
        before, after = (names[int(name.split("/")[2])] for name in (patched.source_file, patched.target_file))
        change = changes.files[after] = FileChange(new[after], before)
        changes.deleted.discard(before)
        for hunk in patched:
            # An empty side of a hunk is numbered by the line before it.
            new_end = hunk.target_start + (hunk.target_length or 1)
            old_end = hunk.source_start + (hunk.source_length or 1)
            change.shifts.append(Shift(new_end, old_end - new_end))
            if hunk.target_length:
                change.spans.append(LineRange(hunk.target_start, new_end - 1))


def _diff(old: Mapping[str, bytes], new: Mapping[str, bytes], names: list[str]) -> str:
    """A diff in which each file goes by its index in `names`, since such a name needs no quoting."""
    numbers = {file: number for number, file in enumerate(names)}
    with tempfile.TemporaryDirectory() as folder:
        for side, files in (("a", old), ("b", new)):
            os.mkdir(f"{folder}/{side}")
            for file, data in files.items():
                path = Path(f"{folder}/{side}/{numbers[file]}")
                if file not in old or file not in new:  # Git tells renamed files that are equal apart by name.
                    path.mkdir()
                    path /= re.sub(r"[^\w.]", "_", posixpath.basename(file), flags=re.ASCII)
                path.write_bytes(data if data.endswith(b"\n") else data + b"\n")
        return git.diff_of_folders(Path(folder), "a", "b")
