import subprocess
import sys
from pathlib import Path
from textwrap import indent

import pytest

from murunner.errors import UsageError
from murunner.python.operators import select
from murunner.python.operators.filters import NOISE
from murunner.python.operators.gates import STUDIED, classes, equivalent_pairs
from murunner.python.operators.table import OPERATORS
from murunner.python.options import Gates
from tests.python.operators.mutating import FACTS, mutated

PAGE = Path(__file__).parents[3] / "docs" / "python-operators.md"
SETTINGS = {
    ("EHD", "EXS"): ("try: f()\n", ""),
    ("IOD", "SCI"): ("class B(A):\n", " "),
    ("IOP", "SCD"): ("class B(A):\n def grow(self):\n", "  "),
    ("MCD",): ("match a:\n", " "),
    ("RVR",): ("def f():\n", " "),
}


def code(text):
    return " ⏎ ".join(f"`{line}`" for line in text.splitlines())


def rows():
    """The tables of the page. `python -m tests.python.operators.test_table` prints them."""
    yield from (f"| `{o.id}` | {o.description} | {code(o.before)} | {code(o.after)} |" for o in OPERATORS)
    yield from (f"| {noise.name} | {noise.description} |" for noise in NOISE)
    yield from (f"| {gates} | {' '.join(names)} |" for gates in Gates for names in classes(gates))


def test_the_page_has_every_row():
    assert [row for row in rows() if row not in PAGE.read_text(encoding="utf-8").splitlines()] == []


@pytest.mark.parametrize("operator", OPERATORS, ids=lambda operator: operator.id)
def test_an_operator_makes_its_example(operator):
    head, margin = next((each for ids, each in SETTINGS.items() if operator.id in ids), ("", ""))
    before, after = (head + indent(text, margin) for text in (operator.before, operator.after))
    assert after in mutated(before, operator.id, FACTS | {"circuit": {"h": ["qubit"], "x": ["qubit"]}})


def test_operators_are_chosen_by_id_name_or_group_in_any_case():
    assert [each.id for each in select(["sir, aod", "DecoratorDeletion"])] == ["AOD", "DDL", "SIR"]
    assert [len(select([group])) for group in ("Classic", "quantum", "default")] == [20, 5, len(OPERATORS)]


@pytest.mark.parametrize(("names", "said"), [(["clasic"], "Did you mean classic"), ([","], "No operator")])
def test_an_unknown_operator_is_refused(names, said):
    with pytest.raises(UsageError, match=said):
        select(names)


def test_choosing_operators_does_not_import_libcst():
    program = "import sys, murunner.python.generate; sys.exit('libcst' in sys.modules)"
    subprocess.run([sys.executable, "-c", program], check=True)


def test_the_study_has_225_pairs_over_40_gates():
    assert (len(equivalent_pairs(Gates.STUDY)), len(STUDIED)) == (225, 40)
    assert [len(names) for names in classes(Gates.STUDY)] == [11, 14, 13, 2]


if __name__ == "__main__":
    print("\n".join(rows()))
