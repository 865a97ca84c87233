"""A project in a real git repository, for a test to edit and run commands in."""

import json
import re
import subprocess
from pathlib import Path

from tests.support.command import COMMAND, environment, execute, of_kind, parse_lines
from tests.support.toolchains import modules_of

REPORT = "reports/mutation/agent.jsonl"
PARTIAL = "reports/mutation/agent.partial.jsonl"
PREVIOUS = "reports/mutation/agent.previous.jsonl"


class Workspace:
    """A project folder with the environment that its commands run in."""

    def __init__(self, root: Path, repository: Path | None = None):
        self.root = root
        self.env = environment(TEST_WORKSPACE=str(root))
        root.mkdir(parents=True, exist_ok=True)
        if not ((repository or root) / ".git").exists():
            self.git("init", "-q", "-b", "main", repository or root)
        self.write({".gitignore": "reports/\nnode_modules\n"})

    def write(self, files):
        for name, content in files.items():
            path = self.root / name
            path.parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(content, indent=2) if isinstance(content, dict) else content
            path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return self

    def read(self, name):
        return (self.root / name).read_bytes().decode()

    def append(self, name, text):
        self.write({name: self.read(name) + text})

    def replace(self, name, old, new):
        assert old in self.read(name)
        self.write({name: self.read(name).replace(old, new, 1)})

    def execute(self, *command, stdin=b"", **variables):
        return execute(*command, cwd=self.root, stdin=stdin, env=self.env | variables)

    def cli(self, *arguments, **options):
        return self.execute(COMMAND, *arguments, **options)

    def start(self, *command, **variables):
        return subprocess.Popen(
            list(map(str, command)),
            cwd=self.root,
            env=self.env | variables,
            start_new_session=True,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
        )

    def git(self, *arguments):
        identity = ("-c", "user.name=test", "-c", "user.email=test@example.com")
        return self.execute("git", *identity, *arguments).expect(0).out

    def commit(self):
        self.git("add", "-A", ":/")
        self.git("commit", "-q", "--allow-empty", "-m", "change")
        return self

    def branch(self):
        self.commit().git("checkout", "-q", "-b", "feature")
        return self

    def lines(self, *kinds, file=REPORT):
        lines = parse_lines((self.root / file).read_bytes())
        return of_kind(lines, *kinds) if kinds else lines

    def report_without_inputs(self):
        """What a saved report can tell."""
        return re.sub(r',"bases":\[[\d,]*\](?=\}\n)|\{"kind":"inputs".*\n', "", self.read(REPORT))

    def key(self, replacement, original=None):
        [key] = [
            line["key"]
            for line in self.lines()
            if line.get("replacement") == replacement and original in (None, line["original"])
        ]
        return key

    def snapshot(self):
        files = (path for path in self.root.rglob("*") if path.is_file() and not path.is_symlink())
        return {
            name: path.read_bytes()
            for path in files
            if not (name := path.relative_to(self.root).as_posix()).startswith((".git/", "reports/"))
        }

    def use(self, toolchain):
        (self.root / "node_modules").symlink_to(modules_of(toolchain))
        return self

    @property
    def stryker(self):
        return "node", self.root / "node_modules/@stryker-mutator/core/bin/stryker.js", "run"

    def configure(self, **options):
        self.write({"stryker.config.json": json.loads(self.read("stryker.config.json")) | options})
        return self

    def processes(self):
        """What still runs on this project's behalf, found by a variable that every child inherits."""
        mark = f"TEST_WORKSPACE={self.root}\0".encode()
        found = []
        for entry in Path("/proc").glob("[0-9]*"):
            try:
                if mark in (entry / "environ").read_bytes():
                    found.append((int(entry.name), (entry / "cmdline").read_bytes().replace(b"\0", b" ").decode()))
            except OSError:
                continue
        return found
