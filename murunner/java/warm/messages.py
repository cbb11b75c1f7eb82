"""What a test worker is asked to run, and what it answers."""

from bisect import bisect_left
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from enum import Enum, auto

import msgspec

from murunner.engine.limits import Limit
from murunner.java.warm.effects import MAY_WRITE, Effect


class Loader(Enum):
    NEW = auto()  # Static state starts afresh, as in the build.
    SAME = auto()  # That of the last trial in a new loader, mutant included.
    SHARED = auto()  # Unmutated classes or schemata, kept warm from mutant to mutant.


@dataclass(frozen=True)
class Order:
    # Per test class, the allowance of loop rounds by unit key. An empty mapping surveys the whole class.
    classes: Sequence[tuple[str, Mapping[str, int]]]
    loader: Loader
    limit: Limit | None
    switch: int = -1
    overrides: Mapping[tuple[str, str], bytes] = field(default_factory=dict)
    fail_fast: bool = False
    counted: bool = (
        False  # A unit that passes its allowance is stopped, and not only checked for an endless loop.
    )


class Failure(msgspec.Struct, array_like=True, frozen=True):
    test: str
    is_container: bool
    trace: str


class Segment(msgspec.Struct, array_like=True, gc=False):
    """What one unit did or, with an empty key, what a test class did outside its units."""

    top: str
    key: str
    name: str
    seconds: float
    cpu: float
    rounds: int
    runaway: bool
    changed_files: bool  # Known in a survey only.
    settings_change: int
    hits: list[int]
    state: list[
        tuple[int, int, int]
    ]  # A static field, and its fingerprints before (0: overwritten) and after.
    passed: dict[str, int]
    failures: list[Failure]

    @property
    def effects(self) -> list[int]:
        return self.hits[: bisect_left(self.hits, len(Effect))]

    @property
    def may_write(self) -> bool:
        return not MAY_WRITE.isdisjoint(self.effects)


decode_segments = msgspec.json.Decoder(list[Segment]).decode


@dataclass
class Trial:
    encoded: bytes = b"[]"
    log: str = ""
    timeout: str = ""
    exit_code: int | None = None
    short_of_memory: bool = False  # The machine, not the JVM.
    spoilt_loader: bool = False
    spoilt_jvm: bool = False
    escaped: tuple[str, ...] = ()
    initialisers: dict[int, list[int]] = field(default_factory=dict)
    segments: list[Segment] = field(default_factory=list)  # Decoded on our side, which spares pickling them.
    stopped_after: list[int] = field(default_factory=list)  # The probes hit before a timeout, if known.
    left_threads: bool = False
    left_files: bool = False
