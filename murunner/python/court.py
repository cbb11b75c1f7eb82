"""What the judges of one run share."""

import math
import threading
from dataclasses import dataclass, field
from functools import cached_property

from murunner.engine.options import RunOptions
from murunner.python.baseline import Baseline
from murunner.python.bench import Bench, Unfit
from murunner.python.chance import Chance
from murunner.python.coverage import Coverage, Ranking
from murunner.python.evidence import Registrar
from murunner.python.grounds import Grounds
from murunner.python.mentions import Mentions


@dataclass(frozen=True)
class Control:
    """One test, alone and with no mutant."""

    passes: bool
    is_alike: bool  # It also runs the same lines of the targets as after all earlier tests.
    is_independent: bool  # Its whole course is the same, or a run in order has borne out a kill by it.
    seconds: float


@dataclass
class Court:
    grounds: Grounds
    baseline: Baseline
    options: RunOptions
    coverage: Coverage
    ranking: Ranking
    registrar: Registrar
    chance: Chance
    are_generated: bool
    preloads: bool = True
    is_controlled: bool = False
    controlling: threading.Lock = field(default_factory=threading.Lock)
    quickest_trial: float = math.inf  # Seconds, which are mostly those of a fork.
    unfit: str = ""  # Why no bench starts.
    controls: dict[str, Control] = field(default_factory=dict)
    # What a test has left both when it passed and when it failed. That cannot carry a sample into a repeat.
    harmless: set[str] = field(default_factory=set)
    footprints: dict[str, str] = field(default_factory=dict)  # Of the first writer, alone and with no mutant.
    # By test, the writers before it, if it is known to go after those alone as in a clean run. Else None.
    leads: dict[str, list[str] | None] = field(default_factory=dict)
    # Runs that begin with these tests make too many calls to note them.
    untraceable: set[tuple[str, ...]] = field(default_factory=set)
    lone_controls: dict[str, Control] = field(default_factory=dict)  # With no other file of tests imported.

    @cached_property
    def mentions(self) -> Mentions:
        return Mentions(self.grounds.project, self.coverage)

    @cached_property
    def sampling(self) -> frozenset[str]:
        """The tests that may fail by chance."""
        return frozenset(
            test.name
            for test in self.coverage.tests
            if self.chance.touches(test.name, test.lines)
            or (test.children and self.chance.touches(test.name, test.children.lines))
        )

    def bench(self) -> Bench:
        survey, preloads = self.coverage.survey, self.preloads
        if self.unfit:
            raise Unfit(self.unfit)
        bench = Bench(
            self.grounds,
            self.baseline.confinement,
            self.baseline.limits(None)[0],
            "serve",
            names=[test.name for test in survey.tests],
            batches=survey.batches,
            quiet=survey.is_quiet,
            tables=survey.tables,
            early=survey.is_late,
            preload=survey.libraries * preloads,
            patterns=survey.patterns,
        )
        try:
            if {*bench.start().said["collected"]["tests"]} != self.coverage.positions.keys():
                raise Unfit("the tests have other names each time that they are collected")
        except Unfit as reason:
            bench.close()
            self.unfit = "" if preloads else str(reason)
            self.preloads = False
            return self.bench()
        except BaseException:
            bench.close()
            raise
        return bench
