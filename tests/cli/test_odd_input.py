"""Odd names, options and surroundings get an answer or a short error, never a traceback."""

import os
import sys

import pytest

from tests.support.gated import FILE, NEW_LINE, SINCE, on_main, with_new_line
from tests.support.reports import measure, mutant
from tests.support.workspace import REPORT

LATIN_1 = os.fsdecode(b"caf\xe9.js")
only_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's file names and memory limits")


@pytest.fixture
def failing(workspace):
    return with_new_line(on_main(workspace.write({"package.json": {}})))


@only_linux
@pytest.mark.parametrize("style", ["jsonl", "text", "github", "markdown", "sarif", "gitlab"])
def test_a_latin_1_name_outside_mutate_is_shown(failing, style):
    done = failing.write({LATIN_1: NEW_LINE}).cli(*SINCE, "--format", style, GITHUB_STEP_SUMMARY="summary.md")
    assert "caf\ufffd.js" in done.expect(1).out


@only_linux
@pytest.mark.parametrize("arguments", [("gate",), SINCE, ("run",)])
def test_a_source_with_a_latin_1_name_must_be_renamed(failing, arguments):
    done = failing.write({f"src/{LATIN_1}": NEW_LINE}).cli(*arguments).expect(2)
    assert "src/caf\ufffd.js, whose name is not UTF-8. Rename it." in done.err


@pytest.mark.parametrize("reporter", ["agentReporter", "jsonReporter"])
def test_a_file_name_that_is_a_number_stands_for_the_default(failing, reporter):
    failing.write({"stryker.config.json": {reporter: {"fileName": 5}}}).cli("gate").expect(1)
    failing.cli("convert").expect(2)


@pytest.mark.parametrize(("last", "code"), [(2000, 3), (2_000_000_000, 2)])
def test_a_glob_with_many_alternatives(failing, last, code):
    failing.write({"stryker.config.json": {"mutate": [f"src/{{1..{last}}}.js"]}, "src/1999.js": NEW_LINE})
    failing.cli(*SINCE).expect(code)


@pytest.mark.parametrize(
    ("command", "code"), [("gate >&-", 1), ("survivors >&-", 0), ("gate >&- 2>&-", 1), ("gate - <&-", 3)]
)
def test_a_closed_stream(failing, command, code):
    failing.execute("sh", "-c", f"stryker-agent-reporter {command}").expect(code)


@only_linux
@pytest.mark.parametrize(("command", "code"), [(f"gate - < {REPORT}", 1), ("gate huge", 2), ("convert huge", 2)])
def test_under_a_memory_cap(failing, command, code):
    os.truncate(failing.write({"huge": "{"}).root / "huge", 2 << 30)
    done = failing.execute("sh", "-c", f"ulimit -v 1000000; stryker-agent-reporter {command}").expect(code)
    assert ("does not fit in memory" in done.err) == (code == 2)


def test_an_escape_character_in_a_mutators_name_stays_out_of_the_annotation(failing):
    measure(failing, {FILE: [mutant("a > 2", "true", mutator="A\x1b[2J")]})
    assert failing.cli("gate", "--format", "github").expect(1).out == (
        "::error file=src/a.js,line=3,endLine=3,title=A\\x1b[2J survived::a > 2 -> true\n"
    )
