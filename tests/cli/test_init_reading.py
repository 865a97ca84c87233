"""What `init` makes of a project's files and its `test` script."""

import json

import pytest

SCRIPTS = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte}"
ALWAYS = ["!**/*.{test,spec,stories,d}.*", "!**/{__tests__,__mocks__}/**"]
USUAL_KEYS = {"testRunner", "plugins", "appendPlugins", "reporters", "ignorePatterns", "mutate"}


def config_after_init(project):
    project.cli("init").expect(0)
    return json.loads(project.read("stryker.config.json"))


def test_finds_the_sources_and_leaves_out_tests_stories_configs_and_build_output(workspace):
    files = """index.js vite.config.ts gulpfile.js test.js .eslintrc.js app/[id]/page.tsx app/Button.stories.tsx
    app/a.e2e-spec.ts app/db.config.ts app/test/helper.ts app/made/api.ts app/widget/a.js server/main.ts
    test/a.js dist/a.js lib/a.js examples/a.js scripts/release.js .storybook/main.js ignored/a.js
    typescript_test/a.ts test-types/a.ts"""
    workspace.write(dict.fromkeys(files.split(), "")).append(".gitignore", "ignored\nmade\n")
    workspace.write({"package.json": {}, "app/widget/package.json": {"name": "widget"}})
    workspace.write({"tsconfig.json": '{ // built\n"compilerOptions": {"outDir": "./lib"}}'.encode("utf-16")})
    assert config_after_init(workspace)["mutate"] == [
        f"app/**/{SCRIPTS}",
        f"server/**/{SCRIPTS}",
        "index.js",
        *ALWAYS,
        "!**/*-spec.*",
        "!**/test/**",
        "!app/made/**",
        "!app/widget/**",
    ]
    assert "already set up" in workspace.cli("init").expect(0).err


def test_a_config_gets_sources_only_if_the_default_selects_none(workspace):
    workspace.write({"package.json": {}, "app/a.js": "", "src/a.js": "", "stryker.config.json": {}})
    assert "mutate" not in config_after_init(workspace)
    (workspace.root / "src/a.js").unlink()
    assert config_after_init(workspace)["mutate"] == [f"app/**/{SCRIPTS}", *ALWAYS]


def test_tests_that_import_the_build_get_a_build_command(workspace):
    workspace.write({"package.json": {"scripts": {"build": "tsc"}}, "src/a.ts": "", "test/a.js": "require('../dist')"})
    assert config_after_init(workspace)["buildCommand"] == "npm run build"


@pytest.mark.parametrize(
    ("scripts", "runner", "options"),
    [
        ({"test": "pnpm lint && vitest run --coverage --reporter dot", "lint": "eslint jest"}, "vitest", {}),
        ({"test": "jest --clearCache && jest -c 'my config.js'"}, "jest", {"jest": {"configFile": "my config.js"}}),
        (
            {"test": "npm run unit -- --env=jsdom", "unit": "cross-env NODE_OPTIONS=--experimental-vm-modules jest"},
            "jest",
            {"jest": {"config": {"testEnvironment": "jsdom"}}, "testRunnerNodeArgs": ["--experimental-vm-modules"]},
        ),
        (
            {"test": "yarn node --inspect-brk -r ./x.js --expose-gc $(yarn bin jest) src 2>&1 | tee log"},
            "jest",
            {
                "jest": {"config": {"testPathIgnorePatterns": ["/node_modules/", "<rootDir>/e2e/"]}},
                "testRunnerNodeArgs": ["--require=./x.js", "--expose-gc"],
            },
        ),
        (
            {"test": "run-s test:*", "test:a": "npm test", "test:b": "dotenv -e .env.test -- vitest --dir=src"},
            "vitest",
            {"vitest": {"dir": "src"}, "testRunnerNodeArgs": ["--env-file=.env.test"]},
        ),
        (
            {"test": "nyc --reporter lcov mocha -r tsx 'test/**/*.ts'"},
            "mocha",
            {"mochaOptions": {"require": ["tsx"], "spec": ["test/**/*.ts"]}},
        ),
        ({"test:unit": "vitest --globals"}, "vitest", {"vitest": {"configFile": "vitest.stryker.config.mjs"}}),
        ({"test": "vitest run ./src e2e"}, "vitest", {}),
        ({"test": "jest 'open"}, "jest", {}),
    ],
)
def test_the_flags_of_the_test_script_become_options(workspace, scripts, runner, options):
    manifest = json.dumps({"scripts": scripts}).encode("utf-8-sig")
    workspace.write(dict.fromkeys(["src/a.test.js", "e2e/a.test.js", ".env.test"], ""))
    config = config_after_init(workspace.write({"package.json": manifest}))
    assert (config["testRunner"], {key: config[key] for key in config.keys() - USUAL_KEYS}) == (runner, options)


def test_says_what_it_cannot_take_over_and_runs_none_of_it(workspace):
    script = "SHA=$(touch ran) vitest run --mode ci /*.js"
    done = workspace.write({"package.json": {"scripts": {"test": script}}}).cli("init").expect(0)
    assert "a run goes without SHA, --mode ci, /*.js of the `test` script" in done.err
    assert "found no sources" in done.err
    assert not (workspace.root / "ran").exists()
