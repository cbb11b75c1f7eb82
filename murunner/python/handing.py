"""What a file does with modules: which it imports, and where it hands one on as a value.

Whoever gets a module that way, a library above all, may read any of its names without mentioning one.
"""

import ast
import re
from collections.abc import Iterator

BY_NAME = ("getattr", "hasattr", "setattr", "delattr", "patch.object")
LOADING = re.compile(r"from_object|from_module|import|locate|^load")  # These may take a bare name too.
DOTTED = re.compile(r"(?:\w+\.)+(\w+)")


def sign_of(module: str) -> str:
    """Stands among a statement's words if that hands on a module of this last name."""
    return f"={module}"


def imported_by(tree: ast.Module, package: str) -> set[str]:
    """The dotted names that its imports may load, with the packages on the way."""
    found = set[str]()
    for node in ast.walk(tree):
        if isinstance(node, (ast.Import, ast.ImportFrom)):
            start = package.rsplit(".", level - 1)[0] if (level := getattr(node, "level", 0)) else ""
            for alias in node.names:
                parts = ".".join(filter(None, [start, getattr(node, "module", ""), alias.name])).split(".")
                found.update(".".join(parts[:count]) for count in range(1, len(parts) + 1))
    return found


def _named_uses(node: ast.AST) -> Iterator[ast.AST]:
    """Its parts that may be modules, but from which only a name that is spelt out is taken."""
    match node:
        case ast.Attribute(value=holder):
            yield holder
        case ast.Call(func=callee, args=[holder, ast.Constant(value=str()), *_]):
            yield from [holder] * ast.unparse(callee).endswith(BY_NAME)
        case ast.Assign(targets=[ast.Subscript(value=ast.Name(id="doctest_namespace"))], value=holder):
            yield holder


def handings(tree: ast.Module) -> dict[ast.AST, str]:
    """The nodes that may hand on a module, each with its sign."""
    nodes, meanings = list(ast.walk(tree)), {}
    for alias in (node for node in nodes if isinstance(node, ast.alias)):
        top, last = alias.name.partition(".")[0], alias.name.rpartition(".")[2]
        meanings[alias.asname or top] = last if alias.asname else top
    exempt, found = {part for node in nodes for part in _named_uses(node)}, dict[ast.AST, str]()
    for node in (node for node in nodes if node not in exempt):
        root = node
        while isinstance(root, ast.Attribute):
            root = root.value
        if isinstance(root, ast.Name) and root.id in meanings:
            found[node] = sign_of(node.attr if isinstance(node, ast.Attribute) else meanings[root.id])
        elif (
            isinstance(node, ast.Constant)
            and isinstance(node.value, str)
            and (name := DOTTED.fullmatch(node.value))
        ):
            found[node] = sign_of(name[1])
        elif isinstance(node, ast.Call) and LOADING.search(
            getattr(node.func, "attr", getattr(node.func, "id", ""))
        ):
            found |= {
                each: sign_of(str(each.value).rpartition(".")[2])
                for each in node.args
                if isinstance(each, ast.Constant)
            }
    return found
