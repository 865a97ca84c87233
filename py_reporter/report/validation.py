"""Checking a file against the JSON Schemas that we publish."""

from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice
from typing import Any

import orjson
from jsonschema import Draft202012Validator
from jsonschema.protocols import Validator

from py_reporter.report.report import json_values
from py_reporter.system.parallel import in_halves
from py_reporter.system.resources import shipped
from py_reporter.system.text import one_line

_FAULTS_SHOWN = 20
_FIRST_KINDS = ("run", "accepted", "outcome", "check", "score")


@cache
def _schema() -> dict[str, Any]:
    schema: dict[str, Any] = orjson.loads((shipped("schemas") / "line.schema.json").read_bytes())
    return schema


@cache
def _validator(kind: str) -> Validator:
    """One for each kind, so that an error names the field and not the whole choice of kinds."""
    return Draft202012Validator({"$defs": _schema()["$defs"], "$ref": f"#/$defs/{kind}"})


def _faults_of(value: bytes, is_first: bool) -> Iterator[str]:
    try:
        line = orjson.loads(value)
    except orjson.JSONDecodeError as error:
        yield error.msg
        return
    kind = line.get("kind") if isinstance(line, dict) else None
    if kind not in _schema()["properties"]["kind"]["enum"]:
        yield f"kind: {one_line(repr(kind), 60)} is not a kind of line"
        return
    if is_first and kind not in _FIRST_KINDS:
        yield "a report starts with its run line"
    for fault in _validator(str(kind)).iter_errors(line):
        field = fault.json_path.removeprefix("$").removeprefix(".")
        yield f"{field + ': ' if field else ''}{one_line(fault.message, 160)}"


def faults(data: bytes, name: str) -> list[str]:
    """The first few, each with its line and field."""
    values = list(json_values(data, name))

    def check(some: Sequence[tuple[int, bytes]]) -> list[str]:
        found = (f"line {n}: {fault}" for n, value in some for fault in _faults_of(value, value is values[0][1]))
        return list(islice(found, _FAULTS_SHOWN))

    found = [fault for part in in_halves(check, values, lambda value: len(value[1])) for fault in part]
    return found[:_FAULTS_SHOWN] if values else ["line 1: the file is empty"]
