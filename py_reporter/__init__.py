"""StrykerJS mutation results as JSON Lines. docs/python.md describes the names that are public."""

from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would double the time of the shim's handshake.
if TYPE_CHECKING:
    from py_reporter.commands.accept import accept
    from py_reporter.commands.convert import convert
    from py_reporter.commands.gate import gate
    from py_reporter.commands.opening import read_report
    from py_reporter.commands.run import RunRequest, run
    from py_reporter.commands.score import score
    from py_reporter.commands.survivors import mutant_detail, survivors
    from py_reporter.commands.verify import verify
    from py_reporter.errors import ExitCode, ReporterError

_HOMES = {
    "ExitCode": "errors",
    "ReporterError": "errors",
    "RunRequest": "commands.run",
    "accept": "commands.accept",
    "convert": "commands.convert",
    "gate": "commands.gate",
    "mutant_detail": "commands.survivors",
    "read_report": "commands.opening",
    "run": "commands.run",
    "score": "commands.score",
    "survivors": "commands.survivors",
    "verify": "commands.verify",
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
    "score",
    "survivors",
    "verify",
]


def __getattr__(name: str) -> object:
    """Imports on first use, since a command should load only what it needs."""
    if name not in _HOMES:
        raise AttributeError(name)
    return getattr(import_module(f"py_reporter.{_HOMES[name]}"), name)
