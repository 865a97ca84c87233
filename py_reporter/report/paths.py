"""Paths as reports spell them, made relative to the project and free of the machine they came from."""

import posixpath
import re
from collections.abc import Iterable

from py_reporter.system.text import without_colour

MAX_REASON_CHARACTERS = 1000
_ABSOLUTE = re.compile(r"/|[A-Za-z]:/")


def _slashed(path: str) -> str:
    path = path.replace("\\", "/")
    return path[0].upper() + path[1:] if path[1:3] == ":/" else path


class ProjectPaths:
    """A translator of one run's paths into the project's own."""

    def __init__(self, root: str | None, files: Iterable[str], temp_folder: str | None = None) -> None:
        root = _slashed(root or "")
        self._root = (root if _ABSOLUTE.match(root) else _likely_root(files)).rstrip("/")
        self._temp_folder = temp_folder or ".stryker-tmp"

    def relative(self, path: str) -> str:
        path = _slashed(path)
        if not _ABSOLUTE.match(path):
            return path.removeprefix("./")
        return posixpath.relpath("/" + path.lstrip("/"), "/" + self._root.lstrip("/"))

    def cleaned(self, message: str) -> str:
        """A test runner's message without colour codes, sandbox paths and cache-busting queries."""
        message = without_colour(message[: 20 * MAX_REASON_CHARACTERS])
        if self._root:
            root = re.escape(self._root).replace("/", r"[/\\]")
            message = re.sub(rf"(?:file:///?)?(?<![\w.-]){root}[/\\]", "", message)
        message = re.sub(re.escape(self._temp_folder) + r"[/\\]sandbox-?[A-Za-z0-9]+[/\\]", "", message)
        return bounded(re.sub(r"(\.[cm]?[jt]sx?|\.vue|\.svelte)\?\w+=\d+", r"\1", message))


def bounded(message: str) -> str:
    return message if len(message) <= MAX_REASON_CHARACTERS else message[: MAX_REASON_CHARACTERS - 1] + "…"


def _likely_root(files: Iterable[str]) -> str:
    """Where absolute paths come without a root: their common folder, or what holds its `src`."""
    folders = [path.split("/")[:-1] for path in map(_slashed, files) if _ABSOLUTE.match(path)]
    common = []
    for names in zip(*folders, strict=False):
        if len(set(names)) > 1:
            break
        common.append(names[0])
    sources = [index for index, name in enumerate(common) if name in ("src", "lib")]
    return "/".join(common[: sources[-1]] if sources else common)
