import pytest

from py_reporter.advice.witnesses import CannotCompareError, Witness, witness


@pytest.mark.parametrize(
    ("original", "mutated", "expected"),
    [
        (r"/^\d+$/", r"/^\d+/", ("1a", None, "1")),
        (r"/^[\w.]{2,}:/", r"/[\w.]{2,}:/", (" aa:", None, "aa:")),
        (r"/\s+/g", r"/\s/g", ("  ", "  ", " ")),
        (r"/^(?<sign>-)?A$/i", r"/^(?<sign>-)A$/i", ("a", "a", None)),
        (r"/^.*x/", r"/.*x/", ("\nx", None, "x")),
        (r"/^([^@]+)@/", r"/([^@]+)@/", ("@a@", None, "a@")),
        (r"/(a+)(.*)/", r"/(a)(.*)/", ("aa", "aa", "aa", True)),
        (r"/^a{5,}$/", r"/^a$/", ("a", None, "a")),
        (r"/^\s+|\s+$/", r"/\s+|\s+$/", ("a a", None, " ")),
        (r"/a\d+.*/", r"/a\d.*/", None),
    ],
)
def test_the_simplest_text_that_tells_two_patterns_apart(original, mutated, expected):
    assert witness(original, mutated) == (expected and Witness(*expected))


@pytest.mark.parametrize("pattern", [r"/(a)\1/", r"/\p{L}/u", r"/[^]/", r"/\A/", "/a/y", "/a{1000}/", "/(/", "/[[a]/"])
def test_a_pattern_that_python_reads_otherwise_gets_no_text(pattern):
    with pytest.raises(CannotCompareError):
        witness(pattern, "/b/")
