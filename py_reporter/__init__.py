"""StrykerJS mutation results as JSON Lines. docs/python.md describes the names that are public."""

lazy from py_reporter.commands.accept import accept
lazy from py_reporter.commands.convert import convert
lazy from py_reporter.commands.gate import gate
lazy from py_reporter.commands.opening import read_report
lazy from py_reporter.commands.run import RunRequest, run
lazy from py_reporter.commands.score import score
lazy from py_reporter.commands.survivors import mutant_detail, survivors
lazy from py_reporter.commands.verify import verify
lazy from py_reporter.errors import ExitCode, ReporterError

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
