"""The mutants that a run would test."""

from py_reporter.formats.inert import inert
from py_reporter.gating.verdict import counted
from py_reporter.report.builder import MutatedFile
from py_reporter.source.change import describe_change
from py_reporter.stryker.selection import Selection


def render(selection: Selection) -> str:
    rows = []
    files = {name: MutatedFile(entry.source) for name, entry in selection.files.items()}
    targets = [target for target in selection.targets if target.mutant.status != "Ignored"]
    for target in targets:
        start, end = files[target.file].span(target.mutant.location)
        change = describe_change(target.source.text[start:end], target.mutant.replacement or "", 40)
        rows.append(inert(f"{target.id} {target.file}:{target.git_lines[0]} {target.mutant.mutator_name} {change}"))
    rows.append(f"{counted(len(targets), 'mutant')} in {counted(len({target.file for target in targets}), 'file')}")
    return "\n".join(rows) + "\n"
