"""Making the tests import the scratch copy, and noticing what else they import."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from importlib.machinery import PathFinder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from typing import Any, Callable


def is_installed(path: str) -> bool:
    return any(path.startswith(prefix + os.sep) for prefix in {sys.prefix, sys.base_prefix})


def repoint_path(original: str, root: str) -> None:
    """An editable install names the user's tree, which holds no mutant."""
    for index, entry in enumerate(sys.path):
        real = os.path.realpath(entry)
        if (real + os.sep).startswith(original + os.sep) and os.path.isdir(root + real[len(original) :]):
            sys.path[index] = root + real[len(original) :]


def loaded_files() -> dict[str, str]:
    """By module name. A lazy module is not woken by the question."""
    files = {}
    for name, module in list(sys.modules.items()):
        with contextlib.suppress(AttributeError):
            path = object.__getattribute__(module, "__dict__").get("__file__")
            if isinstance(path, str):
                files[name] = os.path.abspath(path)
    return files


class Redirect:
    """Finds the project's parts of a namespace package, which an installed copy would otherwise hide."""

    def __init__(self, folders: dict[str, str]) -> None:
        self._folders = folders

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        return PathFinder.find_spec(name, [self._folders[name]]) if name in self._folders else None


class Lookout:
    """Calls `arrive` just before a target is imported, and notes the order of all imports."""

    def __init__(self, targets: set[str], arrive: Callable[[], None]) -> None:
        self._targets, self._arrive = targets, arrive
        self._stems = {os.path.basename(path[:-3].replace(os.sep + "__init__", "")) for path in targets}
        self.waiting = True
        self.setting: object = None
        self.later: list[str] | None = None  # What is imported after the arrival, in the same setting.
        self.barred: set[str] = set()

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> None:
        if name in self.barred:
            raise _Barred
        if self.waiting and name.rpartition(".")[2] in self._stems:
            spec = PathFinder.find_spec(name, path)
            if spec and spec.origin and os.path.realpath(spec.origin) in self._targets:
                self._arrive()
        elif self.later is not None and self.setting == setting():
            self.later.append(name)

    def preload(self, names: list[str], barred: list[str]) -> bool:
        """Import libraries ahead of their time. False if one of them turns out to need the project."""
        self.barred = set(barred)
        try:
            for name in names:
                with contextlib.suppress(Exception):
                    importlib.import_module(name)
        except _Barred:
            return False
        finally:
            self.barred = set()
        return True


class _Barred(BaseException):
    pass


def setting() -> object:
    """What a library may read as it is imported."""
    variables = os.environ._data  # type: ignore[attr-defined]
    return {name: value for name, value in variables.items() if not name.startswith(b"PYTEST_")}
