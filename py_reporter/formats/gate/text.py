"""The verdict for a person: grouped by file, with the verdict last."""

from collections import defaultdict
from collections.abc import Iterator

from click import style

from py_reporter.errors import ExitCode
from py_reporter.formats.inert import inert
from py_reporter.formats.sections import hunk_rows, sections
from py_reporter.gating.verdict import Gap, Verdict
from py_reporter.system.resources import COMMAND

BRIEF = 20  # Entries of each list, where an agent reads the verdict unasked.
_MAX_PATCH_ROWS = 12
_COLOURS = {ExitCode.OK: "green", ExitCode.GAP: "red", ExitCode.NOT_MEASURED: "yellow"}


def _gap_rows(gap: Gap) -> Iterator[str]:
    mutant = gap.mutant
    words = (str(mutant.id), mutant.mutator_name, gap.state, "(new)" if gap.new else "", gap.history)
    yield inert(f"  {mutant.git_lines.first}: {' '.join(filter(None, words))}")
    rows = hunk_rows(mutant) or [mutant.change]
    if len(rows) > _MAX_PATCH_ROWS:
        half = _MAX_PATCH_ROWS // 2
        rows = [*rows[:half], f"… {len(rows) - _MAX_PATCH_ROWS} more lines", *rows[-half:]]
    for row in rows:
        yield style(inert(f"    {row}"), fg={"-": "red", "+": "green"}.get(row[0]) if mutant.patch else None)


def doubt_rows(verdict: Verdict) -> list[str]:
    rows = [
        f"{doubt.kind}: {verdict.path(doubt.file) + ': ' if doubt.file else ''}{doubt.reason}"
        for doubt in verdict.doubts
    ]
    return [*map(inert, rows), *(inert(f"cure: {cure}") for cure in dict.fromkeys(d.cure for d in verdict.doubts))]


def last_row(verdict: Verdict) -> str:
    return style(f"{verdict.label.upper()}: {verdict.reason}", fg=_COLOURS[verdict.exit_code], bold=True)


def render(verdict: Verdict, limit: int | None = None) -> str:
    """Always coloured; click takes the colours out where they are not wanted. `limit` bounds each list."""
    rows = []
    by_file = defaultdict(list)
    failing = verdict.failing
    for gap in failing[:limit]:
        by_file[gap.mutant.file].append(gap)
    for file, gaps in by_file.items():
        rows += [style(inert(verdict.path(file)), bold=True), *(row for gap in gaps for row in _gap_rows(gap)), ""]
    if limit is not None and len(failing) > limit:
        rows += [f"… and {len(failing) - limit} more. `{COMMAND} survivors` lists them as tasks.", ""]
    for title, entries in sections(verdict):
        rows.append(style(f"{title} ({len(entries)})", bold=True))
        for entry in entries[:limit]:
            words = (entry.place, entry.key, entry.change, entry.remark and f"({entry.remark})")
            rows.append(inert(f"  {' '.join(filter(None, words))}"))
        rows.append("")
    rows += [inert(f"{verdict.path(path)}: {part.label}: {part.reason}") for path, part in verdict.packages.items()]
    return "\n".join([*rows, *doubt_rows(verdict), last_row(verdict)]) + "\n"
