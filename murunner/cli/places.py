"""Where things are when the user does not say."""

import os
import shutil
from pathlib import Path

from murunner.cli.arguments import Judging, Located
from murunner.errors import UsageError
from murunner.java.options import PLAIN_SOURCES, JavaOptions, is_java_project
from murunner.python.options import Gates, PythonOptions

PYTHON_MARKS = ("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", ".pytest.ini", "tox.ini")
JAVA_ONLY = {
    "maven_module": "-module",
    "source_directory": "-src-dir",
    "maven_home": "-maven",
    "maven_arg": "--maven-arg",
    "compiled_tests": "-tests",
    "test_dependencies_jars": "-jars",
}
PYTHON_ONLY = {"python": "--python", "gates": "--gates"}


def _has_pom(folder: Path) -> bool:
    return (folder / "pom.xml").is_file()


def without_maven(folder: Path) -> bool:
    return (folder / PLAIN_SOURCES).is_dir() and not _has_pom(folder)


def _is_marked_python(folder: Path) -> bool:
    return folder != Path.home() and any((folder / name).is_file() for name in PYTHON_MARKS)


def _enclosing_project() -> Path | None:
    """The nearest project, in either language, that the current folder is in."""
    here = Path.cwd()
    if without_maven(here):
        return None
    return next((f for f in (here, *here.parents) if _has_pom(f) or _is_marked_python(f)), None)


def project_folder(named: Path | None) -> Path:
    if named:
        return absolute(named)
    here = Path.cwd()
    usual = here / "project"
    is_here = _has_pom(here) or without_maven(here) or (usual / "__init__.py").exists()
    is_here |= _is_marked_python(here) and not without_maven(usual)
    if _has_pom(usual) or (usual.is_dir() and not is_here):
        return usual.resolve()
    return _enclosing_project() or here


def configuration_folders(named_project: Path | None) -> list[Path]:
    """The current folder, the project, and the projects that it is a module of."""
    folders = [Path.cwd(), project_folder(named_project)]
    while folders[-1].parent != folders[-1] and _has_pom(folders[-1].parent):
        folders.append(folders[-1].parent)
    return folders


def out_folder(arguments: Located) -> Path:
    if arguments.out:
        return absolute(arguments.out)
    enclosing = _enclosing_project()
    is_maven = enclosing and _has_pom(enclosing)
    return (enclosing / "target" / "murunner" if enclosing and is_maven else Path("murunner-out")).resolve()


def started_like_murunner(arguments: Located) -> bool:
    """From outside the project and with no --out, where the old tool's users expect their two files."""
    project = project_folder(arguments.maven_project)
    return not arguments.out and (without_maven(project) or not Path.cwd().is_relative_to(project))


def language_options(arguments: Judging) -> JavaOptions | PythonOptions:
    """A project in both languages is Java's, unless --python is given."""
    project = project_folder(arguments.maven_project)
    if not project.is_dir():
        raise UsageError(f"There is no folder {project}. Name the project's folder with -project.")
    is_java = is_java_project(project)
    is_python = _is_marked_python(project) or (
        not is_java and any(any(project.glob(f"{'*/' * depth}*.py")) for depth in range(4))
    )
    if not is_java and not is_python:
        raise UsageError(
            f"{project} has no pom.xml, no project-src/ and no Python files. "
            "Name a Maven or Python project with -project."
        )
    is_python = is_python and (not is_java or arguments.python is not None)
    ours, other, foreign = ("Python", "Java", JAVA_ONLY) if is_python else ("Java", "Python", PYTHON_ONLY)
    for name, option in foreign.items():
        if getattr(arguments, name, None):
            raise UsageError(f"{option} is for {other}, and {project} is a {ours} project. Leave it out.")
    if not is_python:
        return java_options(arguments)
    return PythonOptions(
        project,
        interpreter(arguments.python),
        # A case's id may hold commas.
        tuple(
            n for text in arguments.tests or () for n in ([text] if "[" in text else split_at_commas([text]))
        ),
        getattr(arguments, "gates", None) or Gates.SIGNATURE,
    )


def interpreter(named: Path | None) -> Path | None:
    """Links stay, since a virtual environment's interpreter is a link to one that lacks its packages."""
    if named and not named.exists() and (found := shutil.which(named.name)):
        return Path(found) if named.parent in (Path(), Path.cwd()) else named.expanduser().absolute()
    return named.expanduser().absolute() if named else None


def java_options(arguments: Judging) -> JavaOptions:
    project = project_folder(arguments.maven_project)
    tests = arguments.tests or []
    compiled = arguments.compiled_tests
    if without_maven(project):
        if compiled and not compiled.is_dir():
            tests, compiled = [str(compiled), *tests], None
    elif not compiled and any(Path("tests").rglob("*.class")):
        compiled = Path("tests")
    jars = arguments.test_dependencies_jars or filter(Path.is_dir, [Path("test-jars")])
    return JavaOptions(
        project=project,
        module=arguments.maven_module,
        source_directory=arguments.source_directory,
        maven_home=absolute(arguments.maven_home) if arguments.maven_home else None,
        maven_arguments=tuple(arguments.maven_arg or ()),
        compiled_tests=absolute(compiled) if compiled else None,
        jars=tuple(map(absolute, jars)),
        tests=split_at_commas(tests),
    )


def absolute(path: Path) -> Path:
    """A shell leaves the tilde of `-m=~/mutants` to us."""
    return path.expanduser().resolve()


def shown(path: Path) -> str:
    return os.path.relpath(path) if path.is_relative_to(Path.cwd()) else str(path)


def split_at_commas(values: list[str] | None) -> tuple[str, ...]:
    return tuple(name for value in values or () for part in value.split(",") if (name := part.strip()))
