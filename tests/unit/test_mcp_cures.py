import pytest

from py_reporter.cli.mcp_cures import naming_tools


@pytest.mark.parametrize(
    ("message", "reworded"),
    [
        (
            "mend that, then stryker-agent-reporter run --file 'src/a --since é.js' --file b.js",
            'mend that, then the tool `run` with {"files": ["src/a --since é.js", "b.js"]}',
        ),
        ("Run `stryker-agent-reporter run`, or pass the report's path.", "Run the tool `run`."),
        ("it does not say; `run --stale` adds that", 'it does not say; the tool `run` with {"stale": true} adds that'),
        ("a.js does not exist. Check --file.", "a.js does not exist. Check `files`."),
        ("--reason is empty.", "`reason` is empty."),
    ],
)
def test_commands_become_tools_and_flags_parameters(message, reworded):
    assert naming_tools(message) == reworded


@pytest.mark.parametrize(
    "message",
    [
        "Run `stryker-agent-reporter doctor`.",
        "Pass it, or `stryker-agent-reporter run --shard 2/4`.",
        "`node --test` failed",
        "no mutant has the key '--file'.",
        "Mend this:\nexpected `run --stale` to equal --file",
    ],
)
def test_what_no_tool_does_and_users_text_stay(message):
    assert naming_tools(message) == message
