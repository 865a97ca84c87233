"""A project's Stryker options, with Stryker's defaults for those that we use."""

import re
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from py_reporter.decoding import decode
from py_reporter.errors import InputError
from py_reporter.files import read_json_bytes
from py_reporter.jsonl.lines import Run
from py_reporter.mutate import DEFAULT_MUTATE
from py_reporter.project import Project
from py_reporter.stryker.node import ask

DEFAULT_REPORTERS = ["clear-text", "progress", "html"]


class Options(Struct, rename="camel"):
    mutate: list[str] = field(default_factory=DEFAULT_MUTATE.copy)
    reporters: list[str] = field(default_factory=DEFAULT_REPORTERS.copy)
    plugins: list[str] = []
    append_plugins: list[str] = []
    ignore_patterns: list[str] = []
    checkers: list[str] = []
    ignorers: list[str] = []
    test_files: list[str] = []
    test_runner: str = ""  # See `with_runner`.
    test_runner_node_args: list[str] = []
    coverage_analysis: str = "perTest"
    build_command: str | None = None
    in_place: bool = False
    disable_bail: bool = False
    disable_type_checks: bool | str = True
    concurrency: int | float | str | None = None
    temp_dir_name: str = ".stryker-tmp"
    clean_temp_dir: bool | str = True
    timeout_ms: float = field(default=5000, name="timeoutMS")
    timeout_factor: float = 1.5
    dry_run_timeout_minutes: float = 5
    mutator: dict[str, Any] = {}
    vitest: dict[str, Any] = {}
    jest: dict[str, Any] = {}
    agent_reporter: dict[str, Any] = {}

    def as_written(self) -> dict[str, Any]:
        written: dict[str, Any] = msgspec.to_builtins(self)
        return written


def load_options(project: Project) -> Options:
    """Node is started only for a config whose values cannot be read off the page."""
    name = project.config_file
    if name is None:
        return Options()
    if name.endswith(".json"):
        return decode(read_json_bytes(project.root / name), Options, name, "Mend the config.")
    written = project.written_options
    if written is not None:
        try:
            return msgspec.json.decode(msgspec.json.encode(written), type=Options)
        except TypeError:
            pass  # A value is computed.
        except msgspec.ValidationError as error:
            raise InputError(f"{name}: {error}. Mend the config.") from error
    return ask(project.root, "read-config.mjs", {"configFile": name}, Options, f"cannot load {name}")


class _Manifest(Struct, rename="camel"):
    dependencies: dict[str, str] = {}
    dev_dependencies: dict[str, str] = {}
    scripts: dict[str, str] = {}


def detected_runner(root: Path) -> str:
    """The runner that the `test` script names, else one that the project depends on, else "command"."""
    path = root / "package.json"
    manifest = decode(read_json_bytes(path), _Manifest, "package.json", "Mend it.") if path.is_file() else _Manifest()
    words = re.findall(r"\w+", manifest.scripts.get("test", ""))
    packages = {*manifest.dependencies, *manifest.dev_dependencies}
    runners = ("vitest", "jest", "mocha", "jasmine", "karma")
    named = [name for name in runners if name in words]
    depended_on = [name for name in runners if packages & {name, f"@stryker-mutator/{name}-runner"}]
    return next(iter(named + depended_on), "command")


def with_runner(options: Options, project: Project, earlier: Run | None) -> Options:
    """Where the config names no test runner: that of an earlier run, or with no config the project's own."""
    fallback = (earlier and earlier.test_runner) or (
        "command" if project.config_file else detected_runner(project.root)
    )
    return msgspec.structs.replace(options, test_runner=options.test_runner or fallback)
