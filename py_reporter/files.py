"""Reading users' JSON files, and replacing files without ever leaving half of one."""

import json
import mmap
import os
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from py_reporter.errors import InputError, NotMeasuredError

if TYPE_CHECKING:
    from filelock import BaseFileLock

STANDARD_STREAM = Path("-")
MAX_INPUT_BYTES = 4 << 30
WORK_FOLDER = ".stryker-agent-reporter"

# Escaped backslashes and whole pairs are matched only so that they are stepped over.
_SURROGATE_ESCAPE = re.compile(rb"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
_SURROGATE_HINT = re.compile(rb"\\u[dD][89a-fA-F]")


def read_json_bytes(path: Path) -> bytes:
    """The JSON or JSON Lines in a file (or on stdin) as plain UTF-8, however it was saved."""
    try:
        if path == STANDARD_STREAM:
            data = sys.stdin.buffer.read(MAX_INPUT_BYTES + 1)
            _refuse_if_huge(path, len(data))
        else:
            _refuse_if_huge(path, path.stat().st_size)
            data = path.read_bytes()
        return as_utf8(data)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is cut short or is not Unicode text. Save it as UTF-8.") from error


def map_json_bytes(path: Path) -> bytes | mmap.mmap:
    """As `read_json_bytes`, but UTF-8 is mapped as it is, so that it need not all stay in memory."""
    if (
        path != STANDARD_STREAM
        and os.access(path, os.R_OK)
        and path.is_file()
        and 0 < path.stat().st_size < MAX_INPUT_BYTES
    ):
        with path.open("rb") as stream:
            mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
        if json.detect_encoding(mapped[:4]) == "utf-8":
            return mapped
    return read_json_bytes(path)


def release_pages(data: bytes | mmap.mmap) -> None:
    """Give back the memory of a mapped file. What is used again is read again."""
    if isinstance(data, mmap.mmap) and hasattr(mmap, "MADV_DONTNEED"):
        data.madvise(mmap.MADV_DONTNEED)


def as_utf8(data: bytes) -> bytes:
    encoding = json.detect_encoding(data)
    return well_formed(data if encoding == "utf-8" else data.decode(encoding).encode())


def _refuse_if_huge(path: Path, size: int) -> None:
    if size > MAX_INPUT_BYTES:
        raise InputError(f"{path} is over the limit of {MAX_INPUT_BYTES >> 30} GiB. Split the run in shards.")


def well_formed(data: bytes) -> bytes:
    """JSON with each half of an emoji made U+FFFD, since strict parsers refuse a lone surrogate."""
    if not _SURROGATE_HINT.search(data):
        return data
    return _SURROGATE_ESCAPE.sub(lambda found: rb"\ufffd" if len(found[0]) == 6 else found[0], data)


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


def lock_for(path: Path) -> "BaseFileLock":
    """The lock that guards a file. The system frees it when its holder dies."""
    from filelock import FileLock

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
