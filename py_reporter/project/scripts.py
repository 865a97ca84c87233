"""How a project's `test` script starts its test runner. The script is read, never run."""

import os
import re
import shlex
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from itertools import groupby, pairwise, takewhile
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from py_reporter.project.project import Project
from py_reporter.project.workspace import Workspace, manifest_of

_TEST_SCRIPTS = ("test", "test:unit")
_MANAGERS = {"npm", "pnpm", "yarn", "bun"}
_SCRIPT_CHAINS = {"npm-run-all", "npm-run-all2", "run-s", "run-p"}
_SHELLS = {"concurrently", "cross-env-shell", "sh", "bash"}
_FILE_LOADERS = {"dotenv", "dotenvx", "env-cmd"}
_WRAPPERS = {"node", "cross-env", "env", "npx", "bunx", "c8", "nyc", "time", "xvfb-run", *_MANAGERS, *_FILE_LOADERS}
_NOT_A_TEST_RUN = {"--clearCache", "--listTests", "--showConfig", "--version", "bench", "typecheck"}
_NODE_FLAGS_WITH_VALUE = {"-r": "--require", "-C": "--conditions"} | {
    flag: flag for flag in ("--require", "--import", "--loader", "--experimental-loader", "--conditions", "--env-file")
}
_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)=(.*)", re.DOTALL)
# Stand-ins that outlast the splitting into words.
_QUOTED_DOLLAR, _OUTPUT_OF_COMMAND = "\ue000", "\ue001"


class Command(Struct, frozen=True):
    """One command of a script, without what only starts it, such as `cross-env` or `npm run`."""

    program: str = ""
    arguments: tuple[str, ...] = ()
    variables: Mapping[str, str] = {}
    node_flags: tuple[str, ...] = ()

    @property
    def unknown_variables(self) -> list[str]:
        """Those that only running another command would tell."""
        return [name for name, value in self.variables.items() if _OUTPUT_OF_COMMAND in value]

    def environment(self, folder: Path) -> dict[str, str]:
        """Its variables, as a shell in `folder` would set them."""
        around = {**os.environ, "PWD": str(folder), "INIT_CWD": str(folder)}
        own: dict[str, str] = {}

        def expand(found: re.Match[str]) -> str:
            name = found[1] or found[2]
            return own.get(name) or around.get(name) or found[3] or ""

        for name, value in self.variables.items():
            if name != "PATH" and name not in self.unknown_variables:  # Ours has the project's own commands.
                own[name] = re.sub(r"\$(?:(\w+)|\{(\w+)(?::?-([^}]*))?\})", expand, value).replace(_QUOTED_DOLLAR, "$")
        return own


def scripts_of(root: Path) -> dict[str, str]:
    scripts = manifest_of(root).get("scripts")
    return {name: text for name, text in scripts.items() if isinstance(text, str)} if isinstance(scripts, dict) else {}


def _simple_commands(script: str) -> list[list[str]]:
    script = re.sub(r"\$\((?:yarn bin|which) (\S+?)\)", r"\1", script)
    script = re.sub(r""""[^"]*"|('[^']*')""", lambda m: m[0].replace("$", _QUOTED_DOLLAR) if m[1] else m[0], script)
    script = re.sub(r"\$\([^)]*\)|`[^`]*`", _OUTPUT_OF_COMMAND, script)
    lexer = shlex.shlex(re.sub(r"(?<= )\d(?=>)", "", script), posix=True, punctuation_chars=True)
    lexer.whitespace_split, lexer.commenters = True, ""
    try:
        groups = groupby(list(lexer), key=lambda word: bool(re.fullmatch(r"[;&|()]+", word)))
    except ValueError:  # A quote is left open, so no shell would run it either.
        return []
    return [list(takewhile(lambda w: not re.fullmatch(r"[<>&]+", w), words)) for ends, words in groups if not ends]


def _program(word: str) -> str:
    return re.sub(r"^_|\.(?:[cm]?js|cmd)$", "", word.rpartition("/")[2])


def _node_flags(words: Sequence[str]) -> Iterator[str]:
    """Each as one word. One that waits for a debugger would hang a run."""
    rest = iter(words)
    for word in rest:
        if not word.startswith("-") or word == "--run":
            return
        if word in _NODE_FLAGS_WITH_VALUE:
            yield f"{_NODE_FLAGS_WITH_VALUE[word]}={next(rest, '')}"
        elif not word.startswith("--inspect"):
            yield word


class _Reader:
    """The commands that the scripts of one package.json come down to."""

    def __init__(self, root: Path, runners: Collection[str]) -> None:
        self._root = root
        self._runners = runners
        self._scripts = scripts_of(root)
        self._seen: set[str] = set()

    def test_commands(self) -> list[Command]:
        return [command for name in _TEST_SCRIPTS for command in self._script(name, Command(), ())]

    def _script(self, name: str, outer: Command, more: Sequence[str]) -> Iterator[Command]:
        if name in self._scripts and name not in self._seen:
            self._seen.add(name)
            yield from self._line(f"{self._scripts[name]} {shlex.join(more)}", outer)

    def _line(self, line: str, outer: Command) -> Iterator[Command]:
        for words in filter(None, _simple_commands(line)):
            if words[0] in ("export", "set"):
                outer = replace(outer, variables=_assigned(outer, words))
            else:
                yield from self._command(words, outer)

    def _command(self, words: Sequence[str], outer: Command) -> Iterator[Command]:
        is_wrapped = False
        for at, word in enumerate(words):
            program, rest = _program(word), words[at + 1 :]
            if _ASSIGNMENT.fullmatch(word):
                outer = replace(outer, variables=_assigned(outer, [word]))
            elif (called := self._called(program, rest, outer)) is not None:
                yield from called
                return
            elif program in _WRAPPERS:
                is_wrapped = True
                outer = replace(outer, node_flags=(*outer.node_flags, *self._flags_of(program, rest)))
            elif program in self._runners or not is_wrapped:
                yield replace(outer, program=program, arguments=tuple(rest))
                return
        yield replace(outer, arguments=tuple(words))

    def _called(self, program: str, words: Sequence[str], outer: Command) -> list[Command] | None:
        """The commands of the scripts that a program runs. None if it runs none."""
        if program in _SCRIPT_CHAINS:
            names = [name for word in words for name in self._scripts if fnmatchcase(name, word)]
            return [command for name in names for command in self._script(name, outer, ())]
        if program in _SHELLS:
            outer = replace(outer, variables=_assigned(outer, [word for word in words if " " not in word]))
            lines = (re.sub(r"^(npm|pnpm|yarn|bun):", r"\1 run ", word) for word in words)
            return [command for line in lines for command in self._line(line, outer)]
        if program in _MANAGERS or (program == "node" and "--run" in words[:1]):
            at = next((at for at, word in enumerate(words) if word not in ("run", "run-script") and word[:1] != "-"), 0)
            if words and words[at] in self._scripts and words[at] not in self._seen:
                return list(self._script(words[at], outer, [word for word in words[at + 1 :] if word != "--"]))
        return None

    def _flags_of(self, wrapper: str, words: Sequence[str]) -> list[str]:
        if wrapper not in _FILE_LOADERS:
            return list(_node_flags(words)) if wrapper == "node" else []
        own = list(takewhile(lambda word: word != "--" and _program(word) not in self._runners, words))
        files = [file for flag, file in pairwise(own) if flag in ("-e", "-f")] or [".env"]
        # There the first file wins, and in Node the last.
        return [f"--env-file={file}" for file in reversed(files) if (self._root / file).is_file()]


def _assigned(outer: Command, words: Sequence[str]) -> dict[str, str]:
    variables = dict(outer.variables)
    for found in filter(None, map(_ASSIGNMENT.fullmatch, words)):
        name, value = found.groups()
        before = variables.get(name, f"${{{name}}}")
        variables[name] = before.join(re.split(rf"\$(?:{name}\b|\{{{name}\}})", value))
    return variables


def runner_command(root: Path, runners: Collection[str]) -> Command | None:
    """The first command of the project's own `test` script that runs tests with one of these runners."""
    commands = _Reader(root, runners).test_commands()
    return next((c for c in commands if c.program in runners and not _NOT_A_TEST_RUN & {*c.arguments}), None)


def workspace_around(root: Path) -> Workspace | None:
    """The workspace that has the package in this folder as a member."""
    top = Project(root).git_root or root
    for folder in takewhile(lambda above: above.is_relative_to(top), root.parents):
        workspace = Workspace(Project(folder))
        if root.relative_to(folder).as_posix() in workspace.members:
            return workspace
    return None


def runner_start(root: Path, runner: str) -> Command:
    """A member of a workspace also gets the variables with which the root's script runs its tests."""
    own = runner_command(root, [runner])
    workspace = workspace_around(root)
    for outer in _Reader(workspace.root.root, [runner]).test_commands() if workspace else ():
        if outer.program == runner and not own:
            flags = tuple(flag for flag in outer.node_flags if "=" not in flag)  # The others may name a path.
            return Command(runner, (), outer.variables, flags)
        if own and outer.program != runner and "test" in outer.arguments:
            return replace(own, variables={**outer.variables, **own.variables})
    return own or Command(runner)


def passes_without_tests(root: Path) -> bool:
    """Whether Vitest may be told to let an empty suite pass. A script that starts it through a tool hides its flags."""
    workspace = workspace_around(root)
    for folder in (root, workspace.root.root) if workspace else (root,):
        if command := runner_command(folder, ["vitest"]):
            return any(word.replace("-", "").lower().startswith("passwithnotests") for word in command.arguments)
        if "test" in scripts_of(folder):
            return True
    return False


def runner_variables(project: Project, folder: Path, ours: Mapping[str, str]) -> dict[str, str]:
    """The variables for a runner that starts in `folder`: those of the `test` script, with ours."""
    theirs = runner_start(project.root, project.config.test_runner).environment(folder)
    options = [each["NODE_OPTIONS"] for each in (ours, theirs) if "NODE_OPTIONS" in each]
    joined = {"NODE_OPTIONS": re.sub(r"--inspect\S*", "", " ".join(options))} if options else {}
    return {**ours, **theirs, **joined}
