"""Options that stand in murunner.toml, or under [tool.murunner] in pyproject.toml."""

import tomllib
from collections.abc import Collection, Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, get_args, get_origin, get_type_hints

from murunner.cli.arguments import Located, MutateArguments, RunArguments
from murunner.cli.places import configuration_folders
from murunner.errors import UsageError
from murunner.phrases import did_you_mean

Arguments = TypeVar("Arguments", bound=Located)

# These turn a run into something else, which a file would do unnoticed.
COMMAND_LINE_ONLY = ("list_only", "export")


def configured(arguments: Arguments, given: Collection[str]) -> Arguments:
    """Fill in from the nearest configuration file the fields that were not `given` on the command line."""
    for path in _candidates(configuration_folders(arguments.maven_project)):
        try:
            if (table := _table(path)) is not None:
                values = _values(table, path.parent)
                chosen = {
                    name: values[name] for name in vars(arguments) if name in values and name not in given
                }
                return replace(arguments, **chosen)
        except (tomllib.TOMLDecodeError, UsageError) as error:
            raise UsageError(f"{path}: {error}") from None
        except UnicodeDecodeError:
            raise UsageError(f"{path} is not UTF-8, as TOML must be. Save it as UTF-8.") from None
    return arguments


def _candidates(folders: Iterable[Path]) -> list[Path]:
    paths = (folder / name for folder in folders for name in ("murunner.toml", "pyproject.toml"))
    return [path for path in paths if path.is_file()]


def _table(path: Path) -> dict[str, Any] | None:
    content = path.read_bytes()
    shared = path.name == "pyproject.toml"
    if shared and b"murunner" not in content:
        return None  # Its faults are not ours to report.
    document = tomllib.loads(content.decode("utf-8-sig"))
    tool = document.get("tool")
    if isinstance(tool, dict) and isinstance(table := tool.get("murunner"), dict):
        if not shared and len(document) + len(tool) > 2:
            raise UsageError("some keys are under [tool.murunner] and some are not. Remove that heading.")
        return table
    return None if shared else document


def _values(table: dict[str, Any], folder: Path) -> dict[str, Any]:
    import msgspec

    def relative_path(_type: type, value: object) -> Path:
        if not isinstance(value, str):
            raise TypeError("Expected a path in quotes")
        return folder / Path(value).expanduser()

    types = get_type_hints(RunArguments) | get_type_hints(MutateArguments)
    keys = {name.replace("_", "-"): name for name in types if name not in COMMAND_LINE_ONLY}
    values = {}
    for key, value in table.items():
        if key == "no-cache" and isinstance(value, bool):
            key, value = "cache", not value
        name = keys.get(key.replace("_", "-"))
        if name is None:
            hint = did_you_mean(key.lower(), keys) or f" The keys are: {', '.join(sorted(keys))}."
            raise UsageError(f"unknown key {key!r}.{hint}")
        if name in values:
            raise UsageError(f"{key!r} is set twice, in two spellings. Remove one.")
        # TOML has no null, so the type to meet is the one beside None.
        wanted = next(iter(get_args(types[name])), types[name])
        if isinstance(value, str) and get_origin(wanted) is list:
            value = [value]
        try:
            values[name] = msgspec.convert(value, wanted, dec_hook=relative_path)
        except msgspec.ValidationError as error:
            raise UsageError(f"bad value for {key!r}: {error}.") from None
    return values
