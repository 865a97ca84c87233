"""What the user passes on to Stryker after `--`."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from itertools import islice

import msgspec
from msgspec.structs import replace

from py_reporter.errors import InputError
from py_reporter.project.config import OPTION_FIELDS, Config

_SWITCHES = {"--ignoreStatic", "--incremental", "--allowEmpty", "--force", "--disableBail", "--inPlace"}
_LONG_NAMES = {"-b": "--buildCommand", "-c": "--concurrency", "-m": "--mutate", "-t": "--testFiles"}
# These change nothing in a run that we start.
_WITHOUT_EFFECT = {"--allowEmpty", "--logLevel", "--fileLogLevel"}


@dataclass
class StrykerArguments:
    """The arguments, sorted into a config file, options of our `Config`, and the rest."""

    config_file: str | None = None
    options: dict[str, str | bool] = field(default_factory=dict)  # By Stryker's names.
    passed_on: list[str] = field(default_factory=list)

    @classmethod
    def parse(cls, arguments: Sequence[str], narrowed: bool) -> StrykerArguments:
        parsed = cls()
        words = iter(arguments)
        for word in words:
            flag, equals, value = word.partition("=")
            flag = _LONG_NAMES.get(flag, flag)
            if flag in ("--mutate", "--dryRunOnly") or (narrowed and flag == "--incremental"):
                raise InputError(f"`run` decides {flag} itself. Use --file, --symbol, --since, --stale or --dry-run.")
            if not word.startswith("-"):
                parsed.config_file = word
                continue
            values = [] if flag in _SWITCHES else [value] if equals else list(islice(words, 1))
            if flag == "--force":
                parsed.options["incremental"] = False
            elif flag.removeprefix("--") in OPTION_FIELDS:
                parsed.options.setdefault(flag.removeprefix("--"), values[0] if values else True)
            elif flag not in _WITHOUT_EFFECT:
                parsed.passed_on += [flag, *values]
        return parsed

    def applied_to(self, config: Config) -> Config:
        changed = {}
        for name, typed in self.options.items():
            attribute = OPTION_FIELDS[name]
            value: object = typed
            if isinstance(typed, str) and isinstance(getattr(config, attribute), list):
                value = [word for word in typed.split(" " if name == "testRunnerNodeArgs" else ",") if word]
            elif isinstance(typed, str) and re.fullmatch(r"\d+(\.\d+)?|true|false", typed):
                value = msgspec.json.decode(typed)
            try:
                changed[attribute] = getattr(msgspec.convert({name: value}, Config), attribute)
            except msgspec.ValidationError as error:
                raise InputError(f"--{name} cannot be {typed!r}. See `npx stryker run --help`.") from error
        return replace(config, **changed)
