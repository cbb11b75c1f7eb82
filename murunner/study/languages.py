"""Which language a study is in."""

from functools import cache
from pathlib import Path

from murunner.java.project import GRADLE_FILES, PLAIN_SOURCES
from murunner.python.operators import select
from murunner.study.folder import Settings, Study
from murunner.study.language import Language


def is_java(study: Study) -> bool:
    """A project in both languages is Java's, unless an interpreter is named."""
    marks = ("pom.xml", PLAIN_SOURCES, *GRADLE_FILES)
    return not study.settings.python and any((study.project / name).exists() for name in marks)


def language_of(study: Study) -> Language:
    return _language(study.folder, study.settings)


@cache  # A command reads the project once.
def _language(folder: Path, settings: Settings) -> Language:
    study = Study(folder, settings)
    if is_java(study):
        from murunner.study.java import Java

        return Java(study)
    from murunner.study.python import Python

    return Python(study)


def quantum_operators() -> set[str]:
    return {operator.id for operator in select(["quantum"])}
