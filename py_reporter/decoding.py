"""Typed decoding of JSON, with errors that say where the fault is."""

import re
from mmap import mmap
from typing import TypeVar

import msgspec

from py_reporter.errors import InputError
from py_reporter.files import well_formed
from py_reporter.source.text import one_line

T = TypeVar("T")
DECODE_ERRORS = (msgspec.MsgspecError, UnicodeDecodeError, RecursionError)


def decode(data: bytes | mmap | msgspec.Raw, shape: type[T], place: str, cure: str) -> T:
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


def describe(error: Exception, data: bytes | mmap | msgspec.Raw) -> str:
    if isinstance(error, RecursionError):
        return "nested past the limit of about 900 levels"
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
