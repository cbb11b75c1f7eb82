"""A real Dask scheduler and its workers, on loopback. Each worker is a machine with folders of its own."""

import contextlib
import json
import os
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import psutil

from tests.end_to_end.harness import wait_until

DASK = Path(sys.executable).with_name("dask")
# Even with no dashboard, Dask serves its metrics on that address.
LOOPBACK = ("--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0")


@dataclass(frozen=True)
class Worker:
    process: psutil.Popen
    folder: Path
    log: Path

    def wait_until_registered(self):
        wait_until(lambda: "Registered to" in self.log.read_text(), "the worker had registered", 120)

    def others(self):
        """The processes of its machine that are no Dask workers."""
        found = []
        for process in psutil.process_iter():
            with contextlib.suppress(psutil.Error):
                here = Path(process.environ().get("TMPDIR", "")).is_relative_to(self.folder)
                if here and str(DASK) not in process.cmdline():
                    found.append(process)
        return found

    def scratch(self):
        return list((self.folder / "tmp").glob("murunner-*"))

    def assert_is_left_clean(self):
        wait_until(lambda: not self.others(), "every process of the run had ended", 30)
        wait_until(lambda: not self.scratch(), "the scratch copies had gone", 30)


class Cluster:
    def __init__(self, folder, *options, **environment):
        self._folder, self._started = folder, []
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("PYTEST_")}
        self._environment = inherited | environment
        self.file = folder / "scheduler.json"
        self.scheduler, _ = self._start(
            "scheduler", [DASK, "scheduler", "--port", "0", "--scheduler-file", self.file, *options]
        )

    @property
    def address(self):
        def written():
            return self.file.exists() and self.file.read_text().endswith("}")

        wait_until(written, "the scheduler listened", 120)
        return json.loads(self.file.read_text())["address"]

    def _start(self, name, command, **environment):
        (self._folder / name / "tmp").mkdir(parents=True, exist_ok=True)
        own = {"TMPDIR": self._folder / name / "tmp", "MURUNNER_CACHE": self._folder / name / "cache"}
        log = self._folder / name / f"{len(self._started)}.log"
        with log.open("w") as output:
            process = psutil.Popen(
                [*map(str, command), *LOOPBACK],
                cwd=self._folder / name,
                env=self._environment | {key: str(value) for key, value in (own | environment).items()},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.STDOUT,
            )
        self._started.append(process)
        return process, log

    def worker(self, machine, threads=1, prefix=(), **environment):
        """Returns before it has registered."""
        command = [*prefix, DASK, "worker", self.address, "--no-nanny", "--nthreads", threads]
        process, log = self._start(machine, command, **environment)
        return Worker(process, self._folder / machine, log)

    def workers(self, *machines, **options):
        workers = [self.worker(machine, **options) for machine in machines]
        for worker in workers:
            worker.wait_until_registered()
        return workers

    def close(self):
        for process in reversed(self._started):
            with contextlib.suppress(psutil.NoSuchProcess):
                process.kill()
            process.wait()
