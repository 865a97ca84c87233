"""Which mutants a run tests. Each selector narrows what the others leave."""

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from py_reporter.engine.discovery import SelectedFile, discover
from py_reporter.engine.symbol_search import find_symbol
from py_reporter.errors import InputError
from py_reporter.inputs import Input
from py_reporter.model import Mutant, MutantId, MutantResult, Status
from py_reporter.project.changes import Changes
from py_reporter.project.globs import MutatePatterns
from py_reporter.project.project import Project
from py_reporter.project.tree import Tree
from py_reporter.project.unselectable import no_file_selected, require_utf8_name
from py_reporter.report.lines import Shard
from py_reporter.report.report import Report
from py_reporter.report.results import StoredResult
from py_reporter.report.update import FileResults
from py_reporter.source.text import has_hash, utf16_order
from py_reporter.system import node
from py_reporter.system.text import short_hash
from py_reporter.tracking.inputs import Comparison
from py_reporter.tracking.moving import in_same_places, may_be_among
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
    renewing: set[MutantId] = field(default_factory=set)  # Only the test files with changed inputs need run for these.
    renews_tests: bool = False  # Whether each test file with changed inputs is to run, needed or not.
    renewed: Mapping[Input, Input] = field(default_factory=dict)
    _earlier_results: dict[str, dict[MutantId, StoredResult]] = field(default_factory=dict)

    def has_changed(self, file: str) -> bool:
        """Whether the earlier report has another version of a source."""
        scope = self.earlier.scopes.get(file) if self.earlier and not self.is_whole else None
        return scope is not None and not has_hash(self.files[file].file.source.text.encode(), scope.source_hash or "")

    def earlier_result(self, mutant: MutantId) -> StoredResult | None:
        """Stale or not. In a source that has changed, only that of a mutant whose own function has not."""
        if mutant.file not in self._earlier_results:
            self._earlier_results[mutant.file] = self._results_in(mutant.file, self.earlier) if self.earlier else {}
        return self._earlier_results[mutant.file].get(mutant)

    def _results_in(self, file: str, report: Report) -> dict[MutantId, StoredResult]:
        old, selected = FileResults.of(report, file), self.files[file]
        if not self.has_changed(file):
            return {result.id: result for result in old.results}
        found = in_same_places(old, selected.code.places) if selected.code and not selected.stored else []
        return {
            mutant.id: result
            for mutant, result in zip(selected.mutants, found, strict=False)
            if result and result.basis and (result.status is Status.IGNORED) == (mutant.id in selected.ignored)
        }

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
    users: Collection[str] = ()  # The ways to the packages that use this one, if it is run from its workspace's root.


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


def select(project: Project, selectors: Selectors, history: History, before_listing: Callable[[], None]) -> Selection:
    staleness = Staleness(history.report, project) if history.report else None
    if staleness and selectors.stale:
        staleness.users, staleness.comparison = history.users, Comparison(project, node.version())
    files = _candidate_files(project, selectors, history.report, staleness)
    steps = [Narrowing(files, lambda *_: True)]
    if selectors.symbols:
        steps.append(_in_symbols(project, steps[-1].files, selectors.symbols))
    if selectors.mutators:
        mutators = mutators_named(selectors.mutators)
        steps.append(Narrowing(steps[-1].files, lambda mutant, _: mutant.mutator in mutators))
    selection = Selection(is_whole=not selectors.narrow, earlier=history.report)
    if history.changes:
        steps.append(_changed(project, steps[-1].files, history.changes, history.baseline))
    if selectors.stale and staleness:
        steps.append(_stale(steps[-1].files, staleness, selection))

    if steps[-1].files:
        before_listing()
    selection.files = discover(project, steps[-1].files)
    for file in selection.files.values():
        selection.mutants += [mutant for mutant in file.mutants if all(step.keeps(mutant, file) for step in steps)]
    if selectors.stale and staleness:
        selection.renewing = {mutant.id for mutant in selection.mutants}
        selection.renews_tests = not (selectors.picks_mutants or history.changes or staleness.knows_every_test)
        selection.renewed = staleness.comparison.renewed
    if selectors.shard:
        _keep_shard(selection, *selectors.shard)
    return selection


def _candidate_files(
    project: Project, selectors: Selectors, report: Report | None, staleness: Staleness | None
) -> list[str]:
    # What an earlier run was told to mutate can be run again, though `mutate` does not name it.
    reported = report.scopes if report and (selectors.files or selectors.stale) else {}
    files = files_to_mutate(
        project, lambda f: f in reported or (selectors.stale and staleness and staleness.selected(f))
    )
    if staleness and not selectors.files:
        files = [file for file in files if file not in reported or not staleness.to_mutate.has_dropped(file)]
    if not files:
        raise no_file_selected(project, project.config.mutate)
    if selectors.files:
        files = project.files_among(selectors.files, files, "is not selected by the project's `mutate`")
    return files


def _in_symbols(project: Project, files: list[str], symbols: Sequence[str]) -> Narrowing:
    places = [place for typed in symbols for place in find_symbol(project, files, typed)]

    def keeps(mutant: Mutant, selected: SelectedFile) -> bool:
        start, _ = selected.file.span(mutant.location)
        return any(place.file == mutant.id.file and place.start <= start < place.end for place in places)

    return Narrowing([file for file in files if any(place.file == file for place in places)], keeps)


def _changed(project: Project, files: list[str], changes: Changes, baseline: Report | None) -> Narrowing:
    stale_kills = Staleness(baseline, project, changes).kills_in_doubt() if baseline else {}
    in_doubt: dict[str, set[MutantId]] = {}

    def keeps(mutant: Mutant, selected: SelectedFile) -> bool:
        file = mutant.id.file
        change = changes.files.get(file)
        if change and change.touches(*map(selected.file.source.git_line, mutant.lines)):
            return True
        if change and change.added_disable_comments and mutant.id in selected.ignored:
            return True  # It costs nothing, and the reviewer should see what the comment silences.
        if baseline and file in stale_kills and file not in in_doubt:
            in_doubt[file] = may_be_among(stale_kills[file], baseline, file, selected.untested(), change is not None)
        return mutant.id in in_doubt.get(file, ())

    return Narrowing([file for file in files if file in changes.files or file in stale_kills], keeps)


def _stale(files: list[str], staleness: Staleness, selection: Selection) -> Narrowing:
    def keeps(mutant: Mutant, selected: SelectedFile) -> bool:
        earlier = selection.earlier_result(mutant.id)
        return earlier is None or staleness.is_due(earlier)

    return Narrowing(list(filter(staleness.has_stale, files)), keeps)


def _keep_shard(selection: Selection, index: int, total: int) -> None:
    texts = [selected.file.source.text.replace("\r\n", "\n") for selected in selection.files.values()]
    plan = "\0".join([*texts, *(str(mutant.id) for mutant in selection.mutants)])
    selection.shard = Shard(index, total, short_hash(plan.encode()))
    # Neighbours cost about the same, so dealing them out in turn gives each shard its share of slow files.
    in_turn = [*selection.to_test, *(result.mutant for result in selection.ignored)]
    selection.mutants = in_turn[index - 1 :: total]
