import pytest

from tests.support.gated import BASELINE, SINCE, on_main, with_new_line
from tests.support.reports import measure, mutant
from tests.support.workspace import Workspace

A, B = "src/a.js", "src/sub/b.js"
FILES = {
    A: "export function f(a) {\n  return a > 1;\n}\nexport function g(a) {\n  return a > 2 && a > 3;\n}\n",
    B: "export const big = b > 4;\n",
    "test/a.test.js": "test('a', () => {});\n",
}


def results(*statuses):
    a = [mutant(f"a > {n}", f"a >= {n}", status) for n, status in enumerate(statuses[:3], 1)]
    return {A: a, B: [mutant("b > 4", "b >= 4", statuses[3])]}


@pytest.fixture
def scored(workspace):
    measure(workspace.write(FILES), results("Killed", "Killed", "Survived", "Survived"), "reports/base.jsonl")
    measure(workspace, results("Killed", "Survived", "NoCoverage", "Killed"))
    return workspace


def cells(done):
    return [row.split() for row in done.out.splitlines()[2:] if not row.startswith("-")]


def test_the_table_has_the_worst_first_and_the_change(scored):
    assert scored.cli("score", *BASELINE).expect(0).out == (
        "File          Detected  Survived  Uncovered   Score  Change\n"
        "-----------------------------------------------------------\n"
        "src/a.js             1         1          1   33.3%   -33.3\n"
        "src/sub/b.js         1         0          0  100.0%  +100.0\n"
        "-----------------------------------------------------------\n"
        "Total                2         1          1   50.0%     0.0\n"
    )
    [line] = scored.cli("score", "--by", "function", "--format", "json", *BASELINE).expect(0).lines
    assert [(row["function"], row["score"], row["change"]) for row in line["rows"]] == [
        ("g", 0, -50),
        ("f", 100, 0),
        ("(top level)", 100, 100),
    ]


def test_accepted_mutants_leave_both_scores(scored):
    scored.cli("accept", scored.key("a >= 3"), "--reason", "same").expect(0)
    assert cells(scored.cli("score", "--by", "folder", *BASELINE))[0] == ["src", "1", "1", "0", "1", "50.0%", "-50.0"]


def test_what_is_stale_or_missing_has_no_score(scored):
    measure(scored, results("Killed", "Pending", "Survived", "Killed"))
    done = scored.write({B: "export const big = b > 5;\n", "src/new.js": "f(a > 1);\n"}).cli("score").expect(3)
    assert cells(done) == [
        ["src/new.js", "0", "0", "0", "?", "?"],
        ["src/sub/b.js", "0", "0", "0", "1", "?"],
        ["src/a.js", "1", "1", "0", "1", "≥33.3%"],
        ["Total", "1", "1", "0", "2", "?"],
    ]
    assert "run --stale" in done.err


def test_a_workspace_has_a_row_for_a_package_without_a_report(workspace):
    workspace.write({"package.json": {"workspaces": ["packages/*"]}})
    for name in ("one", "tw|o"):
        package = Workspace(workspace.root / "packages" / name, workspace.root)
        package.write(FILES | {"package.json": {"name": name}, "stryker.config.json": {}})
        if name == "one":
            measure(package, results("Killed", "Survived", "NoCoverage", "Killed"))
    assert workspace.cli("score", "--by", "package", "--format", "markdown").expect(3).out == (
        "| Package | Detected | Survived | Uncovered | Unmeasured | Score |\n"
        "| :-- | --: | --: | --: | --: | --: |\n"
        "| `packages/tw\\|o` | 0 | 0 | 0 | ? | ? |\n"
        "| `packages/one` | 2 | 1 | 1 | 0 | 50.0% |\n"
        "| Total | 2 | 1 | 1 | ? | ? |\n"
    )


def test_the_gates_markdown_has_the_score_of_the_change_and_of_all(workspace):
    out = with_new_line(on_main(workspace)).cli(*SINCE, *BASELINE, "--format", "markdown").expect(1).out
    assert "\nScore on the changed lines: **0.0%**. Overall: **50.0%** (-50.0 since the baseline).\n" in out


def test_many_survivors_and_no_kill_point_at_the_set_up(workspace):
    measure(workspace.write({A: "a > 1", "test/a.test.js": "x"}), {A: [mutant("a > 1", str(n)) for n in range(20)]})
    for command in ("score", "survivors", "gate"):
        assert "none was killed, so the set-up is probably broken" in workspace.cli(command).err
