"""A change to a definition runs only the tests that can get at it, by whichever way."""

import pytest

from murunner.model import Status
from tests.python.engine.projects import project_of, pytest_python

FILES = {
    "app/__init__.py": "",
    "app/limits.py": """
        from app import registry

        DIRECT = 1
        DERIVED = 2
        RENAMED = 3
        LOOKED_UP = 4
        REGISTERED = 5
        UNUSED = 6
        registry.known.append(REGISTERED)

        class Base:
            size = 7
    """,
    "app/registry.py": "known = []\nUNUSED = 0\ndef own():\n    return UNUSED",
    "app/users.py": """
        from app import limits
        from app.limits import RENAMED as OTHER

        DOUBLE = limits.DERIVED + limits.DERIVED

        class Box(limits.Base):
            pass

        def direct():
            return limits.DIRECT

        def other():
            return OTHER

        def look_up(name):
            return getattr(limits, name.upper())
    """,
}
CHECKS = {
    "direct": "users.direct() == 1",
    "derived": "users.DOUBLE == 4",
    "renamed": "users.other() == 3",
    "looked_up": "users.look_up('looked_up') == 4",
    "registered": "registry.known == [5 + registry.own()]",
    "inherited": "users.Box().size == 7",
}
TEST = """
    import unittest
    from app import registry, users

    class {name}(unittest.TestCase):
        def test(self):
            assert {check}
"""


def test_each_way_to_a_constant_kills_and_other_tests_are_spared(tmp_path):
    tests = {f"test_{name}.py": TEST.format(name=f"T{name}", check=check) for name, check in CHECKS.items()}
    project = project_of(tmp_path, FILES | tests)
    results = project.run("mutate", "--target", "app.limits", "--operators", "CRP", "--no-fail-fast").results
    verdicts = {mutant.description[0]: verdict for mutant, verdict in results.judged()}
    assert {value: verdict.status for value, verdict in verdicts.items()} == {
        **dict.fromkeys("123457", Status.KILLED),
        "6": Status.LIVE,
    }
    assert verdicts["6"].executed == 1  # The one that looks names up.


@pytest.mark.parametrize("taken", ["SIZE", "*"])
def test_a_constant_is_found_by_reflection_on_a_package_that_hands_it_on(tmp_path, taken):
    files = {
        "app/__init__.py": f"from app.limits import {taken}",
        "app/limits.py": "SIZE = 1",
        "test_other.py": "import unittest\nclass T(unittest.TestCase):\n def test(self): pass",
        "test_all.py": """
            import unittest, app

            class T(unittest.TestCase):
                def test(self):
                    assert [value for key, value in vars(app).items() if key.isupper()] == [1]
        """,
    }
    results = project_of(tmp_path, files).run("mutate", "--operators", "CRP").results
    assert [verdict.status for verdict in results.verdicts.values()] == [Status.KILLED]


def test_a_constant_that_chooses_an_import_reaches_those_who_use_that(tmp_path):
    files = {
        "app/__init__.py": "WAY = 0\nif WAY:\n    from os import sep\n",
        "test_other.py": "import unittest\nclass T(unittest.TestCase):\n def test(self): pass",
        "test_it.py": TEST.replace("from app import registry, users", "import app").format(
            name="T", check="not hasattr(app, 'sep')"
        ),
    }
    results = project_of(tmp_path, files).run("mutate", "--operators", "CRP").results
    assert [verdict.status for verdict in results.verdicts.values()] == [Status.KILLED]


USE = "from app import limits\n"
READ = "def read(module):\n    return max(value for value in vars(module).values() if type(value) is int)"
ROUTES = {
    "handed": {
        "app/reading.py": READ,
        "test_it.py": USE + "from app.reading import read\ndef test_it(): assert read(limits) == 1",
    },
    "renamed": {
        "app/__init__.py": "from . import limits as bounds",
        "reading.py": READ,
        "test_it.py": "import app, reading\ndef test_it(): assert reading.read(app.bounds) == 1",
    },
    "held": {
        "app/holder.py": USE
        + "def get(self, key):\n    self.all = limits\n    return getattr(self.all, key)",
        "test_it.py": "from app.holder import get\ndef test_it(): assert get(get, 'size'.upper()) == 1",
    },
    "loaded by a library": {
        "app/reading.py": READ,
        "test_it.py": "import pydoc\nfrom app.reading import read\nFOUND = pydoc.locate('app.lim' + 'its')\n"
        "def test_it(): assert read(FOUND) == 1",
    },
    "fixture": {
        "tests/shared.py": USE
        + "import pytest\n@pytest.fixture(name='size')\ndef make(): return limits.SIZE",
        "tests/test_it.py": "from shared import *\ndef test_it(size): assert size == 1",
    },
    "contract": {
        "tests/shared.py": USE
        + "class TestIt:\n    size = limits.SIZE\n    def test_it(self): assert self.size == 1",
        "tests/test_it.py": "from shared import TestIt",
    },
    "script": {
        "report.py": USE + "def size():\n    return limits.SIZE",
        "test_it.py": USE + "import importlib.util as util\ndef test_it():\n"
        "    spec = util.spec_from_file_location('other', 'report.py')\n"
        "    spec.loader.exec_module(module := util.module_from_spec(spec))\n"
        "    assert module.size() == 1",
    },
    "called otherwise": {
        "setup.cfg": "[tool:pytest]\npython_functions = should_* test_*",
        "test_it.py": USE + "def should_hold(): assert limits.SIZE == 1",
    },
    "locals": {
        "app/limits.py": "SIZE = 1\nALL = dict(locals())",
        "test_it.py": USE + "def test_it(): assert limits.ALL['size'.upper()] == 1",
    },
}


@pytest.mark.parametrize("route", ROUTES)
def test_a_constant_that_no_test_mentions_still_kills(tmp_path, route):
    files = {"app/__init__.py": "", "app/limits.py": "SIZE = 1", "test_other.py": "def test_other(): pass"}
    project = project_of(tmp_path, files | ROUTES[route], pytest_python())
    results = project.run("mutate", "--target", "app.limits", "--operators", "CRP", "--no-fail-fast").results
    assert [verdict.status for verdict in results.verdicts.values()] == [Status.KILLED]
