import pytest

from murunner.errors import UsageError
from murunner.study.subjects import pair, short_names


def paired(paths, targets=(), excludes=()):
    names = {path: path.split("java/")[-1].rpartition(".")[0].replace("/", ".") for path in paths.split()}
    rows, untested = pair(names, targets, excludes)
    return [(row.algorithm_name, row.test_suite_full_name) for row in rows], untested


def test_a_module_goes_with_the_tests_of_its_name():
    paths = "p/__init__.py p/a.py p/_b.py p/c.py tests/test_a.py tests/b_test.py tests/helpers.py"
    assert paired(paths) == ([("_b", "tests.b_test"), ("a", "tests.test_a")], ["p.c"])


def test_namesakes_take_the_tests_that_are_nearest():
    paths = "p/io/core.py p/net/core.py p/core.py p/db/core.py"
    paths += " tests/io/test_core.py tests/net/test_core.py tests/test_core.py"
    assert paired(paths) == (
        [
            ("io.core", "tests.io.test_core"),
            ("net.core", "tests.net.test_core"),
            ("p.core", "tests.test_core"),
        ],
        ["p.db.core"],
    )


def test_tests_that_are_equally_near_all_count():
    assert paired("p/a.py tests/unit/test_a.py tests/slow/test_a.py")[0] == [
        ("a", "tests.slow.test_a tests.unit.test_a")
    ]


def test_a_java_class_goes_with_its_test_class():
    main, test = "src/main/java/org", "src/test/java/org"
    paths = f"{main}/A.java {main}/B.java {main}/LoadTest.java"
    paths += f" {test}/ATest.java {test}/TestB.java {test}/LoadTestTest.java"
    assert paired(paths) == ([("A", "org.ATest"), ("B", "org.TestB"), ("LoadTest", "org.LoadTestTest")], [])


@pytest.mark.parametrize("target", ["algorithms", "p/algorithms/", "p.algorithms", "./p/alg*"])
def test_targets_and_excludes_are_folders_packages_or_globs(target):
    paths = "p/algorithms/a.py p/algorithms/my_utils.py p/b.py t/test_a.py t/test_my_utils.py t/test_b.py"
    assert paired(paths, [target], ["*utils*"]) == ([("a", "t.test_a")], [])


def test_a_target_that_matches_nothing_and_a_project_with_no_pair_are_refused():
    with pytest.raises(UsageError, match="--target q matches no source"):
        paired("p/a.py t/test_a.py", ["q"])
    with pytest.raises(UsageError, match="No source file has a test file"):
        paired("p/a.py t/test_b.py")


def test_short_names_differ_even_where_letter_case_does_not_count():
    assert short_names(["a.x", "b.X", "c.y", "x"]) == {"a.x": "a.x", "b.X": "b.X", "c.y": "y", "x": "x"}
