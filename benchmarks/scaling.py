"""The commands that judge, on made-up projects of one unit, of 20 and of 200.

python -m benchmarks.scaling FOLDER java python study

A unit is a class or module of three functions and a constant, with a file of five tests. A study takes a
tenth of the units, one subject each.
"""

import os
import shutil
import sys
from pathlib import Path

from benchmarks.measure import MURUNNER, measure
from benchmarks.python_subjects import PYTHON
from murunner.engine.store import load_results

SIZES = (1, 20, 200)
POM = Path(__file__).parents[1] / "java-testproject" / "pom.xml"

MODULE = """\
LIMIT = {limit}


def clamp(value):
    return LIMIT if value > LIMIT else value


def total(values):
    found = 0
    for value in values:
        found += clamp(value)
    return found


def label(value):
    return "high" if value * 2 >= LIMIT else "low"
"""
MODULE_TESTS = """\
from app.unit{n} import clamp, label, total


def test_small():
    assert clamp(3) == 3


def test_large():
    assert clamp(999) == {limit}


def test_total():
    assert total([1, 2, 3]) == 6


def test_low():
    assert label(1) == "low"


def test_high():
    assert label(999) == "high"
"""
CLASS = """\
package app;

class Unit{n} {{
    static final int LIMIT = {limit};

    static int clamp(int value) {{ return value > LIMIT ? LIMIT : value; }}

    static int total(int... values) {{
        int found = 0;
        for (int value : values) found += clamp(value);
        return found;
    }}

    static String label(int value) {{ return value * 2 >= LIMIT ? "high" : "low"; }}
}}
"""
CLASS_TESTS = """\
package app;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class Unit{n}Test {{
    @Test void small() {{ assertEquals(3, Unit{n}.clamp(3)); }}
    @Test void large() {{ assertEquals({limit}, Unit{n}.clamp(999)); }}
    @Test void total() {{ assertEquals(6, Unit{n}.total(1, 2, 3)); }}
    @Test void low() {{ assertEquals("low", Unit{n}.label(1)); }}
    @Test void high() {{ assertEquals("high", Unit{n}.label(999)); }}
}}
"""
UNITS = {
    "java": {"src/main/java/app/Unit{n}.java": CLASS, "src/test/java/app/Unit{n}Test.java": CLASS_TESTS},
    "python": {"app/unit{n}.py": MODULE, "tests/test_unit{n}.py": MODULE_TESTS},
}


def project_of(root: Path, language: str, size: int) -> list[str]:
    """Gives the options that name it."""
    files = {"pom.xml": POM.read_text()} if language == "java" else {"pytest.ini": "", "app/__init__.py": ""}
    for n in range(size):
        files |= {path.format(n=n): text.format(n=n, limit=10 + n) for path, text in UNITS[language].items()}
    for path, text in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_text(text)
    return ["-project", str(root), *(["--python", str(PYTHON)] if language == "python" else [])]


def judge(work: Path, language: str, size: int) -> None:
    project = project_of(work / "project", language, size)

    def timed(title: str, out: str, *words: str) -> None:
        measured = measure([MURUNNER, *words, *project, "--out", str(work / out)], work)
        print(f"{language} {size}, {title}: {len(load_results(work / out).mutants)} mutants, {measured}")

    timed("mutate", "generated", "mutate")
    timed("again", "generated", "mutate")
    measure([MURUNNER, "mutate", *project, f"--sample={size}", "--export", str(work / "mutants")], work)
    timed("run", "supplied", "run", "-m", str(work / "mutants"))


def study(work: Path, size: int) -> None:
    project = project_of(work / "project", "python", subjects := max(1, size // 10))
    measured = measure([MURUNNER, "study", "all", *project, "--out", str(work / "study")], work)
    print(f"study of {subjects}: {measured}")


def main(folder: Path, kinds: list[str]) -> None:
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)
    for kind in kinds:
        for size in SIZES:
            shutil.rmtree(work := folder / f"{kind}-{size}", ignore_errors=True)
            study(work, size) if kind == "study" else judge(work, kind, size)


if __name__ == "__main__":
    main(Path(sys.argv[1]).absolute(), sys.argv[2:])
