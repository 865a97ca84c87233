"""Code reduced to what a formatter leaves alone, for recognising it again."""

import re

BRACKETS = ";,(){}"
_LEFT_TO_FORMATTERS = ";,()"
_TOKEN = re.compile(
    r"""//[^\n]*|/\*.*?\*/|(?P<quote>["'])(?P<string>(?:\\.|(?!(?P=quote))[^\\\n])*)(?P=quote)(?P<key>(?=\s*:))?"""
    r"""|(?P<number>\d[\w.]*|\.\d\w*)|(?P<other>\\.|[\w$]+|\S)""",
    re.DOTALL,
)


def plain_number(text: str) -> str:
    try:
        return text if re.match(r"0\d", text) else repr(float(text))  # With a leading zero it may be octal.
    except ValueError:
        return text.lower()


def token_offsets(code: str) -> list[int]:
    """Where each of its `tokens` starts."""
    return [token.start() for token in _TOKEN.finditer(code) if token.lastgroup and token[0] not in _LEFT_TO_FORMATTERS]


def tokens(code: str, dropped: str = _LEFT_TO_FORMATTERS) -> list[str]:
    """Without comments, spacing, the choice of quotes, and the punctuation in `dropped`."""
    found = []
    for token in _TOKEN.finditer(code):
        if token["quote"]:
            text = re.sub(r"""\\(["'])""", r"\1", token["string"])
            found.append(text if token["key"] is not None and text.isidentifier() else f'"{text}')
        elif token["number"]:
            found.append(plain_number(token["number"]))
        elif token["other"] and token["other"] not in dropped:
            found.append(token["other"])
    return found
