"""The mutants that Stryker would make of some files, from the project's own instrumenter."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from py_reporter.jsonl.results import Result
from py_reporter.jsonl.update import FileResults, Update
from py_reporter.mutate import MutatePatterns, Selected
from py_reporter.project import Project
from py_reporter.report.builder import FileBuilder, RunContext, position_order
from py_reporter.report.coverage import TestIndex
from py_reporter.report.events import LiveMutant, shifted
from py_reporter.report.model import ReportedMutant
from py_reporter.report.paths import ProjectPaths
from py_reporter.report.producers import STRYKER_JS
from py_reporter.source.text import Source
from py_reporter.stryker.node import ask, stryker_command
from py_reporter.stryker.options import Options


@dataclass(eq=False)
class Target:
    """A mutant of the source as it is on disk now."""

    source: Source
    mutant: ReportedMutant
    result: Result  # Its identity and lines, and no verdict.

    @property
    def file(self) -> str:
        return self.source.file

    @property
    def id(self) -> str:
        return self.result.id

    @property
    def git_lines(self) -> tuple[int, int]:
        first, last = self.result.lines or (0, 0)
        return self.source.git_line(first), self.source.git_line(last)

    def judged(self, context: RunContext, **verdict: object) -> Result:
        [result] = FileBuilder(self.source, context).results([replace(self.mutant, **verdict)], [self.result.twin])
        return result


@dataclass
class Discovered:
    source: Source
    targets: list[Target]

    def unmeasured(self) -> FileResults:
        return FileResults(self.source.hash, [target.result for target in self.targets])


def context_for(project: Project, argument: str | None = None, tests: TestIndex | None = None) -> RunContext:
    return RunContext(STRYKER_JS, ProjectPaths(str(project.root), ()), tests or TestIndex({}), argument)


def _ranges_or_whole(selected: Selected) -> Selected:
    return [shifted(span, -1) for span in selected] if isinstance(selected, list) else True


def discover(project: Project, options: Options, files: Iterable[str]) -> dict[str, Discovered]:
    """Files that are gone are left out. One that `mutate` does not select is taken whole."""
    sources = [source for file in files if (source := project.source(file))]
    if not sources:
        return {}
    stryker_command(project.root)  # Says so if Stryker is not installed.
    patterns = MutatePatterns(options.mutate)
    found = {source.file: Discovered(source, []) for source in sources}
    job = {
        "options": {"plugins": None, "excludedMutations": [], "legacyDecorators": True, "ignorers": []}
        | options.mutator,
        "files": [
            {
                "name": str(project.root / file),
                "content": entry.source.text,
                "mutate": _ranges_or_whole(patterns.select(file)),
            }
            for file, entry in found.items()
        ],
    }
    context = context_for(project)
    by_file: dict[str, list[LiveMutant]] = {file: [] for file in found}
    for mutant in ask(project.root, "list-mutants.mjs", job, list[LiveMutant], "Stryker cannot read the sources"):
        mutant.location = shifted(mutant.location, 1)
        by_file[context.paths.relative(mutant.file_name)].append(mutant)
    for file, entry in found.items():
        mutants = sorted(by_file[file], key=position_order)
        results = FileBuilder(entry.source, context).results(mutants)
        entry.targets = [
            Target(entry.source, mutant, result.skipped()) for mutant, result in zip(mutants, results, strict=True)
        ]
    return found


def fill_in(update: Update, results: Mapping[str, Sequence[Result]]) -> None:
    """Put results in the place of the same mutants in an update."""
    for file, newer in results.items():
        by_id = {result.id: result for result in newer}
        update.files[file].results = [by_id.get(result.id, result) for result in update.files[file].results]
