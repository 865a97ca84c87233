"""The verdict as Markdown."""

from collections.abc import Iterator

from py_reporter.errors import ExitCode
from py_reporter.formats.inert import inert
from py_reporter.formats.markdown import code, fence_for
from py_reporter.formats.scores import percent, points
from py_reporter.formats.sections import Entry, gap_entry, hunk_rows, sections
from py_reporter.gating.verdict import Gap, Verdict
from py_reporter.report.no_kills import no_kills_warning

COMMENT_BYTES = 64_000  # GitHub takes 65,536 characters; a byte is never less than one.
_MAX_PATCH_ROWS = 30
_MARKS = {ExitCode.OK: "✅", ExitCode.GAP: "❌", ExitCode.NOT_MEASURED: "⚠️"}


def heading(exit_code: ExitCode, label: str) -> str:
    return f"### {_MARKS[exit_code]} Mutation testing: {label}\n\n"


def _item(entry: Entry) -> str:
    return f"- {' '.join(filter(None, map(code, (entry.place, entry.key, entry.change, entry.remark))))}\n"


def _with_patch(verdict: Verdict, gap: Gap) -> str:
    entry = gap_entry(verdict, gap)
    rows = [inert(row[:300]) for row in hunk_rows(gap.mutant)]
    if not rows or len(rows) > _MAX_PATCH_ROWS:
        return _item(entry)
    entry.change = ""
    fence = fence_for("\n".join(rows), 3)
    return _item(entry) + "".join(f"  {row}\n" for row in (f"{fence}diff", *rows, fence))


def _lists(verdict: Verdict, patches: bool) -> Iterator[tuple[str, list[str]]]:
    if verdict.packages:
        packages = sorted(verdict.packages.items(), key=lambda each: -each[1].exit_code)
        yield (
            "Packages",
            [f"- {_MARKS[part.exit_code]} {code(verdict.path(path))}: {part.reason}\n" for path, part in packages],
        )
    if verdict.doubts:
        rows = [f"- {code(verdict.path(d.file))} {code(d.reason)}, cured by {code(d.cure)}\n" for d in verdict.doubts]
        yield "Not measured", rows
    if failing := verdict.failing:
        rows = [_with_patch(verdict, gap) if patches else _item(gap_entry(verdict, gap)) for gap in failing]
        yield "New" if verdict.has_baseline else "Undetected", rows
    for title, entries in sections(verdict):
        yield title, list(map(_item, entries))


def _scores(verdict: Verdict) -> Iterator[str]:
    """Only those that are measured. After a narrowed run, that of the whole project is not."""
    if verdict.doubts:
        return
    if verdict.since and verdict.score is not None and not verdict.lacks_lines:
        yield f"Score on the changed lines: **{percent(float(verdict.score))}**."
    total = verdict.total_score()
    if total and total.score is not None:
        change = "" if total.change is None else f" ({points(total.change)} since the baseline)"
        yield f"{'Overall' if verdict.since else 'Score'}: **{percent(total.score)}**{change}."
    elif total and total.baseline_score is not None:
        yield f"The baseline has {percent(total.baseline_score)} overall."


def render(verdict: Verdict, limit: int = COMMENT_BYTES) -> str:
    """At most `limit` bytes: first the patches go, then the ends of the lists. The counts always stay."""
    lists = list(_lists(verdict, patches=True))
    reserved = 500 + 150 * len(lists)
    if sum(len(row.encode()) for _, rows in lists for row in rows) > limit - reserved:
        lists = list(_lists(verdict, patches=False))
    text = [heading(verdict.exit_code, verdict.label), verdict.reason[0].upper() + verdict.reason[1:] + "\n"]
    remarks = [each for each in (" ".join(_scores(verdict)), no_kills_warning(verdict.report)) if each]
    text += (f"\n{remark}\n" for remark in remarks)
    room = limit - reserved - sum(map(len, remarks))
    for number, (title, rows) in enumerate(lists):
        text.append(f"\n**{title} ({len(rows)})**\n\n")
        kept_for_later = min(room // 4, 2000 * (len(lists) - number - 1))
        for shown, row in enumerate(rows):
            if len(row.encode()) > room - kept_for_later:
                text.append(f"- … and {len(rows) - shown} more\n")
                break
            room -= len(row.encode())
            text.append(row)
    return "".join(text)
