"""The log of one `run` or `verify`: what was started, how long it took, and why."""

import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from io import FileIO
from pathlib import Path

from py_reporter.system.files import work_folder


class Log:
    """A log file beside the report, and the way to tell the user something."""

    def __init__(self, report: Path, command: str, say: Callable[[str], None]) -> None:
        self.path = work_folder(report) / f"{command}.log"
        self.path.unlink(missing_ok=True)  # Another command that is still writing keeps its own file.
        self._stream = FileIO(self.path, "a")
        self._say = say
        self._said: set[str] = set()
        self._started = time.monotonic()

    def note(self, message: str) -> None:
        with suppress(OSError, ValueError):  # A log that cannot be written must not cost a result.
            self._stream.write(f"{time.monotonic() - self._started:8.3f} {message}\n".encode(errors="replace"))

    def say(self, message: str) -> None:
        """Also to the user, who needs to hear it only once."""
        if message not in self._said:
            self._said.add(message)
            self.note(message)
            self._say(message)

    @contextmanager
    def timed(self, step: str) -> Iterator[None]:
        started = time.monotonic()
        self.note(f"started {step}")
        try:
            yield
        finally:
            self.note(f"ended {step}, after {time.monotonic() - started:.2f} s")

    def close(self) -> None:
        self._stream.close()
