import pytest

from murunner import __version__
from murunner.engine.options import Engine, Generated, RunOptions, Supplied
from murunner.java.options import JavaOptions

SHORT = ["-m", "-project", "-module", "-src-dir", "-maven", "-tests", "-jars"]
LONG = [
    *("--mutants", "--maven-project", "--maven-module", "--source-directory"),
    *("--maven-home", "--compiled-tests", "--test-dependencies-jars"),
]
VALUES = ["my=mutants", "app", "core", "/src/main/java/", "mvn", "classes", "libs"]


@pytest.mark.parametrize("names", [SHORT, LONG])
@pytest.mark.parametrize("joint", [" ", "="])
@pytest.mark.parametrize("command", [[], ["run"]])
def test_every_spelling_of_murunners_options_means_the_same(parse, here, names, joint, command):
    line = " ".join(f"{name}{joint}{value}" for name, value in zip(names, VALUES, strict=True))
    request = parse(*command, "a.ATest", *line.split(), "BTest#adds")
    assert request.mutants == Supplied(here / "my=mutants")
    assert request.java == JavaOptions(
        here / "app",
        "core",
        "/src/main/java/",
        here / "mvn",
        (),
        here / "classes",
        (here / "libs",),
        ("a.ATest", "BTest#adds"),
    )


def test_every_option_of_a_run_reaches_the_engine(parse):
    line = "-j3 --engine cold --timeout 2.5 --matrix --skip-failing --no-cache --since main --sample 9"
    request = parse("mutate", *line.split(), "--seed=-4", "--shuffle", "--verify=5")
    assert request.options == RunOptions(
        3, Engine.COLD, 2.5, False, True, True, False, "main", 9, -4, True, 5
    )


@pytest.mark.parametrize(
    ("line", "fail_fast"),
    [("run", False), ("run --fail-fast", True), ("mutate", True), ("mutate --no-fail-fast", False)],
)
def test_only_mutate_stops_at_the_first_failure_by_default(parse, line, fail_fast):
    assert parse(*line.split()).options.fail_fast is fail_fast


def test_names_are_joined_by_commas_or_repeated(parse):
    request = parse("mutate", "--operators", "default, IHI", "--target=a.*", "--target", "b,C", "--exclude=D")
    assert request.mutants == Generated(("default", "IHI"), ("a.*", "b", "C"), ("D",))
    assert parse("mutate").mutants == Generated()


def test_mavens_arguments_pass_untouched(parse):
    request = parse(
        "--maven-arg", "-Dlist=a,b", "--maven-arg=-Pfast", "--maven-arg", "-q", "--maven-arg", "--version"
    )
    assert request.java.maven_arguments == ("-Dlist=a,b", "-Pfast", "-q", "--version")


def test_options_may_stand_before_the_command_and_a_value_may_be_named_like_one(parse, here):
    assert parse("-q", "-project", "app", "mutate").mutants == Generated()
    assert parse("-m", "mutate").mutants == Supplied(here / "mutate")
    assert parse("--", "show").java.tests == ("show",)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("-modle x", "There is no option -modle. Did you mean -module?"),
        ("-mutants=x", "Did you mean --mutants?"),
        ("mutaet", "There is no command mutaet. Did you mean mutate?"),
        ("--operators all", "--operators is an option of 'murunner mutate'"),
        ("-Pfast", "--maven-arg=-Pfast"),
        ("-m", "-m needs a value"),
        ("-m=", "-m needs a value"),
        ("-m -project app", "-m needs a value"),
        ("--quiet=yes", "--quiet takes no value"),
        ("--jobs 0", "--jobs must be 1 or more"),
        ("--jobs many", "--jobs"),
        ("--timeout nan", "--timeout must be"),
        ("--fail-under 101", "from 0 to 100"),
        ("--engine hot", "'warm'"),
        ("mutate --matrix --fail-fast", "cannot go with --fail-fast"),
        ("show", "ID"),
    ],
)
def test_bad_usage_gets_one_line_and_exit_2(murunner, here, line, message):
    outcome = murunner(*line.split())
    assert outcome.code == 2
    assert message in outcome.err
    assert len(outcome.err.splitlines()) == 1
    assert not any(here.iterdir())


@pytest.mark.parametrize("line", ["--version", "mutate --version"])
def test_the_version_is_printed(murunner, line):
    assert murunner(*line.split()).out == f"murunner {__version__}\n"


@pytest.mark.parametrize(
    ("line", "text"), [("-h", "Commands:"), ("-help", "mutate"), ("run -m x --help", "-src-dir")]
)
def test_help_is_for_the_command_that_is_named(murunner, line, text):
    outcome = murunner(*line.split())
    assert outcome.code == 0
    assert text in outcome.out
