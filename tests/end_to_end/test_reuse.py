"""A stored verdict is used again only while nothing that could change it has changed."""

import os
import shutil
import zipfile

import pytest

from murunner.model import Status
from tests.end_to_end.catalogue import FIXTURES
from tests.jdks import jdk25

pytestmark = pytest.mark.xdist_group("reuse")

STOCK_TEST = "src/test/java/demo/StockTest.java"


def write_library(project, digit):
    """Every version has the same path, size and time."""
    path = project.root.parent / "library.jar"
    with zipfile.ZipFile(path, "w") as jar:
        jar.writestr(zipfile.ZipInfo("library.txt"), digit)
    os.utime(path, (1_000_000_000, 1_000_000_000))
    return path


@pytest.fixture(scope="module")
def first_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("reuse")
    project = FIXTURES["collaborators"].copy(folder)
    library = (
        "<dependency><groupId>demo</groupId><artifactId>library</artifactId><version>1</version>"
        f"<scope>system</scope><systemPath>{write_library(project, '0')}</systemPath></dependency>"
    )
    project.edit("pom.xml", "</dependencies>", f"{library}</dependencies>")
    for type_, zero in {
        "DEPENDENCY": "Price.class.getResourceAsStream(\"/library.txt\").read() - '0'",
        "JDK": "(Runtime.version().feature() == 25 ? 1 : 0)",
    }.items():
        project.add_mutant("demo.Price", type_, "return net", f"return {zero} + net")
    outcome = project.run().succeeded()
    shutil.copytree(project.root.parent, folder / "saved")
    return project, outcome, folder / "saved"


@pytest.fixture
def project(first_run):
    """As it was after the first run, and at the same path."""
    project, _, saved = first_run
    shutil.rmtree(project.root.parent)
    shutil.copytree(saved, project.root.parent)
    return project


@pytest.fixture
def first(first_run):
    return first_run[1]


def assert_now_killed(type_, first, second):
    assert (first.verdict(type_).status, second.verdict(type_).status) == (Status.LIVE, Status.KILLED)


def test_with_no_change_every_verdict_is_reused(project, first):
    second = project.run()
    assert second.reused == len(first.rows)
    assert second.results.verdicts == first.results.verdicts


def test_no_cache_judges_everything_again(project, first):
    second = project.run("--no-cache")
    assert second.reused == 0
    assert second.rows == first.rows


def test_a_changed_mutant_alone_is_judged_again(project, first):
    project.edit("mutants/demo.Stock_WEAKLY-TESTED_1.java", "count - 2", "count + 2")
    second = project.run()
    assert_now_killed("WEAKLY-TESTED", first, second)
    assert second.reused == len(first.rows) - 1


def test_a_changed_test_is_noticed(project, first):
    project.edit(STOCK_TEST, "> 0", "> 3")
    assert_now_killed("WEAKLY-TESTED", first, project.run())


def test_a_new_test_is_noticed_and_counted_for_every_mutant(project, first):
    integration_test = (project.root / "src/test/java/demo/StockIT.java").read_text()
    project.write("src/test/java/demo/ExactTest.java", integration_test.replace("StockIT", "ExactTest"))
    second = project.run()
    assert_now_killed("WEAKLY-TESTED", first, second)
    assert {row.tests for row in second.rows.values()} == {4}


def test_a_changed_collaborator_is_noticed_and_unrelated_verdicts_are_kept(project, first):
    project.edit("src/main/java/demo/Discount.java", "return 0", "return 1")
    second = project.run()
    assert_now_killed("COLLABORATOR", first, second)
    assert second.verdict("WEAKLY-TESTED").seconds == first.verdict("WEAKLY-TESTED").seconds


def test_a_change_to_code_that_only_the_mutant_reaches_is_noticed(project, first):
    project.edit("src/main/java/demo/Surcharge.java", "return 0", "return 1")
    assert_now_killed("NEWLY-REACHED", first, project.run())


def test_an_edit_within_a_method_needs_no_maven_unless_the_cold_engine_is_asked_for(project, first):
    project.run()  # The library has been written anew, so Maven is asked once.
    project.edit("src/main/java/demo/Discount.java", "return 0", "int none = 0; return none")
    second = project.run()
    assert second.rows == first.rows
    assert "Building the project" not in second.output
    project.keep_mutants("COLLABORATOR")
    assert "Building the project" in project.run("--engine", "cold").succeeded().output


@pytest.mark.parametrize(
    ("path", "old", "new", "said"),
    [
        (STOCK_TEST, "> 0", "> 9999", "These tests fail without any mutant"),
        ("src/main/java/demo/Discount.java", "return 0", "return none", "does not build"),
    ],
)
def test_an_edit_that_breaks_the_build_is_refused_each_time(project, path, old, new, said):
    project.run()
    project.edit(path, old, new)
    for _ in range(2):
        project.run().assert_one_message(4, said)


@pytest.mark.parametrize(
    ("set_up", "test"),
    [
        ("", "Assertions.assertTrue(1 < 0);"),
        ("Assertions.assertTrue(1 < 0);", ""),
        ("Assumptions.assumeTrue(1 < 0);", ""),
    ],
    ids=["red", "red set-up", "unmet assumption"],
)
def test_a_test_that_an_edit_within_a_method_brings_back_kills_again(project, set_up, test):
    exact = "src/test/java/demo/ExactTest.java"
    project.write(
        exact,
        f"""package demo;
        import org.junit.jupiter.api.*;
        class ExactTest {{
            @BeforeAll static void setUp() {{ {set_up} }}
            @Test void exact() {{ {test} Assertions.assertEquals(4, Stock.left(5)); }}
        }}""",
    )
    project.keep_mutants("WEAKLY-TESTED")
    before = project.run("--skip-failing")
    project.edit(exact, "1 < 0", "1 > 0")
    after = project.run("--skip-failing")
    assert_now_killed("WEAKLY-TESTED", before, after)
    assert "Left out" not in after.output


def seen(outcome):
    results = outcome.results
    return {m.id: (v.status, results.covering_tests(v)) for m, v in results.judged()}


def test_code_that_an_initialiser_no_longer_calls_loses_its_tests(project):
    stock, words = "src/main/java/demo/Stock.java", ("mutate", "--target", "demo.Surcharge")
    project.edit(stock, "class Stock {", "class Stock { static { Surcharge.amount(); }")
    project.edit("src/main/java/demo/Surcharge.java", "return 0", "return 7")
    assert {status for status, _ in seen(project.run(*words)).values()} == {Status.LIVE}
    project.edit(stock, "Surcharge.amount()", "Math.abs(1)")
    assert {status for status, _ in seen(project.run(*words)).values()} == {Status.NO_COVERAGE}


def test_after_edits_generated_mutants_have_the_verdicts_and_tests_of_a_run_from_nothing(project):
    project.run("mutate", "--sample", "2").succeeded()
    before = seen(project.run("mutate"))
    project.edit("src/main/java/demo/Stock.java", "return count", "return Surcharge.amount() + count")
    after = project.run("mutate")
    assert "Building the project" not in after.output
    assert seen(after) == seen(project.run("mutate", "--no-cache")) != before


def test_a_mutant_does_not_take_over_the_verdict_of_a_twin_that_is_switched_off(project):
    stock, words = "src/main/java/demo/Stock.java", ("mutate", "--operators", "math", "--target", "Stock")
    project.edit(stock, "return count - 1;", "if (count < 0) return count - 1;;\n return count - 1;")
    before = project.run(*words).results
    assert [verdict.status for _, verdict in before.judged()] == [Status.NO_COVERAGE, Status.KILLED]
    project.edit(stock, ";;", ";; // no mutate")
    assert [verdict.status for _, verdict in project.run(*words).results.judged()] == [Status.KILLED]


def test_the_build_of_a_run_with_no_cache_replaces_the_stored_one(project):
    service = project.root.parent / "service"
    project.write(
        "src/test/java/demo/ExactTest.java",
        f"""package demo;
        import org.junit.jupiter.api.*;
        class ExactTest {{
            @Test void exact() {{
                Assumptions.assumeTrue(new java.io.File("{service}").exists());
                Assertions.assertEquals(4, Stock.left(5));
            }}
        }}""",
    )
    project.keep_mutants("WEAKLY-TESTED")
    before = project.run()
    service.touch()
    assert_now_killed("WEAKLY-TESTED", before, project.run("--no-cache"))
    shutil.rmtree(project.out)
    assert_now_killed("WEAKLY-TESTED", before, project.run())


def test_maven_is_asked_after_an_edit_to_a_source_that_the_build_copies(project):
    folders = (
        f"<resource><directory>src/main/{name}</directory></resource>" for name in ("java", "resources")
    )
    project.edit("pom.xml", "<build>", f"<build><resources>{''.join(folders)}</resources>")
    project.keep_mutants("COLLABORATOR")
    project.run().succeeded()
    project.edit("src/main/java/demo/Discount.java", "return 0", "int none = 0; return none")
    assert "Building the project" in project.run().succeeded().output


def test_a_changed_resource_is_noticed(project, first):
    project.write("src/main/resources/extra.txt", "1\n")
    assert_now_killed("RESOURCE", first, project.run())


def test_a_dependency_with_other_content_is_noticed(project, first):
    write_library(project, "1")
    assert_now_killed("DEPENDENCY", first, project.run())


def test_another_jdk_is_noticed(project, first):
    assert_now_killed("JDK", first, project.run(JAVA_HOME=jdk25()))


def test_a_profile_is_noticed(project, first):
    assert_now_killed("JVM-OPTION", first, project.run("--maven-arg=-Ppicky"))


def test_a_jvm_option_in_the_environment_is_noticed(project, first):
    assert_now_killed("JVM-OPTION", first, project.run(JAVA_TOOL_OPTIONS="-Ddemo.bonus=1"))
