"""The gate's small project in a plain folder, for tests that start no process."""

import json

import py_reporter
from py_reporter.gating.judge import Criteria, Judge
from py_reporter.model import LineRange
from py_reporter.project.changes import Changes, FileChange
from py_reporter.project.project import Project
from tests.support.gated import FILE, NEW_LINE, OLD_LINE, TEST_FILE, TESTS, source
from tests.support.reports import saved_report


class Measured:
    """`src/a.js` with both of its lines, and the test file."""

    def __init__(self, root):
        self.root = root
        self.write({FILE: source(OLD_LINE, NEW_LINE), TEST_FILE: TESTS})

    def write(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_text(text)

    def report(self, *mutants):
        """The report of a run on the files as they are now."""
        sources, tests = ({name: (self.root / name).read_text()} for name in (FILE, TEST_FILE))
        self.write({"saved.json": json.dumps(saved_report(sources, {FILE: mutants}, tests))})
        return py_reporter.read_report("saved.json", folder=self.root)

    def changes(self, file, *lines):
        text = (self.root / file).read_bytes()
        change = FileChange(text, file, [LineRange(line, line) for line in lines])
        return Changes("main", {file: change}, old_contents={file: text})

    def verdict(self, report, **criteria):
        project = Project(self.root)
        return Judge(report, project, Criteria(**criteria), project).verdict()
