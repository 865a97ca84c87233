"""Applying `agentReporter.ignoreCalls` to results that Stryker found without knowing of it."""

from collections.abc import Mapping, Sequence

from py_reporter.model import Mutant, MutantId, MutantResult, Status
from py_reporter.source.edits import MutatedFile
lazy from py_reporter.source.calls import in_ignored_calls


def ignored_calls(file: MutatedFile, mutants: Sequence[Mutant], patterns: Sequence[str]) -> dict[MutantId, str]:
    if not patterns:
        return {}
    return in_ignored_calls(file, mutants, patterns)


def unless_ignored(result: MutantResult, reasons: Mapping[MutantId, str]) -> MutantResult:
    reason = reasons.get(result.mutant.id)
    if reason is None or result.status is Status.IGNORED:
        return result
    return MutantResult(result.mutant, Status.IGNORED, reason=reason)
