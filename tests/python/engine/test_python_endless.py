"""A loop that provably never ends is a timeout at once. One that only takes long is left to end."""

import pytest

from murunner.model import Status
from tests.python.engine.projects import bare_python, newer_python, oldest_python, project_of

APP = """
    import signal, threading, time

    class Search:
        def __init__(self):
            self.__rows, self.done, self.end = [1, 3, 5, 7], False, time.process_time() + 0.4

        def find(self, wanted):
            low, high = 0, len(self.__rows)
            while low < high:
                middle = (low + high) // 2
                if self.__rows[middle] < wanted:
                    low = middle + 1
                else:
                    high = middle
            return low

        @property
        def is_early(self):
            return time.process_time() < self.end

        def stop(self, *_):
            self.done = True

    def count():
        left = [1]
        while left[0]:
            left[0] -= 1

    def clock(search):
        while search.is_early and False:
            pass

    def drain():
        numbers = iter(range(1))
        while next(numbers, None) is not None:
            pass

    def wait(search, start):
        start()
        while False and not search.done:
            pass

    def thread(search):
        wait(search, threading.Timer(0.4, search.stop).start)

    def alarm(search):
        signal.signal(signal.SIGALRM, search.stop)
        wait(search, lambda: signal.setitimer(signal.ITIMER_REAL, 0.4))
        signal.setitimer(signal.ITIMER_REAL, 0)
"""
TESTS = """
    import unittest, app

    class Test(unittest.TestCase):
        def test_find(self): assert app.Search().find(7) == 3
        def test_count(self): app.count()
        def test_clock(self): app.clock(app.Search())
        def test_drain(self): app.drain()
        def test_alarm(self): app.alarm(app.Search())
        def test_thread(self): app.thread(app.Search())
"""
SLOW = {
    "count": ("left = [1]", "left = [5_000_000]"),
    "clock": (" and False", ""),
    "drain": ("range(1)", "range(9_000_000)"),
    "wait": ("False and ", ""),
}


@pytest.mark.parametrize("python", [bare_python, oldest_python, newer_python])
def test_only_a_loop_that_repeats_its_data_is_cut_short(tmp_path, python):
    project = project_of(tmp_path, {"app.py": APP, "test_app.py": TESTS}, python())
    project.add_mutant("app", "stuck", "middle + 1", "middle")
    for name, change in SLOW.items():
        project.add_mutant("app", name, *change)
    outcome = project.run("run", "--fail-fast", "--timeout", "60")
    assert outcome.verdict("stuck").status is Status.TIMEOUT
    assert outcome.verdict("stuck").reason.endswith("the loop at line 9 never ends")
    assert {outcome.verdict(name).status for name in SLOW} == {Status.LIVE}
