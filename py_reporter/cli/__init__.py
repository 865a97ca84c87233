"""The command line. Each command is a module here, imported only when it is called."""

import gc
import sys

from py_reporter.system.protocol import PROTOCOL
lazy from py_reporter.cli.group import run_and_exit


def main() -> None:
    if sys.argv[1:] == ["protocol"]:  # Stryker waits for this answer, so it comes before any other import.
        print(PROTOCOL)
        return
    gc.disable()  # Commands are short, and build many objects that all stay in use.
    run_and_exit()
