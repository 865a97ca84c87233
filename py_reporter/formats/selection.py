"""The mutants that a run would test."""

from py_reporter.engine.selection import Selection
from py_reporter.formats.inert import inert
from py_reporter.source.change import describe_change
from py_reporter.system.text import counted


def render(selection: Selection) -> str:
    rows = []
    mutants = selection.to_test
    for mutant in mutants:
        file = selection.files[mutant.id.file].file
        start, end = file.span(mutant.location)
        change = describe_change(file.source.text[start:end], mutant.replacement or "", 40)
        place = f"{mutant.id.file}:{file.source.git_line(mutant.lines.first)}"
        rows.append(inert(f"{mutant.id} {place} {mutant.mutator} {change}"))
    rows.append(f"{counted(len(mutants), 'mutant')} in {counted(len({mutant.id.file for mutant in mutants}), 'file')}")
    return "\n".join(rows) + "\n"
