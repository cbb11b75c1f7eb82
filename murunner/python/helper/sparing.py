"""Work that pytest does again and again, and that changes nothing about which tests run and how."""

from __future__ import annotations

import contextlib
import functools
import os
import pathlib
import sys
import types

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

PLUGINS = ("Plugin", "Manager", "Reporter", "Config", "Session")


def _shares_parameters(item: Any) -> bool:
    """True also where this pytest does not say."""
    case = getattr(item, "callspec", None)
    scopes = getattr(case, "_arg2scope", {"": None}) if case else {}
    return any(getattr(scope, "name", "") != "Function" for scope in scopes.values())


def spare_pytest(files: set[str]) -> None:
    """For workers that serve mutants. The survey has done without, and so has shown any warning.

    `files` are those of the tests.
    """
    fixtures: Any = sys.modules["_pytest.fixtures"]
    reorder = getattr(fixtures, "reorder_items", None)
    if reorder:  # It groups tests by the parameters of fixtures that outlast them.
        fixtures.reorder_items = lambda items: (
            reorder(items) if any(map(_shares_parameters, items)) else items
        )
    fixtures.FixtureManager._check_for_wrapped_fixture = lambda *_: None
    _spare_own_plugins(fixtures)
    _spare_own_signatures(fixtures)
    _read_ahead(files)


def spare_runs(session: Any) -> None:
    """Once the tests are collected, and so all `conftest.py` are known."""
    session.gethookproxy = functools.lru_cache(None)(session.gethookproxy)
    for name in ("setuponly", "setupplan"):  # They wrap every fixture, for options that only print.
        if session.config.pluginmanager.has_plugin(name) and not session.config.getoption("setupshow", False):
            session.config.pluginmanager.unregister(name=name)


def _read_ahead(files: set[str]) -> None:
    """The bytecode of the tests, once for all forks."""
    rewrite: Any = sys.modules["_pytest.assertion.rewrite"]
    read, kept = rewrite._read_pyc, {}

    def facts(source: object) -> object:
        found = os.stat(str(source))
        return str(source), found.st_size, found.st_mtime_ns

    for source in map(pathlib.Path, files):
        with contextlib.suppress(Exception):
            kept[facts(source)] = read(
                source, rewrite.get_cache_dir(source) / (source.stem + rewrite.PYC_TAIL)
            )
    rewrite._read_pyc = lambda source, *others: kept.get(facts(source)) or read(source, *others)


def _spare_own_plugins(fixtures: Any) -> None:
    """pytest searches each of its own plugins for fixtures, and most have none."""

    def is_bare(holder: Any) -> bool:
        parts = getattr(holder, "__mro__", [holder])
        values = (value for part in parts for value in vars(part).values())
        plain = (
            value.__func__ if isinstance(value, (staticmethod, classmethod)) else value for value in values
        )
        return not any(map(fixtures.getfixturemarker, plain))

    modules = [module for name, module in sys.modules.items() if name.startswith("_pytest.")]
    classes = [value for module in modules for value in vars(module).values() if isinstance(value, type)]
    plugins = [each for each in classes if each.__name__.endswith(PLUGINS)]
    bare, parse = (
        {id(each) for each in (*modules, *plugins) if is_bare(each)},
        fixtures.FixtureManager.parsefactories,
    )

    def parse_some(manager: Any, *arguments: Any, **named: Any) -> None:
        holder = arguments[0] if arguments else named.get("holder")
        if id(holder) not in bare and id(type(holder)) not in bare:
            parse(manager, *arguments, **named)

    fixtures.FixtureManager.parsefactories = parse_some


def _spare_own_signatures(fixtures: Any) -> None:
    """For each `request` that a test needs, pytest inspects a new lambda that takes nothing."""
    inspect = fixtures.getfuncargnames

    def names(function: Any, *arguments: Any, **named: Any) -> Any:
        its = type(function) is types.FunctionType and function.__qualname__.startswith("RequestFixtureDef.")
        return () if its and not function.__code__.co_varnames else inspect(function, *arguments, **named)

    fixtures.getfuncargnames = names
