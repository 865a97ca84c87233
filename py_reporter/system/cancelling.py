"""Stopping a command from outside its thread, where no signal can reach it."""

import time
from collections.abc import Callable
from contextvars import ContextVar

POLL_SECONDS = 0.05

# Called whenever the command's own thread waits. It raises to stop the command.
cancel_check: ContextVar[Callable[[], None]] = ContextVar("cancel_check", default=lambda: None)


def stop_if_cancelled() -> None:
    cancel_check.get()()


def wait_for(happens_within: Callable[[float], bool], seconds: float) -> bool:
    """Wait in short steps, so as to stay cancellable. False if the time ran out."""
    deadline = time.monotonic() + seconds
    while not happens_within(max(0, min(POLL_SECONDS, deadline - time.monotonic()))):
        stop_if_cancelled()
        if time.monotonic() >= deadline:
            return happens_within(0)
    return True
