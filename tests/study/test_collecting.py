import shutil
import sys

import pytest

from tests.study.samples import MUTPY, table

HEADER = (
    "target,test,number_of_tests,time_to_run_tests_on_non_mutated_code,time_to_create_targets_ast,"
    "time_to_create_mutated_modules,time_to_run_tests_on_mutated_modules,time_to_generate_mutated_asts,"
    "time_to_mutate_module,total_time,mutation_id,line_number,operator,status,killer,exception_traceback,"
    "number_of_tests_executed,time_to_run_tests_on_mutated_module"
)
ASR = (MUTPY / "ASR.yaml").read_text()


def test_the_reports_of_mutpy_become_rows(study, folder):
    study("collect", MUTPY).succeeded()
    text, rows = (folder / "data.csv").read_text(), table(folder / "data.csv")
    assert text.splitlines()[0] == HEADER
    assert len(text.splitlines()) == 1 + 9 + 2 + 1
    timeout, killed, empty = rows[-3:]
    values = [f"{float(cell):.6f}" if "time" in name else cell for name, cell in killed.items()]
    assert values == [
        *("calc", "test_calc", "3", "0.000200", "0.001510", "0.004818", "1.011412"),
        f"{1.02272344 - 0.00151014 - 0.00481844 - 1.01141238:.6f}",
        *("1.022723", "1.024671", "2", "14", "ASR", "killed", "test_countdown (test_calc.CalcTest)"),
        'Traceback (most recent call last):\\n  File "./test_calc.py", line 11, in test_countdown\\n'
        "    self.assertEqual(calc.countdown(3), 3)\\nAssertionError: -3 != 3",
        *("2", "0.008147"),
    ]
    assert (timeout["status"], timeout["number_of_tests_executed"]) == ("timeout", "NA")
    assert list(empty.values())[10:] == ["NA", "NA", "EHD", "NA", "NA", "NA", "NA", "NA"]
    assert empty["time_to_create_mutated_modules"] == "NA"


def test_reports_are_remembered_and_one_that_is_named_again_counts_once(study, folder):
    for name in ("AOR", "ASR", "AOR"):
        study("collect", MUTPY / f"{name}.yaml").succeeded()
    assert "11 mutants" in study("collect").succeeded().err


def test_two_reports_of_one_job_are_refused(study, folder, tmp_path):
    shutil.copy(MUTPY / "ASR.yaml", tmp_path / "again.yaml")
    study("collect", MUTPY, "again.yaml").assert_refused("again.yaml", "ASR mutants of calc", "twice")
    assert not folder.exists()


def test_nothing_that_a_report_names_is_imported_or_called(study, folder, tmp_path, monkeypatch):
    (tmp_path / "calc.py").write_text("open('imported', 'w')")
    monkeypatch.syspath_prepend(tmp_path)
    (tmp_path / "r.yaml").write_text(ASR + "extra: !!python/object/apply:os.mkdir [called]\n")
    study("collect", "r.yaml").succeeded()
    assert table(folder / "data.csv")[0]["target"] == "calc"
    assert "calc" not in sys.modules
    assert not {"imported", "called"} & {path.name for path in tmp_path.iterdir()}


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (ASR.replace("  killer: null", "\tkiller: null"), "not valid YAML"),
        (ASR[: ASR.index("number_of_tests")], "missing required field"),
        (ASR.replace("status: killed", "status: dead"), "'dead'"),
        (ASR.replace("targets:\n- calc", "targets: []"), "names no target"),
        ("target,test\n", "not a whole report"),
        pytest.param("[" * 100_000, "bad.yaml is not", id="deep"),
    ],
)
def test_a_malformed_report_gets_one_message_and_nothing_is_written(study, folder, tmp_path, text, cause):
    (tmp_path / "bad.yaml").write_text(text)
    study("collect", MUTPY / "AOR.yaml", "bad.yaml").assert_refused("bad.yaml", cause)
    assert not folder.exists()


def test_with_nothing_to_collect_the_remedy_is_named(study):
    study("collect").assert_refused("murunner study run")
    study("collect", "missing.yaml").assert_refused("missing.yaml", "No such file")
