"""The verdict as GitHub Actions annotations, and as the job summary."""

from pathlib import Path

from py_reporter.errors import ExitCode
from py_reporter.formats.gate import markdown
from py_reporter.formats.inert import inert
from py_reporter.gating.verdict import Verdict
from py_reporter.report.lines import MutantLine

_ANNOTATIONS_SHOWN = 10
_SUMMARY_BYTES = 1 << 20
_MESSAGE_CHARACTERS = 1800  # For each side of a change; the runner cuts a message at 4,096.


def _escaped(text: str) -> str:
    return inert(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))


def _command(level: str, message: str, **properties: object) -> str:
    values = (
        f"{name}={_escaped(str(value)).replace(':', '%3A').replace(',', '%2C')}" for name, value in properties.items()
    )
    return f"::{level} {','.join(values)}::{_escaped(message)}\n"


def _annotation(verdict: Verdict, level: str, mutant: MutantLine, title: str, remark: str = "") -> str:
    first, last = mutant.git_lines
    new = mutant.replacement if mutant.replacement is not None else mutant.description or mutant.mutator_name
    change = f"{mutant.original[:_MESSAGE_CHARACTERS]} -> {new[:_MESSAGE_CHARACTERS]}"
    message = "\n".join(filter(None, (change, remark)))
    return _command(level, message, file=verdict.path(mutant.file), line=first, endLine=last, title=title)


def render(verdict: Verdict) -> str:
    rows = [
        _annotation(
            verdict,
            "error" if gap.fails else "notice",
            gap.mutant,
            f"{gap.mutant.mutator_name} {gap.state}",
            gap.history,
        )
        for gap in sorted(verdict.gaps, key=lambda gap: not gap.fails)
    ]
    for doubt in verdict.doubts:
        place = {"file": verdict.path(doubt.file)} if doubt.file else {}
        rows.append(_command("warning", f"{doubt.reason}. Cure: {doubt.cure}", **place, title=doubt.kind))
    rows += [
        _annotation(verdict, "warning", mutant, "unverified", "its tests did not run") for mutant in verdict.unverified
    ]
    rows += [_annotation(verdict, "warning", s.mutant, f"{s.how}, not fixed", s.reason) for s in verdict.silenced]
    for part in verdict.unjudged:
        level, line = "warning" if part.why == "silenced" else "notice", part.line or 1
        rows.append(_command(level, part.sentence, file=verdict.path(part.file), line=line, title=part.title))
    if verdict.exit_code is not ExitCode.OK and len(verdict.failing) > _ANNOTATIONS_SHOWN:
        count = f"GitHub shows {_ANNOTATIONS_SHOWN} of the {len(verdict.failing)} undetected mutants"
        rows.insert(0, _command("notice", f"{count}. All are in the job summary.", title="Mutation testing"))
    return "".join(rows)


def append_summary(verdict: Verdict, path: Path) -> None:
    """The limit is for the whole step, whatever else it wrote."""
    with path.open("ab") as stream:
        stream.write(b"\n" + markdown.render(verdict, _SUMMARY_BYTES - stream.tell() - 1).encode())
