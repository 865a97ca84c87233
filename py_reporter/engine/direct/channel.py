"""The line to a Node process: one JSON request out, one JSON answer back."""

import secrets
import selectors
import socket
import time
from collections.abc import Callable
from contextlib import suppress

import msgspec
from msgspec import Raw, Struct

from py_reporter.system.cancelling import stop_if_cancelled, wait_for
from py_reporter.system.json_input import decode

_POLL_SECONDS = 0.05


class WorkerError(Exception):
    """The failure of a worker to do as it was asked. Its message is what Node said."""


class _Answer(Struct):
    """An answer, or the error in its place."""

    value: Raw = Raw(b"null")
    error: str | None = None


class Channel:
    """One connection."""

    def __init__(self, connection: socket.socket) -> None:
        connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        self._socket = connection
        self._received = b""

    def send(self, method: str, **fields: object) -> None:
        with suppress(OSError):  # A dead process is noticed when its answer is due.
            self._socket.sendall(msgspec.json.encode({"method": method, **fields}) + b"\n")

    def line(self, seconds: float) -> bytes:
        """Raises TimeoutError if none comes in time, and EOFError if the process has gone."""
        self._socket.settimeout(seconds)
        pieces = [self._received]
        while b"\n" not in pieces[-1]:
            if not wait_for(self._is_readable, seconds):
                raise TimeoutError("timed out")
            try:
                pieces.append(self._socket.recv(1 << 16))
            except ConnectionError as error:
                raise EOFError from error
            if not pieces[-1]:
                raise EOFError
        line, _, self._received = b"".join(pieces).partition(b"\n")
        return line

    def receive[T](self, shape: type[T], seconds: float) -> T:
        answer = decode(self.line(seconds), _Answer, "a worker's answer", "Run the command again.")
        if answer.error is not None:
            raise WorkerError(answer.error)
        return decode(answer.value, shape, "a worker's answer", "Run the command again.")

    @property
    def has_news(self) -> bool:
        return bool(self._received) or self._is_readable(0)

    def _is_readable(self, seconds: float) -> bool:
        with selectors.DefaultSelector() as selector:
            selector.register(self._socket, selectors.EVENT_READ)
            return bool(selector.select(seconds))

    def close(self) -> None:
        with suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)
        self._socket.close()


class Door:
    """A port on this machine at which a worker's processes call, each with a secret that only they were told."""

    def __init__(self) -> None:
        self._server = socket.create_server(("127.0.0.1", 0))
        self._server.settimeout(_POLL_SECONDS)
        self.port: int = self._server.getsockname()[1]
        self.secret = secrets.token_hex(16)

    def wait(self, seconds: float, is_in_vain: Callable[[], bool]) -> Channel:
        """Raises as `Channel.line` does."""
        deadline = time.monotonic() + seconds
        while time.monotonic() < deadline:
            try:
                channel = Channel(self._server.accept()[0])
            except TimeoutError:
                stop_if_cancelled()
                if is_in_vain():
                    raise EOFError from None
                continue
            with suppress(TimeoutError, EOFError):
                if secrets.compare_digest(channel.line(seconds), self.secret.encode()):
                    return channel
            channel.close()
        raise TimeoutError

    def close(self) -> None:
        self._server.close()
