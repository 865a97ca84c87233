"""Following a script's imports without Node, as far as they are plain relative paths."""

import posixpath
import re
from collections.abc import Callable, Iterator

lazy from py_reporter.source.inert import imported_modules, only_defines
lazy from py_reporter.source.syntax import Syntax, parts

Reader = Callable[[str], str | None]
_SUFFIXES = (".ts", ".tsx", ".mts", ".cts", ".js", ".jsx", ".mjs", ".cjs")
# To load these changes nothing that a test can see.
_INERT_PACKAGES = re.compile(
    r"vitest|@jest/globals|(?:node:)?(?:assert|buffer|crypto|events|fs|os|path|url|util)(/\w+)?"
)
_RELATIVE_IMPORT = re.compile(r"""\b(?:from|import|require)\s*\(?\s*["'](\.\.?/[^"'\n]*)["']""")


def _candidates(read: Reader, importer: str, name: str) -> list[str]:
    """All the files that a relative import could mean."""
    path = posixpath.normpath(posixpath.join(posixpath.dirname(importer), name))
    stems = (path, f"{path}/index", re.sub(r"\.[cm]?jsx?$", "", path))
    files = dict.fromkeys([path, *(stem + suffix for stem in stems for suffix in _SUFFIXES)])
    return [file for file in files if read(file) is not None]


def with_imported(read: Reader, file: str) -> Iterator[str]:
    """A script, and the project's files that it imports, directly or not."""
    found = [file]
    for each in found:
        yield each
        for name in _RELATIVE_IMPORT.findall(read(each) or ""):
            found += [other for other in _candidates(read, each, name) if other not in found]


def is_inert_import(read: Reader, importer: str, name: str, seen: set[str] | None = None) -> bool:
    """Whether a module, with all that it imports, is known to do no more than define things."""
    if not name.startswith("."):
        return bool(_INERT_PACKAGES.fullmatch(name))
    seen = set() if seen is None else seen
    files = _candidates(read, importer, name)
    for file in [file for file in files if file not in seen and not file.endswith(".json")]:
        seen.add(file)
        syntax = Syntax.of_file(file, read(file) or "")
        if not file.endswith(_SUFFIXES) or syntax.root.has_error or not all(map(only_defines, parts(syntax.root))):
            return False
        if not all(is_inert_import(read, file, other, seen) for other in imported_modules(syntax)):
            return False
    return bool(files)
