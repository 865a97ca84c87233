"""A project with its whole config, for the commands that may start Node to learn it."""

import msgspec
from msgspec.structs import replace

from py_reporter.errors import InputError
from py_reporter.project.config import Config
from py_reporter.project.project import Project
from py_reporter.project.runners import COMMAND_RUNNER, detected_runner
from py_reporter.project.scripts import runner_start
from py_reporter.system import node
from py_reporter.system.json_input import decode, read_json_bytes


def load_project(project: Project, earlier_runner: str | None = None) -> Project:
    """Where the config names no test runner, it is that of an earlier run or, with no config, the project's own."""
    config = _evaluated_config(project)
    runner = config.test_runner or earlier_runner
    runner = runner or (COMMAND_RUNNER if project.config_file else detected_runner(project.root))
    flags = [flag for flag in runner_start(project.root, runner).node_flags if flag not in config.test_runner_node_args]
    flags += config.test_runner_node_args
    return project.with_config(replace(config, root=str(project.root), test_runner=runner, test_runner_node_args=flags))


def _evaluated_config(project: Project) -> Config:
    """Node is started only for a config whose values cannot be read off the page."""
    name = project.config_file
    if name is None:
        return Config()
    if name.endswith(".json"):
        return decode(read_json_bytes(project.root / name), Config, name, "Mend the config.")
    if project.written_options is not None:
        try:
            return msgspec.json.decode(msgspec.json.encode(project.written_options), type=Config)
        except TypeError:
            pass  # A value is computed.
        except msgspec.ValidationError as error:
            raise InputError(f"{name}: {error}. Mend the config.") from error
    return node.ask(project.root, "read-config.mjs", {"configFile": name}, Config, f"cannot load {name}")
