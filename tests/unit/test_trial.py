"""When a failure counts as a kill."""

import pytest

from py_reporter.engine.direct import messages
from py_reporter.engine.direct.instrument import Weight
from py_reporter.engine.direct.loops.endless import Fate
from py_reporter.engine.direct.messages import NO_MUTANT, Ending
from py_reporter.engine.direct.trial import CannotTellError, NeedsPatchError, Trial
from py_reporter.engine.direct.worker import Isolation
from py_reporter.model import Status
from py_reporter.project.config import Config
from tests.support.runs import a_suite, dry, failure

SITE = 7
LOOPED = {"first_hit": 0, "failures": [failure()], "looped": True, "seconds": 5}
RUNS = {
    "pass": {"first_hit": 0},
    "hidden": {},
    "fail": {"first_hit": 0, "failures": [failure()]},
    "hang": {"ending": Ending.TIMED_OUT, "failures": [failure(-1)]},
    "crash": {"ending": Ending.CRASHED, "failures": [failure(-1)]},
    "toil": {"first_hit": 0, "failures": [messages.Failure(0, "test 0", steps=1_000_000)]},
    "cut": LOOPED | {"cut": messages.Cut({"1:0": {}})},
    "uncaught": LOOPED | {"cut": messages.Cut({"1:0": {}}, is_uncaught=True)},
    "loop": LOOPED,
    "outlast": LOOPED | {"ticks": 1_000_000_000, "had_added_time": True},
    "quit": LOOPED | {"was_given_up": True},
    "spin": LOOPED | {"ticks": 1_000_000_000},
}


class Script:
    """Runs that end as a test says. `asked` spells each: m or c for mutant or control, capital in a new process."""

    site = SITE
    weight = Weight.BARE

    def __init__(self, endings, in_place=()):
        self.endings, self.in_place, self.asked = endings.split(), list(in_place), ""

    def run(self, request, isolation, seconds=None):
        letter = "c" if request.mutant == NO_MUTANT else "m"
        self.asked += letter.upper() if isolation > Isolation.WARM else letter
        return messages.TestRun(**RUNS[self.endings.pop(0)])

    def repeat(self, request, mutants, seconds):
        return self.in_place


def tried(script):
    suite, said = a_suite("a.test.js"), []
    suite.learn(dry([SITE]))
    detection = Trial(script, suite, Config(), said.append).detection()
    return detection and detection.status, " ".join(said)


@pytest.mark.parametrize(
    ("endings", "in_place", "asked", "status"),
    [
        ("pass", [], "m", None),
        ("fail", [False, True], "m", Status.KILLED),
        ("fail pass fail", [True], "mcm", Status.KILLED),
        ("fail fail pass", [True], "mcM", None),
        ("fail fail fail pass fail", [True], "mcMCM", Status.KILLED),
        ("hidden fail pass fail", [], "mMCM", Status.KILLED),
        ("hang pass hang", [], "mcm", Status.TIMEOUT),
        ("hang pass pass pass", [], "mcmM", None),
        ("crash pass pass pass", [], "mcmM", None),
        ("crash pass crash", [], "mcm", Status.KILLED),
    ],
    ids=[
        "passes",
        "is confirmed in place",
        "needs the tests before it",
        "met a spoilt process",
        "spoils the process itself",
        "is hidden by a warm process",
        "hangs",
        "meets a stall",
        "loses its worker once",
        "crashes the process",
    ],
)
def test_a_failure_counts_only_between_a_control_and_a_repeat(endings, in_place, asked, status):
    script = Script(endings, in_place)
    assert (tried(script), script.asked, script.endings) == ((status, ""), asked, [])


def test_a_test_that_fails_a_control_in_a_new_process_is_flaky():
    status, said = tried(Script("fail fail fail fail pass"))
    assert (status, said.startswith("a.test.js > test 0 is flaky")) == (None, True)


def test_a_test_that_once_did_not_repeat_must_prove_itself_twelve_times():
    script = Script("fail" + " pass fail" * 12, [False, False])
    assert (tried(script)[0], script.endings) == (Status.KILLED, [])


def test_a_control_that_does_not_end_tells_nothing():
    with pytest.raises(CannotTellError, match="timed out without any mutant"):
        tried(Script("hang hang hang hang"))


class Switched(Script):
    """Runs among the switches of other mutants. In `asked`, "-" is where those go, and "_" where the counters go."""

    weight = Weight.FULL

    def __init__(self, endings, fate=Fate.MAY_END):
        super().__init__(endings, in_place=[False, True])
        self.fate = fate

    def fate_of(self, loop, shown):
        return self.fate

    def lighten(self, weight):
        self.weight, self.asked = weight, self.asked + {Weight.LEAN: "-", Weight.BARE: "_"}[weight]

    def repeat(self, request, mutants, seconds):
        return [] if self.weight is Weight.BARE else self.in_place


@pytest.mark.parametrize(
    ("endings", "fate", "asked", "status"),
    [
        ("cut", Fate.ENDLESS, "m", Status.TIMEOUT),
        ("cut uncaught", Fate.MAY_THROW, "mm", Status.TIMEOUT),
        ("cut cut pass", Fate.MAY_THROW, "mmm", None),
        ("cut loop pass", Fate.MAY_END, "mm-m", None),
        ("cut loop loop", Fate.MAY_END, "mm-m", Status.TIMEOUT),
        ("cut loop outlast", Fate.MAY_END, "mm-m", Status.TIMEOUT),
        ("cut loop quit pass", Fate.MAY_END, "mm-m_m", None),
        ("cut loop spin pass", Fate.MAY_END, "mm-m_m", None),
        ("cut loop spin hang pass hang", Fate.MAY_END, "mm-m_mcm", Status.TIMEOUT),
        ("cut loop spin hang pass pass pass", Fate.MAY_END, "mm-m_mcmM", None),
        ("toil pass", Fate.MAY_END, "m-m", None),
        ("hang pass", Fate.MAY_END, "m-m", None),
    ],
)
def test_without_a_proof_only_lean_sources_show_that_time_ran_out(endings, fate, asked, status):
    script = Switched(endings, fate)
    assert (tried(script)[0], script.asked) == (status, asked)


def test_a_mutant_whose_own_switch_took_much_of_its_time_gets_its_patch():
    with pytest.raises(NeedsPatchError):
        tried(Switched("cut loop spin spin"))
