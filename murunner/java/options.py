"""What the user says about a Java project."""

from dataclasses import dataclass
from pathlib import Path

PLAIN_SOURCES = "project-src"
GRADLE_FILES = ("build.gradle", "build.gradle.kts", "settings.gradle", "settings.gradle.kts")


def is_java_project(folder: Path) -> bool:
    return any((folder / name).exists() for name in ("pom.xml", PLAIN_SOURCES, *GRADLE_FILES))


@dataclass(frozen=True)
class JavaOptions:
    project: Path  # Holds pom.xml, or project-src/ in the layout without Maven.
    module: str | None = None
    source_directory: str | None = None
    maven_home: Path | None = None
    maven_arguments: tuple[str, ...] = ()
    compiled_tests: Path | None = None
    jars: tuple[Path, ...] = ()
    tests: tuple[str, ...] = ()
