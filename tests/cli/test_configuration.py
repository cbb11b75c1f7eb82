import pytest

from murunner.engine.options import Engine, Generated

SETTINGS = """
jobs = 3
engine = "cold"
fail-under = 80
no-cache = true
operators = "default,IHI"
exclude = ["a.B", "c"]
maven_arg = ["-Pfast"]
tests = ["ATest"]
"""


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("murunner.toml", SETTINGS),
        ("murunner.toml", "\ufeff" + SETTINGS.replace("\n", "\r\n")),
        ("murunner.toml", f"[tool.murunner]{SETTINGS}"),
        ("pyproject.toml", f"[project]\nname = 'x'\n[tool.murunner]{SETTINGS}"),
    ],
)
def test_options_stand_in_a_file(parse, here, name, content):
    (here / name).write_bytes(content.encode())
    request = parse("mutate")
    assert (request.options.jobs, request.options.engine, request.options.use_cache) == (
        3,
        Engine.COLD,
        False,
    )
    assert request.arguments.fail_under == 80
    assert request.mutants == Generated(("default", "IHI"), (), ("a.B", "c"))
    assert (request.java.maven_arguments, request.java.tests) == (("-Pfast",), ("ATest",))


def test_the_command_line_wins_even_where_it_names_the_default(parse, here):
    (here / "murunner.toml").write_text(SETTINGS)
    request = parse("run", "--engine=auto", "--cache", "BTest")
    assert (request.options.jobs, request.options.engine, request.options.use_cache) == (3, Engine.AUTO, True)
    assert request.java.tests == ("BTest",)


def test_the_file_of_the_project_or_its_parent_is_found_and_paths_start_there(parse, make, here):
    make("app/pom.xml", "app/core/pom.xml")
    (here / "app/murunner.toml").write_text('out = "results"\nmutants = "mine"')
    (here / "pyproject.toml").write_text("not ours, and not TOML")
    request = parse("-project", "app/core")
    assert (request.out, request.mutants.folder) == (here / "app/results", here / "app/mine")


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"fail-undr = 80", "unknown key 'fail-undr'. Did you mean fail-under?"),
        (b"export = 'x'", "unknown key 'export'"),
        (b"jobs = 'two'", "bad value for 'jobs'"),
        (b"out = 3", "bad value for 'out'"),
        (b"engine = 'hot'", "bad value for 'engine'"),
        (b"jobs = 0", "must be 1 or more"),
        (b"jobs = \nx", "line 1"),
        (b"fail-under = 1\nfail_under = 2", "set twice"),
        (b"jobs = 1\n[tool.murunner]\nseed = 1", "Remove that heading"),
        ("jobs = 1".encode("utf-16"), "Save it as UTF-8"),
    ],
)
def test_a_fault_in_the_file_is_named_with_the_file(murunner, here, content, message):
    (here / "murunner.toml").write_bytes(content)
    outcome = murunner("mutate")
    assert outcome.code == 2
    assert "murunner.toml" in outcome.err
    assert message in outcome.err
