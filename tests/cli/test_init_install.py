"""What `init` installs and builds. The package managers are stand-ins that note their arguments."""

import json
import os
import pty
import subprocess

import pytest

from tests.support.command import COMMAND

CORE, VITEST, JEST = (f"@stryker-mutator/{name}" for name in ("core", "vitest-runner", "jest-runner"))
NINE = f"{CORE}@9.6.1 {VITEST}@9.6.1"
TEN = f"{CORE}@10.3.0 {VITEST}@10.3.0"


def set_programs(project, exit_code=0):
    folder = project.root.parent / "bin"
    folder.mkdir(exist_ok=True)
    manager = f'echo "${{0##*/}} $*" >> ../calls; echo chatter; exit {exit_code}'
    for name, script in {"npm": manager, "pnpm": manager, "yarn": manager}.items():
        (folder / name).write_text(f"#!/bin/sh\n{script}\n")
        (folder / name).chmod(0o755)
    project.env["PATH"] = os.pathsep.join([str(folder), project.env["PATH"]])
    return project


def calls(project):
    path = project.root.parent / "calls"
    return path.read_text().splitlines() if path.exists() else []


def installed(name, version):
    return {f"node_modules/{name}/package.json": {"version": version}}


def package(runner, **fields):
    return {"scripts": {"test": runner}, **fields}


@pytest.fixture
def project(workspace):
    return set_programs(workspace.write({"package.json": package("vitest"), "src/a.js": ""}))


@pytest.mark.parametrize(
    ("files", "command"),
    [
        ({"yarn.lock": ""}, f"yarn add --dev {TEN} --exact"),
        ({"pnpm-lock.yaml": ""}, f"pnpm add --save-dev {TEN} --save-exact"),
        ({".babelrc": "{}"}, f"npm install --save-dev {NINE} --save-exact"),
        (installed("vitest", "1.6.0"), f"npm install --save-dev {CORE}@8.7.1 {VITEST}@8.7.1 --save-exact"),
        (installed(CORE, "9.4.0"), f"npm install --save-dev {VITEST}@9.4.0 --save-exact"),
        (
            {"package.json": package("jest", packageManager="pnpm@10.0.0"), "yarn.lock": ""},
            f"pnpm add --save-dev {CORE}@9.6.1 {JEST}@9.6.1 --save-exact",
        ),
        ({"package.json": package("vitest", devDependencies={CORE: "9", VITEST: "9"})}, "npm install"),
    ],
)
def test_installs_with_the_projects_manager_in_versions_that_suit(project, files, command):
    assert project.write(files).cli("init", "--install").expect(0).out == ""
    assert calls(project) == [command]


def test_without_a_terminal_or_in_a_dry_run_installs_nothing(project):
    project.cli("init", "--install", "--dry-run").expect(0)
    assert f"next: npm install --save-dev {TEN} --save-exact\n" in project.cli("init", stdin=b"y\n").expect(0).err
    assert calls(project) == []


@pytest.mark.parametrize(("answer", "count"), [(b"\n", 1), (b"n\n", 0)])
def test_asks_on_a_terminal(project, answer, count):
    ours, theirs = pty.openpty()
    os.write(ours, answer)
    subprocess.run([COMMAND, "init"], cwd=project.root, env=project.env, stdin=theirs, stderr=theirs, check=True)
    assert len(calls(project)) == count
    os.close(ours)
    os.close(theirs)


def test_a_failed_install_is_named_and_the_files_stay(project):
    done = set_programs(project, exit_code=1).cli("init", "--install").expect(2)
    assert f"`npm install --save-dev {TEN} --save-exact` failed" in done.err
    assert (project.root / "stryker.config.json").exists()


def test_under_pnpm_a_config_without_plugins_gets_its_runners(project):
    project.write({"pnpm-lock.yaml": "", "stryker.config.json": {"testRunner": "vitest"}})
    project.write(installed(f".pnpm/core/node_modules/{CORE}", "9.6.1") | installed(VITEST, "9.6.1"))
    (project.root / "node_modules" / CORE).symlink_to(f"../.pnpm/core/node_modules/{CORE}")
    assert f"problem stryker: Stryker will not find {VITEST}" in project.cli("doctor").expect(3).out
    project.cli("init").expect(0)
    assert json.loads(project.read("stryker.config.json"))["appendPlugins"] == ["./stryker-agent-reporter.mjs", VITEST]


@pytest.fixture
def monorepo(workspace):
    return set_programs(workspace).write(
        {
            "package.json": {"workspaces": ["packages/*"], "devDependencies": {"vitest": "3"}},
            "packages/app/package.json": package("vitest", name="app", dependencies={"lib": "*", "types": "*"}),
            "packages/app/src/a.js": "import 'lib';",
            "packages/app/src/a.test.js": "",
            "packages/lib/package.json": {"name": "lib", "exports": "./dist/a.js", "scripts": {"build": "tsc"}},
            "packages/lib/a.ts": "",
            "packages/lib/test/a.ts": "",
            "packages/types/package.json": {"name": "types", "main": "dist/a.js", "scripts": {"build": "tsc"}},
            "packages/types/src/a.ts": "",
        }
    )


@pytest.mark.parametrize(
    ("files", "commands"),
    [
        (
            {},
            [
                f"npm install --save-dev {TEN} --save-exact --workspace=./packages/app --workspace=./packages/lib",
                "npm --prefix ./packages/lib run build",
            ],
        ),
        (
            {"pnpm-workspace.yaml": "packages: [packages/*]", "packages/lib/dist/a.js": ""},
            [f"pnpm add --save-dev {TEN} --save-exact --filter=./packages/app --filter=./packages/lib"],
        ),
        (
            {"yarn.lock": "", "packages/app/vitest.config.js": "alias: { lib: '../lib/a.ts' }"},
            [f"yarn --cwd ./packages/{name} add --dev {TEN} --exact" for name in ("app", "lib")],
        ),
    ],
)
def test_a_workspace_is_set_up_in_each_package_with_sources_and_tests(monorepo, files, commands):
    done = monorepo.write(files | {".gitignore": "", "shared/a.js": ""}).cli("init", "--install").expect(0)
    assert "are not mutated, such as shared/a.js" in done.err
    assert calls(monorepo) == commands
    configs = sorted(name for name in monorepo.snapshot() if name.endswith("stryker.config.json"))
    assert configs == ["packages/app/stryker.config.json", "packages/lib/stryker.config.json"]
    assert "reports/" not in monorepo.git("status", "--short", "--untracked-files")
    assert monorepo.read(".gitignore").startswith("/reports/mutation/agent.jsonl\n")
    assert "already set up" in monorepo.cli("init").expect(0).err


def test_doctor_checks_each_package_of_a_workspace(monorepo):
    monorepo.write({"packages/lib/stryker.config.json": {"testRunner": "vitest"}})
    checks = monorepo.cli("doctor", "--json").expect(3).lines
    cures = {(check.get("package"), check["name"]): check.get("cure") for check in checks}
    assert cures["packages/app", "config"] == "Run `stryker-agent-reporter init`."
    assert cures["packages/lib", "stryker"] == f"npm install --save-dev {TEN} --save-exact --workspace=./packages/lib"


def test_a_workspace_whose_only_tests_are_the_roots_is_one_project(workspace):
    workspace.write({"package.json": {"workspaces": ["docs"]}, "docs/package.json": {}, "src/a.js": ""})
    assert "no package of this workspace has both sources and tests" in workspace.cli("init").expect(2).err
    workspace.write({"test/a.js": ""}).cli("init").expect(0)
    assert (workspace.root / "stryker.config.json").exists()
