"""Checking a file against the JSON Schemas that we publish."""

from collections.abc import Iterator
from functools import cache
from typing import Any

import orjson
from jsonschema import Draft202012Validator
from jsonschema.protocols import Validator

from py_reporter.jsonl.document import json_values
from py_reporter.resources import shipped
from py_reporter.source.text import one_line


@cache
def _schema() -> dict[str, Any]:
    schema: dict[str, Any] = orjson.loads((shipped("schemas") / "line.schema.json").read_bytes())
    return schema


@cache
def _validator(kind: str) -> Validator:
    """One for each kind, so that an error names the field and not the whole choice of kinds."""
    return Draft202012Validator({"$defs": _schema()["$defs"], "$ref": f"#/$defs/{kind}"})


def faults(data: bytes, name: str) -> Iterator[str]:
    kinds = []
    for number, value in json_values(data, name):
        try:
            line = orjson.loads(value)
        except orjson.JSONDecodeError as error:
            yield f"line {number}: {error.msg}"
            continue
        kind = line.get("kind") if isinstance(line, dict) else None
        if kind not in _schema()["properties"]["kind"]["enum"]:
            yield f"line {number}: kind: {one_line(repr(kind), 60)} is not a kind of line"
            continue
        kinds.append(kind)
        for fault in _validator(str(kind)).iter_errors(line):
            field = fault.json_path.removeprefix("$").removeprefix(".")
            yield f"line {number}: {field + ': ' if field else ''}{one_line(fault.message, 160)}"
    if not data.strip():
        yield "line 1: the file is empty"
    elif {"scope", "survivor", "summary"} & set(kinds) and kinds[0] != "run":
        yield "line 1: a report starts with its run line"
