"""Finding a project's sources and tests, for `mutate`."""

import json
import posixpath
import re
from collections.abc import Iterable
from functools import cached_property

from py_reporter.project.globs import MutatePatterns, glob_matcher, literal_pattern
from py_reporter.project.listing import Listing, is_script
from py_reporter.project.project import Project
from py_reporter.project.test_names import looks_like_test
from py_reporter.project.tree import Tree
from py_reporter.project.workspace import Workspace

_SCRIPTS = "*.{js,jsx,mjs,cjs,ts,tsx,mts,cts,vue,svelte}"
_BUILD_FOLDERS = {"dist", "build", "out"}
_OTHER_FOLDERS = {
    *"test tests spec specs e2e integration cypress playwright fixtures mocks coverage reports stories".split(),
    *"doc docs website example examples demo demos playground bench benchmark benchmarks perf".split(),
    *"scripts tools config public static vendor typings migrations storybook-static".split(),
}
_FOLDER_OF_TESTS = re.compile(r"__.*|.*[-_]tests?|tests?[-_].*")
_SETTING = re.compile(
    r".*[.-](?:config|conf|preset|setup|workspace|projects|shims)\..*|(?:gulp|grunt|knex|danger|plop)file\..*"
    r"|(?:build|test|tests|bench|benchmark|example|stryker-[\w-]+)\..*",
    re.IGNORECASE,
)
_ALWAYS_LEFT_OUT = ["**/*.{test,spec,stories,d}.*", "**/{__tests__,__mocks__}/**"]
# These are written only where they leave something out, to keep the config short.
_LEFT_OUT = [
    *(f"**/*{mark}.*" for mark in "-test -spec _test _spec .Test .Spec .test-d .cy .e2e .story .bench .min".split()),
    *(f"**/{name}/**" for name in "test tests spec e2e __test__ __fixtures__ fixtures mocks stories vendor".split()),
    *(f"**/{name}/**" for name in "dist generated __generated__ testing test-utils".split()),
    *(f"**/{name}.*" for name in "test setupTests setup-tests test-setup test-utils testUtils".split()),
    *("**/*.{gen,generated}.*", "**/{jest,vitest}[.-]setup.*"),
]


class Layout:
    """The sources, tests and build output of a project, going by the names of the files that git would track."""

    def __init__(self, project: Project) -> None:
        self._project = project
        self._listing = Listing(project)

    @cached_property
    def _other_packages(self) -> list[str]:
        """A workspace that is set up as one project keeps its members."""
        members = Workspace(self._project).members
        folders = (posixpath.dirname(file) for file in self._listing.files if file.endswith("/package.json"))
        return [
            folder for folder in folders if folder not in members and '"name"' in self._text(f"{folder}/package.json")
        ]

    @cached_property
    def _scripts(self) -> list[str]:
        others = tuple(f"{folder}/" for folder in self._other_packages)
        return [f for f in self._listing.files if is_script(f) and not f.startswith(others) and "/." not in f"/{f}"]

    @cached_property
    def tests(self) -> list[str]:
        return [file for file in self._scripts if looks_like_test(file) or re.fullmatch(r"tests?\.\w+", file)]

    @cached_property
    def _build_folders(self) -> set[str]:
        named = re.findall(r'"outDir"\s*:\s*"(?:\./)?([^"/.][^"/]*)', self._text("tsconfig.json"))
        is_ignored = (self._project.root / "lib").is_dir() and self._listing.is_ignored_by_git("lib")
        return {*_BUILD_FOLDERS, *named, *["lib"] * is_ignored}

    def _text(self, file: str) -> str:
        data = self._project.read(file) or b""
        return data.decode(json.detect_encoding(data), errors="replace")

    @property
    def tests_import_build(self) -> bool:
        """Whether the tests reach the sources only through what is built from them."""
        imported = {
            posixpath.normpath(posixpath.join(posixpath.dirname(test), path)).partition("/")[0]
            for test in self.tests
            for path in re.findall(r"""(?:from|import|require)[ (]+['"](\.[^'"]*)""", self._text(test))
        }
        return bool(imported & self._build_folders) and not imported & {f.partition("/")[0] for f in self.sources}

    @cached_property
    def _candidates(self) -> list[str]:
        def is_candidate(top: str, in_folder: str, _: str) -> bool:
            if in_folder:
                return top not in _OTHER_FOLDERS | self._build_folders and not _FOLDER_OF_TESTS.fullmatch(top)
            return not _SETTING.fullmatch(top)

        return [file for file in self._scripts if is_candidate(*file.partition("/"))]

    @cached_property
    def sources(self) -> list[str]:
        left_out = [glob_matcher(glob) for glob in (*_ALWAYS_LEFT_OUT, *_LEFT_OUT)]
        return [file for file in self._candidates if not any(matches(file) for matches in left_out)]

    @property
    def mutate(self) -> list[str]:
        """Patterns that select the sources, and also those that are added to their folders later."""
        folders = {file.partition("/")[0] for file in self.sources if "/" in file}
        patterns = [f"{literal_pattern(folder)}/**/{_SCRIPTS}" for folder in sorted(folders)]
        patterns += [literal_pattern(file) for file in self.sources if "/" not in file]
        patterns += [f"!{glob}" for glob in _ALWAYS_LEFT_OUT]
        selects = MutatePatterns(patterns)
        unwanted = set(filter(selects.select, Tree(self._project.config, selects.may_select_in).files))
        unwanted -= set(self.sources)
        for glob in _LEFT_OUT:
            if matched := set(filter(glob_matcher(glob), unwanted)):
                patterns.append(f"!{glob}")
                unwanted -= matched
        # What is left is ignored by git, or is another package's.
        rest = covering(unwanted, but_not=self.sources)
        return [*patterns, *(f"!{literal_pattern(path)}{'**' * path.endswith('/')}" for path in rest)]


def covering(files: Iterable[str], but_not: Iterable[str]) -> list[str]:
    """The fewest folders and files that hold some files and none of the others. A folder ends in a slash."""
    taken = {folder for file in but_not for folder in _folders_of(file)}
    return sorted({next((each for each in _folders_of(file) if each not in taken), file) for file in files})


def _folders_of(file: str) -> list[str]:
    return [file[: slash.end()] for slash in re.finditer("/", file)]
