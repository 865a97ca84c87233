"""`doctor`: the checks of the set-up, and then the proof that a run can start, for each package."""

from collections.abc import Iterator
from contextlib import closing

from msgspec.structs import replace

from py_reporter.engine.chain import EngineContext
from py_reporter.engine.log import Log
from py_reporter.engine.probe import Proof, probe
from py_reporter.engine.selection import History, select
from py_reporter.errors import ReporterError
from py_reporter.project.loading import load_project
from py_reporter.project.project import Project
from py_reporter.project.workspace import Workspace
from py_reporter.setup.doctor import Check, examine_history, examine_machine, examine_project
from py_reporter.setup.init import packages_to_set_up
from py_reporter.setup.installing import PackageManager, as_typed
from py_reporter.system.resources import COMMAND
from py_reporter.system.text import counted, one_line
from py_reporter.tracking.selectors import Selectors

_NEEDED_TO_START = ("stryker", "runner")
_ES_MODULE_SIGNS = ("import statement outside a module", "Jest encountered an unexpected token", "vm-modules")


def examine(here: Project) -> Iterator[Check]:
    """Each finding as soon as it is known."""
    manager = PackageManager(here)
    packages = packages_to_set_up(Workspace(here))
    machine = examine_machine(next(iter(packages.values()), here))
    yield from machine
    has_node = machine[0].status == "ok"
    if not packages:
        yield from _of_package(here, manager, has_node)
    for path, package in packages.items():
        missing = Check("config", "warning", "it has tests, but no Stryker config", f"Run `{COMMAND} init`.")
        checks = _of_package(package, manager, has_node) if package.config_file else [missing]
        yield from (replace(check, package=path) for check in checks)
    yield examine_history(here)


def _of_package(project: Project, manager: PackageManager, has_node: bool) -> Iterator[Check]:
    try:
        project = load_project(project)
    except ReporterError as error:
        yield Check("config", "problem", str(error), "Mend the Stryker config.")
        return
    checks = examine_project(project, manager)
    yield from checks
    if has_node and not any(check.name in _NEEDED_TO_START and check.status == "problem" for check in checks):
        yield from _try_run(project, manager)


def _try_run(project: Project, manager: PackageManager) -> Iterator[Check]:
    try:
        selection = select(project, Selectors(), History(), lambda: None)
    except ReporterError as error:
        yield Check("mutate", "problem", str(error), "Mend that, then run this again.")
        return
    found = f"it selects {counted(len(selection.files), 'file')} with {counted(len(selection.mutants), 'mutant')}"
    if not selection.to_test:
        yield Check("mutate", "warning", f"{found}, and none to test", "Name your sources under `mutate`.")
        return
    yield Check("mutate", "ok", found)
    try:
        with closing(Log(project.config.report, "doctor", lambda _: None)) as log:
            proof = probe(EngineContext(project, selection, log, lambda: None))
    except ReporterError as error:
        proof = Proof(failure=str(error))
    build = as_typed(manager.builds([project]))
    if proof.failure:
        message = "; but ".join(filter(None, [proof.passed, one_line(proof.failure, 600)]))
        yield Check("tests", "warning" if proof.passed else "problem", message, build or _cure(project, proof.failure))
    else:
        yield Check("tests", "ok", proof.passed or "")
    if build and not proof.failure:
        yield Check("build", "warning", "it imports a package of the workspace that is not built", build)


def _cure(project: Project, failure: str) -> str:
    if project.config.test_runner == "jest" and any(sign in failure for sign in _ES_MODULE_SIGNS):
        return 'For ES modules, add "testRunnerNodeArgs": ["--experimental-vm-modules"] to the Stryker config.'
    return "Make the project's own tests pass. If they do, give the Stryker config the options that they run with."
