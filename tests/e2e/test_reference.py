"""A whole run beside the slow reference, on a project written to break engines that keep a test runner warm."""

import shutil

import pytest

from tests.support.command import SAMPLES
from tests.support.reference import SAVED, Reference, read_mutants
from tests.support.toolchains import FIRST_RELEASES

# Both judges could be wrong alike, so the traps' own verdicts are written out.
EXPECTED = {
    "src/caches.js:4 n * n → n / n": "Killed",
    "src/caches.js:7 name.toLowerCase() → name.toUpperCase()": "Survived",
    "src/caches.js:11 name.toUpperCase() → name.toLowerCase()": "Survived",
    "src/native.cjs:2 2 * 5 → 2 / 5": "Killed",
    "src/state.js:2 'corner' → \"\"": "Killed",
    "src/state.js:3 'open' → \"\"": "Killed",
    "src/state.js:5 '!' → \"\"": "Killed",
    "src/state.js:13 depth-- → depth++": "Survived",
    "src/state.js:17 a + b → a - b": "Survived",
    "src/state.js:20 { settings.unit = 'cm'; } → {}": "Survived",
    "src/control.js:3 '{}' → \"\"": "Killed",
    "src/control.js:5 seconds * 1000 → seconds / 1000": "Killed",
    "src/control.js:7 true → false": "Killed",
    "src/control.js:13 { return attempt(); } → {}": "Timeout",
    "src/control.js:18 { for (const item of items) visit(item); } → {}": "Killed",
    "src/control.js:22 () => 0 → () => undefined": "Survived",
    "src/control.js:24 { return 0; } → {}": "NoCoverage",
    "src/view.js:1 'Shop' → \"\"": "Survived",
    "src/view.js:3 text.trim() → text": "Survived",
}
AS_THE_REFERENCE_SAYS = {"Killed": "killed", "Timeout": "timeout", "Survived": "survived", "NoCoverage": "survived"}


def warm_traps(workspace, toolchain, runner):
    shutil.copytree(SAMPLES / "warm_traps", workspace.root, dirs_exist_ok=True)
    # Git would ignore the package under this name, and runners treat it as a package only under this name.
    (workspace.root / "packages").rename(workspace.root / "test/node_modules")
    return workspace.use(toolchain).configure(testRunner=runner).commit()


@pytest.mark.parametrize(
    ("toolchain", "runner"),
    [
        ("stryker9", "vitest"),
        ("stryker9", "jest"),
        pytest.param("stryker9-vitest4", "vitest", marks=pytest.mark.all_versions),
        pytest.param("stryker10", "vitest", marks=pytest.mark.all_versions),
        pytest.param("stryker10", "jest", marks=pytest.mark.all_versions),
        *(
            pytest.param(toolchain, runner, marks=pytest.mark.all_versions)
            for toolchain in FIRST_RELEASES
            for runner in ("vitest", "jest")
            if not toolchain.startswith(f"{runner}29.0")  # Its fake timers do not work on Node 20 or later.
        ),
    ],
)
def test_a_whole_run_agrees_with_the_reference_on_every_mutant(workspace, tmp_path, toolchain, runner):
    project = warm_traps(workspace, toolchain, runner)
    project.cli("run").expect(1)
    mutants = read_mutants(project.root / SAVED, project.root).values()
    assert {str(mutant): mutant.status for mutant in mutants if str(mutant) in EXPECTED} == EXPECTED
    reference = Reference(project.root, runner, tmp_path / "reference", project.env)
    ours = [(str(mutant), AS_THE_REFERENCE_SAYS.get(mutant.status, mutant.status)) for mutant in mutants]
    assert ours == [(str(mutant), reference.verdict(mutant)) for mutant in mutants]
