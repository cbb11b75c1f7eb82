"""What making mutants needs in any language: choosing operators, placing edits, and naming the result."""

import codecs
from collections.abc import Callable, Collection, Container, Iterable, Mapping
from difflib import get_close_matches
from hashlib import blake2b
from itertools import takewhile
from operator import eq

from murunner.errors import UsageError


class OperatorNames:
    """All that a user may call the operators of one language."""

    def __init__(
        self, language: str, spellings: Mapping[str, Iterable[str]], groups: Mapping[str, Collection[str]]
    ) -> None:
        """`spellings` has the other names of each id, and `groups` the ids in each group."""
        self._language, self._ids, self._groups = language, list(spellings), list(groups)
        own = {name: {id_} for id_, others in spellings.items() for name in (id_, *others)}
        self._meanings = {**own, **groups}
        self._by_key = {_key(name): name for name in self._meanings}

    def ids(self, given: Iterable[str], but: str = "") -> set[str]:
        """Names come in any case, with hyphens or underscores, and may be joined by commas."""
        names = [self._known(part.strip()) for joined in given for part in joined.split(",") if part.strip()]
        if not names:
            raise UsageError(f"No operator is named. Give operators or one of the groups {self._listed}.")
        return {id_ for name in names if name != but for id_ in self._meanings[name]}

    @property
    def _listed(self) -> str:
        return ", ".join(self._groups)

    def _known(self, name: str) -> str:
        if _key(name) in self._by_key:
            return self._by_key[_key(name)]
        hint = f"The operators are {', '.join(self._ids)}."
        for near in get_close_matches(_key(name), self._by_key, n=1):
            hint = f"Did you mean {self._by_key[near]}?"
        raise UsageError(
            f"There is no {self._language} operator or group {name!r}. {hint} The groups are {self._listed}."
        )


def _key(name: str) -> str:
    return name.lower().replace("_", "-")


def unused_id(path: str, operator: str, identity: str, taken: Container[str]) -> str:
    """The same as long as `identity` is. Users keep these ids, so the formula never changes."""
    name = ""
    while not name or name in taken:
        digest = blake2b((identity + name).encode(errors="replace"), digest_size=4)
        name = f"{path.rpartition('/')[2]}-{operator}-{digest.hexdigest()}"
    return name


def encoder(encoding: str) -> Callable[[str], bytes]:
    """For text within a file, and so with no byte order mark."""
    incremental = codecs.getincrementalencoder(encoding)("surrogateescape")
    incremental.encode("")
    return incremental.encode


def byte_offsets(text: str, encoding: str, positions: Iterable[int]) -> dict[int, int]:
    encode, offsets = encoder(encoding), {}
    done, size = 0, len("".encode(encoding))
    for position in sorted(set(positions)):
        size += len(encode(text[done:position]))
        done, offsets[position] = position, size
    return offsets


def shared_start(one: str, other: str) -> int:
    return sum(takewhile(bool, map(eq, one, other)))


def shortest_splice(text: str, start: int, end: int, new: str) -> tuple[int, int, str]:
    """The same replacement of `text[start:end]`, less what stays at either end."""
    old = text[start:end]
    head = shared_start(old, new)
    tail = shared_start(old[head:][::-1], new[head:][::-1])
    return start + head, end - tail, new[head : len(new) - tail]
