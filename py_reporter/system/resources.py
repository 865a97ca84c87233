"""Our own name, and the files that ship beside the Python code."""

from pathlib import Path

COMMAND = "stryker-agent-reporter"
PACKAGE = Path(__file__).parent.parent


def shipped(folder: str) -> Path:
    """A top-level folder of the repository, which the wheel carries inside the package."""
    return PACKAGE / folder if (PACKAGE / folder).is_dir() else PACKAGE.parent / folder
