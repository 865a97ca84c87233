"""`verify`: testing mutants again, by their keys."""

from collections.abc import Callable, Iterator, Sequence

from msgspec.structs import replace

from py_reporter.commands.opening import report_path
from py_reporter.commands.packages import Packages, is_root
from py_reporter.commands.verify_project import Asked, verify_project
from py_reporter.errors import InputError
from py_reporter.project.project import Project
from py_reporter.report.lines import Outcome
from py_reporter.report.packages import from_root
from py_reporter.system.files import PathName
from py_reporter.system.resources import COMMAND


def verify(
    keys: Sequence[str] = (),
    *,
    report: PathName | None = None,
    tests: Sequence[str] = (),
    folder: PathName | None = None,
    say: Callable[[str], None] = lambda _: None,
) -> list[Outcome]:
    """Test these mutants (all open ones if none is named) against the tests as they are now, and update the report."""
    here = Project(folder)
    asked = Asked(keys, [str(here.root / test) for test in tests], say)
    if is_root(here) and report_path(here, report).resolve() == here.config.report.resolve():
        return list(_in_packages(Packages(here), asked))
    return verify_project(here, report, asked)


def _in_packages(packages: Packages, asked: Asked) -> Iterator[Outcome]:
    packages.hand_out()
    named = packages.keys_by_package(asked.keys)
    paths = list(named) or [path for path in packages.projects if packages.opened(path)]
    if not paths:
        raise InputError(f"no package has a report yet. Run `{COMMAND} run`.")
    try:
        for path in paths:
            project, move = packages.projects[path], from_root(path)
            own_tests = [test for test in asked.tests if test.startswith(f"{project.root}/")]
            # If only other packages' tests are named, those are among the ones that get their turn anyway.
            users = () if own_tests else packages.place_of(path).users
            own = asked._replace(keys=named.get(path, ()), tests=own_tests, users=users)
            for outcome in verify_project(project, None, own):
                yield replace(outcome, file=move(outcome.file), test_file=outcome.test_file and move(outcome.test_file))
    finally:
        packages.join(packages.projects)
