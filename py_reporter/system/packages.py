"""Finding a project's npm packages, as Node would."""

import json
from pathlib import Path

CORE = "@stryker-mutator/core"


def package_folder(root: Path, name: str) -> Path | None:
    """Where Node would find a package, in the project or hoisted above it."""
    candidates = (folder / "node_modules" / name for folder in (root, *root.parents))
    return next((folder for folder in candidates if (folder / "package.json").is_file()), None)


def package_version(root: Path, name: str) -> tuple[int, ...] | None:
    folder = package_folder(root, name)
    if folder is None:
        return None
    version = json.loads((folder / "package.json").read_bytes()).get("version", "0")
    return tuple(int(part) for part in version.split("-")[0].split(".") if part.isdigit())


def dependencies(root: Path) -> list[str]:
    """The names of all the packages that a package.json asks for. None if it cannot be read."""
    try:
        manifest = json.loads((root / "package.json").read_bytes())
        return [name for key, listed in manifest.items() if key.lower().endswith("dependencies") for name in listed]
    except OSError, ValueError, TypeError, AttributeError:
        return []


def uses_plug_and_play(root: Path) -> bool:
    """Yarn's default layout, which has no node_modules: only `yarn node` can find a package."""
    return not package_folder(root, CORE) and any((up / ".pnp.cjs").is_file() for up in (root, *root.parents))


def dotted(version: tuple[int, ...]) -> str:
    return ".".join(map(str, version))
