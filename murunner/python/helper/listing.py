"""pytest's tests in their order: what each is called, and how it is run."""

from __future__ import annotations

import os
from collections.abc import Sequence

from . import batching

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .tables import Table, Tables


def names_of(items: list[Any], root: str) -> list[str]:
    names = []
    counts: dict[str, int] = {}
    for item in items:
        name = item.nodeid.replace(root + os.sep, "")  # A case's id may be a path.
        name = name.encode(errors="backslashreplace").decode()
        counts[name] = count = counts.get(name, 0) + 1
        names.append(name + f" #{count}" * (count > 1))
    return names


class Listing(Sequence):  # type: ignore[type-arg]
    """Of items. Those of a shortened table are made when they are asked for."""

    def __init__(self, items: list[Any], names: list[str], tables: Tables, may_batch: bool) -> None:
        self._may_batch = may_batch
        self.names: list[str] = []
        self._sources: list[tuple[Any, Table | None, int]] = []  # What pytest has collected, and the row.
        self._made: dict[int, Any] = {}
        self._ways: dict[int, tuple[bool, bool]] = {}
        for item, name in zip(items, names):
            table, cases = tables.cases_of(name)
            self.names += cases
            self._sources += [(item, table, row) for row in range(len(cases))]

    def __len__(self) -> int:
        return len(self.names)

    def __getitem__(self, at: Any) -> Any:
        if isinstance(at, slice):
            return [*self][at]
        item, table, row = self._sources[at]
        if table and at % len(self) not in self._made:
            self._made[at % len(self)] = table.case(item, row, self.names[at])
        return self._made[at % len(self)] if table else item

    def _way(self, item: Any) -> tuple[bool, bool]:
        if id(item) not in self._ways:
            is_ordinary = self._may_batch and batching.is_ordinary(item)
            self._ways[id(item)] = is_ordinary, is_ordinary and batching.is_bare(item)
        return self._ways[id(item)]

    def is_ordinary(self, at: int) -> bool:
        return self._way(self._sources[at][0])[0]

    def case(self, at: int) -> batching.Case:
        item, table, row = self._sources[at]
        if not self._way(item)[1]:
            return self[at], self.names[at], None
        if table:
            return item, self.names[at], table.values(row)
        return item, self.names[at], {name: item.callspec.params[name] for name in item._fixtureinfo.argnames}
