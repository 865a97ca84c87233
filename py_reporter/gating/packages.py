"""One verdict on all the packages of a workspace."""

import dataclasses
from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from py_reporter.gating.judge import Criteria
from py_reporter.gating.verdict import Gap, Unjudged, Verdict
from py_reporter.project.changes import Changes
from py_reporter.project.listing import is_script, is_setting
from py_reporter.project.project import CONFIG_NAMES
from py_reporter.project.test_names import looks_like_test
from py_reporter.project.workspace import Workspace
from py_reporter.report.packages import from_root, joined, line_from_root


def combined(verdicts: Mapping[str, Verdict], workspace: Workspace, criteria: Criteria) -> Verdict:
    """`verdicts` are by the paths of their packages, and `criteria` has the changes as the root sees them."""
    place, changes = workspace.root.path_in_repository, criteria.changes
    report = joined({path: verdict.report for path, verdict in verdicts.items()}, place)
    whole = Verdict(
        report, place or ".", changes.ref if changes else None, bool(criteria.baseline_name), criteria.min_score
    )
    for path, verdict in verdicts.items():
        _add(whole, path, verdict)
    whole.notes = list(dict.fromkeys(whole.notes))
    whole.unjudged += _outside_packages(workspace, changes) if changes else ()
    if whole.min_score is not None:
        whole.fail_by_score()
    return whole


def _add(whole: Verdict, path: str, part: Verdict) -> None:
    move = from_root(path)

    def moved_gap(gap: Gap) -> Gap:
        killers = gap.was_killed_by and list(map(move, gap.was_killed_by))
        changed = list(map(move, gap.changed_inputs))
        return replace(gap, mutant=line_from_root(gap.mutant, path), was_killed_by=killers, changed_inputs=changed)

    whole.packages[path] = part
    whole.changed_mutable_code |= part.changed_mutable_code
    whole.judged += part.judged
    whole.detected += part.detected
    whole.rechecked += part.rechecked
    whole.notes += part.notes
    whole.lacks_lines += map(move, part.lacks_lines)
    whole.gaps += map(moved_gap, part.gaps)
    whole.drifted += map(moved_gap, part.drifted)
    whole.doubts += (dataclasses.replace(doubt, file=move(doubt.file)) for doubt in part.doubts)
    whole.silenced += (replace(each, mutant=line_from_root(each.mutant, path)) for each in part.silenced)
    for name in ("unverified", "timeouts", "fixed", "out_of_scope"):
        getattr(whole, name).extend(line_from_root(line, path) for line in getattr(part, name))
    for name in ("unjudged", "newly_accepted", "unused_accepted"):
        getattr(whole, name).extend(replace(each, file=move(each.file)) for each in getattr(part, name))


def _outside_packages(workspace: Workspace, changes: Changes) -> Iterator[Unjudged]:
    for path in workspace.members.keys() - workspace.packages.keys():
        if any(f"{path}/{name}" in changes.deleted for name in CONFIG_NAMES):
            yield Unjudged("silenced", path, "the change deletes this package's Stryker config")
    folders = tuple(f"{path}/" for path in workspace.packages)
    for file in changes.files:
        if is_script(file) and not (file.startswith(folders) or looks_like_test(file) or is_setting(file)):
            yield Unjudged("outsideMutate", file, "it changed, but is in no package that has a Stryker config")
