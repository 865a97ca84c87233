"""The committed list of mutants that no test needs to kill."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain
from pathlib import Path

from py_reporter.errors import InputError, NotMeasuredError
from py_reporter.model import MutantId, Status
from py_reporter.project.changes import Changes
from py_reporter.project.project import ACCEPTED_FILE, Project
from py_reporter.report.lines import OPEN, Line, MutantLine, encode, status_of
from py_reporter.report.lookup import find_mutant, no_such_key
from py_reporter.report.report import Report, json_values
from py_reporter.source.change import describe_change
from py_reporter.system.files import locked, with_lines, work_folder, write_atomically
from py_reporter.system.json_input import decode, read_json_bytes
from py_reporter.system.resources import COMMAND
from py_reporter.tracking.matching import Matcher, Pairs
from py_reporter.tracking.sources import MeasuredSources

VERSION = 1
_SURROUNDING_CHARACTERS = 80
_MEND = "Mend or delete that line."


class Accepted(Line, tag="accepted", kw_only=True):
    """A line of the accepted file: a mutant that no test needs to kill, and why."""

    version: int
    file: str
    key: str
    twin: int | None = None
    reason: str
    mutator_name: str
    original: str
    replacement: str | None = None
    description: str | None = None
    before: str = ""
    after: str = ""
    function: str | None = None
    repeated: bool = False  # Its lines stood in the file more than once.

    @property
    def id(self) -> MutantId:
        return MutantId(self.file, self.key, self.twin or 1)

    @property
    def surroundings(self) -> tuple[str, str]:
        return self.before, self.after

    @property
    def change(self) -> str:
        return describe_change(self.original, self.replacement or self.description or "", 60)


def parse_accepted(data: bytes) -> list[Accepted]:
    entries = {}
    try:
        for number, value in json_values(data, ACCEPTED_FILE):
            entry = decode(value, Accepted, f"{ACCEPTED_FILE}, line {number}", _MEND)
            if entry.version != VERSION:
                raise InputError(f"{ACCEPTED_FILE}, line {number} is of version {entry.version}. Upgrade {COMMAND}.")
            entries[entry.id] = entry  # A union merge can leave one mutant in twice.
    except NotMeasuredError as error:
        raise InputError(f"the last line of {ACCEPTED_FILE} is cut short. {_MEND}") from error
    return list(entries.values())


def load_accepted(project: Project) -> list[Accepted]:
    path = project.root / ACCEPTED_FILE
    return parse_accepted(read_json_bytes(path)) if path.exists() else []


def can_be_accepted(mutant: MutantLine) -> bool:
    return isinstance(mutant, OPEN) or status_of(mutant) is Status.RUNTIME_ERROR


def match_accepted(report: Report, project: Project, changes: Changes | None = None) -> Pairs[Accepted]:
    entries = load_accepted(project)
    candidates = list(filter(can_be_accepted, report.mutants)) if entries else []
    sources = MeasuredSources(report, project)
    by_code = defaultdict(list)
    for entry in entries:
        by_code[entry.file, entry.mutator_name, entry.original, entry.replacement].append(entry)

    def former(mutant: MutantLine) -> MutantId | None:
        """A key tells identical lines apart only by their order, so for those the function decides."""
        alike = by_code.get((mutant.file, mutant.mutator_name, mutant.original, mutant.replacement), [])
        places = sources.places(mutant) if alike and not mutant.twin else []
        if not places or not (len(places) > 1 or any(entry.repeated for entry in alike)):
            return mutant.id
        function, beside = sources.function(mutant), _beside(mutant, sources)
        alone = sources.is_alone_in_its_function(mutant)
        own = (e for e in alike if e.id == mutant.id and e.function in (None, function))
        displaced = (e for e in alike if alone and e.function == function and e.surroundings == beside)
        return next((entry.id for entry in chain(own, displaced)), None)

    return Matcher(report, project, changes).pair(
        candidates, entries, former=former, surroundings=sources.surroundings, through_edits=False
    )


def _beside(mutant: MutantLine, sources: MeasuredSources) -> tuple[str, str]:
    before, after = sources.surroundings(mutant)
    return before.strip()[-_SURROUNDING_CHARACTERS:], after.strip()[:_SURROUNDING_CHARACTERS]


def open_mutants(report: Report, project: Project) -> list[MutantLine]:
    """Survivors, uncovered and unverified mutants that nobody has accepted."""
    accepted = match_accepted(report, project)
    return [mutant for mutant in report.mutants if isinstance(mutant, OPEN) and not accepted.of(mutant)]


def _entry(mutant: MutantLine, reason: str, sources: MeasuredSources) -> Accepted:
    before, after = _beside(mutant, sources)
    copied = ("file", "key", "twin", "mutator_name", "original", "replacement", "description")
    return Accepted(
        version=VERSION,
        reason=reason,
        before=before,
        after=after,
        function=sources.function(mutant),
        repeated=len(sources.places(mutant)) > 1,
        **{name: getattr(mutant, name) for name in copied},
    )


def record_accepted(report: Report, project: Project, mutants: Sequence[MutantLine], reason: str) -> list[Accepted]:
    path = project.root / ACCEPTED_FILE
    guard = project.config.report.with_name(ACCEPTED_FILE)  # Keeps the lock out of the project's top folder.
    sources = MeasuredSources(report, project)
    added = [_entry(mutant, reason, sources) for mutant in {mutant.id: mutant for mutant in mutants}.values()]
    with locked(guard):
        pairs = match_accepted(report, project)
        renewed = {entry.id for mutant in mutants if (entry := pairs.of(mutant))}
        entries = [entry for entry in load_accepted(project) if entry.id not in renewed] + added
        if not path.exists():
            _merge_by_union(project.root / ".gitattributes")
        entries.sort(key=lambda entry: entry.id)
        staging = work_folder(guard)
        same_disk = staging.stat().st_dev == project.root.stat().st_dev
        write_atomically(path, [encode(entries)], staging if same_disk else None)
    return added


def _merge_by_union(attributes: Path) -> None:
    """Two branches that add neighbouring lines would conflict, though both lines are simply wanted."""
    rules = attributes.read_bytes() if attributes.exists() else b""
    if ACCEPTED_FILE.encode() not in rules:
        write_atomically(attributes, [with_lines(rules, [f"/{ACCEPTED_FILE} merge=union"])])


def open_mutant(report: Report, key: str) -> MutantLine:
    """The mutant with a key that a user typed, which must be one that a test could still kill."""
    result = find_mutant(report, key)
    if result is None:
        raise no_such_key(key)
    if result.line is None or not can_be_accepted(result.line):
        state = "not tested yet" if result.status in (Status.PENDING, Status.SKIPPED) else result.status
        raise InputError(f"{result.id} is not open: it is {state}. `{COMMAND} survivors` lists the open ones.")
    return result.line
