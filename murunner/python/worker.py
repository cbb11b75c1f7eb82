"""Starting the helper in the project's interpreter, and listening to it within time limits."""

import contextlib
import json  # Unlike msgspec, it takes the lone surrogates that a failure may hold.
import os
import select
import signal
import socket
import time
from collections import deque
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cache
from pathlib import Path
from typing import Any

import msgspec
import psutil

from murunner.engine.confinement import Confinement, confined
from murunner.engine.limits import TICK, Limit, Meter, TimedOut
from murunner.engine.processes import Process
from murunner.engine.scratch import Workspace
from murunner.python.project import Project

START = Path(__file__).parent / "helper" / "start.py"
# With these, a run would differ from the next, or could not keep its bytecode.
UNSET = ["PYTHONDONTWRITEBYTECODE", "PYTHONPYCACHEPREFIX", "PYTHONINSPECT", "PYTEST_CURRENT_TEST"]
UNSET += ("PYTEST_XDIST_WORKER", "PYTEST_XDIST_WORKER_COUNT", "PYTEST_XDIST_TESTRUNUID", "PYTEST_VERSION")
PER_USER = ("XDG_CACHE_HOME", "XDG_CONFIG_HOME", "XDG_DATA_HOME", "XDG_STATE_HOME")
MEMORY_SHARE = 0.4  # Of the machine's. A mutant that holds more is on its way to exhausting it.

Message = dict[str, Any]


@dataclass(frozen=True)
class Failure:
    test: str  # Or a file that could not be collected; empty for the run as a whole.
    summary: str
    log: str
    is_assertion: bool = False
    importing: tuple[str, ...] = ()  # The files that were being imported.


@dataclass
class Outcome:
    """What a worker said between one order and the next."""

    root: str = ""  # Of the scratch copy.
    started: list[str] = field(default_factory=list)
    repeats: int = 0  # Further runs of the last of them.
    failures: list[Failure] = field(default_factory=list)
    reports: dict[str, Message] = field(default_factory=dict)  # By test.
    said: dict[str, Message] = field(default_factory=dict)  # The other messages, by kind.
    code: int | None = None  # The exit code, if the process is gone.
    timeout: str = ""
    stalled: bool = False  # Stopped on suspicion, well before the limit.
    exhausted: bool = False
    left_files: bool = False
    cpu: float = 0.0
    wall: float = 0.0
    loading: float = 0.0  # Seconds before the tests could start.
    output: str = ""

    @property
    def crash(self) -> str:
        if self.exhausted:
            return "the tests exhausted the memory"
        if self.code is None or self.timeout or self.stalled or "finished" in self.said:
            return ""
        if self.code < 0:
            return f"the tests crashed: {signal.strsignal(-self.code) or f'signal {-self.code}'}"
        return f"the process of the tests exited with code {self.code}"

    @property
    def was_repeated(self) -> bool:
        """The last test ended alike each time, and left nothing for the next."""
        return "repeated" in self.said and not self.left_files

    def footprint(self, test: str) -> str:
        """Of what it left behind, if that was asked for and can be told."""
        return str(self.reports.get(test, {}).get("footprint", ""))

    @property
    def last(self) -> str:
        return self.started[-1] if self.started else ""


class Line:
    """One socket to a worker. Its forks speak on it in turn, and `forks` are those now alive."""

    def __init__(self) -> None:
        self.ours, self.theirs = socket.socketpair()
        self.forks: list[int] = []
        self._rest = b""
        self._messages = deque[Message]()
        self._poll = select.poll()
        self._poll.register(self.ours, select.POLLIN)

    def send(self, kind: str, **fields: object) -> None:
        with contextlib.suppress(ConnectionError):  # The next read tells.
            self.ours.sendall(json.dumps({"kind": kind, **fields}).encode() + b"\n")

    def receive(self) -> Message | None:
        """None if nothing came for a tick."""
        while not self._messages:
            if not self._poll.poll(1000 * TICK):
                return None
            chunk = b""
            with contextlib.suppress(ConnectionError):
                chunk = self.ours.recv(1 << 18)
            if not chunk:
                raise EOFError
            *lines, self._rest = (self._rest + chunk).split(b"\n")
            for line in filter(None, lines):
                with contextlib.suppress(ValueError):  # Its writer was killed halfway.
                    self._messages.append(json.loads(line))
        return self._messages.popleft()


class Worker:
    def __init__(
        self,
        project: Project,
        workspace: Workspace,
        confinement: Confinement,
        plan: Mapping[str, object],
        launcher: Sequence[str],
    ) -> None:
        self.lines, self._root = (Line(), Line()), str(workspace.root)
        descriptors = [line.theirs.fileno() for line in self.lines]
        command = [project.python.executable, *launcher, str(START), *map(str, descriptors)]
        self._process = Process(
            confined(command, [str(workspace.folder), *confinement.writable]),
            workspace.root,
            environment(project, workspace, confinement),
            descriptors,
        )
        for line in self.lines:
            line.theirs.close()
        packages = {name: str(workspace.root / folder) for name, folder in project.namespaced.items()}
        self.lines[0].send(
            "plan", original=str(project.root), root=str(workspace.root), packages=packages, **plan
        )

    @property
    def output(self) -> str:
        return self._process.output

    def listen(
        self, line: Line, until: str, limit: Limit, patience: Callable[[str], float] | None = None
    ) -> Outcome:
        """Up to a message of the kind `until`, or the end of the process that was to send it.

        A test that takes more seconds than `patience` gives it is stopped as stalled.
        """
        outcome, meter, began = Outcome(self._root), None, time.monotonic()
        ticked, allowed = began, (0.0, 0)
        while True:
            try:
                message = line.receive()
            except EOFError:
                outcome.code = self._process.wait(1 if line is self.lines[0] else 0) or 0
                line.forks.clear()
                break
            if message and _take(message, outcome, line) in (until, "ended"):
                break
            if (now := time.monotonic()) - ticked < TICK:
                continue
            ticked = now
            if not message and (code := self._process.wait(0)) is not None:
                self.close()  # Its forks hold the socket open.
                outcome.code = code
                break
            with contextlib.suppress(psutil.Error):
                process = psutil.Process(line.forks[-1]) if line.forks else self._process.handle
                meter = meter or Meter(process, limit)
                try:
                    meter.read()
                except TimedOut as error:
                    outcome.timeout = str(error)
                outcome.exhausted |= process.memory_info().rss > _most_memory()
                used = meter.cpu + meter.waiting
                if patience and allowed[1] != (turns := len(outcome.started) + outcome.repeats):
                    allowed = used + patience(outcome.last), turns
                outcome.stalled |= bool(allowed[1]) and used >= allowed[0]
                if outcome.timeout or outcome.stalled or outcome.exhausted:
                    _kill(process)
        outcome.wall, outcome.cpu = time.monotonic() - began, meter.cpu if meter else 0.0
        return outcome

    def kill_fork(self, line: Line) -> None:
        with contextlib.suppress(psutil.Error):
            _kill(psutil.Process(line.forks[-1]))

    def close(self) -> None:
        self._process.end()

    def discard(self) -> None:
        self.close()
        for line in self.lines:
            line.ours.close()


def _take(message: Message, outcome: Outcome, line: Line) -> str:
    kind: str = message.pop("kind")
    if kind == "started":
        outcome.started.append(message["test"])
    elif kind == "repeating":
        outcome.repeats += 1
    elif kind == "ran":
        outcome.reports[message["test"]] = message
    elif kind == "failed":
        texts = {key: printable(message[key]) for key in ("summary", "log")}
        outcome.failures.append(msgspec.convert({**message, **texts}, Failure))
    elif kind == "endless":
        outcome.timeout = f"the loop at line {message['line']} never ends"
    elif kind == "forked":
        line.forks.append(message["pid"])
    elif kind == "ended":
        outcome.code, outcome.said[kind] = message["code"], message
        del line.forks[
            line.forks.index(message["pid"]) if message["pid"] in line.forks else len(line.forks) :
        ]
    else:
        outcome.said[kind] = message
    return kind


def printable(text: str) -> str:
    return text.encode(errors="backslashreplace").decode()


@cache
def _most_memory() -> float:
    return MEMORY_SHARE * psutil.virtual_memory().total


def _kill(process: psutil.Process) -> None:
    for each in (*process.children(recursive=True), process):
        with contextlib.suppress(psutil.Error):
            each.kill()


def environment(project: Project, workspace: Workspace, confinement: Confinement) -> dict[str, str]:
    """Processes that the tests start get it too, and so import the scratch copy."""
    variables = {name: value for name, value in os.environ.items() if name not in UNSET}
    roots = [str(workspace.root / root) for root in project.import_roots]
    variables["PYTHONPATH"] = os.pathsep.join(filter(None, [*roots, variables.get("PYTHONPATH")]))
    variables["PATH"] = os.pathsep.join([str(project.interpreter.parent), variables.get("PATH", os.defpath)])
    variables.setdefault("PYTHONHASHSEED", "0")  # Else the order of a set would decide some verdicts.
    variables |= {"TMPDIR": str(workspace.temporary), "PWD": str(workspace.root)}
    if confinement.own_home:
        variables = {name: value for name, value in variables.items() if name not in PER_USER}
        variables |= {"HOME": str(workspace.home), "PYTHONUSERBASE": project.python.user_base}
    return variables
