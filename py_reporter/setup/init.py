"""`init`: writing the plugin into a project, and registering it."""

import json
import os
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from msgspec import Struct

from py_reporter.errors import InputError
from py_reporter.project.config import DEFAULT_REPORTERS, Config, partial_path
from py_reporter.project.globs import MutatePatterns, literal_pattern
from py_reporter.project.loading import load_project
from py_reporter.project.project import Project
from py_reporter.project.runners import RUNNERS, detected_runner, plugin_of
from py_reporter.project.tree import Tree
from py_reporter.project.workspace import Workspace
from py_reporter.setup.config_edit import ConfigText, UnusualShapeError
from py_reporter.setup.installing import manager_of
from py_reporter.setup.new_config import new_config
from py_reporter.setup.runner_options import RunnerOptions
from py_reporter.setup.sources import Layout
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


def unfound_plugin(project: Project) -> str | None:
    """Stryker looks for its runner's plugin beside itself, where pnpm and Plug'n'Play do not put it."""
    config, plugin = project.config, plugin_of(project.config.test_runner)
    if config.test_runner not in RUNNERS or config.unknown & {"plugins", "appendPlugins"}:
        return None
    if any(f"{config.test_runner}-runner" in entry for entry in (*config.plugins, *config.append_plugins)):
        return None
    if core := package_folder(project.root, CORE):
        return None if (core.resolve().parents[1] / plugin).exists() else plugin
    return plugin if manager_of(project) == "pnpm" or uses_plug_and_play(project.root) else None


def _lacks_sources(project: Project) -> bool:
    """Whether its config leaves `mutate` to Stryker's default, and that selects nothing."""
    if not project.config_file or project.written_options is None or "mutate" in project.written_options:
        return False
    default = MutatePatterns(project.config.mutate)
    return not any(map(default.select, Tree(project.config, default.may_select_in).files))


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
    if plugin := unfound_plugin(project):
        config.add("appendPlugins", [plugin], [])
    if _lacks_sources(project) and (layout := Layout(project)).sources:
        config.add("mutate", layout.mutate, [])
    return config.text, not packaged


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


def packages_to_set_up(workspace: Workspace) -> dict[str, Project]:
    """The members that have a Stryker config, or else both sources and tests."""
    return {
        path: member
        for path, member in workspace.members.items()
        if member.config_file or ((layout := Layout(member)).tests and layout.sources)
    }


def projects_to_set_up(here: Project) -> list[Project]:
    """A workspace whose only tests are the root's own is one project."""
    if not here.config_file and not (here.root / "package.json").is_file():
        raise InputError(f"{here.root} has no package.json. Run `{COMMAND} init` in the project's folder.")
    workspace = Workspace(here)
    packages = list(packages_to_set_up(workspace).values())
    if workspace.members and not packages and not Layout(here).tests:
        raise InputError("no package of this workspace has both sources and tests. Write a test, then run this again.")
    return packages or [here]


def plan_init(here: Project, projects: Sequence[Project]) -> list[FileEdit]:
    """The files that would change. None do in a project that is set up."""
    edits = []
    for project in projects:
        try:
            edits += _edits(project)
        except InputError as error:
            raise error if project is here else InputError(f"in {here.shown(project.root)}: {error}") from None
    if here not in projects:
        edits += _output_edits(here, here.config, here.config.outputs)
    # A checkout with CRLF is no reason to write the plugin again.
    return [e for e in edits if e.old is None or e.old.replace(b"\r\n", b"\n") != e.new.replace(b"\r\n", b"\n")]


def _edits(project: Project) -> list[FileEdit]:
    name = project.config_file or "stryker.config.json"
    if name.endswith(".json"):
        load_project(project)  # Says where a damaged file is at fault.
    text, named = (
        ((project.root / name).read_bytes().decode(errors="surrogateescape"), {})
        if project.config_file
        else new_config(project)
    )
    try:
        text, generated = _registered(project, name, text)
    except UnusualShapeError:
        if PLUGIN_FILE not in text:
            raise _lines_to_add(project, name) from None
        generated = True
    contents = {name: text.encode(errors="surrogateescape")}
    contents |= {file: content.encode() for file, content in named.items() if project.read(file) is None}
    if generated:
        contents[PLUGIN_FILE] = shim()
    config = config_of(project)
    written = [*config.outputs, *config.saved_reports, project.root / config.temp_dir_name]
    edits = [FileEdit(project.root / file, project.read(file), new) for file, new in contents.items()]
    return [*edits, *_output_edits(project, config, written)]


def _output_edits(project: Project, config: Config, written: Sequence[Path]) -> list[FileEdit]:
    inside = [project.shown(path) for path in written if path.resolve().is_relative_to(project.root)]
    patterns = ["/" + re.sub(r"[\[\]*?\\]", r"\\\g<0>", path) for path in inside]
    old = project.read(".gitignore")
    edits = [FileEdit(project.root / ".gitignore", old, with_lines(old or b"", patterns))] if patterns else []
    if not partial_path(config.report).exists():  # So that `tail -f` has a file to follow before the first run.
        edits.append(FileEdit(partial_path(config.report), None, b""))
    return edits


def warnings_for(here: Project, projects: Sequence[Project]) -> Iterator[str]:
    """What the configs that are about to be written leave out."""
    if here not in projects:
        members = tuple(f"{path}/" for path in Workspace(here).members)
        if own := [file for file in Layout(here).sources if "/" in file and not file.startswith(members)]:
            yield f"sources outside the workspace's packages are not mutated, such as {own[0]}."
    for project in (project for project in projects if not project.config_file):
        place = "" if project is here else f"in {here.shown(project.root)}: "
        if not Layout(project).sources:
            yield f"{place}found no sources. Name them under `mutate` in stryker.config.json."
        if left_out := RunnerOptions(project.root, detected_runner(project.root)).left_out:
            flags = ", ".join(left_out)
            yield f"{place}a run goes without {flags} of the `test` script. If needed, put that in the runner's config."
