"""What can be trusted in a report, by the tool that produced it."""

import re

from msgspec import Struct

from py_reporter.report.importers.stryker_report import SavedReport
from py_reporter.source.edits import MutatedFile, Replacement
from py_reporter.source.text import Source


class Producer(Struct, frozen=True):
    """A mutation testing tool, and what its reports can be trusted with."""

    tool: str
    replacement: Replacement = Replacement.FRAGMENT
    counts_completed_tests: bool = False

    @property
    def can_be_verified(self) -> bool:
        return self.replacement is Replacement.NODE

    def mutated_file(self, source: Source) -> MutatedFile:
        return MutatedFile(source, self.replacement, by_stryker=self is STRYKER_JS)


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
_BY_SUFFIX = {
    r"[cm]?[jt]sx?|vue|svelte|html?": STRYKER_JS,
    "cs": _STRYKER_NET,
    "scala": _STRYKER_4S,
    "java|kt": Producer("pit"),
    "php": Producer("infection"),
}


def producer_named(tool: str) -> Producer:
    return _BY_FRAMEWORK.get(tool) or Producer(tool)


def identify(saved: SavedReport) -> Producer:
    if saved.framework and saved.framework.name:
        return producer_named(saved.framework.name.lower())
    suffixes = {file.rpartition(".")[2].lower() for file in saved.files}
    for pattern, producer in _BY_SUFFIX.items():
        if all(re.fullmatch(pattern, suffix) for suffix in suffixes):
            return producer
    return Producer("unknown")
