"""The one file that imports LibCST.

Its position metadata costs several walks of the tree. We let the tree write itself out once instead, and find
each token in the text. That also holds where LibCST would not give back the same blanks.
"""

import symtable
import sys
import warnings
from contextlib import nullcontext
from typing import Any

import libcst

from murunner.python.operators.tree import DEFINITIONS, File, Known, Node

_BLANKS = frozenset(
    ("SimpleWhitespace", "ParenthesizedWhitespace", "TrailingWhitespace", "EmptyLine", "Newline", "Comment")
)
_STRING_TEXT = ("FormattedStringText", "TemplatedStringText")
_BODIES = ("IndentedBlock", "SimpleStatementSuite")
_NOTHING = nullcontext()
_DEEPEST = 12_000  # Python frames. Each `elif`, and each operand of a chain, is a level of the tree.

# These checks are for trees built by hand. On parsed ones they cost time, and refuse `a if(b)else c`.
libcst.CSTNode.__post_init__ = lambda self: None  # type: ignore[method-assign]


class Unparsable(Exception):
    pass


def parse(text: str, known: Known) -> File:
    _check_depth(text)
    file, limit = File(text, known), sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, _DEEPEST))
    try:
        recorder: Any = _Recorder(file)
        libcst.parse_module(text)._codegen(recorder)
    except libcst.ParserSyntaxError as error:
        raise Unparsable(f"its syntax is not understood near line {error.raw_line}") from None
    except libcst.CSTLogicError as error:
        raise Unparsable(f"its syntax is not understood: {error}") from None
    except RecursionError:
        raise Unparsable("it is nested too deeply") from None
    finally:
        sys.setrecursionlimit(limit)
    return file


def _check_depth(text: str) -> None:
    """LibCST's parser would overflow the stack and end our process, where Python's own refuses."""
    try:
        with warnings.catch_warnings(action="ignore"):
            symtable.symtable(text, "", "exec")
    except (RecursionError, MemoryError):
        raise Unparsable("it is nested too deeply") from None
    except (SyntaxError, ValueError) as error:  # The project's Python may be newer than ours.
        if "too many" in str(error) or "null bytes" in str(error):
            raise Unparsable(getattr(error, "msg", str(error))) from None


class _Recorder:
    """Stands in for LibCST's `CodegenState`."""

    default_indent = default_newline = ""
    tokens = ("",)

    def __init__(self, file: File) -> None:
        self._file, self._text = file, file.text
        self._open: list[Node] = []
        self._position = self._in_blank = 0
        self._separated: Node | None = None  # The node that the latest token, a comma or semicolon, follows.

    def before_codegen(self, cst: Any) -> None:
        kind = type(cst).__name__
        if kind in _BLANKS:
            self._in_blank += 1
            if kind == "Comment":
                self._file.comments.append((self._find(cst.value), cst.value))
            return
        node = Node(cst, kind, self._file)
        if self._open:
            node.parent = parent = self._open[-1]
            node.scope = parent if kind in _BODIES and parent.kind in DEFINITIONS else parent.scope
        self._open.append(node)
        self._file.nodes.append(node)
        self._file.by_identity[id(cst)] = node

    def after_codegen(self, cst: Any) -> None:
        if self._in_blank:
            self._in_blank -= 1
            return
        node = self._open.pop()
        node.last = len(self._file.tokens) - 1 - (self._separated is node)
        if node.kind in ("Comma", "Semicolon"):
            self._separated = node.parent

    def add_token(self, value: str) -> None:
        if self._in_blank or not value or (value.isspace() and self._open[-1].kind not in _STRING_TEXT):
            return
        start = self._find(value)
        self._file.tokens.append((start, self._position))
        self._separated = None

    def _find(self, value: str) -> int:
        start = self._text.find(value, self._position)
        if start != self._position and (start < 0 or self._text[self._position : start].strip(" \t\f\r\n\\")):
            raise Unparsable(f"its syntax is not understood near line {self._file.line_of(self._position)}")
        self._position = start + len(value)
        return start

    def record_syntactic_position(self, cst: Any, **_: Any) -> nullcontext[None]:
        return _NOTHING

    def _ignore(self, *_: Any) -> None:
        pass

    increase_indent = decrease_indent = add_indent_tokens = pop_trailing_newline = _ignore
