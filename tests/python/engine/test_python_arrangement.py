"""Tests that trade places still get what the earlier ones leave for them."""

from types import SimpleNamespace

from hypothesis import given, settings
from hypothesis import strategies as st

from murunner.model import Status, members
from murunner.python.arrangement import Arrangement
from tests.python.engine.projects import project_of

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
