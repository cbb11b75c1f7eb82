"""A test that starts a Python runs only for the mutants that the child can notice."""

import pytest

from murunner.model import Status
from tests.python.engine.projects import bare_python, newer_python, oldest_python, project_of

WAYS = {
    "text": '[sys.executable, "-c", "import app; print(app.text())"]',
    "module": '[sys.executable, "-W", "error", "-B", "-m", "app", "module"]',
    "joined": '[sys.executable, "-mapp", "joined"]',
    "folder": '[sys.executable, "-I", "-S", "app", "folder"]',
    "script": '["python", "tools/show.py"]',
    "console": "[console_script()]",
}
FILES = {
    "app/__init__.py": "".join(f"def {way}():\n    return {n}\n" for n, way in enumerate([*WAYS, "spare"])),
    "app/__main__.py": """
        import os, sys
        sys.path.append(os.path.dirname(os.path.dirname(os.path.abspath(__file__))))
        import app
        print({"module": app.module, "joined": app.joined, "folder": app.folder}[sys.argv[1]]())
    """,
    "tools/show.py": "import app, beside\nassert __name__ == '__main__'\nprint(app.script())",
    "tools/beside.py": "",
}
HEAD = """
import os, subprocess, sys, tempfile, unittest
import app

def console_script():
    path = os.path.join(tempfile.mkdtemp(), "show")
    with open(path, "w") as file:
        file.write(f"#!{sys.executable}\\nimport app, shutil\\nprint(app.console())\\n")
        file.write(f"shutil.rmtree({os.path.dirname(path)!r})")
    os.chmod(path, 0o700)
    return path

def said(*command, **options):
    return subprocess.check_output(*command, **options).decode().strip()

def python(program, **options):
    return said([sys.executable, "-c", program], **options)

class Test(unittest.TestCase):
"""


def verdicts_of(folder, files, checks, python=None):
    """By line. The cold engine checks each, and a difference is an `error`."""
    tests = "".join(f"    def test_{name}(self):\n        {check}\n" for name, check in checks.items())
    project = project_of(folder, {**files, "test_app.py": HEAD + tests}, python)
    words = ("--target", "app/__init__.py", "--operators", "CRP", "--no-fail-fast", "--verify", "99")
    results = project.run("mutate", *words).results
    assert {verdict.engine for verdict in results.verdicts.values()} == {"warm"}
    return {mutant.place.line: (verdict.status, verdict.executed) for mutant, verdict in results.judged()}


@pytest.mark.parametrize("python", [bare_python, oldest_python, newer_python])
def test_each_way_to_start_python_kills_by_that_test_alone(tmp_path, python):
    checks = {way: f"assert said({command}) == '{n}'" for n, (way, command) in enumerate(WAYS.items())}
    verdicts = verdicts_of(tmp_path, FILES, checks, python())
    assert [*verdicts.values()] == [(Status.KILLED, 1)] * len(WAYS) + [(Status.NO_COVERAGE, 0)]


RUN = "import app; print(app.value())"
UNSEEN = {
    "shell": f"assert said(sys.executable + ' -c \"{RUN}\"', shell=True) == '1'",
    "grandchild": f"assert python('import os; os.system(%r)' % 'python -c \"{RUN}\"') == '1'",
    "abrupt": "assert python('import app, os; print(app.value(), flush=True); os._exit(0)') == '1'",
    "untraced": f"assert python('import sys; sys.settrace(None); {RUN}') == '1'",
    "beside": f"python('pass'); assert not os.system(sys.executable + ' -c \"{RUN}\" | grep -q 1')",
    "input": f"assert said([sys.executable, '-'], input=b'{RUN}') == '1'",
    "text": "assert python('print(open(\"app/__init__.py\").read()[-2])') == '1'",
    "choosy": f"assert python('import sys; assert not sys._getframe().f_back; {RUN}') == '1'",
}


@pytest.mark.parametrize("way", UNSEEN)
def test_a_child_that_cannot_be_traced_still_kills(tmp_path, way):
    files = {"app/__init__.py": "def value():\n    return 1\n"}
    assert verdicts_of(tmp_path, files, {"it": UNSEEN[way], "other": "pass"}) == {2: (Status.KILLED, 1)}


def test_code_that_runs_as_a_child_ends_still_kills(tmp_path):
    files = {
        "app/__init__.py": "import os\nclass Log:\n    def __del__(self, end=os._exit):\n        end(0)\n"
    }
    checks = {"it": "python('import app; log = app.Log()')", "other": "pass"}
    assert verdicts_of(tmp_path, files, checks) == {4: (Status.KILLED, 1)}


def test_a_constant_that_breaks_a_module_which_only_a_child_loads_is_killed(tmp_path):
    files = {"app/__init__.py": "PARTS = 2\n", "app/cli.py": "from app import PARTS\nA, B = range(PARTS)\n"}
    checks = {"it": "said([sys.executable, '-m', 'app.cli'])", "other": "pass"}
    assert verdicts_of(tmp_path, files, checks)[1][0] is Status.KILLED


def test_a_module_that_only_a_child_runs_is_not_called_unused(tmp_path):
    tests = HEAD + "    def test_it(self): assert said([sys.executable, '-m', 'tool']) == '1'"
    project = project_of(tmp_path, {"tool.py": "print(1)", "app.py": "", "test_tool.py": tests})
    outcome = project.run("mutate", "--target", "tool", "--operators", "CRP").succeeded()
    assert "1 killed" in outcome.output and "No test imports" not in outcome.output


def test_a_child_that_outlives_its_test_kills_in_the_next(tmp_path):
    checks = {
        "a": f"os.child = subprocess.Popen([sys.executable, '-c', 'input(); {RUN}'], stdin=-1, stdout=-1)",
        "b": "assert os.child.communicate(b'go')[0].strip() == b'1'",
    }
    verdicts = verdicts_of(tmp_path, {"app/__init__.py": "def value():\n    return 1\n"}, checks)
    assert verdicts[2][0] is Status.KILLED


def test_a_constant_runs_the_tests_whose_children_get_at_it(tmp_path):
    files = {
        "app/__init__.py": """
            NAMED = 1
            USED = 2
            HELPED = 3
            SPARE = 4
            __all__ = [name for name in ("NAMED", "SPARE")]  # pragma: no mutate
            def use():
                return USED
        """,
        "tests/helping.py": "import app\nprint(app.HELPED)",
    }
    checks = {
        "named": "assert python('from app import *; print(NAMED)') == '1'",
        "used": "assert python('import app; print(app.use())') == '2'",
        "helped": "assert python('import tests.helping') == '3'",
    }
    verdicts = verdicts_of(tmp_path, files, checks)
    assert [status for status, _ in verdicts.values()] == [*[Status.KILLED] * 3, Status.LIVE]
    assert verdicts[4][1] == 1  # The one whose program we cannot read.


def test_a_child_whose_import_goes_otherwise_kills(tmp_path):
    files = {
        "app/__init__.py": "from app.outside import WORD\nLEVEL = int(WORD, 9)\n",
        "app/outside.py": "import os\nWORD = os.environ.get('WORD', '1')\n",
    }
    check = "self.assertRaises(Exception, python, 'import app', env={**os.environ, 'WORD': '9'})"
    assert verdicts_of(tmp_path, files, {"it": check, "other": "pass"})[2][0] is Status.KILLED
