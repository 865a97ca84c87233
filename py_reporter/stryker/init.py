"""`init`: writing the plugin into a project, and registering it."""

import json
import os
import re
import shutil
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

from py_reporter.errors import InputError
from py_reporter.files import WORK_FOLDER, with_lines, write_atomically
from py_reporter.mutate import literal_pattern
from py_reporter.project import DEFAULT_REPORT, Project, partial_path, previous_path
from py_reporter.resources import COMMAND, shipped
from py_reporter.stryker import node
from py_reporter.stryker.config_edit import ConfigText, UnusualShapeError
from py_reporter.stryker.options import DEFAULT_REPORTERS, detected_runner, load_options
from py_reporter.walk import Tree

PLUGIN_FILE = f"{COMMAND}.mjs"
PLUGIN_ENTRY = f"./{PLUGIN_FILE}"
SETTING = "STRYKER_AGENT_REPORTER"


@dataclass
class Edit:
    path: Path
    old: bytes | None
    new: bytes

    def apply(self) -> None:
        write_atomically(self.path, [self.new])


def shim() -> bytes:
    return (shipped("node_shim") / "index.mjs").read_bytes()


def packaged_shim(root: Path) -> Path | None:
    """The shim, if it is installed as an npm package. The npm tool of the same name has no such file."""
    folder = node.package_folder(root, COMMAND)
    found = folder / "index.mjs" if folder else None
    return found if found and found.is_file() and SETTING.encode() in found.read_bytes() else None


def executable_problem() -> str | None:
    if shutil.which(os.environ.get(SETTING) or COMMAND):
        return None
    return f"Stryker will not find {COMMAND}. Put it on PATH (`pipx install` does), or set {SETTING} to its path."


def _ignore_patterns(project: Project) -> list[str]:
    """`.venv` is named even if absent: made later, it would crash Stryker's copy of the project."""
    found = Tree(project.root, project.written_options or {}).virtual_environments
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
    plugins = {} if runner == "command" else {"plugins": ["@stryker-mutator/*", f"@stryker-mutator/{runner}-runner"]}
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


def report_of(project: Project) -> Path:
    if not project.spells_out_report:
        with suppress(InputError):  # Its imports may not be installed yet.
            return project.root / str(load_options(project).agent_reporter.get("fileName", DEFAULT_REPORT))
    return project.report


def plan_init(project: Project) -> list[Edit]:
    """The files that would change. None do in a project that is set up."""
    if not project.config_file and not (project.root / "package.json").is_file():
        raise InputError(f"{project.root} has no package.json. Run `{COMMAND} init` in the project's folder.")
    name = project.config_file or "stryker.config.json"
    if name.endswith(".json"):
        load_options(project)  # Says where a damaged file is at fault.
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
    report = report_of(project)
    if report.resolve().is_relative_to(project.root):
        outputs = (report, partial_path(report), previous_path(report), report.with_name(WORK_FOLDER))
        patterns = ["/" + re.sub(r"[\[\]*?\\]", r"\\\g<0>", project.shown(path)) for path in outputs]
        contents[".gitignore"] = with_lines(project.read(".gitignore") or b"", patterns)
    edits = [Edit(project.root / file, project.read(file), new) for file, new in contents.items()]
    if not partial_path(report).exists():  # So that `tail -f` has a file to follow before the first run.
        edits.append(Edit(partial_path(report), None, b""))
    # A checkout with CRLF is no reason to write the plugin again.
    return [e for e in edits if e.old is None or e.old.replace(b"\r\n", b"\n") != e.new.replace(b"\r\n", b"\n")]


def missing_packages(root: Path, runner: object) -> list[str]:
    needed = [node.CORE]
    if runner in ("vitest", "jest", "mocha", "jasmine", "karma", "tap", "cucumber"):
        needed.append(f"@stryker-mutator/{runner}-runner")
    return [] if node.uses_plug_and_play(root) else [name for name in needed if not node.package_folder(root, name)]
