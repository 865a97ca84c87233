"""What can be trusted in a report, by the tool that produced it."""

import re
from dataclasses import dataclass
from enum import Enum, auto

from py_reporter.report.model import SavedReport


class Replacement(Enum):
    NODE = auto()  # A JavaScript syntax node, printed alone.
    TEXT = auto()  # Code that can stand in the mutant's range, in a language we have no grammar for.
    FRAGMENT = auto()  # Says what changed, but cannot be spliced in.


@dataclass(frozen=True)
class Producer:
    tool: str
    replacement: Replacement = Replacement.FRAGMENT
    counts_completed_tests: bool = False

    @property
    def can_be_verified(self) -> bool:
        return self.replacement is Replacement.NODE


STRYKER_JS = Producer("stryker", Replacement.NODE, counts_completed_tests=True)
_STRYKER_NET = Producer("stryker.net", Replacement.TEXT)
_STRYKER_4S = Producer("stryker4s", Replacement.TEXT)
_BY_FRAMEWORK = {
    "strykerjs": STRYKER_JS,
    "stryker": STRYKER_JS,
    "oxmutate": Producer("oxmutate", Replacement.NODE),
    "tzap": Producer("tzap", Replacement.NODE),
    "stryker.net": _STRYKER_NET,
    "stryker4s": _STRYKER_4S,
    "cargo-mutants": Producer("cargo-mutants", Replacement.TEXT),
}
VERIFIABLE_TOOLS = {producer.tool for producer in _BY_FRAMEWORK.values() if producer.can_be_verified}
_BY_SUFFIX = {
    r"[cm]?[jt]sx?|vue|svelte|html?": STRYKER_JS,
    "cs": _STRYKER_NET,
    "scala": _STRYKER_4S,
    "java|kt": Producer("pit"),
    "php": Producer("infection"),
}


def identify(saved: SavedReport) -> Producer:
    if saved.framework and saved.framework.name:
        name = saved.framework.name.lower()
        return _BY_FRAMEWORK.get(name) or Producer(name)
    suffixes = {file.rpartition(".")[2].lower() for file in saved.files}
    for pattern, producer in _BY_SUFFIX.items():
        if all(re.fullmatch(pattern, suffix) for suffix in suffixes):
            return producer
    return Producer("unknown")
