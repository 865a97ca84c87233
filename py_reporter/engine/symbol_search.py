"""`--symbol`: from a name as a person would type it to a place in a file."""

import difflib
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

from py_reporter.errors import InputError
from py_reporter.project.project import Project
from py_reporter.source.symbols import signatures, symbols
from py_reporter.source.syntax import Syntax

_CANDIDATES_SHOWN = 15


class NoSuchSymbolError(InputError):
    """A project lacks a symbol, which another package of its workspace may have."""


@dataclass
class Place:
    """A named function or class, and where it is."""

    file: str
    name: str
    signatures: list[str]
    start: int
    end: int

    @property
    def label(self) -> str:
        return f"{self.file}:{self.name}{self.signatures[0] if self.signatures else ''}"


def _places(project: Project, files: Iterable[str], word: str = "") -> list[Place]:
    places = []
    for file in files:
        source = project.source(file)
        if source and word in source.text:
            syntax = Syntax.of_file(file, source.text)
            for symbol in symbols(syntax):
                types = [] if symbol.is_class else [f"({', '.join(each)})" for each in signatures(syntax, symbol)]
                places.append(Place(file, symbol.name, types, symbol.node.start_byte, symbol.node.end_byte))
    return places


def _listed(labels: Sequence[str]) -> str:
    more = [f"… and {len(labels) - _CANDIDATES_SHOWN} more"] if len(labels) > _CANDIDATES_SHOWN else []
    return "".join(f"\n  {label}" for label in (*labels[:_CANDIDATES_SHOWN], *more))


def find_symbol(project: Project, files: Sequence[str], typed: str) -> list[Place]:
    parsed = re.fullmatch(r"(?:(.+\.\w+):)?([^(]+?)\s*(\(.*\))?", typed.strip(), re.DOTALL)
    path, name, types = parsed.groups() if parsed else (None, typed, None)
    if path:
        wanted = project.file_named(path)
        files = [wanted] if wanted in files else [file for file in files if file.endswith(f"/{wanted}")]
        if not files:
            raise NoSuchSymbolError(f"`mutate` selects no file {wanted}. Check the path in --symbol.")
    named = [p for p in _places(project, files, name.rpartition(".")[2]) if f".{p.name}".endswith(f".{name}")]
    found = [p for p in named if not types or "".join(types.split()) in ("".join(s.split()) for s in p.signatures)]
    if path:  # With its path and its whole name, nothing more can be said about a symbol.
        found = [place for place in found if place.name == name] or found
    labels = sorted({place.label for place in found})
    if len(labels) > 1:
        raise InputError(f"--symbol {typed} is ambiguous. Name one of:{_listed(labels)}")
    if not found:
        candidates = named or _places(project, files)
        candidates.sort(
            key=lambda p: (
                -max(difflib.SequenceMatcher(None, name, n).ratio() for n in (p.name, p.name.rpartition(".")[2]))
            )
        )
        raise NoSuchSymbolError(
            f"there is no symbol {typed}. The nearest are:{_listed([place.label for place in candidates])}"
        )
    return found
