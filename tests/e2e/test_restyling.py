import shutil

import pytest

from tests.support.command import execute
from tests.support.toolchains import corpus_tool, modules_of


@pytest.mark.parametrize("library", [pytest.param("immer/src", marks=pytest.mark.all_versions), "react-hot-toast/src"])
def test_restyling_a_real_library_makes_at_most_one_in_a_hundred_new(workspace, library):
    def measure_all(output):
        workspace.execute("node", corpus_tool("make-report.mjs"), "src", "r.json", "--tests", "5").expect(0)
        workspace.cli("convert", "r.json", "--output", output).expect(0)

    shutil.copytree(modules_of("corpus") / library, workspace.root / "src")
    measure_all("base.jsonl")
    style = ("--print-width", "60", "--tab-width", "3", "--trailing-comma", "all", "--arrow-parens", "avoid")
    execute(
        "node",
        modules_of("corpus") / "prettier/bin/prettier.cjs",
        "--write",
        *style,
        "src/**/*.ts*",
        cwd=workspace.root,
    ).expect(0)
    measure_all("new.jsonl")
    before = {line["key"] for line in workspace.lines("survivor", "noCoverage", file="base.jsonl")}
    gaps = workspace.cli("gate", "new.jsonl", "--baseline", "base.jsonl").kind("survivor", "noCoverage")
    assert sum(line["key"] not in before for line in gaps) > len(gaps) / 3
    assert sum(line["new"] for line in gaps) <= len(gaps) / 100
