"""Whole studies of small Python projects, on the real engine."""

import json
import shutil
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from murunner.cli import study_steps
from murunner.python.judging import PythonJudge
from murunner.study.folder import FORMAT
from tests.study.samples import table
from tests.trees import contents, write

PRICES = """\
RATE = {"low": 5}["low"]


def total(
    net,
    count,
):
    if count < 0:
        return 0 - net
    return net * count + RATE


def debug():  # pragma: no cover
    print("prices")
"""
TESTS = """\
import unittest

from shop import prices


class PricesTest(unittest.TestCase):
    def test_total(self):
        self.assertEqual(prices.total(10, 3), 35)

    @unittest.skip("later")
    def test_later(self):
        pass
"""
PATCH = """\
--- a/tests/test_prices.py
+++ b/tests/test_prices.py
@@ -7,6 +7,9 @@
     def test_total(self):
         self.assertEqual(prices.total(10, 3), 35)
\x20
+    def test_refund(self):
+        self.assertEqual(prices.total(10, -1), -10)
+
     @unittest.skip("later")
     def test_later(self):
         pass
"""


@pytest.fixture(scope="module")
def bare_python(tmp_path_factory):
    """It has neither pytest nor Coverage.py."""
    folder = tmp_path_factory.mktemp("bare")
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder], check=True)
    return folder / "bin" / "python"


@pytest.fixture
def shop(study, tmp_path, bare_python):
    files = {"shop/__init__.py": "", "shop/prices.py": PRICES, "tests/test_prices.py": TESTS}
    project = write(tmp_path / "the shop; $HOME's", files)
    study("subjects", "-project", project, "--python", bare_python, "--operators", "AOR,SIR").succeeded()
    return project


def statuses(folder):
    return [(row["operator"], row["line_number"], row["status"]) for row in table(folder / "data.csv")]


AOR = [("AOR", "9", "survived"), *[("AOR", "10", "killed")] * 4]
NO_SIR = [("SIR", "NA", "NA")]


def test_coverage_has_a_row_for_each_line_of_each_statement(study, shop, folder, bare_python):
    before = contents(shop), contents(bare_python.parents[1])
    study("coverage").succeeded()
    rows = table(folder / "tests-coverage.csv")
    assert {tuple(row.values())[:5] for row in rows} == {
        ("shop.prices", "tests.test_prices", "2", "1", "shop/prices.py")
    }
    assert [" ".join(list(row.values())[5:]) for row in rows] == [
        *("1 1 1 0", "4 4 1 0", "4 5 1 0", "4 6 1 0", "4 7 1 0", "8 8 1 0", "9 9 0 0", "10 10 1 0"),
        *("13 13 0 1", "14 14 0 1"),
    ]
    report = json.loads((folder / "coverage/prices.json").read_text())
    assert report["files"]["shop/prices.py"]["missing_lines"] == [9]
    assert (contents(shop), contents(bare_python.parents[1])) == before
    assert "Nothing has changed" in study("coverage").succeeded().err


def test_a_failing_subject_is_reported_and_the_study_goes_on_and_later_resumes(study, shop, folder):
    red = TESTS.replace("prices", "basket").replace("35", "36")
    write(shop, {"shop/basket.py": PRICES, "tests/test_basket.py": red})
    study("all").assert_refused("Error: basket: These tests fail without any mutant", "35 != 36", code=4)
    assert statuses(folder) == AOR + NO_SIR
    assert "Left out of basket: AOR, SIR, which failed" in (folder / "index.html").read_text()
    scores = table(folder / "tables/table2-subjects.csv")[0]
    assert (scores["paper_score"], scores["paper_score_on_covered_lines"]) == ("80.0", "100.0")

    write(shop, {"tests/test_basket.py": red.replace("36", "35")})
    study("run").succeeded()
    assert study("run").succeeded().err.count("Reusing 5 of 5") == 2
    assert "Left out" not in study("collect").succeeded().err
    assert statuses(folder) == (AOR + NO_SIR) * 2


def test_mutants_that_could_not_be_judged_are_named_until_they_are(study, shop, folder, monkeypatch):
    with monkeypatch.context() as broken:
        broken.setattr(PythonJudge, "_judge", lambda *_: 1 / 0)
        assert "5 of its mutants could not be judged" in study("run").err
    assert "Left out of prices: 5 mutants that could not be judged" in study("collect").succeeded().err
    study("run").succeeded()
    assert "Left out" not in study("collect").succeeded().err


def test_a_mutant_that_does_not_import_is_incompetent(study, shop, folder):
    study("run", "--operators", "CRP").succeeded()
    study("collect").succeeded()
    rows = [row for row in table(folder / "data.csv") if row["line_number"] == "1"]
    assert sorted(row["status"] for row in rows) == ["incompetent"] * 4 + ["killed"]
    assert all("KeyError" in row["exception_traceback"] for row in rows if row["status"] == "incompetent")


def test_jobs_that_ran_with_other_settings_or_on_other_code_are_not_mixed_in_unnoticed(
    study, shop, folder, bare_python
):
    study("run").succeeded()
    write(shop, {"shop/prices.py": PRICES + "# Changed.\n"})
    study("run", "--only", "SIR").succeeded()
    assert "The project changed between steps" in study("collect").succeeded().err
    study("run", "--only", "SIR", "--timeout", "9").succeeded()
    assert "Left out of prices: AOR, which ran with other timeout" in study("collect").succeeded().err
    assert statuses(folder) == NO_SIR
    study("run", "--only", "AOR", "--python", bare_python.with_name("python3")).succeeded()
    assert "Left out of prices: SIR, which ran with other python" in study("collect").succeeded().err


def test_jobs_that_kept_other_mutants_or_other_tests_are_not_mixed_in(study, shop):
    study("run").succeeded()
    study("run", "--only", "SIR", "--operators", "default").succeeded()
    assert "AOR, which ran with other operators" in study("collect").succeeded().err
    study("run", "--only", "AOR", "--skip-failing").succeeded()
    assert "SIR, which ran with other skip-failing" in study("collect").succeeded().err


def test_the_jobs_run_side_by_side_from_any_folder_whatever_things_are_called(study, shop, folder):
    name = "-a b; touch $(echo x)'"
    (folder / "subjects.csv").write_text(
        f'algorithm_name;algorithm_full_name;test_suite_full_name\n"{name}";shop.prices;tests.test_prices\n'
    )
    assert "stays as it is" in study("subjects").succeeded().err
    study("jobs").succeeded()
    before = contents(shop)
    jobs = [
        subprocess.Popen(line, shell=True, cwd=shop)
        for line in (folder / "jobs.txt").read_text().splitlines()
    ]
    assert [job.wait() for job in jobs] == [0, 0]
    assert (folder / "results" / name / "AOR/data.csv").is_file()
    assert contents(shop) == before
    study("collect").succeeded()
    assert statuses(folder) == AOR + NO_SIR


def test_compare_shows_what_a_patch_changes_and_leaves_the_project_alone(study, shop, folder, tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path], check=True)  # The copy then lies in a repository.
    (tmp_path / "refunds.patch").write_text(PATCH)
    before = contents(shop)
    assert "test_refund" in study("compare", "refunds.patch").succeeded().out
    (row,) = table(folder / "compare/refunds/tables/comparison.csv")
    assert [
        row[f"{key}_{when}"] for key in ("tests", "coverage", "paper_score") for when in ("before", "after")
    ] == [*("2", "3", "87.5", "100.0", "80.0", "100.0")]
    (changed,) = table(folder / "compare/refunds/tables/changed-mutants.csv")
    assert (changed["line"], changed["before"], changed["after"]) == ("9", "survived", "killed")
    assert contents(shop) == before
    assert not (folder / "compare/refunds/project").exists()


@pytest.mark.parametrize(
    ("patch", "cause"),
    [
        (PATCH.replace("35", "36"), "does not apply"),
        ("Not a patch.\n", "does not apply"),
        (
            '--- shop/prices.py\n+++ shop/prices.py\n@@ -14 +14 @@\n-    print("prices")\n+    pass\n',
            "itself",
        ),
    ],
)
def test_a_patch_that_cannot_serve_is_refused_before_any_work(study, shop, folder, tmp_path, patch, cause):
    (tmp_path / "bad.patch").write_text(patch)
    study("compare", "bad.patch").assert_refused(cause)
    assert not (folder / "results").exists()


def test_the_operators_and_the_gates_are_listed(study, folder):
    listing = study("operators", "--gates", "study").succeeded().out
    operators, pairs = table(folder / "mutation-operators.csv"), table(folder / "equivalent-gates.csv")
    assert [row["mutation_operator_type"] for row in operators] == ["classic"] * 20 + ["quantum"] * 5
    assert list(operators[0].values()) == ["ArithmeticOperatorDeletion", "AOD", "classic"]
    assert (len(pairs), pairs[0]) == (225, {"gate": "ccx", "equivalent_gate": "cp"})
    assert listing.count("```diff") == 25


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["analyze"], "Did you mean analyse?"),
        (["run", "--subjet", "x"], "Did you mean --subject?"),
        (["run", "--subject", "price"], "did you mean prices?"),
        (["run", "--only", "ROR"], "does not use ROR"),
        (["run", "--operators", "AOX"], "no Python operator"),
        (["run", "--python", "nowhere/python"], "Cannot start the Python"),
        (["all", "-project", "nowhere"], "There is no folder"),
        (["subjects", "--target", "nothing"], "matches no source"),
        (["run", "--sample", "-1"], "0 or more"),
        (["subjects", "--maven-arg=-Drepo.password=hunter2"], "looks like a credential"),
        (["subjects", "--out", "."], "is not a study"),
    ],
)
def test_bad_usage_gets_one_message_and_is_not_remembered(study, shop, folder, words, cause):
    before = contents(folder)
    study(*words).assert_refused(cause)
    assert contents(folder) == before


@pytest.mark.parametrize(
    ("rows", "cause"), [("../x,a,t", "cannot name a folder"), ("a,a,t\nA,b,t", "two rows")]
)
def test_subjects_that_would_write_elsewhere_or_over_each_other_are_refused(study, shop, folder, rows, cause):
    (folder / "subjects.csv").write_text(f"algorithm_name,algorithm_full_name,test_suite_full_name\n{rows}\n")
    study("run").assert_refused(cause)


def test_a_missing_extra_is_named_before_any_work(study, shop, folder, monkeypatch):
    monkeypatch.setattr(study_steps, "EXTRA", ("a_library_that_is_missing",))
    study("all").assert_refused("extra `study`", "uv tool install '.[study,cluster]'")
    assert not (folder / "coverage").exists()


def test_a_study_of_format_1_opens_without_its_project(study, folder):
    shutil.copytree(Path(__file__).with_name("format-1"), folder)
    study("collect").succeeded()
    assert statuses(folder)[-6:] == AOR + NO_SIR
    study("analyse").succeeded()
    scores = [
        (row["subject"], row["paper_score_on_covered_lines"])
        for row in table(folder / "tables/table2-subjects.csv")
    ]
    assert scores == [("calc", "50.0"), ("prices", "100.0"), ("Average", "75.0")]


@pytest.mark.parametrize(
    ("text", "cause"), [(f'{{"format": {FORMAT + 1}, "seed": []}}', "newer"), ("{", "damaged")]
)
def test_a_study_that_cannot_be_read_is_left_as_it_is(study, folder, text, cause):
    write(folder, {"study.json": text})
    study("all").assert_refused(cause)
    assert contents(folder) == {"study.json": text.encode()}


def test_subjects_whose_tests_want_the_same_port_all_run(study, shop, folder):
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    holding = TESTS + (
        "\n    def test_port(self):\n        import socket, time\n        with socket.socket() as held:\n"
        f"            held.bind(('127.0.0.1', {port}))\n            time.sleep(1)\n"
    )
    others = {"shop/basket.py": PRICES, "tests/test_basket.py": holding.replace("prices", "basket")}
    write(shop, {"tests/test_prices.py": holding, **others})
    study("subjects").succeeded()
    assert "flaky" not in study("run", "--jobs", "2").succeeded().err
    study("collect").succeeded()
    assert statuses(folder) == (AOR + NO_SIR) * 2
