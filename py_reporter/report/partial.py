"""The partial file: writing it while a run lasts, and following it."""

import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.model import Mutant
from py_reporter.project.config import partial_path
from py_reporter.project.project import Project
from py_reporter.report.lines import Aborted, Line, Scope, encode
from py_reporter.source.text import Source
from py_reporter.system.files import lock_for, locked
from py_reporter.system.json_input import STANDARD_STREAM

_POLL_SECONDS = 0.03
_LAST_LINES = (b'{"kind":"summary"', b'{"kind":"aborted"')


class PartialFile:
    """The partial file, open for writing. It only ever gains whole lines."""

    def __init__(self, stream: FileIO) -> None:
        self._stream = stream
        self.ended = False

    def append(self, data: bytes) -> None:
        size = self._stream.tell()
        try:
            rest = memoryview(data)
            while rest:
                rest = rest[self._stream.write(rest) :]
        except OSError:
            with suppress(OSError):  # On a full disk, take back the half of a line.
                self._stream.truncate(self._stream.seek(size))
            raise
        self.ended = _ends_the_run(data)

    def write(self, lines: Iterable[Line]) -> None:
        self.append(encode(lines))


def planned_scope(source: Source, mutants: Sequence[Mutant]) -> Scope:
    """The scope line of a file, before any of its mutants has a result."""
    keys, lines = [mutant.id.key for mutant in mutants], [mutant.lines for mutant in mutants]
    return Scope(source.file, source.hash, keys, lines=lines)


def _ends_the_run(data: bytes) -> bool:
    return data.endswith(b"\n") and data.startswith(_LAST_LINES, data.rfind(b"\n", 0, -1) + 1)


@contextmanager
def writing_partial(path: Path) -> Iterator[PartialFile]:
    """Empties the file in place, so that a running `tail -f` follows the new run."""
    with locked(path, seconds=5), FileIO(path, "w") as stream:
        partial = PartialFile(stream)
        try:
            yield partial
        finally:
            if not partial.ended:
                with suppress(OSError):
                    partial.write([Aborted("the run ended before its report: it failed, or was interrupted")])


def _being_written(path: Path) -> bool:
    try:
        with lock_for(path).acquire(timeout=0):
            return False
    except TimeoutError:
        return True


def _version(path: Path) -> tuple[int, int] | None:
    status = path.stat() if path.exists() else None
    return (status.st_mtime_ns, status.st_size) if status and status.st_size else None


def _follow(path: Path) -> Iterator[bytes]:
    """Each line of the run in progress, or else of the next. If that run dies, the last is an `aborted`."""
    seen = _version(path)
    if not (seen and _being_written(path) and not _ends_the_run(path.read_bytes())):
        # Wait for a new beginning: what is there belongs to a run that is over.
        while _version(path) in (seen, None):
            time.sleep(_POLL_SECONDS)
    with path.open("rb") as stream:
        line = b""
        alive = True
        while True:
            line += stream.readline()
            if line.endswith(b"\n"):
                yield line
                if _ends_the_run(line):
                    return
                line = b""
            elif not alive or path.stat().st_size < stream.tell():
                yield encode([Aborted("the reporter died")])
                return
            elif alive := _being_written(path):
                time.sleep(_POLL_SECONDS)


def follow_run(report: Path, project: Project) -> Iterator[bytes]:
    """The lines of a run as they come. Raises after the last if the run did not finish."""
    if report == STANDARD_STREAM or not project.config.writes_partial:
        raise InputError("--follow needs the partial file. Name a report, and leave `agentReporter.partial` on.")
    line = b""
    for line in _follow(report if report.name.endswith(".partial.jsonl") else partial_path(report)):
        yield line
    if not line.startswith(_LAST_LINES[0]):
        raise NotMeasuredError("the run failed or was interrupted. See what it printed, and run it again.")
