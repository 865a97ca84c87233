"""`accept`: recording that no test needs to kill a mutant."""

from collections.abc import Sequence

from py_reporter.commands.opening import opened
from py_reporter.errors import InputError
from py_reporter.system.files import PathName
from py_reporter.tracking.accepted import Accepted, open_mutant, record_accepted


def accept(
    keys: Sequence[str], reason: str, *, report: PathName | None = None, folder: PathName | None = None
) -> list[Accepted]:
    """Record that no test needs to kill these mutants."""
    if not reason.strip():
        raise InputError("--reason is empty. Say why no test should kill the mutant.")
    found = opened(report, folder, finished=False)
    reason = reason.strip().encode(errors="replace").decode()
    return record_accepted(found.report, found.project, [open_mutant(found.report, key) for key in keys], reason)
