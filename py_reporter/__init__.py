"""StrykerJS mutation results as JSON Lines. docs/python.md describes the names that are public."""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would double the time of the shim's handshake.
if TYPE_CHECKING:
    from py_reporter.api.advising import accept, mutant_detail, survivors
    from py_reporter.api.gating import gate
    from py_reporter.api.reports import convert, read_report
    from py_reporter.api.running import RunRequest, run
    from py_reporter.api.verifying import verify
    from py_reporter.errors import ExitCode, ReporterError

_HOMES = {
    "ExitCode": "errors",
    "ReporterError": "errors",
    "RunRequest": "api.running",
    "accept": "api.advising",
    "convert": "api.reports",
    "gate": "api.gating",
    "mutant_detail": "api.advising",
    "read_report": "api.reports",
    "run": "api.running",
    "survivors": "api.advising",
    "verify": "api.verifying",
}
__all__ = [
    "ExitCode",
    "ReporterError",
    "RunRequest",
    "accept",
    "convert",
    "gate",
    "mutant_detail",
    "read_report",
    "run",
    "survivors",
    "verify",
]


def __getattr__(name: str) -> object:
    """Imports on first use, since a command should load only what it needs."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"py_reporter.{_HOMES[name]}"), name)
