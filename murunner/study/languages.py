"""Which language a study is in."""

from functools import cache
from pathlib import Path

from murunner.errors import UsageError
from murunner.files import digest
from murunner.java.maven import given_credentials
from murunner.python.operators import select
from murunner.study.folder import SETTINGS, Settings, Study
from murunner.study.language import Language


def language_of(study: Study) -> Language:
    return _language(study.folder, study.settings)


@cache  # A command reads the project once.
def _language(folder: Path, settings: Settings) -> Language:
    study = Study(folder, settings)
    if study.is_java:
        from murunner.study.java import Java

        return Java(study)
    from murunner.study.python import Python

    return Python(study)


def project_digest(study: Study) -> str:
    return digest(repr(language_of(study).snapshot.files))


def check(study: Study, project: bool, tools: bool, maven_arguments: bool) -> None:
    """Refuses new settings that are wrong, before they are remembered."""
    for name, _ in given_credentials(study.settings.maven_arguments if maven_arguments else ()):
        raise UsageError(
            f"--maven-arg=-D{name}=... looks like a credential, and a study keeps its options in {SETTINGS}. "
            "Set it in settings.xml or in MAVEN_OPTS."
        )
    language = language_of(study)
    if project and not language.snapshot.files:
        raise UsageError(f"{study.project} holds no files. Name the project's folder with -project.")
    if tools:
        language.tools()
    language.operators(language.operator_names)


@cache
def quantum_operators() -> frozenset[str]:
    return frozenset(operator.id for operator in select(["quantum"]))
