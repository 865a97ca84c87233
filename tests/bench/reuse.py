"""`run --stale` after small edits to a real project, beside `stryker run --incremental`.

python -m tests.bench.reuse FOLDER SOURCE TEST_FILE [STRYKER_REPORT]

The files are put back afterwards. Stryker is timed if a report of a whole run of it is given, as its incremental file.
"""

import re
import shutil
import sys
import tempfile
import time
from pathlib import Path

from py_reporter.source.outline import Outline
from tests.support.command import cli, execute

LOG = "reports/mutation/.stryker-agent-reporter/run.log"
STRYKER = ("node", "node_modules/@stryker-mutator/core/bin/stryker.js", "run", "--reporters", "dots", "--incremental")


def in_a_function(file, text):
    """The one in the middle of the file gets a statement that does nothing."""
    blocks = [body for body in Outline(file, text).bodies if body.type == "statement_block"]
    at = blocks[len(blocks) // 2].start_byte + 1
    return f"{text[:at]} void {time.time_ns()};{text[at:]}"  # New each time, so that no cache knows it.


def timed(work):
    started = time.monotonic()
    done = work()
    assert done.code in (0, 1), done.out + done.err
    return time.monotonic() - started


def main(folder, source, test_file, strykers=None):
    root = Path(folder)
    edits = {
        "no change": (source, lambda _, text: text),
        "a comment": (source, lambda _, text: f"// {time.time_ns()}\n{text}"),
        "an edit in a function": (source, in_a_function),
        "an edited test file": (test_file, in_a_function),
    }
    timed(lambda: cli("run", "--stale", cwd=root))
    for name, (file, edit) in edits.items():
        original = (root / file).read_bytes()
        try:
            (root / file).write_text(edit(file, original.decode()))
            ours = timed(lambda: cli("run", "--stale", cwd=root))
            ran = set(re.findall(r"(?:dry run of|with) (\S+), [\d.]+ s", (root / LOG).read_text()))
            row = f"{name}: {ours:.2f} s, {len(ran)} test files"
            if strykers and ran:
                with tempfile.TemporaryDirectory() as scratch:
                    memory = shutil.copy(strykers, scratch)
                    theirs = timed(lambda memory=memory: execute(*STRYKER, "--incrementalFile", memory, cwd=root))
                row += f"; Stryker {theirs:.1f} s, {theirs / ours:.1f} times"
            print(row, flush=True)
        finally:
            (root / file).write_bytes(original)
        timed(lambda: cli("run", "--stale", cwd=root))


if __name__ == "__main__":
    main(*sys.argv[1:])
