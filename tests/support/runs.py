"""Mutants, test files and runs for the direct engine's decisions, with no worker behind them."""

from py_reporter.engine.direct import messages
from py_reporter.engine.direct.dry_run import Suite
from py_reporter.model import LineRange, Location, Mutant, MutantId, Position


def a_mutant(number):
    location = Location(Position(1, 1), Position(1, 2))
    return Mutant(MutantId("src/a.js", f"{number:012}"), "BooleanLiteral", location, LineRange(1, 1), "false")


def a_suite(file):
    return Suite(messages.TestFile(f"/copy/{file}", "", ""), file)


def dry(*sites_by_test, **fields):
    """A recorded run with one test for each list of sites."""
    tests = [messages.SeenTest(f"test {number}", ms=50) for number in range(len(sites_by_test))]
    reach = [messages.Reach(number, sites) for number, sites in enumerate(sites_by_test)]
    return messages.TestRun(tests=tests, reach=reach, **fields)


def failure(test=0):
    return messages.Failure(test, f"test {test}" if test >= 0 else "")
