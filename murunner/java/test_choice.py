"""The tests that the user names: classes in full, by simple name or by glob, and `Class#method`."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from murunner.errors import UsageError
from murunner.java.project import Project
from murunner.phrases import suggestion


@dataclass(frozen=True)
class Named:
    text: str
    classes: tuple[str, ...]
    methods: tuple[str, ...]  # Globs.


def resolve(texts: Sequence[str], project: Project) -> tuple[Named, ...]:
    if not texts:
        return ()
    if project.compiled_tests:
        files = [name for name in project.compiled_tests.files if name.endswith(".class") and "$" not in name]
        classes = [name.removesuffix(".class").replace("/", ".") for name in files]
    else:
        classes = sorted(set(project.classes.values()))
    named = []
    # IDEs and reports write a method with its parameters, as in `adds(int, int)`.
    parts = (part.strip() for text in texts for part in re.sub(r"\(.*?\)", "", text).split(","))
    for text in filter(None, parts):
        written, _, methods = text.replace("::", "#").partition("#")
        pattern = _class_pattern(written, project)
        outer, dollar, inner = pattern.partition("$")
        found = [c for c in classes if fnmatchcase(c, outer) or fnmatchcase(c.rpartition(".")[2], outer)]
        if not found:
            raise UsageError(f"The project has no test class {pattern}{suggestion(pattern, classes) or '.'}")
        globs = tuple(filter(None, map(str.strip, methods.split("+")))) or ("*",)
        named.append(Named(text, tuple(c + dollar + inner for c in found), globs))
    return tuple(named)


def _class_pattern(written: str, project: Project) -> str:
    """A class may also be given as the path of its file, as a shell completes it."""
    path = written.strip().replace("\\", "/").removeprefix("./")
    if "/" in path:
        at_path = {name for known, name in project.classes.items() if _one_ends_the_other(known, path)}
        if len(at_path) == 1:
            return at_path.pop()
    pattern = path.removesuffix(".java").removesuffix(".class").replace("/", ".")
    return (pattern if "." in pattern.removeprefix("**.") else pattern.removeprefix("**.")) or "*"


def _one_ends_the_other(first: str, second: str) -> bool:
    return f"/{first}".endswith(f"/{second}") or second.endswith(f"/{first}")


def methods_by_class(named: Iterable[Named]) -> dict[str, list[str]]:
    methods = defaultdict[str, list[str]](list)
    for each in named:
        for name in each.classes:
            methods[name] += each.methods
    return methods


def for_surefire(named: Iterable[Named]) -> str:
    return ",".join(
        name.replace(".", "/") + ("" if "*" in methods else "#" + "+".join(methods))
        for name, methods in methods_by_class(named).items()
    )


def check_all_ran(named: Iterable[Named], cases: Iterable[tuple[str, str]]) -> None:
    """`cases` are the class and the method of each test that Surefire reported."""
    ran = set(cases)
    for each in named:
        classes = set(each.classes)
        methods = [method for name, method in ran if name in classes or name.partition("$")[0] in classes]
        if each.methods != ("*",) and not any(fnmatchcase(m, glob) for m in methods for glob in each.methods):
            raise UsageError(f"No test matches {each.text}. Check the name of the method.")
