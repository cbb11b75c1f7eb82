"""After a new import, making the cases of a parametrised test only as they come to be run.

A *table* is a test with one plain `parametrize` mark. If a mutant leaves its rows as they were, the names of
its cases are those of the survey, so pytest need collect only the first. The survey checks, for each table,
that the cases which we would make are those that pytest has made.
"""

from __future__ import annotations

import contextlib
import dataclasses
import hashlib
import itertools
from collections import Counter

from .batching import has_only_known

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LEAST_ROWS = 3
ATOMS = {str, bytes, int, float, bool, type(None)}
CONTAINERS = {tuple, list, dict, set, frozenset}  # A case is named by the position of these.
HOOKS = ["generate_tests", "make_parametrize_id", "pycollect_makeitem", "itemcollected", "collectreport"]
HOOKS += ["make_collect_report", "collection", "collection_modifyitems", "collection_finish", "runtestloop"]


class Table:
    def __init__(self, metafunc: Any) -> None:
        """Raises an Exception for a test that is none."""
        (mark,) = metafunc.definition.iter_markers("parametrize")
        names, rows = mark.args
        is_hooked = any(hasattr(each, "pytest_generate_tests") for each in (metafunc.module, metafunc.cls))
        if mark.kwargs or is_hooked or type(rows) not in (list, tuple) or len(rows) < LEAST_ROWS:
            raise TypeError
        self._columns = names.replace(",", " ").split() if isinstance(names, str) else [*names]
        is_single = isinstance(names, str) and len(self._columns) == 1
        if not is_single and not {*map(type, rows)} <= {tuple, list}:
            raise TypeError
        self.rows = [(row,) for row in rows] if is_single else [*map(tuple, rows)]
        cells = [*itertools.chain.from_iterable(self.rows)]
        if not {*map(type, cells)} <= ATOMS | CONTAINERS:
            raise TypeError
        shape = names, [*map(len, self.rows)], [cell if type(cell) in ATOMS else () for cell in cells]
        self.digest = hashlib.sha256(ascii(shape).encode()).hexdigest()

    def values(self, index: int) -> dict[str, object]:
        return dict(zip(self._columns, self.rows[index]))

    def case(self, first: Any, index: int, name: str) -> Any:
        """As pytest's collector makes it. `first` is any case of this table."""
        label = name.partition("[")[2][:-1]
        values, indices = self.values(index), dict.fromkeys(self._columns, index)
        return type(first).from_parent(
            first.parent,
            name=f"{first.originalname}[{label}]",
            callspec=dataclasses.replace(first.callspec, params=values, indices=indices, _idlist=[label]),
            fixtureinfo=first._fixtureinfo,
            keywords={label: True},
            originalname=first.originalname,
        )

    def makes(self, items: list[Any], names: list[str]) -> bool:
        with contextlib.suppress(Exception):
            made = (_facts(self.case(items[0], index, name)) for index, name in enumerate(names))
            is_named = names == [item.nodeid for item in items]
            return is_named and len(items) == len(self.rows) and [*made] == [*map(_facts, items)]
        return False


def _facts(item: Any) -> object:
    values = {name: id(value) for name, value in item.callspec.params.items()}
    return type(item), item.nodeid, values, item.callspec.indices, [*map(id, item.own_markers)], {*vars(item)}


def _holder(name: str) -> str:
    return name.partition("[")[0]


class Tables:
    def __init__(self, digests: dict[str, str], names: list[str]) -> None:
        """Both are the survey's."""
        self._digests = digests
        self._met: dict[str, Table] = {}
        self._cases = {holder: [*cases] for holder, cases in itertools.groupby(names, _holder)}

    def note(self, metafunc: Any) -> None:
        with contextlib.suppress(Exception):
            self._met[metafunc.definition.nodeid] = Table(metafunc)

    def shorten(self, metafunc: Any) -> bool:
        """Have pytest collect only the first case, if that will do."""
        holder, parametrize = metafunc.definition.nodeid, metafunc.parametrize
        if holder in self._digests:
            self.note(metafunc)
        if holder in self._met and self._met[holder].digest == self._digests[holder]:
            metafunc.parametrize = lambda names, rows, **named: parametrize(names, rows[:1], **named)
            return True
        self._met.pop(holder, None)
        return False

    def checked(self, config: Any, items: list[Any], names: list[str]) -> dict[str, str]:
        """The digests of the tables that were noted, and whose cases we can make."""
        counts, found, start = Counter(map(_holder, names)), {}, 0
        # pytest must find each case that is named on its command line.
        is_free = has_only_known(config, HOOKS) and not any("[" in str(word) for word in config.args)
        for holder, run in itertools.groupby(names if is_free else (), _holder):
            cases, table = [*run], self._met.get(holder)
            if (
                table
                and len(cases) == counts[holder]
                and table.makes(items[start : start + len(cases)], cases)
            ):
                found[holder] = table.digest
            start += len(cases)
        return found

    def cases_of(self, name: str) -> tuple[Table | None, list[str]]:
        """All that a collected test stands for."""
        table = self._met.get(_holder(name)) if self._digests else None
        return table, self._cases[_holder(name)] if table else [name]
