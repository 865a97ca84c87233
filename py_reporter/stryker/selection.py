"""Which mutants a narrowed run tests. Each selector narrows what the others leave."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field

from py_reporter.errors import InputError
from py_reporter.git import Changes
from py_reporter.jsonl.document import Report
from py_reporter.jsonl.freshness import TestVersions, kills_in_doubt
from py_reporter.jsonl.lines import KIND_OF_STATUS, UNVERIFIED, Shard
from py_reporter.jsonl.results import Result, results_of
from py_reporter.mutate import MutatePatterns
from py_reporter.project import Project
from py_reporter.report.builder import MutatedFile
from py_reporter.source.markup import SCRIPT_SUFFIXES
from py_reporter.source.text import short_hash, utf16_order
from py_reporter.stryker.discovery import Discovered, Target, discover
from py_reporter.stryker.options import Options
from py_reporter.stryker.symbol_search import find_symbol
from py_reporter.walk import Tree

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
class Selectors:
    changes: Changes | None = None
    baseline: Report | None = None
    files: Sequence[str] = ()
    symbols: Sequence[str] = ()
    mutators: Sequence[str] = ()
    stale: bool = False
    shard: tuple[int, int] | None = None

    @property
    def narrow(self) -> bool:
        return bool(self.changes or self.files or self.symbols or self.mutators or self.stale or self.shard)


@dataclass
class Selection:
    files: dict[str, Discovered] = field(default_factory=dict)
    targets: list[Target] = field(default_factory=list)
    shard: Shard | None = None


def mutators_named(names: Sequence[str]) -> set[str]:
    known = {name.lower(): (name,) for name in MUTATORS} | {
        f.rstrip("s"): names for f, names in MUTATOR_FAMILIES.items()
    }
    for name in names:
        if name.lower().rstrip("s") not in known:
            choices = ", ".join([*MUTATOR_FAMILIES, *MUTATORS])
            raise InputError(f"there is no mutator or family {name!r}. Choose from: {choices}.")
    return {mutator for name in names for mutator in known[name.lower().rstrip("s")]}


class _Staleness:
    """What a report no longer vouches for."""

    def __init__(self, project: Project, report: Report | None) -> None:
        self._project = project
        self._report = report
        self._tests = report and TestVersions(report, project)
        self.vouched: dict[str, set[str]] = {}

    def _holds(self, result: Result) -> bool:
        known = result.status in KIND_OF_STATUS and result.status != UNVERIFIED
        return known and result.measured and not result.stale and not (self._tests and self._tests.weakened(result))

    def has_stale(self, file: str) -> bool:
        scope = self._report and self._report.scopes.get(file)
        if not (self._report and scope and self._project.still_has(file, scope.source_hash)):
            self.vouched[file] = set()
            return True
        results = results_of(self._report, file)
        self.vouched[file] = {result.id for result in results if self._holds(result)}
        return scope.ranges is not None or len(self.vouched[file]) < len(results)


def select(project: Project, options: Options, selectors: Selectors, report: Report | None) -> Selection:
    changes = selectors.changes
    patterns = MutatePatterns(options.mutate)
    # What an earlier run was told to mutate can be run again, though `mutate` does not name it.
    reported = report.scopes if report and (selectors.files or selectors.stale) else {}
    earlier = MutatePatterns(report.run.mutate or () if report and selectors.stale else ())
    tree = Tree(project.root, options.as_written())
    files = [
        f
        for f in tree.files
        if f in reported or patterns.select(f) or (f.endswith(SCRIPT_SUFFIXES) and earlier.select(f))
    ]
    files.sort(key=utf16_order)
    filters: list[Callable[[Target], bool]] = []
    if selectors.files:
        files = project.files_among(selectors.files, files, "is not selected by the project's `mutate`")
    if selectors.symbols:
        places = [place for typed in selectors.symbols for place in find_symbol(project, files, typed)]
        files = [file for file in files if any(place.file == file for place in places)]
        filters.append(
            lambda t: any(
                p.file == t.file and p.start <= MutatedFile(t.source).span(t.mutant.location)[0] < p.end for p in places
            )
        )
    if selectors.mutators:
        mutators = mutators_named(selectors.mutators)
        filters.append(lambda target: target.mutant.mutator_name in mutators)
    if changes:
        doubted = kills_in_doubt(selectors.baseline, project, changes) if selectors.baseline else {}
        files = [file for file in files if file in changes.files or file in doubted]
        filters.append(lambda target: _is_affected(target, changes, doubted))
    if selectors.stale:
        staleness = _Staleness(project, report)
        files = list(filter(staleness.has_stale, files))
        filters.append(lambda target: target.id not in staleness.vouched[target.file])
    selection = Selection(discover(project, options, files))
    everything = (target for entry in selection.files.values() for target in entry.targets)
    selection.targets = [target for target in everything if all(keeps(target) for keeps in filters)]
    if selectors.shard:
        index, total = selectors.shard
        plan = [
            *(entry.source.text.replace("\r\n", "\n") for entry in selection.files.values()),
            *(t.id for t in selection.targets),
        ]
        selection.shard = Shard(index, total, short_hash("\0".join(plan).encode()))
        # Neighbours cost about the same, so dealing them out in turn gives each shard its share of slow files.
        selection.targets.sort(key=lambda target: target.mutant.status == "Ignored")
        selection.targets = selection.targets[index - 1 :: total]
    return selection


def _is_affected(target: Target, changes: Changes, doubted: dict[str, dict[str, list[str]]]) -> bool:
    change = changes.files.get(target.file)
    if change and change.touches(*target.git_lines):
        return True
    if change and change.added_disable_comments and target.mutant.status == "Ignored":
        return True  # It costs nothing, and the reviewer should see what the comment silences.
    # In a changed file the baseline's keys may have shifted, so there all of it is taken.
    return target.file in doubted and (change is not None or target.id in doubted[target.file])
