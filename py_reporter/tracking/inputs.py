"""A project's files as inputs: their hashes now, and whether those of an earlier time still hold."""

import os
import posixpath
import re
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property, partial

import msgspec
from msgspec.structs import replace

from py_reporter.inputs import Input, InputKind, InputSet
from py_reporter.project.listing import Listing, acting_by_name, data_files, importable, is_script
from py_reporter.project.project import Project
from py_reporter.project.test_names import looks_like_test
from py_reporter.source.fingerprint import only_gained
from py_reporter.source.markup import MARKUP_SUFFIXES
from py_reporter.source.text import decode_source, has_hash
from py_reporter.system.packages import CORE, package_folder, uses_plug_and_play
from py_reporter.system.text import short_hash
from py_reporter.tracking.imports import is_inert_import
lazy from py_reporter.source.outline import Outline
lazy from py_reporter.source.test_code import TestCode, has_all_snapshots, snapshot_fingerprint

MISSING, FOLDER, UNKNOWN = "missing", "folder", "unknown"  # In place of a hash. The last is never true again.
_BYTES_WORTH_KEEPING = 1 << 16
_BYTES_WORTH_PARSING = 1 << 20
_JSON_WORD = re.compile(r'"(?:\\.|[^"\\])*"|//.*|/\*(?s:.*?)\*/|[\w.+-]+|[^\s,]')
NAME_FILTERS: dict[InputKind, Callable[[Iterable[str]], Iterable[str]]] = {
    InputKind.NAMES: lambda files: files,
    InputKind.SCRIPT_NAMES: lambda files: filter(is_script, files),
    InputKind.TEST_NAMES: lambda files: filter(looks_like_test, filter(is_script, files)),
    InputKind.MODULE_NAMES: importable,
    InputKind.DATA_NAMES: data_files,
    InputKind.SETTING_NAMES: acting_by_name,
}
_WHAT_CHANGED = {
    InputKind.NODE: "Node's version",
    InputKind.NAMES: "the list of files in {}",
    InputKind.SCRIPT_NAMES: "the list of scripts",
    InputKind.TEST_NAMES: "the list of test files",
    InputKind.MODULE_NAMES: "the list of modules",
    InputKind.DATA_NAMES: "the list of data files",
    InputKind.SETTING_NAMES: "the list of configs and mocks",
}
# They say which mutants there are, or how fast and where results go. None changes a status.
_HARMLESS_OPTIONS = {
    *("mutate", "ignorePatterns", "plugins", "appendPlugins", "reporters", "thresholds", "dashboard", "concurrency"),
    *("$schema", "incremental", "incrementalFile", "force", "logLevel", "fileLogLevel", "allowConsoleColors"),
    *("tempDirName", "cleanTempDir", "packageManager", "warnings", "allowEmpty"),
}


def has_outline(file: str) -> bool:
    return is_script(file) and not file.endswith(MARKUP_SUFFIXES)


class Files:
    """The files of a project and of the repository around it. Each is read once."""

    def __init__(self, project: Project) -> None:
        self.project = project
        self.listing = Listing(project)
        self._contents: dict[str, bytes | str] = {}
        self._outlines: dict[str, Outline] = {}
        self._inputs: dict[tuple[str, InputKind], Input] = {}

    def is_within_reach(self, file: str) -> bool:
        """A report is someone else's data, and may name only what is in the repository."""
        path = posixpath.normpath(posixpath.join(self.project.path_in_repository or ".", file))
        return not ("\0" in file or "\\" in file or path.startswith("/") or path.split("/")[0] == "..")

    def content(self, file: str) -> bytes | str:
        """The bytes of a file, or one of the words that stand in place of a hash."""
        found = self._contents.get(file)
        if found is None:
            found = self._read(file) if self.is_within_reach(file) else UNKNOWN
            if len(found) < _BYTES_WORTH_KEEPING or is_script(file):
                self._contents[file] = found
        return found

    def take_as(self, file: str, outline: Outline) -> None:
        """For a source that has been read and parsed already."""
        self._contents[file], self._outlines[file] = outline.syntax.text.encode(), outline

    def path_of(self, file: str) -> str:
        return f"{self.project.root}/{file}"

    def _read(self, file: str) -> bytes | str:
        path = self.path_of(file)
        if self.listing.is_hidden(file) or not os.path.isfile(path):
            return FOLDER if os.path.isdir(path) else MISSING
        try:
            with open(path, "rb", buffering=0) as stream:
                return stream.readall()
        except OSError:
            return MISSING

    def text(self, file: str) -> str | None:
        data = self.content(file)
        return decode_source(data) if isinstance(data, bytes) else None

    def outline(self, file: str) -> Outline:
        if file not in self._outlines:
            self._outlines[file] = Outline(file, self.text(file) or "")
        return self._outlines[file]

    def input(self, file: str, kind: InputKind) -> Input:
        """A file as it is now. Of anything but a script, all bytes count."""
        if (file, kind) not in self._inputs:
            self._inputs[file, kind] = self._input(file, kind)
        return self._inputs[file, kind]

    def function(self, file: str, index: int) -> Input:
        whole = self.input(file, InputKind.OUTLINE)
        if whole.kind is not InputKind.OUTLINE:
            return whole
        return replace(whole, kind=InputKind.FUNCTION, hash=self.outline(file).function_hash(index))

    def _input(self, file: str, kind: InputKind) -> Input:
        if kind is InputKind.OPTIONS:
            return Input(file, kind, self._options_hash(file))
        if kind in NAME_FILTERS:
            return self._names(file, kind)
        if kind is InputKind.LINK:
            return Input(file, kind, short_hash(self.link_target(file) or b""))
        data = self.content(file)
        optional = data != MISSING and self.listing.is_ignored_by_git(file)
        if isinstance(data, str):
            return Input(
                file,
                kind if (kind, data) == (InputKind.SNAPSHOTS, MISSING) else InputKind.BYTES,
                data,
                optional=optional,
            )
        found = None if len(data) > _BYTES_WORTH_PARSING else self._by_meaning(file, kind, decode_source(data))
        if found is None:
            return Input(file, InputKind.BYTES, short_hash(data), optional=optional)
        return replace(found, source_hash=short_hash(data), optional=optional)

    def _by_meaning(self, file: str, kind: InputKind, text: str) -> Input | None:
        if kind is InputKind.CODE and file.endswith(".json") and len(text) < _BYTES_WORTH_KEEPING:
            words = [word for word in _JSON_WORD.findall(text) if not word.startswith("/")]
            return Input(file, kind, short_hash("\0".join(words).encode()))
        if kind is InputKind.BYTES or not (has_outline(file) or kind is InputKind.SNAPSHOTS):
            return None
        if kind is InputKind.SNAPSHOTS:
            return Input(file, kind, short_hash(text.encode()), fingerprint=snapshot_fingerprint(text))
        if kind is InputKind.TESTS:
            code = TestCode(file, text)
            return Input(file, kind, code.hash, fingerprint=code.fingerprint)
        return Input(file, kind, self.outline(file).hash if kind is InputKind.OUTLINE else self.outline(file).code_hash)

    def link_target(self, file: str) -> bytes | None:
        is_link = self.is_within_reach(file) and os.path.islink(self.path_of(file))
        return os.fsencode(os.readlink(self.path_of(file))) if is_link else None

    def _names(self, folder: str, kind: InputKind) -> Input:
        if not self.is_within_reach(folder):
            return Input(folder, kind, UNKNOWN)
        optional = folder != "." and self.listing.is_ignored_by_git(folder)
        names = self.listing.walk(folder) if optional else self.listing.under(folder)
        digest = short_hash(os.fsencode("\0".join(NAME_FILTERS[kind](names))))
        return Input(folder, kind, digest, optional=optional)

    def _options_hash(self, named_config: str) -> str:
        """`named_config` is empty for the config that Stryker finds by itself."""
        if not self.is_within_reach(named_config):
            return UNKNOWN
        project = Project(self.project.root, named_config or None)
        options = project.written_options
        if options is not None:
            harmless = {name for name in options if name.endswith(("Reporter", "_comment"))} | _HARMLESS_OPTIONS
            counting = {name: options[name] for name in sorted(options.keys() - harmless)}
            ours = options.get("agentReporter")
            if calls := ours.get("ignoreCalls") if isinstance(ours, dict) else ours:
                counting["ignoreCalls"] = calls
            try:
                return short_hash(msgspec.json.encode(counting))
            except TypeError:
                pass  # A value is computed.
        return self.input(project.config_file or "", InputKind.CODE).hash


class Comparison:
    """Inputs of an earlier time, held against the files as they are now."""

    def __init__(self, project: Project, node_version: str | None = None) -> None:
        self._project = project
        self._node_version = node_version
        self._others: dict[str, Comparison] = {}
        self._checked: set[Input] = set()
        self._changed: set[Input] = set()
        self._of_sets: dict[InputSet, InputSet] = {}
        self.renewed: dict[Input, Input] = {}  # The file has changed, but not in this part.

    @cached_property
    def files(self) -> Files:
        return Files(self._project)

    @cached_property
    def _is_bare(self) -> bool:
        """The gate may be in a job that has installed and built nothing, and so lacks all that git ignores."""
        return package_folder(self._project.root, CORE) is None and not uses_plug_and_play(self._project.root)

    def changed(self, sets: Iterable[InputSet]) -> Iterator[Input]:
        for inputs in sets:
            if inputs not in self._of_sets:
                unchecked = inputs - self._checked
                self._checked |= unchecked
                self._changed.update(each for each in unchecked if not self._holds(each))
                self._of_sets[inputs] = inputs & self._changed
            yield from self._of_sets[inputs]

    def of_package(self, path: str) -> Comparison:
        if path and path not in self._others:
            self._others[path] = (
                Comparison(Project(self._project.root / path)) if self.files.is_within_reach(path) else self
            )
        return self._others.get(path, self)

    def name_of(self, changed: Input) -> str:
        if changed.package:
            name = self.of_package(changed.package).name_of(replace(changed, package=""))
            return (
                f"{name} of {changed.package}"
                if changed.kind in NAME_FILTERS
                else posixpath.normpath(f"{changed.package}/{name}")
            )
        if changed.kind is InputKind.OPTIONS:
            return changed.file or Project(self._project.root).config_file or "Stryker's config"
        return _WHAT_CHANGED.get(changed.kind, "{}").format(changed.file)

    def _holds(self, old: Input) -> bool:
        if old.kind is InputKind.NODE:
            return self._node_version in (None, old.hash)
        if old.package:
            return self.of_package(old.package)._holds(replace(old, package=""))
        files, kind = self.files, old.kind
        if old.hash == UNKNOWN:
            return False
        if old.optional and self._is_bare and files.content(old.file) == MISSING:
            return True
        if kind in (InputKind.OPTIONS, InputKind.LINK) or kind in NAME_FILTERS:
            return files.input(old.file, kind).hash == old.hash
        data = files.content(old.file)
        if isinstance(data, str):
            return data == old.hash
        if has_hash(data, old.source_hash or old.hash):
            return True
        return kind is not InputKind.BYTES and (self._has_same_code(old) or self._has_only_gained(old))

    def _has_same_code(self, old: Input) -> bool:
        if old.kind is InputKind.FUNCTION:
            now = replace(self.files.input(old.file, InputKind.OUTLINE), kind=old.kind, hash=old.hash)
            is_same = old.hash in self.files.outline(old.file).function_hashes
        else:
            now = self.files.input(old.file, old.kind)
            is_same = (now.hash, now.fingerprint) == (old.hash, old.fingerprint)
        if is_same:
            self.renewed[old] = now
        return is_same

    def _has_only_gained(self, old: Input) -> bool:
        text = self.files.text(old.file) or ""
        if old.kind is InputKind.TESTS:
            is_inert = partial(is_inert_import, self.files.text, old.file)
            return TestCode(old.file, text).has_only_gained(old.hash, old.fingerprint, is_inert)
        return old.kind is InputKind.SNAPSHOTS and has_all_snapshots(old.fingerprint, text)

    def has_only_gained(self, test_file: str, old_fingerprint: bytes) -> bool:
        """By the fingerprint of a `testFile` line."""
        text = self.files.text(test_file)
        return text is not None and only_gained(
            old_fingerprint, test_file, text, partial(is_inert_import, self.files.text, test_file)
        )
