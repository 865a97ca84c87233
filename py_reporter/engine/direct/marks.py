"""A mark at the start of each function of the sources, by which a run tells the functions that it entered."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple
from zlib import crc32

from py_reporter.engine.direct.wraps import Wrap, can_be_bracketed, first_in_body
from py_reporter.project.listing import is_setting
from py_reporter.project.test_names import looks_like_test
from py_reporter.source.outline import Outline
from py_reporter.tracking.inputs import has_outline

_IS_NO_SOURCE = re.compile(r"fixture|__mocks__|\.d\.[cm]?ts$|\.(?:config|min|stories)\.|(?:^|/)(?:dist|build)/")
# As with a switch, the declaration is hoisted. A function whose text is run elsewhere finds no such name.
_LOCAL_FUNCTION = "\n;function __entered(mark) { return (__entered = globalThis.__enter ?? Number)(mark); }\n"


class Function(NamedTuple):
    """A function of a source file, by its number in the file's `Outline`."""

    file: str
    number: int


def files_to_mark(files: Iterable[str], mutated: Collection[str]) -> list[str]:
    """The sources in the top folders of the mutated ones. Of any other script, a result depends on all the code."""
    folders = tuple({f"{file.partition('/')[0]}/" for file in mutated if "/" in file})
    return [
        file
        for file in files
        if has_outline(file) and (file in mutated or file.startswith(folders))
        if not (looks_like_test(file) or is_setting(file) or _IS_NO_SOURCE.search(file))
    ]


class Marks:
    """The marks in the copy. They are the same in every run, so that the runner's cache of transforms serves."""

    def __init__(self) -> None:
        self.files: set[str] = set()  # Those that have their marks right now.
        self._functions: dict[int, list[Function]] = defaultdict(list)  # Two may share a mark, which errs safely.

    def wraps(self, file: str, outline: Outline) -> Iterator[Wrap]:
        if not all(b.type == "statement_block" or can_be_bracketed(outline.syntax, b) for b in outline.bodies):
            return
        self.files.add(file)
        for number, body in enumerate(outline.bodies):
            mark = crc32(f"{file}:{number}".encode(errors="replace")) >> 2
            self._functions[mark].append(Function(file, number))
            call = f'typeof __entered=="function"&&__entered({mark})'
            if body.type == "statement_block":
                yield first_in_body(body, call)
            else:
                yield Wrap(body.start_byte, body.end_byte, f"({call},", ")")
        if outline.bodies:
            yield Wrap(len(outline.syntax.text), len(outline.syntax.text), _LOCAL_FUNCTION)

    def functions(self, marks: Iterable[int]) -> Iterator[Function]:
        return (function for mark in marks for function in self._functions.get(mark, ()))
