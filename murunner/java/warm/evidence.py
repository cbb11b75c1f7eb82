"""What a warm verdict rests on, in a form that can be checked against a later build."""

from array import array
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import msgspec

from murunner.files import digest
from murunner.java.warm.judge import Court, Ruling
from murunner.model import Mutant, members


@dataclass(frozen=True)
class Evidence:
    project: str = ""  # A digest of all files, where any change at all may matter.
    reached: bytes = b""  # Fingerprints of the code that ran with the mutant in place.
    seeds: bytes = b""  # Fingerprints of the code whose tests were selected.
    tests: str = ""  # A digest of those tests.

    def encoded(self) -> bytes:
        return msgspec.msgpack.encode(self)


class Registrar:
    def __init__(self, court: Court) -> None:
        self._court = court
        self._digests: dict[int, str] = {}

    @cached_property
    def _probes(self) -> dict[int, int]:
        return {fingerprint: probe for probe, fingerprint in enumerate(self._court.image.fingerprints)}

    def _packed(self, probes: Iterable[int]) -> bytes:
        fingerprints = self._court.image.fingerprints
        return array("q", [fingerprints[probe] for probe in probes if probe < len(fingerprints)]).tobytes()

    def shared_digest(self, test_folders: set[str | None]) -> str:
        """Declarations decide what compiles, and tests read what initialisers made without running them."""
        image, coverage = self._court.image, self._court.coverage
        shapes = [
            part
            for f, outlines in image.classes.items()
            if f not in test_folders
            for o in outlines.values()
            for part in o.shape
        ]
        return digest("".join(shapes), self._packed(sorted(coverage.in_initialisers)))

    @cached_property
    def _unit_digests(self) -> list[str]:
        coverage, fingerprints = self._court.coverage, self._court.image.fingerprints
        states = ([*unit.state.items(), *coverage.fixture(unit).state.items()] for unit in coverage.units)
        return [
            digest(unit.key, repr([(fingerprints[field], values) for field, values in state]))
            for unit, state in zip(coverage.units, states, strict=True)
        ]

    def _tests(self, mutant: Mutant, seeds: Iterable[int]) -> tuple[int, str]:
        court = self._court
        reaching = affected = court.coverage.of(*seeds)
        if mutant.id in court.switches:
            reaching, differing = court.selection(mutant)
            affected |= differing
        affected |= court.reading_class_of(mutant)
        if affected not in self._digests:
            units = members(court.coverage.with_predecessors(affected))
            self._digests[affected] = digest("".join(sorted(self._unit_digests[number] for number in units)))
        return reaching, f"{self._digests[affected]} {bool(reaching)}"

    def evidence(self, mutant: Mutant, ruling: Ruling) -> Evidence:
        return Evidence(
            "", self._packed(ruling.reached), self._packed(ruling.seeds), self._tests(mutant, ruling.seeds)[1]
        )

    def covering_if_valid(self, mutant: Mutant, evidence: Evidence) -> int | None:
        seeds = array("q", evidence.seeds)
        if not self._probes.keys() >= {*array("q", evidence.reached), *seeds}:
            return None
        reaching, tests = self._tests(mutant, [self._probes[seed] for seed in seeds])
        return reaching if tests == evidence.tests else None
