"""What a run is asked to test. The gate names its cures in the same terms."""

from collections.abc import Sequence
from dataclasses import dataclass

from py_reporter.system.files import PathName


@dataclass
class Selectors:
    """The selectors of `run`. Each narrows what the others leave, and with none the whole project is selected."""

    since: str | None = None
    baseline: PathName | None = None
    files: Sequence[str] = ()
    symbols: Sequence[str] = ()
    mutators: Sequence[str] = ()
    stale: bool = False
    shard: tuple[int, int] | None = None  # Which part, from 1, and of how many.

    @property
    def narrow(self) -> bool:
        return self.since is not None or self.stale or self.picks_mutants

    @property
    def picks_mutants(self) -> bool:
        """Whether they leave out mutants that the gate, given the same `since`, would judge."""
        return bool(self.files or self.symbols or self.mutators or self.shard)

    def arguments(self) -> list[str]:
        """The command line that makes this selection."""
        words = ["run", "--stale"] if self.stale else ["run"]
        values = {
            "--since": [self.since] if self.since else [],
            "--baseline": [str(self.baseline)] if self.baseline else [],
            "--file": self.files,
            "--symbol": self.symbols,
            "--mutators": self.mutators,
            "--shard": ["/".join(map(str, self.shard))] if self.shard else [],
        }
        return words + [word for flag, listed in values.items() for value in listed for word in (flag, value)]
