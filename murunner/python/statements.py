"""The statements at the top of a project's files: what each binds and mentions, and whether it does more."""

import ast
import re
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cache

from murunner.python.handing import handings, imported_by
from murunner.python.project import Layout
from murunner.python.survey import Survey

FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
# To call these, or to decorate with them, changes nothing that was there before.
HARMLESS = {"object", "compile", "frozenset", "set", "dict", "list", "tuple", "range", "len", "str", "int"}
HARMLESS |= {"float", "join", "format", "namedtuple", "TypeVar", "field", "auto", "partial", "getLogger"}
HARMLESS |= {"property", "setter", "getter", "deleter", "staticmethod", "classmethod", "abstractmethod"}
HARMLESS |= {"dataclass", "contextmanager", "overload", "cache", "lru_cache", "cached_property", "final"}
HARMLESS |= {"total_ordering", "unique", "Lock", "RLock", "hasattr", "isinstance", "wraps", "cast"}
# These find what no code names, in a module that is at hand.
LOOKING = {"getattr", "vars", "dir", "getmembers", "__dict__", "render_doc"}
SOUGHT = re.compile(r"(?i)test|pytest|set_?up|tear_?down|load_tests|__")
CLASS_HOOKS = re.compile(rb"def __init_subclass__|metaclass *= *(?!(?:abc\.)?ABCMeta)")
# Whenever one of these runs, the tracer is told of one of its lines.
TRACED = (*FUNCTIONS, ast.ClassDef, ast.Assign, ast.AugAssign, ast.Import, ast.ImportFrom, ast.Raise)
UNREADABLE = (SyntaxError, ValueError, RecursionError)  # The project's Python may be newer than ours.


@dataclass(frozen=True)
class Body:
    name: str
    signature: range  # Its lines, less the decorators and any that the body shares.
    lines: range
    words: frozenset[str]


@dataclass(frozen=True)
class Statement:
    lines: range
    binds: frozenset[str]
    words: frozenset[str]  # Outside the bodies of functions.
    bodies: tuple[Body, ...]
    only_binds: bool
    is_definition: bool
    is_decorating: bool  # A function or an assignment that calls a function which only makes something new.
    is_plain: bool  # An import, an assignment or a function that pytest and unittest do not look for.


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
            if not arguments or ast.unparse(arguments[0]) not in ("self", "cls", "self.__class__"):
                yield word
        case ast.alias(name="*"):
            yield "__all__"
        case ast.alias(name=name) | ast.ImportFrom(module=str(name)):
            yield from name.split(".")
        case ast.AugAssign(target=ast.Name(id=word)) | ast.arg(arg=word):  # An argument may name a fixture.
            yield word
        case ast.Constant(value=str(text)) if len(text) < 200 and "\n" not in text:
            yield from re.findall(r"\w+", text)


def _lines(node: ast.stmt) -> range:
    first = min([node.lineno, *(each.lineno for each in getattr(node, "decorator_list", ()))])
    return range(first, (node.end_lineno or first) + 1)


def _all_words(nodes: Iterable[ast.AST], signs: Mapping[ast.AST, str]) -> frozenset[str]:
    return frozenset(word for node in nodes for word in (*_words(node), signs.get(node, "")) if word)


def _body(node: ast.FunctionDef | ast.AsyncFunctionDef, signs: Mapping[ast.AST, str]) -> Body:
    words = _all_words((inner for part in node.body for inner in ast.walk(part)), signs)
    start = _lines(node.body[0]).start
    return Body(node.name, range(node.lineno, start), range(start, _lines(node).stop), words)


def _eager(node: ast.AST, is_run: Callable[[ast.stmt], bool] = lambda _: False) -> Iterator[ast.AST]:
    """The nodes that run with the statement itself, and those of the functions in it that `is_run` picks."""
    yield node
    later = node.body if isinstance(node, FUNCTIONS) and not is_run(node) else []
    for child in ast.iter_child_nodes(node):
        if child not in later:
            yield from _eager(child, is_run)


def _last_word(node: ast.expr) -> str:
    node = node.func if isinstance(node, ast.Call) else node
    return node.attr if isinstance(node, ast.Attribute) else getattr(node, "id", "")


def _is_store(node: ast.AST) -> bool:
    """Into an object that was there before."""
    return isinstance(node, (ast.Attribute, ast.Subscript)) and not isinstance(node.ctx, ast.Load)


def _is_harmless(node: ast.AST, foreign: set[str], is_pure: Callable[[str], bool]) -> bool:
    def may_be_called(callee: ast.expr) -> bool:
        name = callee.func if isinstance(callee, ast.Call) else callee
        if isinstance(name, ast.Name):
            return name.id in HARMLESS or is_pure(name.id)
        return _last_word(callee) in HARMLESS - {"set"}

    match node:
        case ast.Call():
            return may_be_called(node)
        case _ if _is_store(node):
            return False
        case ast.AugAssign() | ast.With() | ast.Global() | ast.Nonlocal() | ast.alias(name="*"):
            return False
        case ast.ClassDef(bases=bases) if any(
            getattr(part, "id", "") in foreign for base in bases for part in ast.walk(base)
        ):
            return False  # A library may keep a list of its subclasses.
    decorators = getattr(node, "decorator_list", ())
    return all(may_be_called(each) and _last_word(each) != "partial" for each in decorators)


def _bound(node: ast.AST) -> Iterator[str]:
    if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
        yield node.name
    elif isinstance(node, ast.Name) and not isinstance(node.ctx, ast.Load):
        yield node.id
    else:
        for child in ast.iter_child_nodes(node):
            if not (isinstance(node, ast.comprehension) and child is node.target):
                yield from _bound(child)


def _is_own(value: ast.expr | None, names: set[str], function: str) -> bool:
    """What a decorator gives back is called in turn, so it must be nothing that we have not looked at."""
    match value:
        case ast.Call(args=[_, inner]) if _last_word(value) == "cast":
            return _is_own(inner, names, function)
        case ast.Call(args=[ast.Name(id=callee), *_]) if _last_word(value) == "partial":
            return callee == function
        case ast.Name(id=name):
            return name in names
    return isinstance(value, (ast.Lambda, ast.Constant))


class Statements:
    """Any question may raise one of UNREADABLE."""

    def __init__(self, project: Layout, texts: Mapping[str, bytes], survey: Survey) -> None:
        self._project, self._texts, self._survey = project, texts, survey
        self._tops = {name.partition(".")[0] for name in project.modules.values()}
        self._has_class_hooks = any(CLASS_HOOKS.search(texts[path]) for path in survey.outlines)
        self.of, self._tree, self._is_pure = cache(self._of), cache(self._parse), cache(self._study)
        self.is_readable = cache(self._try_parsing)
        self.own_names, self.imports = cache(self._find_own), cache(self._find_imports)

    def _try_parsing(self, path: str) -> bool:
        with suppress(*UNREADABLE):
            return bool(self._tree(path))
        return False

    def _parse(self, path: str) -> ast.Module:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            return ast.parse(self._texts[path])

    def _of(self, path: str) -> list[Statement]:
        foreign, found, signs = set[str](), [], handings(self._tree(path))
        for node in self._tree(path).body:
            nodes, binds = list(_eager(node)), set(_bound(node))
            for part in nodes:
                if isinstance(part, (ast.Import, ast.ImportFrom)):
                    # One that is under an `if` or a `try` may give the name another meaning.
                    names = (
                        alias.asname or alias.name.partition(".")[0] * (part is not node)
                        for alias in part.names
                    )
                    binds.update(filter(None, names))
                    foreign.update(self._foreign(part))
            only_binds = all(_is_harmless(part, foreign, lambda n: self._is_pure(path, n)) for part in nodes)
            only_binds &= not (self._has_class_hooks and any(isinstance(n, ast.ClassDef) for n in nodes))
            only_binds &= not binds & {"__getattr__", "__dir__", "__path__"}
            words = _all_words(nodes, signs)
            bodies = tuple(_body(part, signs) for part in nodes if isinstance(part, FUNCTIONS))
            is_definition = isinstance(node, (*FUNCTIONS, ast.ClassDef))
            is_definition |= isinstance(node, ast.Assign) and bool(binds)
            is_definition &= not any(map(_is_store, nodes))
            is_plain = only_binds and isinstance(node, (ast.Import, ast.ImportFrom, ast.Assign, *FUNCTIONS))
            is_plain &= not any(map(SOUGHT.match, binds)) and not getattr(node, "decorator_list", ())
            calls = (each.func for each in nodes if isinstance(each, ast.Call))
            is_decorating = isinstance(node, (ast.Assign, *FUNCTIONS)) and any(
                isinstance(callee, ast.Name) and self._is_pure(path, callee.id) for callee in calls
            )
            kinds = only_binds, is_definition, is_decorating, is_plain
            found.append(Statement(_lines(node), frozenset(binds), words, bodies, *kinds))
        return found

    def _find_imports(self, path: str) -> set[str]:
        name = self._project.name_of(path)
        return imported_by(
            self._tree(path), name if path.endswith("__init__.py") else name.rpartition(".")[0]
        )

    def _foreign(self, node: ast.Import | ast.ImportFrom) -> Iterator[str]:
        for alias in node.names:
            top = (getattr(node, "module", None) or alias.name).partition(".")[0]
            if not getattr(node, "level", 0) and top not in self._tops and top not in sys.stdlib_module_names:
                yield alias.asname or alias.name.partition(".")[0]

    def _study(self, path: str, name: str) -> bool:
        """Whether this is a function of the same file that only makes something new, like a decorator."""
        tree = self._tree(path)
        named = [node for node in tree.body if isinstance(node, ast.FunctionDef) and node.name == name]
        if len(named) != 1 or named[0].decorator_list or path not in self._survey.imported:
            return False
        imported = (each.asname or each.name for each in ast.walk(tree) if isinstance(each, ast.alias))
        if [*_bound(tree), *imported].count(name) > 1:
            return False

        def is_run(node: ast.stmt) -> bool:
            assert isinstance(node, FUNCTIONS)
            return node is named[0] or self.runs_early(path, _body(node, {}).lines)

        nodes = list(_eager(named[0], is_run))
        own = {node.name for node in nodes if isinstance(node, FUNCTIONS)}
        own |= {node.arg for node in nodes if isinstance(node, ast.arg)}
        own -= {node.id for node in nodes if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store)}
        return all(
            _is_harmless(node, set(), name.__eq__)
            and not isinstance(node, ast.ClassDef)
            and (not isinstance(node, ast.Return) or _is_own(node.value, own, name))
            for node in nodes
        )

    def _find_own(self, path: str) -> set[str]:
        """The names that this file binds itself and only uses bare, so that they mean no other file's."""
        tree = self._tree(path)
        others = {word for node in ast.walk(tree) if not isinstance(node, ast.Name) for word in _words(node)}
        return set() if "__all__" in others else set(_bound(tree)) - others

    def runs_early(self, path: str, lines: range) -> bool:
        """At import, or in a shared fixture."""
        survey = self._survey
        return any(n in lines for n in (*survey.imported.get(path, ()), *survey.shared.get(path, ())))

    def around(self, path: str, first: int, last: int) -> range | None:
        """The lines of the least statement round these, outside functions, if the tracer would tell of it."""
        pending: list[ast.AST] = [self._tree(path)]
        found = None
        while pending:
            node = pending.pop()
            if isinstance(node, ast.stmt):
                if first not in _lines(node) or last not in _lines(node):
                    continue
                is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
                found = _lines(node) if is_call or isinstance(node, TRACED) else None
            if not isinstance(node, (*FUNCTIONS, ast.expr)):
                pending += ast.iter_child_nodes(node)
        return found
