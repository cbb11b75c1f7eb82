"""Tests that trade places still get what the earlier ones leave for them."""

from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.model import Status, members
from murunner.python.arrangement import Arrangement
from tests.python.engine.projects import project_of, pytest_python

BITS = st.integers(0, 255)


@settings(derandomize=True, deadline=None)
@given(covering=BITS, writers=BITS, picked=st.permutations(range(8)), count=st.integers(0, 8))
def test_each_test_runs_once_and_after_the_same_writers(covering, writers, picked, count):
    coverage = SimpleNamespace(
        writers=writers,
        untold=0,
        tests=[SimpleNamespace(name=str(at), change="") for at in range(8)],
        names=lambda bits: [*map(str, members(bits))],
        bits=lambda names: sum(1 << int(name) for name in names),
    )
    chosen = covering | writers & (1 << covering.bit_length()) - 1
    free = Arrangement(coverage, covering, chosen).free
    order = Arrangement(
        coverage, covering, chosen, tuple(str(at) for at in picked[:count] if free >> at & 1)
    ).order()
    places = [*map(int, order.tests)]
    assert sorted(places) == [*members(chosen)]
    for index, at in enumerate(places):
        assert [each for each in places[:index] if writers >> each & 1] == [*members(writers & (1 << at) - 1)]
        assert str(at) not in order.unbroken or places[index + 1] == at + 1


FILES = {
    "late.py": "class Late:\n    pass\nKEPT = Late()",
    "app.py": """
        seen = []

        def work(number):
            import late
            late.KEPT.size = 3
            if number == 7:
                return 1
            if number == 8:
                seen.extend([None] * 0)
            return 5
    """,
    "test_app.py": """
        import sys, unittest, app

        class Test(unittest.TestCase):
            def test_0_loads(self): app.work(0)
            def test_1_idles(self): app.work(8)
            def test_2_reads(self): assert not app.seen and sys.modules["late"].KEPT.size == 3
            def test_3_kills(self): assert "late" in sys.modules and app.work(7) == 1
            def test_4_idles(self): app.work(8)
    """,
}


def test_what_a_mutant_leaves_reaches_a_test_that_does_not_run_it(tmp_path):
    results = project_of(tmp_path, FILES).run("mutate", "--operators", "CRP", "--verify", "99").results
    found = {mutant.description[0]: verdict for mutant, verdict in results.judged()}
    assert {value: verdict.status for value, verdict in found.items()} == {
        **dict.fromkeys("3710", Status.KILLED),
        **dict.fromkeys("85", Status.LIVE),
    }
    assert found["5"].executed == 3


def statuses(folder, files, *options):
    project = project_of(folder, files, pytest_python())
    results = project.run("mutate", "--target", "app", "--jobs", "1", *options).results
    return [verdict.status for _, verdict in results.judged()]


def test_a_writer_that_no_longer_writes_is_noticed(tmp_path):
    files = {
        "app.py": "class User: pass\nusers = []\ndef log_in():\n    users.extend([User()][:1][0:])",
        "test_app.py": "import app\ndef test_0(): app.log_in()\ndef test_1(): assert app.users",
    }
    assert statuses(tmp_path, files, "--operators", "CRP") == [Status.LIVE, Status.KILLED]


def test_a_fixture_that_a_writer_has_filled_is_not_torn_down_early(tmp_path):
    files = {
        "app.py": "def total(cart):\n    return sum(cart[:7][:8][:9])",
        "test_a.py": """
            import pytest, app

            @pytest.fixture(scope="module")
            def cart(): return []

            def test_add(cart): cart.append(3)
            def test_total(cart): assert app.total(cart) == 3 and sum(range(300_000))
        """,
        "test_b.py": "import app\ndef test_empty(): assert app.total([]) == 0",
    }
    assert statuses(tmp_path, files, "--operators", "CRP") == [Status.LIVE] * 3


def test_repeats_do_not_share_a_sample_that_a_writer_has_drawn(tmp_path):
    """The first draw with each mutant is a bad one."""
    counter = tmp_path / "counter"
    counter.write_text("")
    files = {
        "app.py": "def is_good(sample):\n    return sample[:5][:7] != [True]",
        "test_app.py": f"""
            import random, pathlib, app

            SAMPLE, COUNTER = [], pathlib.Path({str(counter)!r})

            def test_0():
                drawn, code = COUNTER.read_text(), str(app.is_good.__code__.co_consts)
                COUNTER.write_text(drawn + code)
                SAMPLE.append(bool(drawn) and code not in drawn and random.random() < 2)

            def test_1(): assert app.is_good(SAMPLE) and random.random() < 2
        """,
    }
    assert statuses(tmp_path, files, "--operators", "CRP") == [Status.LIVE] * 2
