import pytest

from tests.support.command import COMMAND, wait_until
from tests.support.gated import on_main, with_new_line


@pytest.mark.parametrize(
    ("arguments", "out"),
    [
        (('select(.kind == "survivor") | {original, n: .tests.total}',), '{"original":"a > 2","n":1}\n'),
        (("-r", ".original // .mutationScore // empty"), "a > 2\n50\n"),
    ],
)
def test_filters_as_jq_does(workspace, arguments, out):
    assert with_new_line(on_main(workspace)).cli("query", *arguments).expect(0).out == out


@pytest.mark.parametrize(
    ("jq_filter", "message"), [("select(", "not valid jq"), (".kind + 1", "jq failed"), ("[inputs]", "the real jq")]
)
def test_a_bad_filter(workspace, jq_filter, message):
    assert message in on_main(workspace).cli("query", jq_filter).expect(2).err


def test_follow_never_passes_off_an_earlier_run_as_the_new_one(workspace):
    workspace.write({"package.json": {}, "src/a.js": ""}).branch().cli("run", "--since", "main").expect(0)
    follower = workspace.start(COMMAND, "query", "--follow", "-r", ".testRunner // .kind")
    workspace.write({"stryker.config.json": {"testRunner": "second"}})
    wait_until(lambda: workspace.cli("run", "--since", "main") and follower.poll() is not None)
    assert (follower.communicate()[0], follower.returncode) == (b"second\nsummary\n", 0)
