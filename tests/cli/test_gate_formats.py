import json
import re

import pytest

from tests.support.gated import BASELINE, FILE, NEW_LINE, OLD_LINE, SINCE, new, old, on_main, source, with_new_line
from tests.support.reports import measure, mutant

HOSTILE = "x\n::error::a ##[group] </details> ``` | @name 100% {0} \x1b[2J"


@pytest.fixture
def failing(workspace):
    return with_new_line(on_main(workspace))


def test_text_is_grouped_by_file_with_the_verdict_last(failing):
    assert failing.cli(*SINCE, "--format", "text").out == (
        f"src/a.js\n  3: {failing.key('a >= 2')} EqualityOperator survived\n"
        "    -  if (a > 2) return 2;\n    +  if (a >= 2) return 2;\n\n"
        "FAIL: 1 undetected mutant on the changed lines (1 survived, 0 not covered).\n"
    )


@pytest.mark.parametrize(("no_color", "coloured"), [("", True), ("1", False)])
def test_text_is_coloured_on_a_terminal(failing, no_color, coloured):
    script = "import pty; pty.spawn(['stryker-agent-reporter', 'gate', '--format', 'text'])"
    assert ("\x1b[32m    +  if" in failing.execute("python", "-c", script, NO_COLOR=no_color).out) == coloured


def test_markdown_tells_new_fixed_and_remaining_apart(workspace):
    workspace.write({FILE: source(OLD_LINE)})
    measure(workspace, {FILE: [old("Survived"), mutant("a > 1", "true")]}, BASELINE[1])
    measure(workspace.write({FILE: source(OLD_LINE, NEW_LINE)}), {FILE: [old(), mutant("a > 1", "true"), new()]})
    text = workspace.cli("gate", *BASELINE, "--format", "markdown").expect(1).out
    assert re.sub("[0-9a-f]{12}", "KEY", text) == (
        "### ❌ Mutation testing: fail\n\n1 new undetected mutant (1 survived, 0 not covered).\n\n"
        "Score: **33.3%** (+33.3 since the baseline).\n\n**New (1)**\n\n- `src/a.js:3` `KEY` `survived`\n"
        "  ```diff\n  -  if (a > 2) return 2;\n  +  if (a >= 2) return 2;\n  ```\n\n"
        "**Fixed (1)**\n\n- `src/a.js:2` `KEY` `a > 1 → a >= 1`\n\n"
        "**Remaining (1)**\n\n- `src/a.js:2` `KEY` `a > 1 → true` `survived`\n"
    )


def test_sarif_and_gitlab_track_a_result_by_its_path_and_key(failing):
    key = failing.key("a >= 2")
    [run] = json.loads(failing.cli(*SINCE, "--format", "sarif").expect(1).out)["runs"]
    assert run["results"] == [
        {
            "ruleId": "EqualityOperator",
            "level": "error",
            "message": {"text": f"Mutant {key} survived: a > 2 → a >= 2"},
            "locations": [
                {
                    "physicalLocation": {
                        "artifactLocation": {"uri": FILE},
                        "region": {"startLine": 3, "startColumn": 7, "endLine": 3, "endColumn": 12},
                    }
                }
            ],
            "partialFingerprints": {"mutant/v1": f"src/a.js:{key}"},
        }
    ]
    assert json.loads(failing.cli(*SINCE, "--format", "gitlab").expect(1).out) == [
        {
            "description": f"Mutant {key} survived: a > 2 → a >= 2",
            "check_name": "EqualityOperator",
            "fingerprint": f"src/a.js:{key}",
            "severity": "major",
            "location": {"path": FILE, "lines": {"begin": 3}},
        }
    ]


@pytest.mark.parametrize("style", ["jsonl", "text", "github", "markdown", "sarif", "gitlab"])
def test_every_format_names_the_cure_of_a_stale_report(failing, style):
    failing.append(FILE, "// later\n")
    assert "run --stale --since main" in failing.cli(*SINCE, "--format", style).expect(3).out


@pytest.mark.parametrize("count", [11, 3000])
def test_github_states_the_full_count_and_the_job_summary_has_all(workspace, count):
    measure(workspace.write({FILE: "a > 1\n"}), {FILE: [mutant("a > 1", f"a > {n}") for n in range(count)]})
    out = workspace.cli("gate", "--format", "github", GITHUB_STEP_SUMMARY="summary.md").expect(1).out
    assert f"shows 10 of the {count} undetected" in out.splitlines()[0]
    assert out.count("::error ") == workspace.read("summary.md").count("- `src/a.js:1`") == count
    comment = workspace.cli("gate", "--format", "markdown").out
    assert (len(comment.encode()) < 65_000, f"**Undetected ({count})**" in comment) == (True, True)


@pytest.mark.parametrize("style", ["jsonl", "text", "github", "markdown", "sarif", "gitlab"])
def test_source_text_stays_text(workspace, style):
    file = "src/a,b:c.js"
    measure(
        workspace.write({file: f"f(`{HOSTILE}`);\n"}), {file: [mutant(f"`{HOSTILE}`", "``", mutator="StringLiteral")]}
    )
    out = workspace.cli("gate", "--format", style).expect(1).out
    assert "##[" not in out
    assert style == "github" or "\x1b" not in out
    commands = [row for row in out.split("\n") if row.lstrip().startswith("::")]
    assert [row.partition("::`")[0] for row in commands] == (
        ["::error file=src/a%2Cb%3Ac.js,line=1,endLine=2,title=StringLiteral survived"] if style == "github" else []
    )
    if style == "jsonl":
        assert json.loads(out.split("\n")[2])["original"] == f"`{HOSTILE}`"
    if style == "markdown":
        assert re.search(r"  ````diff\n(  [-+].*\n)+  ````\n$", out)
        assert "@name" not in out.partition("````diff")[0]
