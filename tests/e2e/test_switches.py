"""An instrumented file, with one switch on, is the program of that mutant's patch."""

import json
import re
import shutil

import pytest

from py_reporter.engine.direct.instrument import instrumented
from py_reporter.engine.direct.marks import Marks
from py_reporter.engine.discovery import discover
from py_reporter.engine.selection import files_to_mutate
from py_reporter.project.loading import load_project
from py_reporter.project.project import Project
from tests.support.command import SAMPLES
from tests.support.toolchains import corpus_tool, modules_of


def judged(workspace, monkeypatch, sources):
    """What the judge says, and how many mutants got no switch."""
    shutil.copytree(sources, workspace.root / "src")
    workspace.use("stryker10").write({"stryker.config.json": {}})
    monkeypatch.setenv("PATH", workspace.env["PATH"])
    project = load_project(Project(workspace.root))
    files, left_out = [], 0
    for name, selected in discover(project, files_to_mutate(project)).items():
        marks = Marks().wraps(name, selected.outline)
        text, unplaced, _ = instrumented(selected.file, dict(enumerate(selected.mutants)), len(selected.mutants), marks)
        edits = {
            site: selected.file.edit(mutant) for site, mutant in enumerate(selected.mutants) if site not in unplaced
        }
        files.append({"file": name, "source": selected.file.source.text, "instrumented": text, "edits": edits})
        left_out += len(unplaced)
    done = workspace.execute("node", corpus_tool("check-switches.mjs"), stdin=json.dumps(files).encode()).expect(0)
    return done.out + done.err, left_out


def test_every_kind_of_hazard_keeps_its_program(workspace, monkeypatch):
    said, _ = judged(workspace, monkeypatch, SAMPLES / "hazards")
    assert re.match(r"0 of \d{3} programs are wrong", said), said


@pytest.mark.parametrize(
    "library",
    [
        "react-hot-toast/src",
        pytest.param("immer/src", marks=pytest.mark.all_versions),
        pytest.param("@tanstack/query-core/src", marks=pytest.mark.all_versions),
        pytest.param("rxjs/src/internal/operators", marks=pytest.mark.all_versions),
        pytest.param("ramda/es/internal", marks=pytest.mark.all_versions),
    ],
)
def test_no_switch_in_a_real_library_is_wrong_and_nearly_every_mutant_gets_one(workspace, monkeypatch, library):
    said, left_out = judged(workspace, monkeypatch, modules_of("corpus") / library)
    assert re.match(r"0 of \d{3,} programs are wrong", said), said
    assert left_out < 10
