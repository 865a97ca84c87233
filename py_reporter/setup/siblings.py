"""The packages of its workspace that a package's tests need built."""

from collections.abc import Iterator
from pathlib import Path

from py_reporter.project.config_files import MANIFEST, runner_configs
from py_reporter.project.listing import Listing, is_script
from py_reporter.project.project import Project
from py_reporter.project.scripts import scripts_of, workspace_around
from py_reporter.project.workspace import Workspace, manifest_of

_CONDITIONS = ("node", "import", "require", "default")


def _targets(exports: object) -> Iterator[str]:
    if isinstance(exports, str):
        yield exports
    elif isinstance(exports, dict):
        for key, value in exports.items():
            if key in _CONDITIONS or key.startswith("."):
                yield from _targets(value)


def _lacks_build(root: Path) -> bool:
    manifest = manifest_of(root)
    entries = [each for each in _targets(manifest.get("exports") or manifest.get("main")) if not each.endswith(".json")]
    paths = (root / f"{entry.partition('*')[0]}{end}" for entry in entries[:1] for end in ("", ".js"))
    return bool(entries) and "build" in scripts_of(root) and not any(map(Path.exists, paths))


def _imports_by_name(user: Project, name: str) -> bool:
    """An alias in the runner's config leads to the sources, which need no build."""
    settings = b"".join(user.read(file) or b"" for file in runner_configs(user.config) if file != MANIFEST)
    settings += repr(manifest_of(user.root).get("jest")).encode()
    if name.encode() in settings or b"tsconfigPaths" in settings or b"pathsToModuleNameMapper" in settings:
        return False
    quoted = [f"{quote}{name}{end}".encode() for quote in "'\"" for end in (quote, "/")]
    texts = (user.read(file) or b"" for file in Listing(user).files if is_script(file))
    return any(each in text for text in texts for each in quoted)


def _imported(workspace: Workspace, path: str, seen: set[str]) -> Iterator[Path]:
    for used in workspace.uses(path):
        root = workspace.members[used].root
        if used not in seen and _imports_by_name(workspace.members[path], str(manifest_of(root).get("name"))):
            seen.add(used)
            yield from _imported(workspace, used, seen)
            yield root


def unbuilt_siblings(project: Project) -> list[Path]:
    """In the order in which to build them."""
    workspace = workspace_around(project.root)
    if workspace is None:
        return []
    path = workspace.root.shown(project.root)
    return list(filter(_lacks_build, _imported(workspace, path, {path})))
