"""Vue and Svelte files under the direct engine."""

import json

import pytest

CONFIG = """\
import { svelte } from '@sveltejs/vite-plugin-svelte';
import vue from '@vitejs/plugin-vue';

export default { plugins: [vue(), svelte()] };
"""
VUE = """\
<template><p>{{ double }} {{ unit }}</p></template>
<script setup>
const props = defineProps({ count: Number });
const double = props.count * 2;
const unit = props.count > 1 ? 'items' : 'item';
</script>
"""
SVELTE = """\
<script>
  let { count } = $props();
  const double = $derived(count * 2);
</script>
<p>{double}{#if count > 1} many{/if}</p>
"""
TESTS = """\
import { render } from 'svelte/server';
import { expect, test } from 'vitest';
import { createSSRApp } from 'vue';
import { renderToString } from 'vue/server-renderer';
import Svelte from '../src/Count.svelte';
import Vue from '../src/Count.vue';

test('vue', async () => expect(await renderToString(createSSRApp(Vue, { count: 3 }))).toBe('<p>6 items</p>'));
test('svelte', () => expect(render(Svelte, { props: { count: 3 } }).body).toMatch(/6.*many/));
"""


def test_mutants_in_scripts_macros_and_templates_get_their_true_status(workspace):
    project = workspace.use("stryker9-vitest4").write(
        {
            "package.json": {"type": "module"},
            "stryker.config.json": {"testRunner": "vitest", "reporters": ["json"], "concurrency": 1},
            "vitest.config.js": CONFIG,
            "src/Count.vue": VUE,
            "src/Count.svelte": SVELTE,
            "test/count.test.js": TESTS,
        }
    )
    assert "Stryker" not in project.cli("run").expect(1).err
    files = json.loads(project.read("reports/mutation/mutation.json"))["files"]
    found = {name: [(m["replacement"], m["status"]) for m in file["mutants"]] for name, file in files.items()}
    conditions = [("false", "Killed"), ("true", "Survived")]
    assert found["src/Count.svelte"] == [
        ("count / 2", "Killed"),
        *conditions,
        ("count <= 1", "Killed"),
        ("count >= 1", "Survived"),
    ]
    assert found["src/Count.vue"] == [
        ("{}", "Killed"),
        ("props.count / 2", "Killed"),
        *conditions,
        ("props.count <= 1", "Killed"),
        ("props.count >= 1", "Survived"),
        ('""', "Killed"),
        ('""', "NoCoverage"),
    ]


DEFAULTS = """\
<template><p>{{ label(isOpen) }}</p></template>
<script setup lang="ts">
withDefaults(defineProps<{ isOpen?: boolean; label?: Function }>(), { isOpen: true, label: (open) => open });
</script>
"""


@pytest.mark.all_versions
def test_only_the_object_of_a_components_defaults_needs_its_patch(workspace):
    tests = TESTS.split("\n\n")[0].replace("import Svelte from '../src/Count.svelte';\n", "")
    tests += "\ntest('vue', async () => expect(await renderToString(createSSRApp(Vue))).toBe('<p>true</p>'));\n"
    config = {"testRunner": "vitest", "concurrency": 1}
    files = {"vitest.config.js": CONFIG, "src/Count.vue": DEFAULTS, "test/count.test.js": tests}
    project = workspace.use("stryker9-vitest4")
    project.write({"package.json": {"type": "module"}, "stryker.config.json": config} | files).cli("run").expect(0)
    log = project.read("reports/mutation/.stryker-agent-reporter/run.log")
    assert (project.lines()[-1]["killed"], log.count("with its patch, after")) == (3, 1)
