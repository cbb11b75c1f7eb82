"""A changed default or decorator argument needs no new import, unless it was used before the tests."""

import pytest

from murunner.cli.main import execute
from murunner.model import Status
from murunner.python.bench import Bench
from tests.python.engine.projects import newer_python, oldest_python, project_of, pytest_python

DECORATED = """
    import functools

    def scaled(function=None, *, by=None, note=None):
        if function is None:
            return functools.partial(scaled, by=by, note=note)

        @functools.wraps(function)
        def wrapper(*arguments):
            return function(*arguments) * by

        return wrapper

    @scaled(by=2)
    def double(number):
        return number

    @scaled(by=3)
    def spare(number):
        return number

    triple = scaled(abs, by=3)
"""
DEFAULTS = """
    def step(number, by=1, *, then=2):
        return number + by + then

    class Box:
        def size(self, spare=3):
            return None
"""


def verdicts_of(folder, source, tests, python=pytest_python):
    """In the order of the text. The cold engine checks each, and a difference is an `error`."""
    files = {"app.py": source, "test_app.py": f"import inspect, pytest, app\n{tests}\ndef test_other(): pass"}
    results = (
        project_of(folder, files, python()).run("mutate", "--operators", "CRP", "--verify", "99").results
    )
    assert {verdict.engine for verdict in results.verdicts.values()} == {"warm"}
    return [verdict.status for _, verdict in results.judged()]


KILLED, LIVE = Status.KILLED, Status.LIVE
PYTHONS = [pytest_python, oldest_python, newer_python]


@pytest.mark.parametrize("python", PYTHONS)
def test_a_decorators_argument_reaches_those_who_took_the_function_at_import(tmp_path, python):
    tests = (
        "@pytest.mark.parametrize('function, result', [(app.double, 2), (app.triple, 3)])\n"
        "def test_it(function, result): assert function(1) == result"
    )
    assert verdicts_of(tmp_path, DECORATED, tests, python) == [KILLED, LIVE, KILLED]


@pytest.mark.parametrize("python", PYTHONS)
def test_a_default_reaches_its_callers(tmp_path, python):
    tests = "from app import step\ndef test_it(): assert step(0) == 3 and not app.Box().size()"
    assert verdicts_of(tmp_path, DEFAULTS, tests, python) == [KILLED, KILLED, LIVE]


@pytest.mark.parametrize(
    ("source", "tests", "expected"),
    [
        (DEFAULTS, "THEN = app.step(0)\ndef test_it(): assert app.step(0) == THEN", [LIVE] * 3),
        (DEFAULTS, "SEEN = app.step.__defaults__\ndef test_it(): assert SEEN == (1,)", [KILLED, LIVE, LIVE]),
        (
            DEFAULTS,
            "def test_it(): assert '=3' in str(inspect.signature(app.Box.size))",
            [LIVE, LIVE, KILLED],
        ),
        (
            DEFAULTS,
            "app.step.__defaults__ = (1,)\ndef test_it(): assert app.step(0, then=0) == 1",
            [LIVE] * 3,
        ),
        (DECORATED, "THEN = app.double(1)\ndef test_it(): assert app.double(1) == THEN", [LIVE] * 3),
        (DECORATED, "app.double = abs\ndef test_it(): assert app.double(1) == 1", [LIVE] * 3),
        (
            DECORATED,
            "def test_it(): assert app.spare.__closure__[0].cell_contents == 3",
            [LIVE, KILLED, LIVE],
        ),
    ],
    ids=["called", "read", "inspected", "reset", "wrapper-called", "replaced", "opened"],
)
def test_other_ways_to_the_value_give_a_clean_runs_verdict(tmp_path, source, tests, expected):
    assert verdicts_of(tmp_path, source, tests) == expected


def test_no_new_import_is_made_for_them(tmp_path, monkeypatch):
    imports, import_afresh = [], Bench.import_afresh
    monkeypatch.setattr(Bench, "import_afresh", lambda *both: imports.append(1) or import_afresh(*both))
    tests = "import app, more\ndef test_it(): assert app.double(1) + more.step(0) == 5"
    project = project_of(tmp_path, {"app.py": DECORATED, "more.py": DEFAULTS, "test_app.py": tests})
    words = ["mutate", "-project", str(project.root), "--python", str(pytest_python()), "--operators", "CRP"]
    assert execute(words) == 0 and not imports
    project.write("more.py", "LIMIT = 3\ndef step(number): return LIMIT")
    assert execute(words) == 0 and imports


FAMILY = """
    class Base:
        def heard(self):
            self.names.append("base")

        def spare(self):
            pass

    class Child(Base):
        def heard(self):
            self.names.append("child")

        def spare(self):
            "It gains a call that does nothing."

    class Polite(Base):
        def heard(self):
            super().heard()

        def spare(self):
            super().spare()

    def remade(old):
        return type(old.__name__, old.__bases__, dict(vars(old)))

    @remade
    class Remade(Base):
        def spare(self):
            pass

    class Assigned(Base):
        def spare(self):
            pass

    Assigned = remade(Assigned)
"""


@pytest.mark.parametrize("python", PYTHONS)
def test_a_method_gains_or_loses_its_call_of_super(tmp_path, python):
    tests = """
        import pytest, app

        NAMES = {app.Child: "child", app.Polite: "base", app.Remade: "base", app.Assigned: "base"}

        @pytest.mark.parametrize("kind, name", [*NAMES.items()])
        def test_it(kind, name):
            each = type("Later", (kind,), {"names": []})()
            each.heard(), each.spare()
            assert each.names == [name]
    """
    project = project_of(tmp_path, {"app.py": FAMILY, "test_app.py": tests}, python())
    results = project.run("mutate", "--operators", "SCI,SCD", "--verify", "99").results
    assert [verdict.status for _, verdict in results.judged()] == [KILLED, LIVE, KILLED, LIVE, KILLED, KILLED]
