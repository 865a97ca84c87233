"""What Python and a worker say to each other. `node_shim/runtime/serve.cjs` is the other side."""

from enum import Enum
from typing import NamedTuple

from msgspec import Raw, Struct, field

NO_MUTANT = -1
PATCHED = -2  # The mutant is in the file itself, with no switch.
OUTSIDE_TESTS = -1  # In place of a test's number.


class Message(Struct, rename="camel"):
    """A JSON object with camelCase names."""


class TestFile(Message):
    """A test file, in one of the runner's projects."""

    path: str
    project: str
    group: str  # The files of one group can take turns in one test process.


class Listing(Message):
    """What the runner knows once it has read its config."""

    files: list[TestFile]
    has_set_up: bool = False
    refusal: str | None = None  # A feature of the config that cannot be honoured.
    searches_widely: bool = False  # Whether a new file of another name, or in another folder, may answer an import.
    config_files: list[str] = []  # The runner's, if it reads them where we cannot watch.


class Limits(Message):
    """When a test process ends a run itself, which spares starting another."""

    loop_ms: float  # After so long, if it is in a loop.
    idle_ms: float  # After so long with nothing left that could wake the test.
    sees_all_work: bool = False  # Whether to make sure of that, which is slow.
    tick_ms: float = 0  # Added to `loop_ms` for each turn. The run is given up if that is set to double it.
    ticks: int | None = None  # After so many turns the loops show their values, and after twice as many the run is cut.
    loop: str | None = None  # The loop to cut it in, with an error that is followed to its `catch`.


class ShownValue(Message):
    """The value of a variable or a property."""

    kind: str  # "number", "simple", "string", "array", "object", or the name of one of a few built-in functions.
    text: str = ""  # Of a number, a boolean, null or undefined.
    identity: int = 0  # Of the others: the same for those that are identical.
    length: int = 0  # Of a string, or of an array that is plain.
    is_plain: bool = False  # A string or an array from which an index reads a stored element, or nothing.


class Cut(Message):
    """The early end of a run whose loops made too many turns. By itself that shows nothing."""

    loops: dict[str, dict[str, ShownValue]]  # By loop, its values at the start of one turn.
    is_uncaught: bool = False  # The followed error went straight to the runner, and failed a test.


class Failure(Message):
    """A failed test, or an error outside any test."""

    test: int
    name: str
    message: str = ""
    steps: int = 0  # As for a `SeenTest`.


class Request(Message):
    """How to run a test file."""

    mutant: int = NO_MUTANT
    record: bool = False  # Whether to note the tests, and what each one reaches.
    bail: bool = True
    until: int | None = None  # The last test to run.
    only: list[int] | None = None
    left_out: list[Failure] = []  # These tests run, but their failures do not count.
    unused_snapshots: int | None = None  # Any more than these fail the run, where the runner does that.
    limits: Limits | None = None
    watch: list[int] = []  # The expressions and statements to observe.


class SeenTest(Message):
    """A test of a recorded run."""

    name: str
    ms: float | None = None  # None if it did not run.
    random: bool = False
    skipped: bool = False  # By itself, which it does with an error that fails nothing.
    entered: int = 0  # How many functions the run had entered by its end.
    steps: int = 0  # Its calls and turns of loops, in the files that have switches.


class Reach(Message):
    """The sites that ran during one test, or between two."""

    test: int
    sites: list[int]


class NotedValue(Message):
    """One evaluation of a watched expression. Its value and operands are taken apart by `describe.cjs`."""

    test: int
    value: dict[str, str]
    operands: dict[str, str]


class NotedCall(Message):
    """The end of a call during which a watched expression ran."""

    test: int
    function: str
    outcome: dict[str, str]  # The result or the error, the arguments and `this`.
    hits: int  # How often the expression had run by then.


class Watched(Message):
    """All that one run noted of one watched expression or statement."""

    values: list[NotedValue]
    calls: list[NotedCall]  # The outermost ones in its file.
    nearest: list[NotedCall]  # Those of the function right around it.
    are_values_cut: bool
    are_calls_cut: bool


class Ending(Enum):
    """How a run came to its end."""

    FINISHED = "finished"
    TIMED_OUT = "timed out"
    CRASHED = "crashed"


class Use(NamedTuple):
    """A look at a file or a folder. `node_shim/runtime/inputs.cjs` has the words for `use` and `asker`."""

    path: str
    use: str
    asker: str


class Used(Struct, frozen=True):
    """The modules, functions and files of one or more runs."""

    outlines: frozenset[str] = frozenset()  # Modules with marks,
    marks: frozenset[int] = frozenset()  # and those of their functions that were entered.
    wholes: frozenset[str] = frozenset()  # Modules without marks.
    uses: frozenset[Use] = frozenset()
    unseen: bool = False

    def __or__(self, other: Used) -> Used:
        return Used(
            self.outlines | other.outlines,
            self.marks | other.marks,
            self.wholes | other.wholes,
            self.uses | other.uses,
            self.unseen or other.unseen,
        )

    def __sub__(self, other: Used) -> Used:
        return Used(
            self.outlines - other.outlines,
            self.marks - other.marks,
            self.wholes - other.wholes,
            self.uses - other.uses,
            self.unseen and not other.unseen,
        )


class Traces(Message):
    """What a run did beyond its own process, as its journal tells."""

    reach: list[Reach] = []  # In child processes and threads.
    written: set[str] = set()
    needed: set[str] = set()  # Paths that the copy still lacks.
    uses: set[Use] = set()
    unseen: bool = False  # It used a process, a thread or a server, whose inputs cannot be seen.
    shares: bool = False  # It used a file, port or program that a run beside it may use too.
    redirected: bool = False  # A mutant's change went to a stand-in.


class TestRun(Message):
    """What happened in one run of a test file."""

    failures: list[Failure] = []
    tests: list[SeenTest] = []
    reach: list[Reach] = []  # In the order in which it happened.
    loaded: list[str] = []
    entered: list[int] = []  # The marks of functions, in the order in which they first ran.
    watched: dict[int, Raw] = {}  # Few of them are ever looked at.
    first_hit: int | None = None  # The test in which the mutant first ran.
    unused_snapshots: int = 0
    ticks: int = 0  # The turns of loops, and how often the mutant ran.
    looped: bool = False  # It was ended in a loop,
    cut: Cut | None = None  # and that before its time was up.
    had_added_time: bool = False  # Its time was up, and so was what `tick_ms` added to that.
    was_given_up: bool = False  # It was ended before that, since `tick_ms` added too much.
    seemed_idle: bool = False  # A test was ended on the guess that nothing could wake it.
    must_run_again: bool = False  # It met something of an earlier run that it should not have.
    spent: bool = False  # The process holds something that it cannot forget.
    has_work_left: bool = False  # Timers or connections of this run may still act.
    heap: int = 0
    # Python fills in the rest.
    ending: Ending = Ending.FINISHED
    seconds: float = 0
    was_first: bool = False  # No run came before it in its process.
    reach_in_set_up: set[int] = set()  # Sites that ran in the runner itself, as in a global set-up.
    used: Used = Used()
    traces: Traces = field(default_factory=Traces)

    @property
    def passed(self) -> bool:
        return self.ending is Ending.FINISHED and not self.looped and not self.failures

    @property
    def did_not_end(self) -> bool:
        return self.looped or self.ending is Ending.TIMED_OUT
