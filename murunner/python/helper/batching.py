"""Running ordinary pytest tests without the hooks and reports round each, which cost more than most tests do.

A batch runs inside the hooks of its first test, so output, logging and warnings are caught as usual. pytest
itself sets fixtures up and tears them down. The survey runs this way too, and so checks it on every project.
"""

from __future__ import annotations

import inspect
import itertools
import os
import sys
import unittest
import warnings

import pytest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Iterator

    from .session import Session

    # An item, the name of the test, and its arguments if it is bare. The item may then be another case's.
    Case = tuple[Any, str, dict[str, object] | None]

HOOKS = ("protocol", "logstart", "logfinish", "setup", "call", "teardown", "makereport", "logreport")
# These leave alone a test that is no coroutine and has none of their marks.
KNOWN_PLUGINS = {"_pytest", "pytest_cov", "xdist", "anyio", "pytest_asyncio", "pytest_timeout", __package__}
KNOWN_PLUGINS |= {"_hypothesis_pytestplugin", "pytest_subtests"}
MARKS = {"skip", "skipif", "xfail", "filterwarnings", "timeout", "asyncio", "anyio", "hypothesis"}
# All of pytest's other fixtures rely on the hooks.
FIXTURES = {"monkeypatch", "doctest_namespace", "pytestconfig", "tmp_path_factory", "recwarn"}
KINDS = ("Function", "TestCaseFunction", "DoctestItem")
NO_FAILURES = (pytest.skip.Exception, pytest.xfail.Exception, unittest.SkipTest)


def is_possible(config: Any) -> bool:
    if getattr(config, "_env_timeout", None):  # pytest-timeout would give a whole batch the time of one test.
        return False
    return has_only_known(config, ["pyfunc_call", *("runtest_" + name for name in HOOKS)])


def has_only_known(config: Any, hooks: list[str]) -> bool:
    """Whether no other plugin, and no `conftest.py`, has one of these."""
    found = (getattr(config.hook, "pytest_" + name).get_hookimpls() for name in hooks)
    modules = [each.function.__module__ for implementations in found for each in implementations]
    return hasattr(pytest, "version_tuple") and {str(m).partition(".")[0] for m in modules} <= KNOWN_PLUGINS


def _definitions(item: Any) -> dict[str, Any]:
    return {name: found[-1].func for name, found in item._fixtureinfo.name2fixturedefs.items()}


def _is_parameter(function: Any) -> bool:
    return getattr(function, "__name__", "") == "get_direct_param_fixture_func"


def is_ordinary(item: Any) -> bool:
    if type(item).__name__ not in KINDS or not type(item).__module__.startswith("_pytest"):
        return False
    if any(mark.name in MARKS for mark in item.iter_markers()) or not hasattr(item, "_fixtureinfo"):
        return False
    for name, function in _definitions(item).items():
        is_builtin = str(getattr(function, "__module__", "")).startswith("_pytest")
        is_set_up = name.startswith(("_xunit", "_unittest"))
        if is_builtin and not (name in FIXTURES or is_set_up or _is_parameter(function)):
            return False
    return not inspect.iscoroutinefunction(item.obj) and not hasattr(item.obj, "is_hypothesis_test")


def is_bare(item: Any) -> bool:
    """A function that needs no fixture."""
    if type(item).__name__ != "Function" or item.cls:
        return False
    definitions = _definitions(item)
    return all(map(_is_parameter, definitions.values())) and {*definitions} == {*item._fixtureinfo.argnames}


class Batch:
    def __init__(
        self, session: Session, cases: Iterator[Case], following: Any, turn_to: Callable[[str], None]
    ):
        self._session, self._following, self._turn_to = session, following, turn_to
        self._case, self._others = next(cases), cases
        self.first = self._case[0]
        self._name = ""

    def run(self) -> None:
        """In place of pytest's protocol for the first test."""
        first = self.first
        first.runtest = self._run_all
        try:
            first.stash[sys.modules["_pytest.logging"].caplog_records_key] = {}  # As its set-up would have.
            first.ihook.pytest_runtest_call(item=first)
        except BaseException as error:  # Such as a warning, made an error, of an exception in a thread.
            self._session.failed(self._name, error)

    def _run_all(self) -> None:
        streams = sys.stdout, sys.stderr
        del self.first.runtest
        for following in itertools.chain(self._others, [(self._following, "", None)]):
            (item, self._name, _), self._is_skipped = self._case, False
            self._turn_to(self._name)
            os.environ["PYTEST_CURRENT_TEST"] = ascii(self._name)[1:-1] + " (call)"
            with warnings.catch_warnings():
                self._attempt(self._call, item)
                self._attempt(item.session._setupstate.teardown_exact, following[0])
            item.funcargs = item._request = None
            sys.stdout, sys.stderr = streams
            self._session.ended(self._name, self._is_skipped)
            if self._session.is_halted:
                break
            self._case = following

    def _call(self, item: Any) -> None:
        arguments = self._case[2]
        if arguments is None:
            item.session._setupstate.setup(item)
            self._session.observer.acting()
            item.runtest()
            for caught in item.__dict__.get("_excinfo") or ():  # Where pytest keeps those of unittest.
                raise caught.value
        else:
            item.session._setupstate.setup(item.parent)
            result = item.obj(**arguments)
            if result is not None:
                # pytest has its own view of a test that returns something.
                function, item.obj, item.funcargs = item.obj, lambda **_: result, arguments
                try:
                    item.runtest()
                finally:
                    item.obj = function

    def _attempt(self, step: Callable[[Any], object], item: Any) -> None:
        self._session.observer.entering()
        try:
            try:
                step(item)
            finally:
                self._session.observer.leaving()
        except NO_FAILURES as error:
            self._is_skipped = not isinstance(error, pytest.xfail.Exception)
        except BaseException as error:
            self._session.failed(self._name, error)
