"""Reading and decoding users' JSON, with errors that say where the fault is."""

import io
import json
import mmap
import os
import re
import sys
from contextlib import suppress
from pathlib import Path

import msgspec

from py_reporter.errors import InputError
from py_reporter.system.text import one_line

DECODE_ERRORS = (msgspec.MsgspecError, UnicodeDecodeError, RecursionError)
STANDARD_STREAM = Path("-")
MAX_INPUT_BYTES = 4 << 30


# Escaped backslashes and whole pairs are matched only so that they are stepped over.
_SURROGATE_ESCAPE = re.compile(rb"\\\\|\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|\\ud[89a-f][0-9a-f]{2}", re.IGNORECASE)
_SURROGATE_HINT = re.compile(rb"\\u[dD][89a-fA-F]")


def read_json_bytes(path: Path) -> bytes:
    """The JSON or JSON Lines in a file (or on stdin) as plain UTF-8, however it was saved."""
    try:
        if path == STANDARD_STREAM:
            data = _read_stdin()
        else:
            _refuse_if_huge(path, path.stat().st_size)
            data = path.read_bytes()
        return as_utf8(data)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}. Check the path.") from error
    except MemoryError as error:
        raise InputError(f"{path} does not fit in memory. Allow more, or split the run in shards.") from error
    except UnicodeError as error:
        raise InputError(f"{path} is cut short or is not Unicode text. Save it as UTF-8.") from error


def _read_stdin() -> bytes:
    """In pieces, since one read up to the limit would reserve that much memory."""
    data = io.BytesIO()
    while piece := sys.stdin.buffer.read(1 << 20):
        data.write(piece)
        _refuse_if_huge(STANDARD_STREAM, data.tell())
    return data.getvalue()


def map_json_bytes(path: Path) -> bytes | mmap.mmap:
    """As `read_json_bytes`, but UTF-8 is mapped as it is, so that it need not all stay in memory."""
    if (
        path != STANDARD_STREAM
        and os.access(path, os.R_OK)
        and path.is_file()
        and 0 < path.stat().st_size < MAX_INPUT_BYTES
    ):
        with suppress(OSError), path.open("rb") as stream:  # Reading it will say what is wrong.
            mapped = mmap.mmap(stream.fileno(), 0, access=mmap.ACCESS_READ)
            if json.detect_encoding(mapped[:4]) == "utf-8":
                return mapped
    return read_json_bytes(path)


def release_pages(data: bytes | mmap.mmap) -> None:
    """Give back the memory of a mapped file. What is used again is read again."""
    if isinstance(data, mmap.mmap) and hasattr(data, "madvise"):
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


def decode[T](data: bytes | mmap.mmap | msgspec.Raw, shape: type[T], place: str, cure: str) -> T:
    try:
        return msgspec.json.decode(data, type=shape)
    except DECODE_ERRORS as error:
        # Half an emoji is rare, and looking for it beforehand would cost a tenth of a conversion.
        if (mended := well_formed(whole := bytes(data))) != whole:
            return decode(mended, shape, place, cure)
        raise InputError(f"{place}: {describe(error, data)}. {cure}") from error


def fault_offset(error: Exception) -> int | None:
    found = re.search(r"\(byte (\d+)\)$", str(error))
    return int(found[1]) if found else None


def is_cut_short(error: Exception) -> bool:
    return "truncated" in str(error)


def describe(error: Exception, data: bytes | mmap.mmap | msgspec.Raw) -> str:
    if isinstance(error, RecursionError):
        return "nested too deeply"
    if isinstance(error, UnicodeDecodeError):
        return "not UTF-8 or UTF-16 text"
    if is_cut_short(error):
        return f"cut short after {len(data)} bytes"
    offset = fault_offset(error)
    if offset is None:
        return one_line(str(error), 200)
    before = bytes(memoryview(data)[:offset])
    line, column = before.count(b"\n") + 1, offset - before.rfind(b"\n")
    return f"not JSON at line {line}, column {column}"
