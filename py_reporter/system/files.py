"""Replacing files without ever leaving half of one, and the locks that guard them."""

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

lazy from filelock import BaseFileLock, FileLock

from py_reporter.errors import InputError, NotMeasuredError

PathName = str | os.PathLike[str]
WORK_FOLDER = ".stryker-agent-reporter"


def write_atomically(path: Path, chunks: Iterable[bytes], staging: Path | None = None) -> None:
    """Replace `path`, so that a reader sees the old content or the new, whenever we are killed."""
    try:
        if path.is_char_device() or path.is_fifo():
            with path.open("wb") as stream:
                stream.writelines(chunks)
            return
        target = path.resolve()
        target.parent.mkdir(parents=True, exist_ok=True)
        draft = (staging or target.parent) / f".{target.name}.{os.getpid()}.tmp"
        try:
            with draft.open("wb") as stream:
                stream.writelines(chunks)
            if target.is_file():
                draft.chmod(target.stat().st_mode)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise InputError(f"cannot write {path}: {error.strerror}. Check the path and free space.") from error


def work_folder(beside: Path) -> Path:
    """A folder next to a file, for its locks and drafts. It hides itself from git."""
    folder = beside.resolve().parent / WORK_FOLDER
    if not (folder / ".gitignore").is_file():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    return folder


def lock_for(path: Path) -> BaseFileLock:
    """The lock that guards a file. The system frees it when its holder dies."""
    return FileLock(work_folder(path) / f"{path.name}.lock")


@contextmanager
def locked(path: Path, seconds: float = 300) -> Iterator[None]:
    try:
        held = lock_for(path).acquire(timeout=seconds)
    except TimeoutError as error:
        raise NotMeasuredError(f"another process is writing {path}. Wait for it to end.") from error
    with held:
        yield


def with_lines(content: bytes, lines: Iterable[str]) -> bytes:
    """A line-based file with the lines added that it lacks, in its own line ends."""
    line_end = b"\r\n" if b"\r\n" in content else b"\n"
    missing = [line for line in map(str.encode, lines) if line not in content.splitlines()]
    separator = line_end if missing and content and not content.endswith(b"\n") else b""
    return content + separator + b"".join(line + line_end for line in missing)
