"""`init`: writing the plugin into a project, and registering it."""

import json
import os
import re
import shutil
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from py_reporter.errors import InputError
from py_reporter.project.config import DEFAULT_REPORTERS, Config, partial_path
from py_reporter.project.globs import literal_pattern
from py_reporter.project.loading import load_project
from py_reporter.project.project import Project
from py_reporter.project.runners import COMMAND_RUNNER, RUNNERS, detected_runner, plugin_of
from py_reporter.project.tree import Tree
from py_reporter.setup.config_edit import ConfigText, UnusualShapeError
from py_reporter.system.files import with_lines, write_atomically
from py_reporter.system.packages import CORE, package_folder, uses_plug_and_play
from py_reporter.system.resources import COMMAND, shipped

PLUGIN_FILE = f"{COMMAND}.mjs"
PLUGIN_ENTRY = f"./{PLUGIN_FILE}"
SETTING = "STRYKER_AGENT_REPORTER"


class FileEdit(Struct):
    """A file that `init` would write, with its content before and after."""

    path: Path
    old: bytes | None
    new: bytes

    def apply(self) -> None:
        write_atomically(self.path, [self.new])


def shim() -> bytes:
    return (shipped("node_shim") / "index.mjs").read_bytes()


def packaged_shim(root: Path) -> Path | None:
    """The shim, if it is installed as an npm package. The npm tool of the same name has no such file."""
    folder = package_folder(root, COMMAND)
    found = folder / "index.mjs" if folder else None
    return found if found and found.is_file() and SETTING.encode() in found.read_bytes() else None


def executable_problem() -> str | None:
    if shutil.which(os.environ.get(SETTING) or COMMAND):
        return None
    return f"Stryker will not find {COMMAND}. Put it on PATH (`pipx install` does), or set {SETTING} to its path."


def _ignore_patterns(project: Project) -> list[str]:
    """`.venv` is named even if absent: made later, it would crash Stryker's copy of the project."""
    found = Tree(project.config).virtual_environments
    return [".venv", *(f"/{literal_pattern(path)}" for path in sorted(found) if Path(path).name != ".venv")]


def _registered(project: Project, name: str, text: str) -> tuple[str, bool]:
    """The config with the reporter in it, and whether that needs the generated plugin."""
    config = ConfigText(name, text)
    lists = {
        key: config.strings(key) or []
        for key in ("appendPlugins", "plugins")
        if key == "appendPlugins" or COMMAND in text
    }
    by_package = next((key for key, names in lists.items() if COMMAND in names), None)
    packaged = bool(by_package and packaged_shim(project.root))
    if by_package and not packaged:  # The npm tool's reporter has the same name, and would be taken first.
        config.replace(by_package, COMMAND, PLUGIN_ENTRY)
    elif not packaged and not any(PLUGIN_ENTRY in names for names in lists.values()):
        config.add("appendPlugins", [PLUGIN_ENTRY], [])
    config.add("reporters", ["agent"], DEFAULT_REPORTERS)
    config.add("ignorePatterns", _ignore_patterns(project), [])
    return config.text, not packaged


def _new_config(project: Project) -> str:
    runner = detected_runner(project.root)
    # Stryker's search for its plugins fails under pnpm and Yarn, so the runner's is named.
    plugins = {} if runner == COMMAND_RUNNER else {"plugins": ["@stryker-mutator/*", plugin_of(runner)]}
    rows = (f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in {"testRunner": runner, **plugins}.items())
    return "{\n" + ",\n".join(rows) + "\n}\n"


def _lines_to_add(project: Project, name: str) -> InputError:
    lists = {
        "reporters": [*DEFAULT_REPORTERS, "agent"],
        "appendPlugins": [PLUGIN_ENTRY],
        "ignorePatterns": _ignore_patterns(project),
    }
    rows = "".join(f"\n  {key}: {json.dumps(values)}," for key, values in lists.items())
    return InputError(
        f"{name} is not one plain object with its lists written out, so nothing was changed."
        f" Add these lines to it, keeping what such lists hold already, then run `{COMMAND} init` again:"
        f"{rows}"
    )


def config_of(project: Project) -> Config:
    """Enough of it to know the report's path, if that can be had."""
    if not project.config.knows_report:
        with suppress(InputError):  # Its imports may not be installed yet.
            return load_project(project).config
    return project.config


def plan_init(project: Project) -> list[FileEdit]:
    """The files that would change. None do in a project that is set up."""
    if not project.config_file and not (project.root / "package.json").is_file():
        raise InputError(f"{project.root} has no package.json. Run `{COMMAND} init` in the project's folder.")
    name = project.config_file or "stryker.config.json"
    if name.endswith(".json"):
        load_project(project)  # Says where a damaged file is at fault.
    text = (
        (project.root / name).read_bytes().decode(errors="surrogateescape")
        if project.config_file
        else _new_config(project)
    )
    try:
        text, generated = _registered(project, name, text)
    except UnusualShapeError:
        if PLUGIN_FILE not in text:
            raise _lines_to_add(project, name) from None
        generated = True
    contents = {name: text.encode(errors="surrogateescape")}
    if generated:
        contents[PLUGIN_FILE] = shim()
    config = config_of(project)
    report = config.report
    if report.resolve().is_relative_to(project.root):
        patterns = ["/" + re.sub(r"[\[\]*?\\]", r"\\\g<0>", project.shown(path)) for path in config.outputs]
        contents[".gitignore"] = with_lines(project.read(".gitignore") or b"", patterns)
    edits = [FileEdit(project.root / file, project.read(file), new) for file, new in contents.items()]
    if not partial_path(report).exists():  # So that `tail -f` has a file to follow before the first run.
        edits.append(FileEdit(partial_path(report), None, b""))
    # A checkout with CRLF is no reason to write the plugin again.
    return [e for e in edits if e.old is None or e.old.replace(b"\r\n", b"\n") != e.new.replace(b"\r\n", b"\n")]


def missing_packages(root: Path, runner: str) -> list[str]:
    needed = [CORE]
    if runner in RUNNERS:
        needed.append(plugin_of(runner))
    return [] if uses_plug_and_play(root) else [name for name in needed if not package_folder(root, name)]
