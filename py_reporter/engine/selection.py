"""Which mutants a run tests. Each selector narrows what the others leave."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from py_reporter.engine.discovery import SelectedFile, discover
from py_reporter.engine.symbol_search import find_symbol
from py_reporter.errors import InputError
from py_reporter.model import Mutant, MutantResult, Status
from py_reporter.project.changes import Changes
from py_reporter.project.globs import MutatePatterns
from py_reporter.project.project import Project
from py_reporter.project.tree import Tree
from py_reporter.project.unselectable import no_file_selected, require_utf8_name
from py_reporter.report.lines import Shard
from py_reporter.report.report import Report
from py_reporter.source.text import utf16_order
from py_reporter.system.text import short_hash
from py_reporter.tracking.selectors import Selectors
from py_reporter.tracking.staleness import Staleness

MUTATOR_FAMILIES = {
    "arithmetic": ("ArithmeticOperator", "AssignmentOperator", "BitwiseOperator", "UnaryOperator", "UpdateOperator"),
    "blocks": ("ArrowFunction", "BlockStatement"),
    "boolean": ("BooleanLiteral",),
    "calls": ("CallExpression", "MethodExpression", "OptionalChaining"),
    "collections": ("ArrayDeclaration", "ObjectLiteral"),
    "conditionals": ("ConditionalExpression", "EqualityOperator", "LogicalOperator"),
    "regex": ("Regex",),
    "string": ("StringLiteral",),
}
MUTATORS = sorted(name for family in MUTATOR_FAMILIES.values() for name in family)


@dataclass
class Selection:
    """The mutants chosen for a run, and the files that they are in."""

    files: dict[str, SelectedFile] = field(default_factory=dict)
    mutants: list[Mutant] = field(default_factory=list)
    is_whole: bool = False  # Whether no selector narrowed it.
    shard: Shard | None = None
    tests: Sequence[str] = ()  # The only test files to run, if some were named.
    earlier: Report | None = None  # It knows which tests are likely to kill a mutant, and which mutants compile.

    @property
    def to_test(self) -> list[Mutant]:
        return [mutant for mutant in self.mutants if mutant.id not in self.files[mutant.id.file].ignored]

    @property
    def ignored(self) -> list[MutantResult]:
        return [
            MutantResult(mutant, Status.IGNORED, reason=ignored[mutant.id])
            for mutant in self.mutants
            if mutant.id in (ignored := self.files[mutant.id.file].ignored)
        ]


class Narrowing(NamedTuple):
    """What one selector keeps: first some files, and then some of their mutants."""

    files: list[str]
    keeps: Callable[[Mutant, SelectedFile], bool]


class History(NamedTuple):
    """The past that the selectors `since`, `baseline` and `stale` look at."""

    report: Report | None = None
    changes: Changes | None = None
    baseline: Report | None = None


def mutators_named(names: Sequence[str]) -> set[str]:
    known = {name.lower(): (name,) for name in MUTATORS} | {
        f.rstrip("s"): names for f, names in MUTATOR_FAMILIES.items()
    }
    for name in names:
        if name.lower().rstrip("s") not in known:
            choices = ", ".join([*MUTATOR_FAMILIES, *MUTATORS])
            raise InputError(f"there is no mutator or family {name!r}. Choose from: {choices}.")
    return {mutator for name in names for mutator in known[name.lower().rstrip("s")]}


def files_to_mutate(project: Project, also: Callable[[str], object] = lambda _: False) -> list[str]:
    patterns = MutatePatterns(project.config.mutate, project.root)
    files = [file for file in Tree(project.config).files if also(file) or patterns.select(file)]
    for file in files:
        require_utf8_name(file)
    return sorted(files, key=utf16_order)


def select(project: Project, selectors: Selectors, history: History) -> Selection:
    staleness = Staleness(history.report, project) if history.report else None
    # What an earlier run was told to mutate can be run again, though `mutate` does not name it.
    reported = history.report.scopes if history.report and (selectors.files or selectors.stale) else {}
    files = files_to_mutate(
        project, lambda f: f in reported or (selectors.stale and staleness and staleness.selected(f))
    )
    if staleness and not selectors.files:
        files = [file for file in files if file not in reported or not staleness.to_mutate.has_dropped(file)]
    if not files:
        raise no_file_selected(project, project.config.mutate)
    if selectors.files:
        files = project.files_among(selectors.files, files, "is not selected by the project's `mutate`")
    steps = [Narrowing(files, lambda *_: True)]
    if selectors.symbols:
        steps.append(_in_symbols(project, steps[-1].files, selectors.symbols))
    if selectors.mutators:
        mutators = mutators_named(selectors.mutators)
        steps.append(Narrowing(steps[-1].files, lambda mutant, _: mutant.mutator in mutators))
    if history.changes:
        steps.append(_changed(project, steps[-1].files, history.changes, history.baseline))
    if selectors.stale and staleness:
        steps.append(_stale(steps[-1].files, staleness))

    selection = Selection(discover(project, steps[-1].files), is_whole=not selectors.narrow, earlier=history.report)
    for file in selection.files.values():
        selection.mutants += [mutant for mutant in file.mutants if all(step.keeps(mutant, file) for step in steps)]
    if selectors.shard:
        _keep_shard(selection, *selectors.shard)
    return selection


def _in_symbols(project: Project, files: list[str], symbols: Sequence[str]) -> Narrowing:
    places = [place for typed in symbols for place in find_symbol(project, files, typed)]

    def keeps(mutant: Mutant, selected: SelectedFile) -> bool:
        start, _ = selected.file.span(mutant.location)
        return any(place.file == mutant.id.file and place.start <= start < place.end for place in places)

    return Narrowing([file for file in files if any(place.file == file for place in places)], keeps)


def _changed(project: Project, files: list[str], changes: Changes, baseline: Report | None) -> Narrowing:
    stale_kills = Staleness(baseline, project, changes).kills_behind_changed_tests() if baseline else {}

    def keeps(mutant: Mutant, selected: SelectedFile) -> bool:
        change = changes.files.get(mutant.id.file)
        if change is None:
            return mutant.id in stale_kills[mutant.id.file]
        if change.touches(*map(selected.file.source.git_line, mutant.lines)):
            return True
        if change.added_disable_comments and mutant.id in selected.ignored:
            return True  # It costs nothing, and the reviewer should see what the comment silences.
        return mutant.id.file in stale_kills  # In a changed file the baseline's keys may have shifted.

    return Narrowing([file for file in files if file in changes.files or file in stale_kills], keeps)


def _stale(files: list[str], staleness: Staleness) -> Narrowing:
    valid = {file: staleness.valid_results(file) for file in files if staleness.has_stale(file)}
    return Narrowing(list(valid), lambda mutant, _: mutant.id not in valid[mutant.id.file])


def _keep_shard(selection: Selection, index: int, total: int) -> None:
    texts = [selected.file.source.text.replace("\r\n", "\n") for selected in selection.files.values()]
    plan = "\0".join([*texts, *(str(mutant.id) for mutant in selection.mutants)])
    selection.shard = Shard(index, total, short_hash(plan.encode()))
    # Neighbours cost about the same, so dealing them out in turn gives each shard its share of slow files.
    in_turn = [*selection.to_test, *(result.mutant for result in selection.ignored)]
    selection.mutants = in_turn[index - 1 :: total]
