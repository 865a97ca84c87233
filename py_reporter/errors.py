"""Exit codes, and the errors that map to them."""

from enum import IntEnum


class ExitCode(IntEnum):
    OK = 0  # Nothing to do.
    GAP = 1  # The tests have a gap.
    BAD_INPUT = 2  # Wrong usage or unreadable input.
    NOT_MEASURED = 3  # Unfinished, stale, no test ran, or a crash of ours.


class ReporterError(Exception):
    """Base of every expected failure. The message names the cause and the cure."""

    exit_code = ExitCode.NOT_MEASURED


class InputError(ReporterError):
    exit_code = ExitCode.BAD_INPUT


class NotMeasuredError(ReporterError):
    """There is no trustworthy result to answer from."""
