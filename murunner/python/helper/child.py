"""A test's own Python in the survey: run its program as the interpreter would, and tell what ran."""

from __future__ import annotations

import atexit
import builtins
import contextlib
import gc
import marshal
import os
import pkgutil
import runpy
import sys
import types
from importlib.machinery import SourceFileLoader

from .dealings import Dealings
from .imports import is_installed, loaded_files
from .tracing import ByFile, Lines

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable

RUNNERS = ("doctest", "_pytest", "unittest.main")  # These run code that no file of the project names.


def main() -> None:
    _, _, report, *program = sys.argv
    with open(report, "rb") as stream:
        plan = marshal.load(stream)
    known = {*loaded_files().values()}
    run, text = _prepare(program)
    lines, process = Lines(plan["files"], plan["targets"]), os.getpid()
    dealings = Dealings(plan["files"], lines)

    def tell() -> None:
        if os.getpid() != process:
            return
        found = {"is_blind": lines.was_lost() or dealings.had_process(), "lines": lines.take()}
        sys.settrace(None)
        found["is_blind"] = found["is_blind"] or _runs_on(ByFile(plan["files"]))
        loaded = {*loaded_files().values()} - known
        is_ours = program[0] != "-m" or os.path.realpath(sys.argv[0]) in plan["files"]
        is_ours &= all(is_installed(file) or os.path.realpath(file) in plan["files"] for file in loaded)
        is_ours &= sys.modules.keys().isdisjoint(RUNNERS) and not (sys.flags.optimize or sys.warnoptions)
        found["text"] = text.decode(errors="replace") if is_ours else None
        found["read"], found["variables"] = dealings.take_read(), sorted(map(str.__str__, dealings.variables))
        with contextlib.suppress(OSError, ValueError), open(
            report, "r+b"
        ) as stream:  # It is gone once the test is over.
            marshal.dump({"report": found}, stream)

    atexit.register(tell)  # The first to be registered is the last to run.
    run()


def _runs_on(files: ByFile) -> bool:
    """Whether code of the project is left to run as the interpreter takes its objects apart."""
    alive = gc.get_objects()
    ends = [vars(base).get("__del__") for kind in {*map(type, alive)} for base in kind.__mro__]
    codes = [end.__code__ for end in ends if isinstance(end, types.FunctionType)]
    codes += [each.gi_code for each in alive if type(each) is types.GeneratorType and each.gi_frame]
    return any(files[code.co_filename] for code in codes)


def _prepare(program: list[str]) -> tuple[Callable[[], object], bytes]:
    """How to run it, and its text, unless that is a module's."""
    module: Any = types.ModuleType("__main__")
    module.__builtins__, module.__annotations__ = builtins, {}
    sys.modules["__main__"], first = module, program[0]
    run_module = runpy._run_module_as_main  # type: ignore[attr-defined]  # The interpreter calls it too.
    sys.argv[:] = [first, *program[2:]] if first in ("-c", "-m") else program
    if first == "-m":
        _begin_path_with(os.getcwd())
        return lambda: run_module(program[1]), b""
    if first == "-c":
        _begin_path_with("")
        text, name = os.fsencode(program[1]), "<string>"
    else:
        name = os.path.join(os.getcwd(), first) if sys.version_info >= (3, 9) else first
        if pkgutil.get_importer(name):  # A folder or an archive.
            sys.path.insert(0, name)
            return lambda: run_module("__main__", False), b""
        _begin_path_with(os.path.dirname(os.path.realpath(first)))
        module.__file__, module.__cached__, module.__loader__ = name, None, SourceFileLoader("__main__", name)
        with open(first, "rb") as stream:
            text = stream.read()
    return lambda: exec(compile(text, name, "exec", dont_inherit=True), vars(module)), text


def _begin_path_with(folder: str) -> None:
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path.insert(0, folder)
