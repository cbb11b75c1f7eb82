"""Work that pytest does at each collection, and that changes nothing about which tests run and how."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def _shares_parameters(item: Any) -> bool:
    """True also where this pytest does not say."""
    case = getattr(item, "callspec", None)
    scopes = getattr(case, "_arg2scope", {"": None}) if case else {}
    return any(getattr(scope, "name", "") != "Function" for scope in scopes.values())


def spare_pytest() -> None:
    """For workers that serve mutants. The survey has done without, and so has shown any warning."""
    fixtures: Any = sys.modules["_pytest.fixtures"]
    reorder = getattr(fixtures, "reorder_items", None)
    if reorder:  # It groups tests by the parameters of fixtures that outlast them.
        fixtures.reorder_items = lambda items: (
            reorder(items) if any(map(_shares_parameters, items)) else items
        )
    fixtures.FixtureManager._check_for_wrapped_fixture = lambda *_: None
