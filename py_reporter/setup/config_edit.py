"""Adding to the lists of a Stryker config, leaving every other character as it is."""

import re

from tree_sitter import Node

from py_reporter.source.js_config import ConfigObject
from py_reporter.source.syntax import descendants, parts


class UnusualShapeError(Exception):
    """A config that is not one object literal, or a value to change that is not a list."""


class ConfigText:
    """The text of a config file, being edited."""

    def __init__(self, file: str, text: str) -> None:
        self._file = file
        self.text = text

    def _parse(self) -> tuple[ConfigObject, int]:
        found = ConfigObject.find(self._file, self.text)
        if found is None:
            raise UnusualShapeError
        return found, (len(found.syntax.text) - len(self.text)) // 2  # JSON is parsed inside parentheses.

    def strings(self, key: str) -> list[str] | None:
        """The strings in a list, or None if the key is absent."""
        config, _ = self._parse()
        node = config.entries().get(key)
        if node is not None and node.type != "array":
            raise UnusualShapeError
        return node and [value for value in map(config.literal, parts(node)) if isinstance(value, str)]

    def replace(self, key: str, old: str, new: str) -> None:
        config, shift = self._parse()
        node = next(item for item in parts(config.entries()[key]) if config.literal(item) == old)
        self.text = self.text[: node.start_byte + 1 - shift] + new + self.text[node.end_byte - 1 - shift :]

    def add(self, key: str, values: list[str], defaults: list[str]) -> None:
        """`defaults` are what Stryker takes while the key is absent, and would lose once it is there."""
        present = self.strings(key)
        missing = [value for value in values if value not in (present or ())]
        if not missing:
            return
        config, shift = self._parse()
        first_string = next((node for node in descendants(config.node) if node.type == "string"), None)
        quote = '"' if self._file.endswith(".json") else config.syntax.source(first_string)[:1] or "'"
        quoted = [
            quote + value.replace("\\", "\\\\").replace(quote, "\\" + quote) + quote for value in (*defaults, *missing)
        ]
        if present is not None:
            self._append(config, config.entries()[key], quoted[len(defaults) :], shift)
            return
        first_entry = next(iter(parts(config.node)), None)
        quotes_keys = self._file.endswith(".json") or config.syntax.source(first_entry).startswith(quote)
        self._append(
            config, config.node, [f"{quote + key + quote if quotes_keys else key}: [{', '.join(quoted)}]"], shift
        )

    def _append(self, config: ConfigObject, container: Node, items: list[str], shift: int) -> None:
        text = config.syntax.text
        line_end = "\r\n" if "\r\n" in text else "\n"
        existing = parts(container)
        before_closing = container.children[-2]  # An item, a comma, a comment or the opening bracket.
        has_comma = bool(existing) and any(
            c.type == "," and c.start_byte >= existing[-1].end_byte for c in container.children
        )
        indent = re.search(r"\n([ \t]*)$", text[container.start_byte : existing[-1].start_byte]) if existing else None
        if indent or before_closing.type == "comment" or (not existing and container.type == "object"):
            separator = line_end + (indent[1] if indent else "  ")
        else:
            separator = " "
        added = ",".join(separator + item for item in items) + "," * has_comma
        at = before_closing.end_byte
        if not existing:
            added = added.lstrip(" ") + (
                line_end if separator != " " and "\n" not in text[at : container.end_byte] else ""
            )
        text = text[:at] + added + text[at:]
        if existing and not has_comma:
            text = text[: existing[-1].end_byte] + "," + text[existing[-1].end_byte :]
        self.text = text[shift : len(text) - shift]
