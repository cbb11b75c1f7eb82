"""Which tests can notice a change to a definition: a constant, a signature, a member of a class.

Such code runs at import, so coverage says nothing. But if it does no more than bind names, only code that
mentions those names, or looks names up by reflection, can get at the change. Wherever that is in doubt, the
answer is None: any test could.
"""

import ast
import re
import sys
import warnings
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cache, reduce
from operator import or_

from murunner.python.chance import is_within
from murunner.python.coverage import Coverage
from murunner.python.project import Layout

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# To call these, or to decorate with them, changes nothing that was there before.
HARMLESS = {"object", "compile", "frozenset", "set", "dict", "list", "tuple", "range", "len", "str", "int"}
HARMLESS |= {"float", "join", "format", "namedtuple", "TypeVar", "field", "auto", "partial", "getLogger"}
HARMLESS |= {"property", "setter", "getter", "deleter", "staticmethod", "classmethod", "abstractmethod"}
HARMLESS |= {"dataclass", "contextmanager", "overload", "cache", "lru_cache", "cached_property", "final"}
HARMLESS |= {"total_ordering", "unique", "Lock", "RLock", "hasattr", "isinstance"}
# These find what no code names: in its own module, in a module that is at hand, and anywhere.
INWARD = {"globals", "eval", "exec"}
LOOKING = {"getattr", "vars", "dir", "getmembers", "__dict__"}
SEARCHING = {"__subclasses__", "get_objects", "entry_points", "resolve_name", "run_module", "load_tests"}
SEARCHING |= {"DocTestSuite", "testmod", "testfile"}
FETCHING = {"modules", "import_module", "__import__"}  # These may put any module at hand.
CLASS_HOOKS = re.compile(rb"def __init_subclass__|metaclass *= *(?!(?:abc\.)?ABCMeta)")
NAMING = re.compile(rb"\bimport\b *(?:\([^)]*|.*)|\.\w+")  # Where a module can come to hand.
WORD = re.compile(rb"[\w\x80-\xff]+")

Spread = tuple[int, frozenset[str]]  # The tests that a mention reaches, and the names that it passes on to.


@dataclass(frozen=True)
class Body:
    name: str
    lines: range
    words: frozenset[str]


@dataclass(frozen=True)
class Statement:
    """One at the top of a file."""

    lines: range
    binds: frozenset[str]
    words: frozenset[str]  # Outside the bodies of functions.
    bodies: tuple[Body, ...]
    only_binds: bool
    is_definition: bool


def _vocabulary(text: bytes) -> set[str]:
    return {word.decode(errors="replace") for word in set(WORD.findall(text))}


def _words(node: ast.AST) -> Iterator[str]:
    """Those of this node alone."""
    match node:
        case ast.Attribute(value=ast.Name(id="self" | "cls"), attr=word) if word in LOOKING:
            pass
        case ast.Name(ctx=ast.Store()):
            pass
        case ast.Name(id=word) if word in ("getattr", "vars", "dir"):
            pass  # Their call tells more.
        case ast.Name(id=word) | ast.Attribute(attr=word):
            yield word
        case ast.Call(func=ast.Name(id="getattr"), args=[_, ast.Constant(), *_]):
            pass
        case ast.Call(func=ast.Name(id="getattr" | "vars" | "dir" as word), args=arguments):
            if not arguments or ast.unparse(arguments[0]).partition(".")[0] not in ("self", "cls"):
                yield word
        case ast.alias(name="*"):
            yield "__all__"
        case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
            yield from name.split(".")
        case ast.AugAssign(target=ast.Name(id=word)) | ast.arg(arg=word):  # An argument may name a fixture.
            yield word
        case ast.Constant(value=str(text)) if len(text) < 200 and "\n" not in text:
            yield from re.findall(r"\w+", text)


def _eager(node: ast.AST, bodies: list[Body]) -> Iterator[ast.AST]:
    """The nodes that run with the statement itself."""
    yield node
    later = node.body if isinstance(node, FUNCTIONS) else []
    if isinstance(node, FUNCTIONS):
        words = frozenset(word for part in later for inner in ast.walk(part) for word in _words(inner))
        start = max(later[0].lineno, node.lineno + 1) if later[0].lineno > node.lineno else node.lineno
        bodies.append(Body(node.name, range(start, (node.end_lineno or start) + 1), words))
    for child in ast.iter_child_nodes(node):
        if child not in later:
            yield from _eager(child, bodies)


def _last_word(node: ast.expr) -> str:
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _is_harmless(node: ast.AST, foreign: set[str]) -> bool:
    match node:
        case ast.Call():
            return _last_word(node) in HARMLESS
        case ast.Attribute(ctx=context) | ast.Subscript(ctx=context):
            return isinstance(context, ast.Load)
        case ast.AugAssign() | ast.With() | ast.alias(name="*"):
            return False
        case ast.ClassDef(bases=bases) if any(
            getattr(part, "id", "") in foreign for base in bases for part in ast.walk(base)
        ):
            return False  # A library may keep a list of its subclasses.
    return all(_last_word(decorator) in HARMLESS for decorator in getattr(node, "decorator_list", ()))


def _bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id
    else:
        for child in ast.iter_child_nodes(node):
            yield from _bound(child)


class Mentions:
    def __init__(self, project: Layout, coverage: Coverage) -> None:
        self._project, self._coverage = project, coverage
        texts = project.contents(path for path in project.snapshot.files if path.endswith(".py"))
        self._texts = texts
        self._by_name = defaultdict[str, int](int)
        for name, position in coverage.positions.items():
            self._by_name[re.split("::|[.]", name.partition("[")[0])[-1]] |= 1 << position
        self._tops = {name.partition(".")[0] for name in project.modules.values()}
        self._has_class_hooks = any(CLASS_HOOKS.search(texts[path]) for path in coverage.survey.outlines)
        self._statements, self._noticing, self._holding = (
            cache(self._parse),
            cache(self._follow),
            cache(self._of),
        )
        self._at_hand = cache(lambda path: _vocabulary(b" ".join(NAMING.findall(texts[path]))))
        self._vocabulary = cache(lambda path: _vocabulary(texts[path]))

    def _parse(self, path: str) -> list[Statement]:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            tree = ast.parse(self._texts[path])
        foreign, found = set[str](), []
        for node in tree.body:
            bodies: list[Body] = []
            nodes = list(_eager(node, bodies))
            binds = set(_bound(node))
            for part in nodes:
                if isinstance(part, (ast.Import, ast.ImportFrom)):
                    binds.update(alias.asname for alias in part.names if alias.asname)
                    foreign.update(self._foreign(part))
            is_definition = isinstance(node, (*FUNCTIONS, ast.ClassDef))
            only_binds = all(_is_harmless(part, foreign) for part in nodes)
            only_binds &= not (self._has_class_hooks and any(isinstance(n, ast.ClassDef) for n in nodes))
            only_binds &= not binds & {"__getattr__", "__dir__", "__path__"}
            first = min(getattr(part, "lineno", node.lineno) for part in nodes)
            lines = range(first, (node.end_lineno or first) + 1)
            words = frozenset(word for part in nodes for word in _words(part))
            is_definition |= isinstance(node, ast.Assign) and bool(binds)
            found.append(Statement(lines, frozenset(binds), words, tuple(bodies), only_binds, is_definition))
        return found

    def _foreign(self, node: ast.Import | ast.ImportFrom) -> Iterator[str]:
        for alias in node.names:
            top = (getattr(node, "module", None) or alias.name).partition(".")[0]
            if not getattr(node, "level", 0) and top not in self._tops and top not in sys.stdlib_module_names:
                yield alias.asname or alias.name.partition(".")[0]

    def noticing(self, path: str, first: int, last: int) -> int | None:
        """The tests that can notice a generated change to these lines."""
        try:
            for statement in self._statements(path):
                if first in statement.lines and last in statement.lines:
                    is_run = any(first in b.lines and self._runs_early(path, b) for b in statement.bodies)
                    if statement.only_binds and statement.binds and not is_run:
                        return self._noticing(path, statement)
        except (SyntaxError, ValueError, RecursionError):  # The project's Python may be newer than ours.
            pass
        return None

    def _runs_early(self, path: str, body: Body) -> bool:
        survey = self._coverage.survey
        return any(n in body.lines for n in (*survey.imported.get(path, ()), *survey.shared.get(path, ())))

    def _follow(self, home: str, changed: Statement) -> int | None:
        project, coverage = self._project, self._coverage
        if any(self._runs_early(home, body) for body in changed.bodies):
            return None
        names, modules = set(changed.binds), {project.name_of(home).rpartition(".")[2]}
        tests = coverage.running(home, changed.lines)
        # A module that no test imports cannot hand anything on.
        paths = [p for p in self._texts if p in coverage.survey.outlines or p not in project.modules]
        count = 0
        while count != (count := len(names) + len(modules)):
            for path in paths:
                vocabulary, own = self._vocabulary(path), project.name_of(path).rpartition(".")[2]
                signs = names | SEARCHING | (INWARD | LOOKING if own in modules else set())
                signs |= LOOKING if modules & self._at_hand(path) or FETCHING & vocabulary else set()
                step = self._in_module if path in project.modules else self._in_tests
                for statement in self._statements(path) if signs & vocabulary or "__all__" in names else ():
                    bodies = [body for body in statement.bodies if body.words & signs]
                    if not (is_eager := bool(statement.words & signs)) and not bodies:
                        continue
                    if not (found := step(path, statement, is_eager, bodies)):
                        return None
                    tests |= found[0]
                    names |= found[1]
                    modules.update([own] * bool(found[1]))
        return tests | self._holding("")

    def _in_module(
        self, path: str, statement: Statement, is_eager: bool, bodies: list[Body]
    ) -> Spread | None:
        if (is_eager and not statement.only_binds) or any(self._runs_early(path, body) for body in bodies):
            return None
        tests = self._coverage.running(path, (line for body in bodies for line in body.lines))
        return tests, statement.binds if is_eager else frozenset()

    def _in_tests(self, path: str, statement: Statement, is_eager: bool, bodies: list[Body]) -> Spread | None:
        """Their lines are not traced, so anything but a test's own body stands for its whole file."""
        if path.endswith("conftest.py") or not (statement.only_binds or statement.is_definition):
            return None
        named = [self._by_name.get(body.name) for body in bodies]
        if is_eager or None in named:
            return self._holding(path), statement.binds
        return reduce(or_, filter(None, named), 0), frozenset(body.name for body in bodies)

    def _of(self, path: str) -> int:
        """The tests in a file. Given none, those in no file of tests, such as doctests."""
        names = self._coverage.positions
        if path:
            return self._coverage.bits(name for name in names if is_within(name, path))
        others = self._coverage.everyone
        for file in self._project.test_files:
            others &= ~self._holding(file)
        return others
