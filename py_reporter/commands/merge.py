"""`merge`: the shards of a run as one report."""

from collections.abc import Sequence
from pathlib import Path

from py_reporter.commands.opening import path_in
from py_reporter.project.project import Project
from py_reporter.report.lines import encode
from py_reporter.report.merge import NamedReport, merged
from py_reporter.report.opening import open_report
from py_reporter.system.files import PathName, write_atomically
from py_reporter.system.json_input import STANDARD_STREAM


def merge(shards: Sequence[PathName], output: PathName, *, folder: PathName | None = None) -> bytes:
    here = Project(folder)
    named = [NamedReport(str(shard), open_report(path_in(here, shard), here)) for shard in shards]
    whole = encode(merged(named).lines())
    if Path(output) != STANDARD_STREAM:
        write_atomically(path_in(here, output), [whole])
    return whole
