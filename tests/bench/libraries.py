"""Projects made of real libraries' code, for timing `verify` and holding it to Stryker's verdicts."""

import json
import re
import shutil

from tests.support.toolchains import modules_of

_EXAMPLE = re.compile(r"^ \* +(R\.\w+\(.*\));? +// ?=> ((?:[-\d.\[\]{}:, ]|'\w*'|true|false)+)$", re.MULTILINE)
# Prints the indices of the examples that stand alone and hold.
_SOUND_EXAMPLES = """
import * as R from './src/index.js';
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual as same } from 'node:util';
const holds = ([, call, value]) => { try { return same(eval(call), eval(`(${value})`)); } catch { return false; } };
console.log(JSON.stringify(JSON.parse(readFileSync(0, 'utf8')).filter(holds)));
"""


def _configured(project, toolchain, runner, mutate):
    config = {"testRunner": runner, "mutate": mutate, "reporters": ["clear-text", "json"]}
    project.use(toolchain).write({"stryker.config.json": config}).cli("init").expect(0)
    return project


def ramda(project, toolchain, runner, test_files, barrel):
    """Ramda's source, with the examples in its comments as tests: a file for each function."""
    shutil.copytree(modules_of("corpus") / "ramda/es", project.root / "src", ignore=shutil.ignore_patterns("*.json"))
    project.write({"package.json": {"type": "module"}})
    examples = [
        (path.stem, *found)
        for path in sorted(project.root.glob("src/*.js"))
        for found in _EXAMPLE.findall(path.read_text())
    ]
    sound = project.execute("node", "--input-type=module", "-e", _SOUND_EXAMPLES, stdin=json.dumps(examples).encode())
    tests = {"clamp": []}
    for name, call, value in json.loads(sound.expect(0).out):
        tests.setdefault(name, []).append((call, value))
    names = list(tests)
    chosen = [names[number % len(names)] for number in range(test_files)]
    for number, name in enumerate(chosen):
        used = sorted({word for call, _ in tests[name] for word in re.findall(r"R\.(\w+)", call)})
        direct = (
            "".join(f"import {word} from '../src/{word}.js';\n" for word in used)
            + f"const R = {{ {', '.join(used)} }};\n"
        )
        header = (
            "import * as R from '../src/index.js';\n" if barrel else direct
        ) + "import { expect, test } from 'vitest';\n" * (runner == "vitest")
        body = "".join(
            f"test('{name} {number}.{n}', () => expect({call}).toEqual({value}));\n"
            for n, (call, value) in enumerate(tests[name])
        )
        project.write({f"test/{name}{number if number >= len(names) else ''}.test.js": header + body})
    if runner == "jest":
        project.write(
            {"package.json": {}, "babel.config.json": {"plugins": ["@babel/plugin-transform-modules-commonjs"]}}
        )
    return _configured(project, toolchain, runner, [f"src/{name}.js" for name in dict.fromkeys(chosen)])


def zod(project, toolchain, test_files, mutate):
    """Zod 3 with some of its own tests, which all import its barrel file."""
    shutil.copytree(
        modules_of("corpus") / "zod/src/v3", project.root / "src", ignore=shutil.ignore_patterns("benchmarks")
    )
    for path in project.root.glob("src/tests/*.test.ts"):
        if path.name.removesuffix(".test.ts") not in test_files:
            path.unlink()
    alias = "export default { resolve: { alias: { 'zod/v3': new URL('src/index.ts', import.meta.url).pathname } } };"
    return _configured(
        project.write({"package.json": {"type": "module"}, "vitest.config.js": alias}), toolchain, "vitest", mutate
    )
