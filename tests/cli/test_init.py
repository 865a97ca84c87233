import json
import shutil

import pytest

from tests.support.command import COMMAND, REPOSITORY
from tests.support.workspace import PARTIAL

PLUGIN = "./stryker-agent-reporter.mjs"


@pytest.fixture
def project(workspace):
    return workspace.write({"package.json": {"name": "p"}})


@pytest.mark.parametrize(
    ("package", "runner"),
    [
        ({"devDependencies": {"jest": "1"}}, "jest"),
        ({"devDependencies": {"vitest": "1", "mocha": "1"}, "scripts": {"test": "c8 mocha"}}, "mocha"),
        ({"scripts": {"test": "node --test"}}, "command"),
    ],
)
def test_with_no_config_writes_one_for_the_runner_that_it_finds(workspace, package, runner):
    done = workspace.write({"package.json": package}).cli("init").expect(0)
    config = json.loads(workspace.read("stryker.config.json"))
    assert (config["testRunner"], config["appendPlugins"]) == (runner, [PLUGIN])
    assert config["reporters"] == ["clear-text", "progress", "html", "agent"]
    assert "npm install --save-dev @stryker-mutator/core" in done.err
    assert workspace.read(PARTIAL) == ""
    assert workspace.read(PLUGIN) == (REPOSITORY / "node_shim/index.mjs").read_text()


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        (
            "stryker.conf.json",
            '{\r\n\t"reporters": ["dots"],\r\n\t"appendPlugins": [\r\n\t\t"x"\r\n\t]\r\n}',
            '{\r\n\t"reporters": ["dots", "agent"],\r\n\t"appendPlugins": [\r\n\t\t"x",\r\n\t\t"PLUGIN"\r\n\t],\r\n'
            '\t"ignorePatterns": [".venv"]\r\n}',
        ),
        (
            "stryker.config.mjs",
            "// é😀\nconst config = {\n  reporters: [...base, 'dots'], // ours\n  ignorePatterns: [],\n  // end\n};\n"
            "export default config;\n",
            "// é😀\nconst config = {\n  reporters: [...base, 'dots', 'agent'], // ours\n  ignorePatterns: ['.venv'],\n"
            "  // end\n  appendPlugins: ['PLUGIN'],\n};\nexport default config;\n",
        ),
        (
            "stryker.conf.cjs",
            'module.exports = {\n    reporters: [\n        "dots" // quiet\n    ] // all\n}\n',
            'module.exports = {\n    reporters: [\n        "dots", // quiet\n        "agent"\n    ], // all\n'
            '    appendPlugins: ["PLUGIN"],\n    ignorePatterns: [".venv"]\n}\n',
        ),
        (
            ".stryker.conf.js",
            "export default { plugins: ['@stryker-mutator/*', 'stryker-agent-reporter'], reporters: ['agent'] }",
            "export default { plugins: ['@stryker-mutator/*', 'PLUGIN'], reporters: ['agent'],"
            " ignorePatterns: ['.venv'] }",
        ),
        (
            "stryker.conf.json",
            "{}",
            '{\n  "appendPlugins": ["PLUGIN"],\n  "reporters": ["clear-text", "progress", "html", "agent"],\n'
            '  "ignorePatterns": [".venv"]\n}',
        ),
    ],
    ids=["json", "named object", "commonjs", "from the npm tool", "empty"],
)
def test_keeps_comments_and_layout_and_a_second_run_changes_nothing(project, name, before, after):
    project.write({name: before}).cli("init").expect(0)
    assert project.read(name) == after.replace("PLUGIN", PLUGIN)
    first = project.snapshot()
    assert "already set up" in project.cli("init").expect(0).err
    assert project.snapshot() == first


@pytest.mark.parametrize(
    "config",
    [
        "export default { ...base };",
        "export default makeConfig({});",
        "export default { reporters };",
        "export default { reporters: ci ? ['dots'] : [] };",
        "const config = {}; config.reporters = ['dots']; export default config;",
    ],
)
def test_another_shape_is_left_alone_and_the_lines_are_printed(project, config):
    before = project.write({"stryker.config.mjs": config}).snapshot()
    assert f'appendPlugins: ["{PLUGIN}"],' in project.cli("init").expect(2).err
    assert project.snapshot() == before
    project.write({"stryker.config.mjs": f"export default {{ ...base, appendPlugins: ['{PLUGIN}'] }};"})
    project.cli("init").expect(0)
    assert (project.root / PLUGIN).exists()


def test_keeps_environments_out_of_the_sandbox_and_output_out_of_git(project):
    project.write({"tools/env/pyvenv.cfg": "", ".gitignore": "dist\r\ntools"})
    project.write({"stryker.config.json": {"agentReporter": {"fileName": "out/m.jsonl"}}}).cli("init").expect(0)
    assert json.loads(project.read("stryker.config.json"))["ignorePatterns"] == [".venv", "/tools/env"]
    assert project.read(".gitignore").split("\r\n") == [
        "dist",
        "tools",
        "/out/m.jsonl",
        "/out/m.partial.jsonl",
        "/out/m.previous.jsonl",
        "/out/.stryker-agent-reporter",
        "/reports/mutation/mutation.json",
        "/reports/mutation/mutation.html",
        "/.stryker-tmp",
        "",
    ]
    assert not any(str(project.root).encode() in content for content in project.snapshot().values())


def test_dry_run_shows_the_diff(project):
    before = project.write({"stryker.config.json": {"reporters": ["dots"]}}).snapshot()
    assert '\n+    "agent"\n' in project.cli("init", "--dry-run").expect(0).out
    assert (project.snapshot(), (project.root / "reports").exists()) == (before, False)


def test_says_when_stryker_would_not_find_the_executable(project):
    command = shutil.which(COMMAND, path=project.env["PATH"])
    assert "set STRYKER_AGENT_REPORTER" in project.execute(command, "init", PATH="").err


def test_a_damaged_config_is_named(project):
    done = project.write({"stryker.config.json": "{\n// no\n}"}).cli("init").expect(2)
    assert "stryker.config.json: not JSON at line 2" in done.err
