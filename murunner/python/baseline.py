"""What the unmutated tests do: whether they pass, how much freedom they need, and whether forks can serve."""

import math
import os
import re
from pathlib import Path

import msgspec

from murunner.engine import company
from murunner.engine.baseline import no_tests, red_tests
from murunner.engine.confinement import Confinement, least_confinement
from murunner.engine.limits import Limit
from murunner.engine.shelf import Entry
from murunner.errors import BaselineError, UsageError
from murunner.files import digest, own_digest
from murunner.phrases import some_of
from murunner.python.cold import clean_run
from murunner.python.grounds import Grounds
from murunner.python.surroundings import Surroundings, surroundings_of
from murunner.python.survey import Survey, take_survey
from murunner.python.worker import Outcome

UNLIMITED = Limit(math.inf, math.inf)
# A native library may hang in a fork. After so long a silence, a clean run shows whether that is the cause.
FIRST_PATIENCE = Limit(math.inf, 20.0)
DENIED = re.compile(r"Permission denied: '(/[^'\n]*)'")


class Baseline(msgspec.Struct, frozen=True):
    tests: list[str]  # Those that ran, in order.
    failing: dict[str, str]  # With the cause.
    flaky: list[str]
    cpu: float
    wall: float
    loading: float
    confinement: Confinement
    surroundings: Surroundings
    survey: Survey | None
    unfit: str  # Why there is no survey.
    isolates: bool  # A test starts a Python that finds the installed project, and never our copy.
    unused: list[str]  # The targets that no test imports.

    def limits(self, chosen: float | None) -> tuple[Limit, Limit]:
        """For importing the tests, and for running them all."""
        return Limit.after(self.loading, self.loading, None), Limit.after(self.cpu, self.wall, chosen)


def _entry(grounds: Grounds, warm: bool) -> Entry[Baseline]:
    project = grounds.project
    setting = (project.snapshot.files, project.python, grounds.tests, grounds.targets, warm)
    return Entry("python-baselines", digest(own_digest("python"), repr(setting)), Baseline)


def quick_baseline(grounds: Grounds, use_cache: bool) -> Baseline | None:
    """One try, while other tests may be running. Only success counts, since a failure may be their doing."""
    entry = _entry(grounds, True)
    stored = entry.read() if use_cache else None
    if stored and stored.surroundings.are_unchanged():
        return None
    if baseline := _Measurement(grounds, False).first_try()[0]:
        entry.write(baseline)
    return baseline


def load_baseline(grounds: Grounds, warm: bool, use_cache: bool, skip_failing: bool) -> Baseline:
    entry = _entry(grounds, warm)
    stored = entry.read() if use_cache else None
    if stored and stored.surroundings.are_unchanged() and (skip_failing or not stored.failing):
        return stored
    company.wait_until_alone()
    baseline = _Measurement(grounds, skip_failing).take(warm)
    entry.write(baseline)
    return baseline


def _failures(outcome: Outcome) -> dict[str, str]:
    return {failure.test: failure.summary for failure in reversed(outcome.failures)}


class _Measurement:
    def __init__(self, grounds: Grounds, skip_failing: bool) -> None:
        self._grounds, self._skip_failing = grounds, skip_failing
        self._failing: dict[str, str] = {}
        self._flaky: set[str] = set()

    def first_try(self) -> tuple[Baseline | None, Outcome]:
        survey, outcome = take_survey(self._grounds, Confinement(), FIRST_PATIENCE, True, True)
        is_green = survey and not outcome.failures
        return self._baseline(outcome, Confinement(), survey) if is_green else None, outcome

    def take(self, warm: bool) -> Baseline:
        baseline, first = self.first_try() if warm else (None, Outcome())
        if baseline:
            return baseline
        confinement, clean = self._settle()
        if not warm:
            return self._baseline(clean, confinement, None)
        limit = Limit(math.inf, Limit.after(clean.cpu, clean.wall + clean.loading, None).waiting)
        second = first
        for batches, follows in ((True, True), (True, False), (False, False)):
            has_followed = any(report["children"] for report in second.reports.values())
            if batches and not follows and not has_followed:
                continue
            survey, second = take_survey(self._grounds, confinement, limit, batches, follows)
            if survey and follows and confinement == Confinement():
                self._flaky |= (_failures(first).keys() - _failures(second).keys()) - self._failing.keys()
            odd = _failures(second).keys() - self._failing.keys() - self._flaky
            if survey and not odd:
                return self._baseline(second, confinement, survey)
            if not survey:
                break
        unfit = second.said.get("unfit", {}).get("reason")
        unfit = (
            unfit or f"these pass in a clean run but not in a traced fork: {some_of(odd or [second.last])}"
        )
        return self._baseline(clean, confinement, None, unfit)

    def _settle(self) -> tuple[Confinement, Outcome]:
        """The tightest confinement in which no more tests fail than in none."""
        runs: dict[Confinement, Outcome] = {}

        def run(confinement: Confinement) -> Outcome:
            return clean_run(self._grounds, confinement, (UNLIMITED, UNLIMITED), {})

        def attempt(confinement: Confinement) -> str | None:
            if confinement not in runs:
                runs[confinement] = outcome = run(confinement)
                if len(runs) == 1 and outcome.failures and "finished" in outcome.said:
                    self._flaky |= _failures(outcome).keys() ^ _failures(run(confinement)).keys()
            outcome = runs[confinement]
            failures = [
                f for f in outcome.failures if f.test not in self._failing and f.test not in self._flaky
            ]
            if not failures and "finished" in outcome.said:
                return None
            denied = DENIED.findall("\n".join(failure.log for failure in failures))
            return "\n".join(f"{path} (Permission denied)" for path in denied)

        if not (confinement := least_confinement(attempt)):
            free = [*runs.values()][-1]
            self._check_finished(free)
            self._failing = {test: why for test, why in _failures(free).items() if test not in self._flaky}
            if not self._skip_failing:
                raise BaselineError(self._red())
            confinement = least_confinement(attempt)
        assert confinement
        return confinement, runs[confinement]

    def _check_finished(self, outcome: Outcome) -> None:
        if "finished" in outcome.said and "" not in _failures(outcome):
            return
        said = "\n".join(failure.log for failure in outcome.failures[-1:]) or outcome.output[-3000:]
        said = said.replace(f"{outcome.root}/", "").strip()
        if "refused" in outcome.said and not outcome.failures:
            if self._grounds.tests and (names := ", ".join(re.findall(r"not found: (.*)", said))):
                raise UsageError(f"pytest does not find the tests {names}. Check their names.")
            raise BaselineError(f"pytest does not start. {self._advice()}\n{said}")
        where = f"In {outcome.last}, {outcome.crash}" if outcome.last else "The tests cannot be imported"
        remedy = "Fix that test, or name the others." if outcome.last else self._advice()
        raise BaselineError(f"{where}, without any mutant. {remedy}\n{said}")

    def _advice(self) -> str:
        python = self._grounds.project.interpreter
        return f"Install what the tests need into {python}, or name another interpreter with --python."

    def _red(self) -> str:
        signs = ("ModuleNotFoundError", "ImportError", "SyntaxError")
        lacking = any(cause.startswith(signs) for cause in self._failing.values())
        return "\n".join([red_tests(self._failing), *[self._advice()] * lacking])

    def _baseline(
        self, outcome: Outcome, confinement: Confinement, survey: Survey | None, unfit: str = ""
    ) -> Baseline:
        skipped = {name for name, report in outcome.reports.items() if report["skipped"]}
        tests = [name for name in outcome.started if name not in skipped and name not in self._failing]
        if not tests:
            remedy = f"Check that `{self._grounds.project.interpreter} -m pytest` runs some, or name them."
            if "pytest" not in outcome.said["finished"]["modules"]:
                remedy = (
                    f"{self._grounds.project.interpreter} has no pytest, so only unittest was asked. Install "
                    "it, or name another interpreter with --python (on a cluster, MURUNNER_PYTHON)."
                )
            raise no_tests(bool(self._failing or skipped), remedy)
        unused = [path for path in self._check_imports(outcome) if not (survey and path in survey.outlines)]
        cpu = sum(test.cpu for test in survey.tests) if survey else outcome.cpu
        around = surroundings_of(outcome.said["finished"], outcome.root)
        flaky = sorted(self._flaky)
        return Baseline(
            tests,
            self._failing,
            flaky,
            cpu,
            outcome.wall,
            outcome.loading,
            confinement,
            around,
            survey,
            unfit,
            outcome.said["finished"]["isolates"],
            unused,
        )

    def _check_imports(self, outcome: Outcome) -> list[str]:
        """Proves that the tests import the scratch copy, and so the mutants. Gives the unused targets."""
        project, loaded = self._grounds.project, dict(outcome.said["finished"]["modules"])
        loaded.pop("__main__", None)  # That is our worker.
        files = {os.path.realpath(file) for file in loaded.values() if file.endswith(".py")}
        for path in self._grounds.targets:
            other = loaded.get(project.modules.get(path), f"{outcome.root}/")
            is_hidden = f"{outcome.root}/{path}" not in files and not other.startswith(f"{outcome.root}/")
            is_library = Path(other).parent == Path(outcome.said["finished"]["standard"])
            if (is_hidden and not is_library) or str(project.root / path) in files:
                raise UsageError(
                    f"The tests import {other if is_hidden else project.root / path}, and not our copy of "
                    f"{path}, so they would see no mutant. Remove what puts that folder first on sys.path."
                )
        return [path for path in self._grounds.targets if f"{outcome.root}/{path}" not in files]
