"""Our messages name commands and flags. For an MCP client they name tools and parameters."""

import json
import re
import shlex

from py_reporter.system.resources import COMMAND

_PARAMETERS = {
    "--since": "since",
    "--baseline": "baseline",
    "--file": "files",
    "--symbol": "symbols",
    "--mutators": "mutators",
    "--stale": "stale",
    "--test": "tests",
    "--reason": "reason",
    "--min-score": "min_score",
    "--max-mutants": "max_mutants",
}
_LISTS = ("files", "symbols", "mutators")
_TOOLS = "(?:run|survivors|verify|gate)"
_MENTION = re.compile(
    rf"`(?:{COMMAND} )?(?P<quoted>{_TOOLS}(?: [^`]*)?)`"
    rf"|(?<!&& ){COMMAND} (?P<last>{_TOOLS}(?: .*)?)$"
    r"|`[^`]*`"  # Another program's command, whose flags stay.
    rf"|(?<!\S)(?P<flag>{'|'.join(_PARAMETERS)})(?![\w-])"
)


def tool_call(tool: str, **arguments: object) -> str:
    return f"the tool `{tool}`" + (f" with {json.dumps(arguments, ensure_ascii=False)}" if arguments else "")


def _as_call(command: str) -> str | None:
    """None if no tool does the same."""
    values: dict[str, object] = {}
    lists: dict[str, list[str]] = {}
    try:
        words = iter(shlex.split(command))
        tool = next(words)
        for name in (_PARAMETERS[flag] for flag in words):
            if name in _LISTS:
                lists.setdefault(name, []).append(next(words))
            else:
                values[name] = name == "stale" or next(words)
    except ValueError, KeyError, StopIteration:
        return None
    return tool_call(tool, **values, **lists)


def _reworded(mention: re.Match[str]) -> str:
    if flag := mention["flag"]:
        return f"`{_PARAMETERS[flag]}`"
    command = mention["quoted"] or mention["last"]
    if not command or not (call := _as_call(command)):
        return mention[0]
    return call[0].upper() + call[1:] if mention.string[: mention.start()].endswith(". ") else call


def naming_tools(message: str) -> str:
    """Only the first line is reworded, since any further ones quote a test or a program."""
    first, line_end, rest = message.partition("\n")
    return _MENTION.sub(_reworded, first).replace(", or pass the report's path", "") + line_end + rest
