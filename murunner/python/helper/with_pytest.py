"""Running the tests with pytest, of which this is a plugin."""

from __future__ import annotations

import os
import sys

import pytest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, Iterator

    from .session import Session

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
wrapper: Any = pytest.hookimpl(hookwrapper=True, tryfirst=True)


def run(session: Session) -> None:
    sys.argv[:] = [os.path.join(os.path.dirname(pytest.__file__), "__main__.py")]
    arguments = ["-q", "--rootdir", session.plan["root"], *session.plan["tests"]]
    code = pytest.main(arguments, plugins=[Plugin(session)])
    session.channel.send("refused", code=int(code))


def _neutralise(options: Any) -> None:
    for name, value in NEUTRAL.items():
        if hasattr(options, name):
            setattr(options, name, value)


class Plugin:
    def __init__(self, session: Session) -> None:
        self._session = session
        self._error: BaseException | None = None
        self._names: dict[int, str] = {}
        self._running, self._skipped, self._is_collected = "", False, False

    @wrapper
    def pytest_load_initial_conftests(self, early_config: Any) -> Iterator[None]:
        _neutralise(early_config.known_args_namespace)
        outcome: Any = yield
        if outcome.excinfo:
            self._session.failed("", outcome.excinfo[1])

    @wrapper
    def pytest_cmdline_main(self, config: Any) -> Iterator[None]:
        _neutralise(config.option)
        yield

    def pytest_exception_interact(self, call: Any, report: Any) -> None:
        if report.when == "collect":
            self._session.failed(report.nodeid, call.excinfo.value)

    def pytest_internalerror(self, excinfo: Any) -> None:
        self._session.failed(self._running, excinfo.value)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: Any) -> None:
        items = session.items
        counts: dict[str, int] = {}
        for item in items:
            name = item.nodeid.replace(self._session.plan["root"] + os.sep, "")  # A case's id may be a path.
            name = name.encode(errors="backslashreplace").decode()
            counts[name] = count = counts.get(name, 0) + 1
            self._names[id(item)] = name + (" #%d" % count if count > 1 else "")
        names = [self._names[id(item)] for item in items]

        def run_some(positions: list[int]) -> None:
            chosen = [items[position] for position in positions]
            for item, following in zip(chosen, [*chosen[1:], None]):
                item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)

        self._is_collected = True
        if self._session.is_clean:
            self._session.channel.send("collected", tests=names)
        else:
            self._session.collected(names, run_some)

    @wrapper
    def pytest_sessionfinish(self, exitstatus: int) -> Iterator[None]:
        yield
        if self._is_collected and exitstatus in (0, 1, 5):
            self._session.finished()

    @wrapper
    def pytest_runtest_protocol(self, item: Any) -> Iterator[None]:
        self._running, self._skipped = self._names.get(id(item), item.nodeid), False
        self._session.started(self._running)
        outcome: Any = yield
        if outcome.excinfo:
            self._session.failed(self._running, outcome.excinfo[1])
        self._session.ended(self._running, self._skipped)
        self._running = ""

    def _phase(self) -> Iterator[None]:
        self._session.observer.entering()
        yield
        self._session.observer.leaving()

    # Innermost, so that as little of pytest as possible runs under a tracer.
    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_setup(self) -> Iterator[None]:
        yield from self._phase()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_call(self) -> Iterator[None]:
        yield from self._phase()

    @pytest.hookimpl(hookwrapper=True, trylast=True)
    def pytest_runtest_teardown(self) -> Iterator[None]:
        yield from self._phase()

    @wrapper
    def pytest_fixture_setup(self, fixturedef: Any) -> Iterator[None]:
        if fixturedef.scope == "function":
            yield
            return
        self._session.observer.sharing()
        outcome: Any = yield
        self._session.observer.shared(
            None if outcome.excinfo else outcome.get_result(), fixturedef.scope == "class"
        )

    @wrapper
    def pytest_runtest_makereport(self, item: Any, call: Any) -> Iterator[None]:
        if call.excinfo:  # pytest would parse every file of the traceback, for a text that nobody reads.
            item.repr_failure = item._repr_failure_py = lambda *arguments, **named: ""
        yield
        self._error = call.excinfo and call.excinfo.value

    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.failed:
            self._session.failed(self._running, self._error, str(report.longrepr))
        elif report.skipped and not hasattr(report, "wasxfail") and not hasattr(report, "context"):
            self._skipped = True
