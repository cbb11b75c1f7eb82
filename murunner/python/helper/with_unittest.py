"""Running the tests with unittest, where the project's interpreter has no pytest."""

from __future__ import annotations

import copy
import importlib
import os
import sys
import unittest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

    from .session import Session


def run(session: Session) -> None:
    sys.argv[:] = ["python -m unittest"]
    found: dict[str, Any] = {}
    for argument in session.plan["unittests"]:
        path, _, inner = argument.partition("::")
        if session.narrowing.spares(path):
            continue
        try:
            for test in _cases(_load(session.plan["root"], path, inner.replace("::", "."))):
                name, count = test.id(), 1
                while name in found:
                    count += 1
                    name = f"{test.id()} #{count}"
                found[name] = test
        except unittest.SkipTest:
            pass
        except (Exception, SystemExit) as error:
            session.failed(path, error)
    names, tests = list(found), list(found.values())
    unused: dict[int, Any] = {}  # A repeat must not find what the first run kept in its instance.

    def run_some(positions: list[int]) -> None:
        if session.may_repeat and not session.is_repeating:
            unused.update((at, copy.copy(tests[at])) for at in positions)
        chosen = [copy.copy(unused[at]) if session.is_repeating else tests[at] for at in positions]
        result = _Result(session, {id(test): names[at] for test, at in zip(chosen, positions)})
        session.observer.entering()
        _Suite(chosen).run(result)
        session.observer.leaving()
        result.close()

    if session.is_clean:
        session.channel.send("collected", tests=names)
        run_some(list(range(len(tests))))
        session.finished()
    session.collected(names, run_some)


def _load(root: str, path: str, inner: str) -> Any:
    folder, name = os.path.split(os.path.join(root, path[:-3]))
    while folder != root and os.path.exists(os.path.join(folder, "__init__.py")):
        folder, package = os.path.split(folder)
        name = package + "." + name
    if folder not in sys.path:
        sys.path.insert(0, folder)
    module, loader = importlib.import_module(name), unittest.TestLoader()
    return loader.loadTestsFromName(inner, module) if inner else loader.loadTestsFromModule(module)


def _cases(suite: Any) -> Iterator[Any]:
    for test in suite:
        if isinstance(test, unittest.TestSuite):
            yield from _cases(test)
        else:
            yield test


class _Suite(unittest.TestSuite):
    """A test's turn lasts from the set-up of its module and class to their tear-down."""

    def _tearDownPreviousClass(self, test: Any, result: Any) -> None:
        super()._tearDownPreviousClass(test, result)  # type: ignore[misc]
        if test is not None:
            result.turn_to(test)

    def _handleModuleFixture(self, test: Any, result: Any) -> None:
        is_new = type(test).__module__ != getattr(result._previousTestClass, "__module__", None)
        self._share(super()._handleModuleFixture, test, result, is_new, False)  # type: ignore[misc]

    def _handleClassSetUp(self, test: Any, result: Any) -> None:
        is_new = type(test) is not result._previousTestClass
        self._share(super()._handleClassSetUp, test, result, is_new, True)  # type: ignore[misc]

    @staticmethod
    def _share(step: Any, test: Any, result: Any, is_new: bool, of_class: bool) -> None:
        if is_new:
            result.session.observer.sharing()
            step(test, result)
            result.session.observer.shared(None, of_class)
        if of_class and not (result._moduleSetUpFailed or getattr(test, "_classSetupFailed", False)):
            result.error = None
        elif of_class and result.error:
            result.addError(test, result.error)  # What failed for the first test has failed for them all.


class _Result(unittest.TestResult):
    def __init__(self, session: Session, names: dict[int, str]) -> None:
        super().__init__()
        self.session, self._names = session, names
        self._running, self._skipped = "", True
        self.error: Any = None  # Of the set-up of a module or class.

    def turn_to(self, test: Any) -> None:
        self.close()
        self._running, self._skipped = self._names[id(test)], True
        self.session.started(self._running)

    def close(self) -> None:
        if self._running:
            self.session.ended(self._running, self._skipped)

    def startTest(self, test: Any) -> None:
        self._skipped = False

    def addSkip(self, test: Any, reason: str) -> None:
        self._skipped = self._skipped or id(test) in self._names

    def addError(self, test: Any, err: Any) -> None:
        self._skipped = False
        if not isinstance(test, unittest.TestCase):
            self.error = err
        self.session.failed(self._running, err[1])
        self.shouldStop = self.session.is_halted

    addFailure = addError

    def addSubTest(self, test: Any, subtest: Any, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addUnexpectedSuccess(self, test: Any) -> None:
        self.session.failed(self._running, None, "It passed, though it is expected to fail.")
