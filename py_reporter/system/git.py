"""All use of git.

Git only lists files and hands out their old contents. The lines are compared by a git that sees no
repository and no config, so that no setting, attribute or variable of the user's can change the answer.
"""

import hashlib
import os
import subprocess
from collections.abc import Callable, Collection, Iterator, Sequence
from pathlib import Path
from typing import NamedTuple
lazy import shutil

from py_reporter.errors import InputError

# These only say where the repository's data is, or that it may be trusted.
_HARMLESS_VARIABLES = ("GIT_CONFIG", "GIT_EXEC_PATH", "GIT_ALTERNATE_OBJECT", "GIT_OBJECT_DIRECTORY")
_SUBMODULE_MODE = "160000"
_LINK_MODE = "120000"
_FETCH_MORE = "Run `git fetch --unshallow`; with actions/checkout, set `fetch-depth: 0`."


class _UntrustedError(InputError):
    """Git's refusal of a repository that another user owns, as is usual in a container."""

    def __init__(self, complaint: bytes) -> None:
        folder = os.fsdecode(complaint.rpartition(b"safe.directory")[2]).strip()
        super().__init__(
            "git refuses this repository, because another user owns it."
            f" If you trust it, run `git config --global --add safe.directory {folder}`."
        )


def _start(folder: Path, *arguments: str, isolated: bool = False) -> subprocess.Popen[bytes]:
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


def _output(process: subprocess.Popen[bytes], given: bytes = b"", fine: Collection[int] = (0,)) -> bytes:
    output, complaint = process.communicate(given)
    if process.returncode not in fine:
        if b"safe.directory" in complaint:  # The setting's name is the same in every language.
            raise _UntrustedError(complaint)
        raise InputError(f"git failed: {complaint.decode(errors='replace').strip()[:300]}")
    return output


def history_problem(folder: Path) -> str | None:
    """Why `--since` cannot be relied on here, with the cure."""
    try:
        shallow = _output(_start(folder, "rev-parse", "--is-shallow-repository")).strip() == b"true"
    except _UntrustedError as error:
        return str(error)
    except InputError as error:
        return f"{str(error).splitlines()[0].rstrip('.')}. --since needs a git repository."
    if not _output(_start(folder, "rev-parse", "--quiet", "--verify", "HEAD"), fine=(0, 1)):
        return "HEAD has no commit yet. Commit first, or leave out --since."
    return f"this clone is shallow. {_FETCH_MORE}" if shallow else None


def merge_base(folder: Path, ref: str) -> str:
    if not ref.strip() or ref.startswith("-"):
        raise InputError(f"--since needs a branch or commit, not {ref!r}. Is a variable unset?")
    try:
        return _output(_start(folder, "merge-base", ref, "HEAD")).decode().strip()
    except InputError as error:
        cure = history_problem(folder) or "Check the name, or fetch it: `git fetch origin`."
        raise InputError(f"cannot find a merge base of {ref!r} and HEAD: {cure}") from error


def head_contains(folder: Path, commit: str) -> bool:
    """Whether a commit is HEAD or leads to it. A shallow clone still names the parents that it lacks."""
    if not _output(_start(folder, "rev-parse", "--quiet", "--verify", "HEAD"), fine=(0, 1)):
        return False
    header = _output(_start(folder, "cat-file", "commit", "HEAD")).partition(b"\n\n")[0]
    if f"parent {commit}".encode() in header.split(b"\n"):
        return True
    process = _start(folder, "merge-base", "--is-ancestor", "--", commit, "HEAD")
    process.communicate()
    return process.returncode == 0


def _blob_id(data: bytes, like: str) -> str:
    digest = hashlib.sha256 if len(like) == 64 else hashlib.sha1
    return digest(b"blob %d\0%b" % (len(data), data), usedforsecurity=False).hexdigest()


def blob_contents(top: Path, ids: list[str]) -> Iterator[bytes]:
    output = _output(_start(top, "cat-file", "--batch"), "\n".join(ids).encode()) if ids else b""
    position = 0
    for _ in ids:
        start = output.index(b"\n", position) + 1
        size = output[position:start].split()[-1]
        if not size.isdigit():
            raise InputError(f"git lacks a file of the merge base. {_FETCH_MORE}")
        position = start + int(size) + 1
        yield with_lf(output[start : position - 1])


def with_lf(data: bytes) -> bytes:
    return data.replace(b"\r\n", b"\n")


class Commit(NamedTuple):
    """The files of a commit that matter to us, by their paths from the repository's root."""

    blobs: dict[str, str]  # The id of each.
    links: set[str]
    submodules: dict[str, str]  # The commit of each.


def files_at(top: Path, commit: str, suffixes: tuple[str, ...]) -> Commit:
    found = Commit({}, set(), {})
    for entry in os.fsdecode(_output(_start(top, "ls-tree", "-r", "-z", commit))).split("\0")[:-1]:
        is_submodule = entry.startswith(_SUBMODULE_MODE)
        if is_submodule or entry.endswith(suffixes):
            description, _, path = entry.partition("\t")
            (found.submodules if is_submodule else found.blobs)[path] = description.rpartition(" ")[2]
            if entry.startswith(_LINK_MODE):
                found.links.add(path)
    return found


class Listing(NamedTuple):
    """The tracked and untracked files of a folder that matter to us."""

    files: set[str]
    skipped: dict[str, str]  # Those that git does not look for on disk, as in a sparse checkout, with their ids.
    submodules: dict[str, str | None]  # The commit of each. An untracked repository has none.


def start_listing(folder: Path, suffixes: tuple[str, ...]) -> Callable[[], Listing]:
    """Only the repository's own .gitignore files may hide a file."""
    hidden = ("--exclude-per-directory=.gitignore", "-x", "node_modules", "-x", ".stryker-tmp")
    process = _start(folder, "ls-files", "-z", "-co", "-t", "--stage", *hidden)

    def finish() -> Listing:
        found = Listing(set(), {}, {})
        for entry in os.fsdecode(_output(process)).split("\0")[:-1]:
            if entry.startswith("?"):
                if entry.endswith("/"):
                    found.submodules[entry[2:-1]] = None
                elif entry.endswith(suffixes):
                    found.files.add(entry[2:])
            elif entry.startswith(_SUBMODULE_MODE, 2) or entry.endswith(suffixes):
                description, _, path = entry.partition("\t")
                tag, mode, object_id, _ = description.split()
                if mode == _SUBMODULE_MODE:
                    found.submodules[path] = object_id
                    continue
                found.files.add(path)
                if tag == "S":
                    found.skipped[path] = object_id
        return found

    return finish


def filtered(top: Path, paths: Sequence[str]) -> list[str]:
    """Those of the paths that git rewrites on checkout or commit, beyond their line ends."""
    if not paths:
        return []
    process = _start(top, "check-attr", "-z", "--stdin", "filter", "ident", "working-tree-encoding")
    words = os.fsdecode(_output(process, os.fsencode("\0".join(paths)))).split("\0")
    values = zip(words[::3], words[2::3], strict=False)
    return list(dict.fromkeys(path for path, value in values if value not in ("unspecified", "unset")))


def ids_if_added(top: Path, paths: Sequence[str]) -> list[str]:
    """The ids that files would have after their filters."""
    return _output(_start(top, "hash-object", "--", *paths)).decode().split() if paths else []


def as_checked_out(top: Path, path: str, blob: str) -> bytes:
    return with_lf(_output(_start(top, "cat-file", "--filters", f"--path={path}", blob)))


def is_blob(data: bytes, blob: str) -> bool:
    """Whether a file has this id, give or take its line ends."""
    return _blob_id(data, blob) == blob or (b"\r" in data and _blob_id(with_lf(data), blob) == blob)


def diff_of_folders(parent: Path, old: str, new: str) -> str:
    options = ("--no-index", "--text", "-U0", "-M", "-l0", "--irreversible-delete")
    diff = _output(_start(parent, "diff", *options, old, new, isolated=True), fine=(0, 1))
    return diff.decode(errors="surrogateescape")


def earlier_versions(folder: Path, file: str, limit: int) -> list[bytes]:
    """A file as the last commits that changed it left it, newest first. Empty outside a repository."""
    try:
        log = _start(folder, "log", f"-{limit}", "--format=%H", "--diff-filter=AM", "--", f":(literal){file}")
        return list(blob_contents(folder, [f"{commit}:./{file}" for commit in _output(log).decode().split()]))
    except InputError:
        return []


def ignored_paths(top: Path) -> set[str]:
    """What git ignores, with a wholly ignored folder as one path. Empty where git cannot tell."""
    try:
        listed = _output(_start(top, "ls-files", "-z", "-oi", "--exclude-standard", "--directory"))
    except InputError:
        return set()
    return {path.rstrip("/") for path in os.fsdecode(listed).split("\0")}


def _own_folder(top: Path) -> Path:
    """A linked work tree or a submodule names its real folder."""
    own = top / ".git"
    return top / own.read_text().removeprefix("gitdir:").strip() if own.is_file() else own


def may_be_sparse(top: Path) -> bool:
    return (_own_folder(top) / "info/sparse-checkout").exists()


def imitate_repository(top: Path, copy: Path) -> None:
    """Give a copy of a work tree a repository of its own, which only reads the objects of the real one."""
    own = _own_folder(top)
    common = own / (own / "commondir").read_text().strip() if (own / "commondir").is_file() else own
    new = copy / ".git"
    (new / "objects/info").mkdir(parents=True)
    (new / "objects/info/alternates").write_text(f"{(common / 'objects').resolve()}\n")
    parts = [common / name for name in ("config", "packed-refs", "shallow", "refs", "reftable", "info")]
    for part in (*parts, own / "HEAD", own / "index", *own.glob("sharedindex.*")):
        if part.is_dir():
            shutil.copytree(part, new / part.name)
        elif part.is_file():
            shutil.copyfile(part, new / part.name)
    with (new / "config").open("a") as config:
        config.write("\n[core]\n\tbare = false\n\tworktree = ..\n")
