"""Parts of messages that many modules need."""

from collections.abc import Iterable, Sequence
from difflib import get_close_matches


def some_of(names: Iterable[str], most: int = 5) -> str:
    ordered = sorted(names)
    return ", ".join(ordered[:most]) + f" and {len(ordered) - most} more" * (len(ordered) > most)


def did_you_mean(word: str, known: Iterable[str], cutoff: float = 0.6) -> str:
    """A sentence to append to a message, or nothing."""
    close = get_close_matches(word, list(known), n=1, cutoff=cutoff)
    return f" Did you mean {close[0]}?" if close else ""


def suggestion(wanted: str, units: Sequence[str]) -> str:
    """The end of a sentence, with the class or module that may be meant; or nothing."""
    simple = wanted.rpartition(".")[2].lower()
    near = [name for name in units if name.rpartition(".")[2].lower() == simple]
    near = near or get_close_matches(wanted, units, 1, 0.5)
    return f"; did you mean {near[0]}?" if near else ""


def how_to_install(extra: str) -> str:
    """uv drops the extras that a new installation does not name, so the command names both."""
    command = "uv tool install '.[study,cluster]' --with-executables-from dask"
    return f"It comes with the extra `{extra}`. In your clone of murunner, run `{command}`."
