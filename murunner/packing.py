"""What must travel for a project of either language, and what its options become at the other end."""

import os
import sys
from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path

from murunner.engine.options import Generated, Supplied
from murunner.engine.parcel import Parcel
from murunner.errors import UsageError
from murunner.java.maven import given_credentials, located_words
from murunner.java.options import JavaOptions
from murunner.python.options import PythonOptions

Language = JavaOptions | PythonOptions
WORKER_PYTHON = "MURUNNER_PYTHON"


def pack(
    language: Language, mutants: Supplied | Generated, leave_out: Sequence[Path]
) -> tuple[Parcel, Language, Supplied | Generated]:
    """Paths in the options that come back are relative to the unpacked parcel."""
    leave_out = [*leave_out, *([mutants.folder] if isinstance(mutants, Supplied) else [])]
    if isinstance(language, JavaOptions):
        parcel, language = _java(language, leave_out)
    else:
        parcel, language = _python(language, leave_out)
        if isinstance(mutants, Generated):
            inside = partial(_inside, parcel.root)
            mutants = replace(mutants, targets=inside(mutants.targets), excludes=inside(mutants.excludes))
    if isinstance(mutants, Supplied):
        mutants = Supplied(parcel.add_folder(mutants.folder, "mutants"))
    return parcel, language, mutants


def unpacked(language: Language, folder: Path) -> Language:
    """On the worker, which has the parcel in `folder`."""
    if isinstance(language, JavaOptions):
        return replace(
            language,
            project=folder / language.project,
            compiled_tests=language.compiled_tests and folder / language.compiled_tests,
            jars=tuple(folder / jars for jars in language.jars),
        )
    interpreter = Path(os.environ.get(WORKER_PYTHON) or language.interpreter or sys.executable).expanduser()
    if not interpreter.exists():
        raise UsageError(
            f"It has no Python {interpreter}. Where the worker starts, set {WORKER_PYTHON} to an interpreter "
            "that has the project's dependencies."
        )
    return replace(language, project=folder / language.project, interpreter=interpreter)


def check_holds_no_secret(language: Language) -> None:
    for name, _ in given_credentials(language.maven_arguments if isinstance(language, JavaOptions) else ()):
        raise UsageError(
            f"--maven-arg=-D{name}=... looks like a credential, and none travels to a cluster. "
            "Set it in the workers' settings.xml, or in MAVEN_OPTS where they start."
        )


def _java(java: JavaOptions, leave_out: Sequence[Path]) -> tuple[Parcel, Language]:
    from murunner.java.project import open_project

    # Where artifacts come from is each machine's own affair, and its settings hold its credentials.
    located = list(located_words(java.maven_arguments))
    arguments = [words[0] for words, path in located if not path]
    settings = {path.resolve() for _, path in located if path}

    project = open_project(java, [*leave_out, *settings])
    parcel = Parcel(project.root)
    stay = {
        os.path.relpath(path, project.root)
        for path in (*settings, *(() if project.has_pom else project.jars))
    }
    parcel.add_project(project.snapshot, lambda name: name not in stay)
    for name in project.parents:
        parcel.add_file(Path(os.path.normpath(project.root / name)), parcel.project / name)
    for number, jar in enumerate(project.jars):  # Numbered, so that the class path keeps its order.
        parcel.add_file(jar, f"jars/{number:05}/{jar.name}")
    tests = project.compiled_tests
    return parcel, replace(
        java,
        project=Path(parcel.project, project.start),
        maven_home=None,
        maven_arguments=tuple(arguments),
        compiled_tests=parcel.add_folder(tests.root, "compiled-tests") if tests else None,
        jars=(Path("jars"),) * bool(project.jars),
    )


def _python(python: PythonOptions, leave_out: Sequence[Path]) -> tuple[Parcel, Language]:
    from murunner.python.project import snapshot_of

    snapshot = snapshot_of(python.project, leave_out)
    parcel = Parcel(snapshot.root)
    parcel.add_project(snapshot)
    return parcel, replace(python, project=Path(parcel.project), tests=_inside(snapshot.root, python.tests))


def _inside(root: Path, names: Sequence[str]) -> tuple[str, ...]:
    """Paths of this machine mean nothing on another."""
    from murunner.python.project import relative_to_project

    parts = (name.partition("::") for name in names)
    return tuple(relative_to_project(root, text) + separator + rest for text, separator, rest in parts)
