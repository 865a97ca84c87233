"""Exit codes, and the errors that map to them."""

from enum import IntEnum


class ExitCode(IntEnum):
    """The exit codes, which are the same for every command."""

    OK = 0  # Nothing to do.
    GAP = 1  # The tests have a gap.
    BAD_INPUT = 2  # Wrong usage or unreadable input.
    NOT_MEASURED = 3  # Unfinished, stale, no test ran, or a crash of ours.


class ReporterError(Exception):
    """Base of every expected failure. The message names the cause and the cure."""

    exit_code = ExitCode.NOT_MEASURED


class InputError(ReporterError):
    """Wrong usage, or input that cannot be read."""

    exit_code = ExitCode.BAD_INPUT


class NotMeasuredError(ReporterError):
    """The lack of a trustworthy result to answer from."""
