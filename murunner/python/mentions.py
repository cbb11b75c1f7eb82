"""Which tests can notice a change to a definition: a constant, a signature, a member of a class.

Such code runs at import, so coverage says nothing. But if it does no more than bind names, only code that
mentions those names, or looks names up by reflection, can get at the change. Wherever that is in doubt, the
answer is None: any test could.
"""

import re
from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache, cached_property, reduce
from operator import or_

from murunner.python.chance import is_within
from murunner.python.coverage import Coverage
from murunner.python.handing import sign_of
from murunner.python.project import Layout
from murunner.python.statements import LOOKING, UNREADABLE, Body, Statement, Statements

# Like LOOKING, these find what no code names: in its own module, and anywhere.
INWARD = {"globals", "locals", "eval", "exec"}
SEARCHING = {"__subclasses__", "get_objects", "entry_points", "resolve_name", "run_module", "load_tests"}
SEARCHING |= {"DocTestSuite", "testmod", "testfile"}
FETCHING = {"modules", "import_module", "__import__"}  # These may put any module at hand.
OUTSIDE = {"environ", "getenv", "argv", "stdin", "stdout", "stderr", "getcwd", "cwd", "open", "read_text"}
NAMING = re.compile(rb"\bimport\b *(?:\([^)]*|.*)|\.\w+")  # Where a module can come to hand.
STARRED = re.compile(rb"\bfrom +(?:[\w.]*\.)?(\w*) +import *\*")
RENAMED = re.compile(r"(\w+) +as +(\w+)")
WORD = re.compile(rb"[\w\x80-\xff]+")
PROMPTED = re.compile(rb"(?:>>>|^[ \t]*\.\.\.) .*", re.M)
SELF_LOOKING = re.compile(rb"(?:getattr|vars|dir)\((?:self|cls)\b|(?:self|cls)\.__dict__")
SIGNATURES = re.compile(rb"(?:[sS]ignature|argspec)[(.]|__(?:kw)?defaults__")
CLOSURES = re.compile(rb"__closure__|getclosurevars|cloudpickle|dill\b")

Spread = tuple[int, frozenset[str]]  # The tests that a mention reaches, and the names that it passes on to.


def _vocabulary(text: bytes) -> set[str]:
    return {word.decode(errors="replace") for word in set(WORD.findall(text))}


class Mentions:
    def __init__(self, project: Layout, coverage: Coverage) -> None:
        self._project, self._coverage = project, coverage
        texts = project.contents(path for path in project.snapshot.files if path.endswith(".py"))
        self._texts, self._statements = texts, Statements(project, texts, coverage.survey)
        self._noticing, self._files_of = cache(self._follow), cache(self._find_files)
        self._fetching = cache(self._find_fetching)
        self._by_name, self._by_file = defaultdict[str, int](int), defaultdict[str, int](int)
        for name, position in coverage.positions.items():
            self._by_name[re.split("::|[.]", name.partition("[")[0])[-1]] |= 1 << position
            for path in self.files_of(name) or [""]:
                self._by_file[path] |= 1 << position
        self._groups = {
            part for name in coverage.positions for part in name.partition("[")[0].split("::")[1:-1]
        }
        self._at_hand = cache(lambda path: _vocabulary(b" ".join(NAMING.findall(texts[path]))))
        self._is_imported_by_name = cache(self._find_import)
        self._renamed = cache(lambda path: RENAMED.findall(texts[path].decode(errors="replace")))
        self._starred = cache(lambda path: [name.decode() for name in STARRED.findall(texts[path])])
        self._conftests = [path for path in texts if path.rpartition("/")[2] == "conftest.py"]
        self._reads_signatures = any(SIGNATURES.search(t) and SELF_LOOKING.search(t) for t in texts.values())
        self._opens_closures = any(map(CLOSURES.search, texts.values()))
        self._vocabulary = cache(lambda path: _vocabulary(texts[path]))

    def files_of(self, test: str) -> tuple[str, ...]:
        """The one that holds it. unittest's names may fit several, or none."""
        return (test.partition("::")[0],) if "::" in test else self._files_of(test.rpartition(".")[0])

    def _find_files(self, holder: str) -> tuple[str, ...]:
        return tuple(path for path in self._project.test_files if is_within(holder, path))

    def needed_by(self, tests: Iterable[str]) -> list[str]:
        """The files of tests that must be imported for these."""
        return sorted({*self._conftests, *(path for test in tests for path in self.files_of(test))})

    def unrun(self, path: str, first: int, last: int) -> list[int] | None:
        """The lines of the statement that a change outside functions is in, if that never ran."""
        with suppress(*UNREADABLE):
            lines = self._statements.around(path, first, last)
            if lines and not (
                self._statements.runs_early(path, lines) or self._coverage.running(path, lines)
            ):
                return list(lines)
        return None

    def noticing(self, path: str, first: int, last: int) -> int | None:
        """The tests that can notice a generated change to these lines."""
        with suppress(*UNREADABLE):
            for changed in self._statements.of(path):
                if first in changed.lines and last in changed.lines and changed.only_binds and changed.binds:
                    return self._noticing(path, self._least(changed, first, last))
        return None

    def making_closure(self, path: str, first: int, last: int) -> range | None:
        """The lines of the statement round these, if a decorator of the same file is all that it calls."""
        with suppress(*UNREADABLE):
            for each in self._statements.of(path) if not self._opens_closures else ():
                is_signature = any(first >= body.signature.start for body in each.bodies)
                if first in each.lines and last in each.lines and each.only_binds and not is_signature:
                    return each.lines if each.is_decorating else None
        return None

    def _least(self, changed: Statement, first: int, last: int) -> Statement:
        """A change to a method's signature is one to that name alone, unless it is looked up unnamed."""
        for body in changed.bodies if not self._reads_signatures else ():
            if first in body.signature and last in body.signature and not body.name.startswith("__"):
                lines = range(body.signature.start, body.lines.stop)
                return replace(changed, lines=lines, binds=frozenset([body.name]), bodies=(body,))
        return changed

    def _runs_early(self, path: str, body: Body) -> bool:
        return self._statements.runs_early(path, body.lines)

    def _follow(self, home: str, changed: Statement) -> int | None:
        project, coverage = self._project, self._coverage
        if any(self._runs_early(home, body) for body in changed.bodies):
            return None
        names, modules = set(changed.binds), {project.name_of(home).rpartition(".")[2]}
        among_tests = set[str]()  # What files of tests bind. No module of the project sees it.
        bound = defaultdict[str, set[str]](set, {home: set(names)})  # By the file that binds them.
        # A child that merely imports the statement binds what our import binds, unless it is told otherwise.
        tests = coverage.running(home, changed.lines, with_children=self._imports_look_outside)
        tests |= self._running_late(home, changed)
        count, holders = 0, {home}
        while count != (count := sum(map(len, bound.values())) + len(modules)):
            for path in self._loaded:
                is_module, own = path in project.modules, project.name_of(path).rpartition(".")[2]
                if any(source in modules or not source for source in self._starred(path)):
                    modules.add(own)
                    holders.add(path)
                signs = (names if is_module else names | among_tests) & self._vocabulary(path)
                signs -= self._statements.own_names(path) - bound[path] if signs else set()
                signs |= SEARCHING | (INWARD | LOOKING if own in modules else set()) | (names & {"__all__"})
                signs |= LOOKING if modules & self._at_hand(path) else self._fetching(path)
                modules.update(alias for name, alias in self._renamed(path) if is_module and name in modules)
                if (
                    not signs & self._vocabulary(path)
                    and "__all__" not in signs
                    and not self._may_hand_on(path, modules)
                ):
                    continue
                signs |= {*map(sign_of, modules)}
                step = self._in_module if is_module else self._in_tests
                for statement in self._statements.of(path):
                    bodies = [body for body in statement.bodies if body.words & signs]
                    if not (is_eager := bool(statement.words & signs)) and not bodies:
                        continue
                    if not (found := step(path, statement, is_eager, bodies)):
                        return None
                    tests |= found[0]
                    (names if is_module else among_tests).update(found[1])
                    bound[path] |= found[1]
                    if is_eager or found[1]:  # An import, too, hands a name on.
                        modules.add(own)
                        holders.add(path)
        if not all(map(self._is_imported_by_name, holders)):
            return None
        return tests | self._examples((names | among_tests) - ({"__all__"} - changed.binds))

    def _may_hand_on(self, path: str, modules: set[str]) -> bool:
        """A file that is no module or test, and that we cannot read, is a template or an old example."""
        is_run = path in self._project.modules or path in self._by_file or path in self._conftests
        return bool(modules & self._vocabulary(path)) and (is_run or self._statements.is_readable(path))

    @cached_property
    def _loaded(self) -> list[str]:
        """A module that no test runs cannot hand anything on."""
        coverage, survey = self._coverage, self._coverage.survey
        early = {*survey.outlines, *survey.imported, *survey.shared}
        return [
            p
            for p in self._texts
            if p in early or p not in self._project.modules or coverage.running(p, None)
        ]

    def _find_import(self, home: str) -> bool:
        """If it is not, a library may have loaded it to read it, as Django does its settings."""
        name = self._project.modules.get(home)
        if not name or name.endswith("__main__"):
            return True
        naming = (path for path in self._loaded if self._may_hand_on(path, {name.rpartition(".")[2]}))
        return any(name in self._statements.imports(path) for path in naming if path != home)

    @cached_property
    def _imports_look_outside(self) -> bool:
        """Whether importing the project may go otherwise in a process with other variables or arguments."""
        survey = self._coverage.survey
        for path in survey.outlines if self._coverage.parents else ():
            if path in survey.imported and OUTSIDE & self._vocabulary(path):
                for statement in self._statements.of(path):
                    is_program = {"__name__", "__main__"} <= statement.words and not statement.bodies
                    if not is_program and OUTSIDE & self._early_words(path, statement):
                        return True
        return False

    def _early_words(self, path: str, statement: Statement) -> frozenset[str]:
        return statement.words.union(*(b.words for b in statement.bodies if self._runs_early(path, b)))

    def _find_fetching(self, path: str) -> set[str]:
        """The signs of reflection on a module that this file fetches by its name."""
        if not (FETCHING & self._vocabulary(path) and LOOKING & self._vocabulary(path)):
            return set()
        is_early = any(FETCHING & self._early_words(path, each) for each in self._statements.of(path))
        return LOOKING if is_early else FETCHING

    def _in_module(
        self, path: str, statement: Statement, is_eager: bool, bodies: list[Body]
    ) -> Spread | None:
        if (is_eager and not statement.only_binds) or any(self._runs_early(path, body) for body in bodies):
            return None
        tests = self._coverage.running(path, [line for body in bodies for line in body.lines])
        tests |= self._running_late(path, statement, bodies_too=False) if is_eager else 0
        return tests, statement.binds if is_eager else frozenset()

    def _running_late(self, path: str, statement: Statement, bodies_too: bool = True) -> int:
        """The tests that run lines of it which no new import would, as in a module that a child loads."""
        known = {*self._coverage.survey.imported.get(path, ())}
        known.update(line for body in statement.bodies if not bodies_too for line in body.lines)
        return self._coverage.running(path, [line for line in statement.lines if line not in known])

    def _in_tests(self, path: str, statement: Statement, is_eager: bool, bodies: list[Body]) -> Spread | None:
        """Their lines are not traced. What is no test, and may run unnamed, stands for its whole file."""
        if path.endswith("conftest.py") or not (statement.only_binds or statement.is_definition):
            return None
        is_function = len(statement.bodies) == 1 and statement.binds == {statement.bodies[0].name}
        if is_function and (own := self._by_name.get(statement.bodies[0].name)):
            return own, statement.binds
        if statement.is_plain and self._groups.isdisjoint(statement.binds):
            return 0, statement.binds
        named = [self._by_name.get(body.name) for body in bodies]
        if is_eager or None in named:
            is_sought = is_function or any(body.name in self._by_name for body in statement.bodies)
            if is_sought and path not in self._by_file:  # Fixtures and tests that other files take in.
                return None
            return self._by_file.get(path, 0), statement.binds
        return reduce(or_, filter(None, named), 0), frozenset(body.name for body in bodies)

    def _examples(self, names: set[str]) -> int:
        """The doctests and children that may get at these names, and all tests of an unknown kind."""
        signs = names | INWARD | LOOKING | SEARCHING | FETCHING | {"help"}
        found = (
            tests for tests, words in self._prompts if words is None or words & signs or "__all__" in names
        )
        return reduce(or_, found, 0)

    @cached_property
    def _prompts(self) -> list[tuple[int, set[str] | None]]:
        """For each file whose tests are not all functions, its tests and the words of its examples.

        The same for each test that starts a Python, with the words of the program that it gives that.
        """
        snapshot, usual = self._project.snapshot, {*self._project.test_files}
        found: list[tuple[int, set[str] | None]] = []
        for path, tests in self._by_file.items():
            text = snapshot.read(path) if path in snapshot.files else b""
            if b">>>" in text:
                found.append(
                    (tests, _vocabulary(b" ".join(PROMPTED.findall(text)) if path in self._texts else text))
                )
            elif path not in usual:
                found.append((tests, None))
        for position, test in enumerate(self._coverage.tests):
            if test.children:
                program = test.children.text
                found.append((1 << position, None if program is None else _vocabulary(program.encode())))
        return found
