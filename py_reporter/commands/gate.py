"""`gate`: the verdict on a report."""

from fractions import Fraction

from py_reporter.commands.opening import opened, path_in, read_baseline
from py_reporter.errors import InputError
from py_reporter.gating.judge import Criteria, Judge, changes_for
from py_reporter.gating.verdict import Verdict
from py_reporter.system.files import PathName
from py_reporter.tracking.moving import follow_layout


def exact_score(min_score: float | str | None) -> Fraction | None:
    """By way of its digits, so that 58 is not missed by the 57.99999999999999 of floating point."""
    if min_score is None:
        return None
    try:
        if 0 <= float(min_score) <= 100:
            return Fraction(str(float(min_score)))
    except ValueError:
        pass
    raise InputError(f"--min-score takes a number from 0 to 100, not {min_score!r}.")


def gate(
    report: PathName | None = None,
    *,
    since: str | None = None,
    baseline: PathName | None = None,
    min_score: float | str | None = None,
    folder: PathName | None = None,
) -> Verdict:
    """Judge a report. `Verdict.exit_code` is 0 for pass, 1 for fail and 3 for not measured."""
    score = exact_score(min_score)
    found = opened(report, folder)
    follow_layout(found.report, found.project)
    changes = changes_for(found.report, found.project, since)
    criteria = Criteria(changes, read_baseline(baseline, found.here), score)
    if baseline:
        criteria.baseline_name = found.project.shown(path_in(found.here, baseline))
    return Judge(found.report, found.project, criteria, found.here).verdict()
