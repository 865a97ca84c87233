"""What the direct engine runs next, and the status that it arrives at."""

from py_reporter.engine.direct import messages
from py_reporter.engine.direct.classify import result_of
from py_reporter.engine.direct.plan import Case, DryRunJob, Plan
from py_reporter.engine.direct.trial import Detection
from py_reporter.model import Status
from py_reporter.project.config import Config
from tests.support.runs import a_mutant, a_suite, dry, failure

KILL = Detection(Status.KILLED, [failure()])
LOAD_SITE = 99


def a_case(site, **fields):
    return Case(a_mutant(site), site, LOAD_SITE, **fields)


def carried_out(plan, dry_runs, kills=()):
    """The jobs of one worker, and each mutant's status."""
    jobs, settled = [], plan.begin()
    while not plan.is_done:
        job = plan.next_job(None)
        if isinstance(job, DryRunJob):
            jobs.append(job.suite.file)
            settled += plan.end_dry_run(job, dry_runs[job.suite.file])
        else:
            jobs.append((job.case.site, job.suite.file))
            settled += plan.end_trial(job, KILL if jobs[-1] in kills else None)
    return jobs, {
        case.site: result_of(case, plan.reaching(case), plan.is_ignored_as_static(case)).status for case in settled
    }


def whole_plan(cases, suites, config):
    return Plan(cases, suites, config, due=suites)


def test_a_kill_by_the_likely_file_spares_all_other_dry_runs():
    plan = Plan([a_case(0, likely=["b"])], [a_suite("a"), a_suite("b")], Config(), due=())
    assert carried_out(plan, {"b": dry([0])}, [(0, "b")]) == (["b", (0, "b")], {0: Status.KILLED})


def test_a_survivor_meets_every_file_that_reaches_it_and_no_other():
    plan = whole_plan([a_case(0), a_case(1)], list(map(a_suite, "abc")), Config())
    assert carried_out(plan, {"a": dry([0]), "b": dry([]), "c": dry([0], [0])}) == (
        ["a", "b", "c", (0, "c"), (0, "a")],
        {0: Status.SURVIVED, 1: Status.NO_COVERAGE},
    )


def test_a_file_that_is_known_not_to_reach_the_mutant_is_not_run():
    suites = list(map(a_suite, "ab"))
    plan = Plan([a_case(0, spared=dict.fromkeys(suites[:1]))], suites, Config(), due=())
    assert carried_out(plan, {"b": dry([0])}) == (["b", (0, "b")], {0: Status.SURVIVED})


def test_ignore_static_spares_only_what_no_test_reaches():
    run = dry([1])
    run.reach.insert(0, messages.Reach(-1, [0, 1]))
    plan = whole_plan([a_case(0), a_case(1)], [a_suite("a")], Config(ignore_static=True))
    assert carried_out(plan, {"a": run}, [(1, "a")])[1] == {0: Status.IGNORED, 1: Status.KILLED}


def test_files_that_share_something_never_run_side_by_side():
    plan = whole_plan([a_case(0), a_case(1)], list(map(a_suite, "ab")), Config())
    for site in (0, 1):
        plan.end_dry_run(plan.next_job(None), dry([site], traces=messages.Traces(shares=True)))
    first = plan.next_job(None)
    assert plan.next_job(None) is None
    plan.end_trial(first, None)
    assert plan.next_job(None).suite is not first.suite


def test_the_kills_of_a_test_that_proves_flaky_are_taken_back():
    suite, cases = a_suite("a"), [a_case(0), a_case(1)]
    plan = whole_plan(cases, [suite], Config())
    plan.end_dry_run(plan.next_job(None), dry([0, 1]))
    assert plan.end_trial(plan.next_job(None), KILL) == cases[:1]
    suite.flaky.append(failure())
    plan.end_trial(plan.next_job(None), None)
    assert carried_out(plan, {}) == ([(0, "a")], {0: Status.SURVIVED})
