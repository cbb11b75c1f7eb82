"""Studies through the real command, on real Qiskit and on real Maven."""

import shutil
import subprocess

from tests.end_to_end.harness import COMMAND, tree_of
from tests.qiskits import qiskit_python
from tests.study.samples import ROOT, table


def study(project, *words):
    done = subprocess.run([COMMAND, "study", *words], cwd=project, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr


def test_a_quantum_study_finds_the_weak_test_and_that_the_patch_mends_it(tmp_path):
    project = shutil.copytree(ROOT / "fixtures/quantum", tmp_path / "quantum")
    out = project / "murunner-study"
    before = tree_of(project, out)
    study(project, "all", "--python", qiskit_python(), "--operators", "QGD,QMD", "--subject", "grover")
    names = [row["algorithm_name"] for row in table(out / "subjects.csv")]
    assert names == ["bernstein_vazirani", "fourier", "grover", "superdense"]
    gates, measurements, _ = table(out / "tables/table3-operators.csv")
    # Whatever gate is missing, the marked item is still among the results; two gates never run.
    assert [gates[key] for key in ("type", "mutants", "survived_not_covered")] == ["quantum", "8", "2"]
    assert (measurements["mutants"], measurements["killed"]) == ("1", "1")

    study(project, "compare", "stronger-tests.patch")
    (row,) = table(out / "compare/stronger-tests/tables/comparison.csv")
    # The first X of `mark` meets an even superposition, which it does not change.
    assert (row["coverage_after"], row["killed_after"], row["survived_after"]) == ("100.0", "8", "1")
    assert len(table(out / "compare/stronger-tests/tables/changed-mutants.csv")) == int(gates["survived"]) - 1
    assert tree_of(project, out) == before


def test_a_java_class_is_a_subject_like_any_other(tmp_path):
    project = shutil.copytree(
        ROOT / "java-testproject", tmp_path / "app", ignore=shutil.ignore_patterns("target")
    )
    before = tree_of(project, project / "target")
    study(project, "all", "--target", "Van")
    out = project / "target/murunner-study"
    assert list(table(out / "subjects.csv")[0].values()) == [
        "Van",
        "org.example.shipping.Van",
        "org.example.shipping.VanTest",
    ]
    lines = table(out / "tests-coverage.csv")
    assert {row["file"] for row in lines} == {"src/main/java/org/example/shipping/Van.java"}
    covered = {row["line"] for row in lines if row["covered"] == "1"}
    rows = table(out / "data.csv")
    assert len({row["operator"] for row in rows}) == 11
    killed = {row["line_number"] for row in rows if row["status"] == "killed"}
    assert killed and killed <= covered
    assert sorted(path.name[6] for path in out.glob("figures/*.pdf")) == ["2", "3", "4", "5"]
    assert tree_of(project, project / "target") == before

    moved = out.rename(tmp_path / "moved")
    study(tmp_path, "collect", "--out", moved)
    assert table(moved / "data.csv") == rows
