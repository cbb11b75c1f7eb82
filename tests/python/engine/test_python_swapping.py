"""The lines that must run before a change to a function can matter, and which tests sample."""

import ast
import sys

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.python.chance import Chance
from murunner.python.helper.swapping import triggers
from murunner.python.project import Layout, snapshot_of

BODY = """\
def f(a):
    b = 1
    if a:
        b += 2
    else:
        for c in range(3):
            b += c * 4
    try:
        b //= a
    except ZeroDivisionError:
        b += 5
    return b
"""


def lines_that_matter(mutated):
    return triggers(ast.parse(BODY).body[0], ast.parse(mutated).body[0], set(range(2, 13)))


@pytest.mark.parametrize(
    ("old", "new", "lines"),
    [
        ("b += 2", "b -= 2", {4}),
        ("if a", "if not a", {3, 4, 5, 6, 7}),
        ("ZeroDivisionError", "KeyError", {8, 9, 10, 11}),
        ("b += 5", "b += 5\n        b += 6", {11}),
        ("b = 1", "b = 1  # One.", set()),
    ],
)
def test_they_are_those_of_the_innermost_statement_that_differs(old, new, lines):
    assert lines_that_matter(BODY.replace(old, new)) == lines


@settings(derandomize=True, deadline=None)
@given(st.sampled_from("12345"), st.integers(-2, 2))
def test_a_call_that_runs_none_of_them_gives_the_same_result(digit, argument):
    mutated, run, original, changed = BODY.replace(digit, "99"), set(), {}, {}
    exec(BODY, original)
    exec(mutated, changed)

    def trace(frame, event, _):
        run.add(frame.f_lineno)
        return trace

    before = sys.gettrace()
    sys.settrace(trace)
    result = original["f"](argument)
    sys.settrace(before)
    assert run & lines_that_matter(mutated) or changed["f"](argument) == result


def test_only_code_makes_a_test_one_that_samples(tmp_path):
    (tmp_path / "test_a.py").write_text(
        "from random import choice\n"
        "WORDS = ['random text']  # Not random.\n"
        "def test_draws():\n    choice(WORDS)\n"
        "def test_plain():\n    assert WORDS\n"
    )
    chance = Chance(Layout(snapshot_of(tmp_path)), is_quantum=False)
    assert chance.touches("test_a.py::test_draws[1]", {})
    assert not chance.touches("test_a.py::test_plain", {})
