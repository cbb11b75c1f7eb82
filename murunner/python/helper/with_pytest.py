"""Running the tests with pytest, of which this is a plugin."""

from __future__ import annotations

import functools
import os
import sys
import unittest

import pytest

from . import batching
from .listing import Listing, names_of
from .sparing import spare_pytest, spare_runs
from .tables import Tables
from .tracing import untraced

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Callable, Generator

    from .narrowing import Narrowing
    from .session import Session

    Wrapping = Generator[None, Any, None]

# Options of pytest and its plugins that would choose, order or spread the tests, or judge by something else.
NEUTRAL = {
    "no_cov": True,
    "cov_source": [],
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "looponfail": False,
    "maxfail": 0,
    "lf": False,
    "failedfirst": False,
    "newfirst": False,
    "stepwise": False,
    "usepdb": False,
    "testmon": False,
    "randomly_reorganize": False,
    "randomly_seed": 0,
    "random_order_enabled": False,
    "random_order_bucket": "none",
    "continue_on_collection_errors": True,
    "tbstyle": "no",
    "xmlpath": None,
}
BATCH = 100
wrapper = pytest.hookimpl(hookwrapper=True, tryfirst=True)


def run(session: Session) -> None:
    sys.argv[:] = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py")]
    arguments = ["-q", "--rootdir", ".", *session.plan["tests"]]
    if session.plan["mode"] == "serve":
        spare_pytest(
            {os.path.join(session.plan["root"], name.partition("::")[0]) for name in session.plan["names"]}
        )
    elif session.plan["mode"] == "survey":
        rewrite: Any = sys.modules["_pytest.assertion.rewrite"]
        rewrite.rewrite_asserts = untraced()(rewrite.rewrite_asserts)
    plugin = Plugin(session)
    ignoring = [_Ignoring(session)] * hasattr(pytest, "version_tuple")  # Before 7, its hook has other words.
    code = pytest.main(arguments, plugins=[plugin, _Batches(plugin), *ignoring])
    session.channel.send("refused", code=int(code))


def _neutralise(options: Any) -> None:
    for name, value in NEUTRAL.items():
        if hasattr(options, name):
            setattr(options, name, value)


def _is_plain_folder(collector: Any) -> bool:
    """Not one in which pytest must find one of its arguments."""
    is_folder = isinstance(collector, getattr(pytest, "Directory", ()))
    return is_folder and not any(collector.path in path.parents for path in collector.session._initialpaths)


def _only_import(file: Any) -> list[Any]:
    if isinstance(file, pytest.Module):
        _ = file.obj
    return []


def _some_methods(collect: Callable[[], Any], narrowing: Narrowing, place: str) -> list[Any]:
    """pytest has no hook for the methods of a `TestCase`."""
    loader: Any = unittest.TestLoader
    every = loader.getTestCaseNames
    loader.getTestCaseNames = lambda *both: [n for n in every(*both) if not narrowing.omits(f"{place}::{n}")]
    try:
        return list(collect())
    finally:
        loader.getTestCaseNames = every


def _renew(item: Any) -> None:
    """Make a test that has run as it was before, with none of its fixtures set up."""
    item.session._setupstate.teardown_exact(None)
    for kept in ("_excinfo", *(("_obj", "_instance") if getattr(item, "cls", None) else ())):
        item.__dict__.pop(kept, None)
    item._initrequest()


class Plugin:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._error: BaseException | None = None
        self.batch: batching.Batch | None = None
        self._names: dict[int, str] = {}
        self._tables = Tables(session.plan["tables"], session.plan["names"])
        self._running, self._skipped, self._is_collected = "", False, False

    @wrapper
    def pytest_load_initial_conftests(self, early_config: Any) -> Wrapping:
        _neutralise(early_config.known_args_namespace)
        outcome = yield
        if outcome.excinfo:
            self._session.failed("", outcome.excinfo[1])

    @wrapper
    def pytest_cmdline_main(self, config: Any) -> Wrapping:
        _neutralise(config.option)
        yield

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            self._session.failed(report.nodeid, call.excinfo.value)

    def pytest_collectstart(self, collector: Any) -> None:
        self._session.importing(True)
        narrowing, place = self._session.narrowing, collector.nodeid
        is_file = isinstance(collector, pytest.File) and not isinstance(collector, pytest.Package)
        if (is_file or _is_plain_folder(collector)) and narrowing.spares(place):
            collector.collect = list
        elif is_file and narrowing.omits(place):
            collector.collect = functools.partial(_only_import, collector)
        elif narrowing.is_aimed and type(collector).__name__ == "UnitTestCase":
            collector.collect = functools.partial(_some_methods, collector.collect, narrowing, place)

    @wrapper
    def pytest_generate_tests(self, metafunc: Any) -> Wrapping:
        if self._session.plan["mode"] == "survey":
            self._tables.note(metafunc)
        is_short = self._session.is_mutated and self._tables.shorten(metafunc)
        yield
        narrowing, place = self._session.narrowing, metafunc.definition.nodeid
        if narrowing.is_aimed and not is_short:
            kept = [case for case in metafunc._calls if not narrowing.omits(f"{place}[{case.id}]")]
            metafunc._calls = kept or metafunc._calls

    @pytest.hookimpl(tryfirst=True)
    def pytest_pycollect_makeitem(self, collector: Any, name: str) -> list[Any] | None:
        self._session.importing(False)
        return [] if self._session.narrowing.omits(f"{collector.nodeid}::{name}") else None

    def pytest_internalerror(self, excinfo: Any) -> None:
        self._session.failed(self._running, excinfo.value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        plan, items = self._session.plan, session.items
        names = names_of(items, plan["root"])
        self._names = dict(zip(map(id, items), names))
        if plan["mode"] == "survey" and plan["batches"]:
            self._session.channel.send("tables", digests=self._tables.checked(session.config, items, names))
        listing = Listing(
            items, names, self._tables, plan["batches"] and batching.is_possible(session.config)
        )
        if plan["mode"] == "serve":
            spare_runs(session)
        if len(listing) > len(items):
            session.items, session.testscollected = listing, len(listing)
        for position in range(len(listing)) if not self._session.is_mutated else ():
            listing.is_ordinary(position)  # Once, rather than in each fork.

        def run_some(positions: list[int]) -> None:
            if self._session.is_repeating:
                _renew(listing[positions[0]])
            start = 0
            while start < len(positions) and not self._session.is_halted:
                end, is_batch = start + 1, listing.is_ordinary(positions[start])
                while (
                    is_batch
                    and end < min(len(positions), start + BATCH)
                    and listing.is_ordinary(positions[end])
                ):
                    end += 1
                following = listing.case(positions[end])[0] if end < len(positions) else None
                cases = map(listing.case, positions[start:end])
                self.batch = (
                    batching.Batch(self._session, cases, following, self._turn_to) if is_batch else None
                )
                item = self.batch.first if self.batch else listing[positions[start]]
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
                start = end

        self._is_collected = True
        if self._session.is_clean:
            self._session.channel.send("collected", tests=names)
        else:
            self._session.collected(listing.names, run_some)

    @wrapper
    def pytest_sessionfinish(self, exitstatus: int) -> Wrapping:
        yield
        if self._is_collected and exitstatus in (0, 1, 5):
            self._session.finished()

    def _turn_to(self, name: str) -> None:
        self._running, self._skipped = name, False
        self._session.started(name)

    @wrapper
    def pytest_runtest_protocol(self, item: Any) -> Wrapping:
        if self.batch:
            yield
            return
        self._turn_to(self._names.get(id(item), item.nodeid))
        outcome = yield
        if outcome.excinfo:
            self._session.failed(self._running, outcome.excinfo[1])
        self._session.ended(self._running, self._skipped)
        self._running = ""

    def _phase(self) -> Wrapping:
        if self.batch:
            yield
            return
        self._session.observer.entering()
        yield
        self._session.observer.leaving()

    # Innermost, so that as little of pytest as possible runs under a tracer.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> Wrapping:
        yield from self._phase()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Wrapping:
        self._session.observer.acting()
        yield from self._phase()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_teardown(self) -> Wrapping:
        yield from self._phase()

    @wrapper
    def pytest_fixture_setup(self, fixturedef: Any) -> Wrapping:
        if fixturedef.scope == "function":
            self._session.observer.acting()
            yield
            return
        self._session.observer.sharing()
        fixturedef.addfinalizer(self._session.observer.dismantled)  # They run from the last to the first.
        outcome = yield
        fixturedef.addfinalizer(self._session.observer.dismantling)
        self._session.observer.shared(
            None if outcome.excinfo else outcome.get_result(), fixturedef.scope == "class"
        )

    @wrapper
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Wrapping:
        if call.excinfo:  # pytest would parse every file of the traceback, for a text that nobody reads.
            item.repr_failure = item._repr_failure_py = lambda *arguments, **named: ""
        yield
        self._error = call.excinfo and call.excinfo.value

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self._session.failed(self._running, self._error, str(report.longrepr))
        elif report.skipped and not hasattr(report, "wasxfail") and not hasattr(report, "context"):
            self._skipped = True


class _Ignoring:
    def __init__(self, session: Session) -> None:
        self._narrowing, self._start = session.narrowing, len(session.plan["root"]) + 1

    @pytest.hookimpl(tryfirst=True)
    def pytest_ignore_collect(self, collection_path: Any) -> bool | None:
        path = str(collection_path)
        is_data = self._narrowing.is_aimed and not path.endswith(".py") and os.path.isfile(path)
        return (is_data and self._narrowing.ignores(path[self._start :])) or None


class _Batches:
    def __init__(self, plugin: Plugin) -> None:
        self._plugin = plugin

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtest_protocol(self) -> bool | None:
        if not self._plugin.batch:
            return None
        self._plugin.batch.run()
        return True
