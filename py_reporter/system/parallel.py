"""Sharing work on a large input with a second core."""

import os
import threading
from bisect import bisect_left
from collections.abc import Callable, Sequence
from itertools import accumulate
from typing import NoReturn
lazy import pickle
lazy import signal

from py_reporter.errors import NotMeasuredError

_WORTH_A_PROCESS_BYTES = 2 << 20


def in_halves[T, R](work: Callable[[Sequence[T]], R], items: Sequence[T], size: Callable[[T], int]) -> list[R]:
    """`work` on consecutive parts of the items, in order: on all at once, or on two halves side by side.

    The second half is done in a fork, which shares the input without copying it.
    """
    sizes = list(map(size, items))
    can_fork = hasattr(os, "fork") and threading.active_count() == 1 and (os.cpu_count() or 1) > 1
    if not can_fork or len(items) < 2 or sum(sizes) < _WORTH_A_PROCESS_BYTES:
        return [work(items)]
    middle = min(bisect_left(list(accumulate(sizes)), sum(sizes) / 2) + 1, len(items) - 1)
    reading, writing = os.pipe()
    child = os.fork()
    if child == 0:
        os.close(reading)
        _answer(writing, lambda: work(items[middle:]))
    os.close(writing)
    try:
        with open(reading, "rb") as stream:
            first, second = work(items[:middle]), pickle.load(stream)
    except (EOFError, pickle.UnpicklingError) as error:
        raise NotMeasuredError("a helper process died, perhaps for lack of memory. Try again.") from error
    finally:
        os.kill(child, signal.SIGKILL)
        os.waitpid(child, 0)
    if isinstance(second, Exception):
        raise second
    return [first, second]


def _answer(pipe: int, work: Callable[[], object]) -> NoReturn:
    try:
        try:
            result = work()
        except Exception as error:
            result = error
        with open(pipe, "wb") as stream:
            pickle.dump(result, stream)
    finally:
        os._exit(0)  # Nothing of the parent's, such as its clean-up, may run here.
