"""A project's Stryker config, with Stryker's defaults, and the paths that follow from it."""

import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct, field

from py_reporter.errors import InputError
from py_reporter.project.globs import DEFAULT_MUTATE
from py_reporter.system.files import WORK_FOLDER

DEFAULT_REPORTERS = ["clear-text", "progress", "html"]
_CALLEE = re.compile(r"[\w$#.*]+")
_DEFAULT_OUTPUTS = {
    "agentReporter": "reports/mutation/agent.jsonl",
    "jsonReporter": "reports/mutation/mutation.json",
    "htmlReporter": "reports/mutation/mutation.html",
}


class Config(Struct, rename="camel", frozen=True):
    """The options of a Stryker config that we use."""

    root: str = field(default=".", name="$root")
    # The options that are left at their defaults, because only running the config would tell them.
    unknown: frozenset[str] = field(default=frozenset(), name="$unknown")

    mutate: list[str] = field(default_factory=DEFAULT_MUTATE.copy)
    reporters: list[str] = field(default_factory=DEFAULT_REPORTERS.copy)
    plugins: list[str] = field(default_factory=lambda: ["@stryker-mutator/*"])
    append_plugins: list[str] = []
    ignore_patterns: list[str] = []
    checkers: list[str] = []
    ignorers: list[str] = []
    test_files: list[str] = []
    test_runner: str = ""  # Empty until `load_project` has settled it.
    test_runner_node_args: list[str] = []
    coverage_analysis: str = "perTest"
    build_command: str | None = None
    in_place: bool = False
    incremental: bool = False
    ignore_static: bool = False
    disable_bail: bool = False
    disable_type_checks: bool | str = True
    concurrency: int | float | str | None = None
    temp_dir_name: str = ".stryker-tmp"
    clean_temp_dir: bool | str = True
    timeout_ms: float = field(default=5000, name="timeoutMS")
    timeout_factor: float = 1.5
    dry_run_timeout_minutes: float = 5
    thresholds: dict[str, Any] = {}
    mutator: dict[str, Any] | str = {}  # A string is from an old Stryker, which now only warns of it.
    vitest: dict[str, Any] = {}
    jest: dict[str, Any] = {}
    agent_reporter: dict[str, Any] = {}
    json_reporter: dict[str, Any] = {}
    html_reporter: dict[str, Any] = {}

    @classmethod
    def from_options(cls, root: Path, options: Mapping[str, Any] | None) -> Config:
        """What can be used of some options. None stands for a config of which nothing can be told."""
        if options is None:
            return cls(str(root), frozenset(OPTION_FIELDS))
        usable, unknown = {}, set()
        for name in OPTION_FIELDS.keys() & options.keys():
            try:
                usable[OPTION_FIELDS[name]] = getattr(msgspec.convert({name: options[name]}, cls), OPTION_FIELDS[name])
            except msgspec.ValidationError:
                unknown.add(name)
        return cls(str(root), frozenset(unknown), **usable)

    def options(self) -> dict[str, Any]:
        """Under Stryker's own names."""
        return {name: getattr(self, attribute) for name, attribute in OPTION_FIELDS.items()}

    def _output(self, reporter: str) -> Path:
        name = getattr(self, OPTION_FIELDS[reporter]).get("fileName")
        return Path(self.root, name if isinstance(name, str) and name else _DEFAULT_OUTPUTS[reporter])

    @property
    def report(self) -> Path:
        return self._output("agentReporter")

    @property
    def knows_report(self) -> bool:
        return "agentReporter" not in self.unknown and isinstance(self.agent_reporter.get("fileName", ""), str)

    @property
    def writes_partial(self) -> bool:
        return self.agent_reporter.get("partial") is not False

    @property
    def ignore_calls(self) -> list[str]:
        patterns = self.agent_reporter.get("ignoreCalls", [])
        if type(patterns) is object:  # Computed, and the config was not run.
            return []
        if isinstance(patterns, list) and all(isinstance(each, str) and _CALLEE.fullmatch(each) for each in patterns):
            return patterns
        raise InputError(
            'agentReporter.ignoreCalls must be a list of names, such as ["console.*", "log"]. Mend the config.'
        )

    @property
    def json_report(self) -> Path:
        return self._output("jsonReporter")

    @property
    def html_report(self) -> Path:
        return self._output("htmlReporter")

    @property
    def saved_reports(self) -> list[Path]:
        """Where Stryker's own reporters save, most wanted first."""
        return [self.json_report, self.html_report]

    @property
    def outputs(self) -> list[Path]:
        """All that we write beside the report."""
        return [self.report, partial_path(self.report), previous_path(self.report), self.report.with_name(WORK_FOLDER)]


OPTION_FIELDS = {
    name: attribute
    for name, attribute in zip(Config.__struct_encode_fields__, Config.__struct_fields__, strict=True)
    if not name.startswith("$")
}


def partial_path(report: Path) -> Path:
    return report.with_suffix(".partial.jsonl")


def previous_path(report: Path) -> Path:
    return report.with_suffix(".previous.jsonl")
