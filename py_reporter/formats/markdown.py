"""Users' text in Markdown. It only ever appears as code, where nothing in it acts."""

import re

from py_reporter.formats.inert import inert
from py_reporter.system.text import one_line


def fence_for(text: str, at_least: int) -> str:
    return "`" * max(at_least, *(len(run) + 1 for run in re.findall("`*", text)))


def code(text: str) -> str:
    text = inert(one_line(text, 500))
    padding = " " if "`" in text else ""
    return f"{fence_for(text, 1)}{padding}{text}{padding}{fence_for(text, 1)}" if text else ""


def code_cell(text: str) -> str:
    """In a table a bar ends the cell even inside code, and a backslash before it could undo its escape."""
    return re.sub(r"(\\*)\|", r"\1\1\\|", code(text))
