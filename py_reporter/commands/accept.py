"""`accept`: recording that no test needs to kill a mutant."""

from collections.abc import Sequence

from msgspec.structs import replace

from py_reporter.commands.opening import Opened
from py_reporter.commands.packages import packages_or_report
from py_reporter.errors import InputError
from py_reporter.project.project import Project
from py_reporter.report.packages import from_root
from py_reporter.system.files import PathName
from py_reporter.tracking.accepted import Accepted, open_mutant, record_accepted


def accept(
    keys: Sequence[str], reason: str, *, report: PathName | None = None, folder: PathName | None = None
) -> list[Accepted]:
    """Record that no test needs to kill these mutants."""
    if not reason.strip():
        raise InputError("--reason is empty. Say why no test should kill the mutant.")
    found = packages_or_report(Project(folder), report, finished=False)
    reason = reason.strip().encode(errors="replace").decode()
    if isinstance(found, Opened):
        return record_accepted(found.report, found.project, [open_mutant(found.report, key) for key in keys], reason)
    # All keys are looked up first, so that a wrong one leaves nothing half done.
    named = found.keys_by_package(keys)
    own = {path: found.required(path) for path in named}
    mutants = {path: [open_mutant(own[path].report, key) for key in each] for path, each in named.items()}
    return [
        replace(entry, file=from_root(path)(entry.file))
        for path, each in mutants.items()
        for entry in record_accepted(own[path].report, own[path].project, each, reason)
    ]
