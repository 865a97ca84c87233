"""The installed command, run as a user runs it."""

import json
import os
import subprocess
import sysconfig
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from jsonschema import Draft202012Validator

REPOSITORY = Path(__file__).parents[2]
SAMPLES = REPOSITORY / "tests" / "samples"
COMMAND = "stryker-agent-reporter"
TIMEOUT = 1800
SCHEMA = json.loads((REPOSITORY / "schemas" / "line.schema.json").read_text())


def environment(**extra):
    """Ours first on PATH, and nothing of the git or CI that the tests themselves run under."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith(("GIT", "STRYKER", "PYTHONDONTWRITEBYTECODE"))
    }
    path = os.pathsep.join([sysconfig.get_path("scripts"), extra.pop("PATH", os.environ["PATH"])])
    return kept | {"PATH": path, "GIT_CONFIG_GLOBAL": os.devnull} | extra


@cache
def _validator(kind):
    return Draft202012Validator({"$defs": SCHEMA["$defs"], "$ref": f"#/$defs/{kind}", "unevaluatedProperties": False})


def parse_lines(data):
    """Every line that a test reads is held to the schema, which must also name each of its fields."""
    text = data.decode() if isinstance(data, bytes) else data
    assert text == "" or text.endswith("\n")
    lines = [json.loads(line) for line in text.split("\n")[:-1]]
    for line in lines:
        _validator(line["kind"]).validate(line)
    return lines


def of_kind(lines, *kinds):
    return [line for line in lines if line["kind"] in kinds]


@dataclass
class Done:
    """A command that has ended."""

    code: int
    out: str
    err: str

    @property
    def lines(self):
        return parse_lines(self.out)

    def kind(self, *kinds):
        return of_kind(self.lines, *kinds)

    def expect(self, code):
        assert self.code == code, f"{self.out[-3000:]}\n{self.err[-3000:]}"
        assert "Traceback" not in self.err, self.err
        return self


def execute(*command, cwd, stdin=b"", env=None):
    done = subprocess.run(
        list(map(str, command)), cwd=cwd, input=stdin, env=env or environment(), capture_output=True, timeout=TIMEOUT
    )
    return Done(done.returncode, done.stdout.decode(errors="replace"), done.stderr.decode(errors="replace"))


def cli(*arguments, cwd, stdin=b"", env=None):
    return execute(COMMAND, *arguments, cwd=cwd, stdin=stdin, env=env)


def wait_until(condition, seconds=120):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)
    return found
