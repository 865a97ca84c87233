import json

import pytest

from py_reporter.errors import InputError
from py_reporter.project.project import Project
from py_reporter.setup.agents import agent_edits

SERVER = {"command": "stryker-agent-reporter", "args": ["mcp"]}


def edited(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    for edit in agent_edits(Project(folder)):
        edit.apply()
    assert agent_edits(Project(folder)) == []
    return (folder / "AGENTS.md").read_bytes(), (folder / ".mcp.json").read_bytes()


def test_both_files_are_created(tmp_path):
    section, config = edited(tmp_path, {})
    assert section.startswith(b"## Mutation testing\n")
    assert b"`stryker-agent-reporter run --since main`" in section
    assert config.decode() == json.dumps({"mcpServers": {"mutation": SERVER}}, indent=2) + "\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_what_is_there_stays_as_it_was_saved(tmp_path, encoding, line_end):
    def saved(text):
        return text.replace("\n", line_end).encode(encoding)

    before = '{\n\t"é😀": 1.0,\n\t"mcpServers": {'
    after = '\n\t\t"db": { "command": "db" }\n\t}\n}'
    ours = '\n\t\t"mutation": {\n\t\t\t"command": "stryker-agent-reporter",\n\t\t\t'
    ours += '"args": [\n\t\t\t\t"mcp"\n\t\t\t]\n\t\t},'
    section, config = edited(tmp_path, {"AGENTS.md": saved("# Café\nBe brief."), ".mcp.json": saved(before + after)})
    assert section.startswith(saved("# Café\nBe brief.\n\n## Mutation testing\n"))
    assert config == saved(before + ours + after)


@pytest.mark.parametrize(
    ("old", "new"),
    [
        ("", {"mcpServers": {"mutation": SERVER}}),
        ('{"other":1}', {"mcpServers": {"mutation": SERVER}, "other": 1}),
        ('{"mcpServers":{}}', {"mcpServers": {"mutation": SERVER}}),
        ('{"mcpServers":{"mutation":{}}}', {"mcpServers": {"mutation": {}, "stryker-agent-reporter": SERVER}}),
        (
            '{"mcpServers":{"m":{"args":["stryker-agent-reporter","mcp"]}}}',
            {"mcpServers": {"m": {"args": ["stryker-agent-reporter", "mcp"]}}},
        ),
    ],
)
def test_the_server_is_added_once_and_replaces_none(tmp_path, old, new):
    assert json.loads(edited(tmp_path, {".mcp.json": old.encode()})[1]) == new


def test_bytes_that_are_not_utf8_stay(tmp_path):
    assert edited(tmp_path, {"AGENTS.md": b"caf\xe9\n"})[0].startswith(b"caf\xe9\n\n## Mutation testing\n")


@pytest.mark.parametrize("old", [b"{,}", b"[]", b'{"mcpServers": null}', b"\xff\xfe{"])
def test_a_damaged_config_is_refused(tmp_path, old):
    with pytest.raises(InputError, match=r"^\.mcp\.json.*(Mend it|Save it)"):
        edited(tmp_path, {".mcp.json": old})
