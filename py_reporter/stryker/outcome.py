"""What `verify` found out about one mutant."""

from typing import Literal

from py_reporter.errors import ExitCode
from py_reporter.jsonl.lines import Line

Finding = Literal["killed", "timeout", "survived", "noCoverage", "broken", "gone", "silenced", "unmeasured"]


class Outcome(Line, tag="outcome"):
    key: str
    file: str
    line: int | None
    verdict: Finding
    test: str | None = None
    test_file: str | None = None
    message: str | None = None
    through_stryker: bool = False

    @property
    def exit_code(self) -> ExitCode:
        if self.verdict in ("killed", "timeout"):
            return ExitCode.OK
        return ExitCode.GAP if self.verdict in ("survived", "noCoverage") else ExitCode.NOT_MEASURED


FINDING_OF_STATUS: dict[str, Finding] = {
    "Killed": "killed",
    "Timeout": "timeout",
    "Survived": "survived",
    "NoCoverage": "noCoverage",
    "Ignored": "silenced",
}
