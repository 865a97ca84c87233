"""What changed since a merge base. All use of git is here.

Git only lists files and hands out their old contents. The lines are compared by a git that sees no
repository and no config, so that no setting, attribute or variable of the user's can change the answer.
"""

import hashlib
import os
import posixpath
import re
import subprocess
import sys
from bisect import bisect_right
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from py_reporter.errors import InputError
from py_reporter.project import Project

Span = tuple[int, int]
EVERY_LINE = [(1, sys.maxsize)]
# These only say where the repository's data is, or that it may be trusted.
_HARMLESS_VARIABLES = ("GIT_CONFIG", "GIT_EXEC_PATH", "GIT_ALTERNATE_OBJECT", "GIT_OBJECT_DIRECTORY")
_FETCH_MORE = "Run `git fetch --unshallow`; with actions/checkout, set `fetch-depth: 0`."


@dataclass
class FileChange:
    """A file that differs from the merge base. Lines are numbered as git numbers them."""

    new: bytes
    old_file: str | None = None
    spans: list[Span] = field(default_factory=list)
    shifts: list[tuple[int, int]] = field(default_factory=list)  # From this line on, add this for the old number.

    def touches(self, first: int, last: int) -> bool:
        index = bisect_right(self.spans, (last, sys.maxsize))
        return index > 0 and self.spans[index - 1][1] >= first

    def old_line(self, line: int) -> int:
        """The number that a line had, or 0 if it is a changed one."""
        index = bisect_right(self.shifts, (line, sys.maxsize))
        return 0 if self.touches(line, line) else line + (self.shifts[index - 1][1] if index else 0)

    @cached_property
    def added_disable_comments(self) -> list[tuple[int, bool]]:
        """The line of each new `Stryker disable`, and whether it is for the next line only."""
        lines = enumerate(self.new.split(b"\n"), 1)
        return [(n, b"next-line" in line) for n, line in lines if b"Stryker disable" in line and self.touches(n, n)]


@dataclass
class Changes:
    """Paths are relative to the project."""

    ref: str
    files: dict[str, FileChange] = field(default_factory=dict)
    deleted: set[str] = field(default_factory=set)
    old_contents: dict[str, bytes] = field(default_factory=dict)  # By the names that the files had then.

    @cached_property
    def renamed(self) -> dict[str, str]:
        return {c.old_file: file for file, c in self.files.items() if c.old_file and c.old_file != file}

    def affects(self, file: str) -> bool:
        return file in self.files or file in self.deleted or file in self.renamed


def _start(folder: Path, *arguments: str, isolated: bool = False) -> "subprocess.Popen[bytes]":
    variables = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith("GIT_") or (name.startswith(_HARMLESS_VARIABLES) and not isolated)
    }
    if isolated:
        variables |= {"GIT_DIR": os.devnull, "GIT_CONFIG_GLOBAL": os.devnull}
        variables |= {"GIT_CONFIG_NOSYSTEM": "1", "GIT_ATTR_NOSYSTEM": "1"}
    settings = ("core.fsmonitor=false", "core.ignoreCase=false", f"core.attributesFile={os.devnull}")
    command = ["git", "--no-replace-objects", *(word for each in settings for word in ("-c", each)), *arguments]
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(command, cwd=folder, env=variables, stdin=pipe, stdout=pipe, stderr=pipe)
    except FileNotFoundError as error:
        raise InputError("git is not on PATH. Install it, or leave out --since.") from error


def _output(process: "subprocess.Popen[bytes]", given: bytes = b"", fine: Collection[int] = (0,)) -> bytes:
    output, complaint = process.communicate(given)
    if process.returncode not in fine:
        raise InputError(f"git failed: {complaint.decode(errors='replace').strip()[:300]}")
    return output


def history_problem(folder: Path) -> str | None:
    """Why `--since` cannot be relied on here, with the cure."""
    try:
        shallow = _output(_start(folder, "rev-parse", "--is-shallow-repository")).strip() == b"true"
    except InputError as error:
        return f"{str(error).splitlines()[0].rstrip('.')}. --since needs a git repository."
    return f"this clone is shallow. {_FETCH_MORE}" if shallow else None


def _merge_base(folder: Path, ref: str) -> str:
    if not ref.strip() or ref.startswith("-"):
        raise InputError(f"--since needs a branch or commit, not {ref!r}. Is a variable unset?")
    try:
        return _output(_start(folder, "merge-base", ref, "HEAD")).decode().strip()
    except InputError as error:
        cure = history_problem(folder) or "Check the name, or fetch it: `git fetch origin`."
        raise InputError(f"cannot find a merge base of {ref!r} and HEAD: {cure}") from error


def _old_files(top: Path, base: str, suffixes: tuple[str, ...]) -> tuple[dict[str, str], list[str]]:
    """The id of each file that matters at a commit, and the submodules."""
    blobs, submodules = {}, []
    for entry in os.fsdecode(_output(_start(top, "ls-tree", "-r", "-z", base))).split("\0")[:-1]:
        if entry.endswith(suffixes) or entry.startswith("160000"):
            description, _, path = entry.partition("\t")
            if entry.startswith("160000"):
                submodules.append(path + "/")
            else:
                blobs[path] = description.rpartition(" ")[2]
    return blobs, submodules


def _blob_id(data: bytes, like: str) -> str:
    digest = hashlib.sha256 if len(like) == 64 else hashlib.sha1
    return digest(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def _contents(top: Path, ids: list[str]) -> Iterator[bytes]:
    output = _output(_start(top, "cat-file", "--batch"), "\n".join(ids).encode()) if ids else b""
    position = 0
    for _ in ids:
        start = output.index(b"\n", position) + 1
        size = output[position:start].split()[-1]
        if not size.isdigit():
            raise InputError(f"git lacks a file of the merge base. {_FETCH_MORE}")
        position = start + int(size) + 1
        yield _with_lf(output[start : position - 1])


def _with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


def changes_since(project: Project, ref: str, suffixes: tuple[str, ...], known: Collection[str] = ()) -> Changes:
    """Committed, staged, unstaged and untracked changes to the files with these suffixes.

    A `known` file inside a submodule counts as wholly changed, since this repository cannot tell.
    """
    base = _merge_base(project.root, ref)
    top = project.git_root or project.root
    prefix = "" if top == project.root else f"{project.path_in_repository}/"
    # Only the repository's own .gitignore files may hide an untracked file.
    listing = _start(
        project.root,
        "ls-files",
        "-z",
        "-co",
        "--exclude-per-directory=.gitignore",
        "-x",
        "node_modules",
        "-x",
        ".stryker-tmp",
    )
    blobs, submodules = _old_files(top, base, suffixes)
    listed = {file for file in os.fsdecode(_output(listing)).split("\0") if file.endswith(suffixes)}
    listed.update(path.removeprefix(prefix) for path in blobs if path.startswith(prefix))
    listed.update(file for file in known if (prefix + file).startswith(tuple(submodules)))

    changes = Changes(ref)
    for file in sorted(listed):
        data, old_id = project.read(file), blobs.get(prefix + file)
        if data is None:
            changes.deleted.update([file] if old_id else [])
        elif not old_id or old_id not in (_blob_id(data, old_id), b"\r" in data and _blob_id(_with_lf(data), old_id)):
            changes.files[file] = FileChange(_with_lf(data), spans=EVERY_LINE)
    old_paths = [prefix + file for file in changes.files if prefix + file in blobs]
    if len(old_paths) < len(changes.files):  # A new file may be an old one, renamed or moved into the project.
        old_paths += [prefix + file for file in sorted(changes.deleted)]
        old_paths += [path for path in blobs if not path.startswith(prefix) and not os.path.lexists(top / path)]
    contents = _contents(top, [blobs[path] for path in old_paths])
    names = (posixpath.relpath(f"/{path}", f"/{prefix}") for path in old_paths)
    changes.old_contents = dict(zip(names, contents, strict=True))
    _compare(changes, changes.old_contents)
    return changes


def _compare(changes: Changes, old: Mapping[str, bytes]) -> None:
    """Fill in the changed lines and the old name of each file that has an old version."""
    if not old:
        return
    import tempfile

    from unidiff.patch import PatchSet

    any_gone = any(file not in changes.files for file in old)
    new = {file: change.new for file, change in changes.files.items() if file in old or any_gone}
    names = list({**old, **new})
    numbers = {file: number for number, file in enumerate(names)}
    with tempfile.TemporaryDirectory() as folder:
        for side, files in (("a", old), ("b", new)):
            os.mkdir(f"{folder}/{side}")
            for file, data in files.items():
                # Plain names need no quoting. Git tells equal files apart by their last part.
                last_part = (
                    ""
                    if file in old and file in new
                    else "/" + re.sub(r"[^\w.]", "_", posixpath.basename(file), flags=re.ASCII)
                )
                path = Path(f"{folder}/{side}/{numbers[file]}{last_part}")
                path.parent.mkdir(exist_ok=True)
                path.write_bytes(data if data.endswith(b"\n") else data + b"\n")
        options = ("--no-index", "--text", "-U0", "-M", "-l0", "--irreversible-delete")
        diff = _output(_start(Path(folder), "diff", *options, "a", "b", isolated=True), fine=(0, 1))
    for file in old.keys() & new.keys():
        changes.files[file] = FileChange(new[file], file)
    for patched in PatchSet(diff.decode(errors="surrogateescape"), metadata_only=True):
        if "/dev/null" not in (patched.source_file, patched.target_file):
            before, after = (names[int(name.split("/")[2])] for name in (patched.source_file, patched.target_file))
            spans = [(h.target_start, h.target_start + h.target_length - 1) for h in patched if h.target_length]
            # An empty side of a hunk is numbered by the line before it.
            ends = [(h.target_start + (h.target_length or 1), h.source_start + (h.source_length or 1)) for h in patched]
            shifts = [(new_end, old_end - new_end) for new_end, old_end in ends]
            changes.files[after] = FileChange(new[after], before, spans, shifts)
            changes.deleted.discard(before)
