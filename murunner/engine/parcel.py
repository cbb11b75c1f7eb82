"""The files that make a project what it is on any machine: what a cluster gets, and what shards compare."""

import os
import zlib
from collections import defaultdict
from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath

import msgspec

from murunner.engine.git import Git, repository_of
from murunner.engine.snapshot import Snapshot
from murunner.errors import UsageError
from murunner.files import digest

LARGEST = 1 << 30


@dataclass(frozen=True, slots=True)
class _File:
    origin: Path
    digest: str
    read: Callable[[], bytes]


class Parcel:
    def __init__(self, root: Path) -> None:
        self.root = root
        # The levels above leave room for files that the project reaches with `..`.
        self.project = PurePosixPath("a/b", root.name)
        self.origins: dict[str, Path] = {str(self.project): root}  # Of the folders in it, for messages.
        self.ignored: list[str] = []
        self._folders: list[str] = []
        self._files: dict[str, _File] = {}

    def add_project(self, snapshot: Snapshot, wanted: Callable[[str], bool] = lambda _: True) -> None:
        ignored = _ignored_by_git(snapshot)
        hidden = {name for name in (*snapshot.folders, *snapshot.files) if _is_under(name, ignored)}
        self.ignored = sorted(hidden & ignored)
        self._add(snapshot, self.project, lambda name: name not in hidden and wanted(name))

    def add_folder(self, folder: Path, name: str | PurePosixPath) -> Path:
        """One that the user named, whole. If it is missing here it is there, where that is reported."""
        self.origins[str(name)] = folder
        if folder.is_dir():
            self._add(Snapshot.of(folder, lambda _: False), PurePosixPath(name), lambda _: True)
        return Path(name)

    def add_file(self, file: Path, name: str | PurePosixPath) -> None:
        self._files[os.path.normpath(name)] = _File(file, digest(file.read_bytes()), file.read_bytes)

    def add_ignored(self, path: Path) -> None:
        if not (path.exists() and path.is_relative_to(self.root)):
            raise UsageError(f"--send takes a file or folder in {self.root}, and {path} is none.")
        inside = path.relative_to(self.root).as_posix()
        (self.add_folder if path.is_dir() else self.add_file)(path, self.project / inside)
        self.ignored = [name for name in self.ignored if not _is_under(name, {inside})]

    def _add(self, snapshot: Snapshot, at: PurePosixPath, wanted: Callable[[str], bool]) -> None:
        self._folders += [str(at), *(f"{at}/{name}" for name in snapshot.folders if wanted(name))]
        for name in filter(wanted, snapshot.files):
            file = _File(snapshot.root / name, snapshot.files[name], partial(snapshot.read, name))
            self._files[f"{at}/{name}"] = file

    def digests(self) -> dict[str, str]:
        """One for each entry at the top, so that a difference can be named with no list of all files."""
        parts = defaultdict[str, list[str]](list)
        for name, file in sorted(self._files.items()):
            inside = name.removeprefix(f"{self.project}/")
            parts[inside.partition("/")[0]] += [inside, file.digest]
        return {top: digest(*words) for top, words in parts.items()}

    def packed(self) -> bytes:
        facts = {name: file.origin.stat() for name, file in self._files.items()}
        if (size := sum(each.st_size for each in facts.values())) > LARGEST:
            largest = self._files[max(facts, key=lambda name: facts[name].st_size)].origin
            raise UsageError(
                f"The project has {size >> 20} MB, and at most {LARGEST >> 20} MB travel to a cluster. "
                f"Have git ignore what the tests do not need. The largest file is {largest}."
            )
        files = [(name, facts[name].st_mode & 0o777, file.read()) for name, file in self._files.items()]
        # As bytes, since a file's name need not be valid in any encoding.
        contents = list(map(os.fsencode, self._folders)), [(os.fsencode(n), *rest) for n, *rest in files]
        return zlib.compress(msgspec.msgpack.encode(contents), 1)


def unpack(packed: bytes, target: Path) -> None:
    folders, files = msgspec.msgpack.decode(zlib.decompress(packed))
    for name in folders:
        (target / os.fsdecode(name)).mkdir(parents=True, exist_ok=True)
    for name, mode, content in files:
        path = target / os.fsdecode(name)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        path.chmod(mode)


def withheld(snapshot: Snapshot, send: Collection[Path]) -> list[str]:
    """The files that do not travel to a cluster."""
    ignored, sent = _ignored_by_git(snapshot), {os.path.relpath(path, snapshot.root) for path in send}
    kept_back = (name for name in snapshot.files if _is_under(name, ignored) and not _is_under(name, sent))
    return [] if "." in sent else list(kept_back)


def commit_of(root: Path) -> str:
    return Git(root, "--shard").head() if repository_of(root) else ""


def _is_under(name: str, tops: Collection[str]) -> bool:
    while name and name not in tops:
        name = name.rpartition("/")[0]
    return bool(name)


def _ignored_by_git(snapshot: Snapshot) -> set[str]:
    def git(prefix: str) -> Git:
        return Git(snapshot.root / prefix, "Leaving out the ignored files")

    # A project in an ignored folder was named by the user all the same.
    repository = repository_of(snapshot.root)
    outer = bool(repository) and (repository == snapshot.root or not git("").ignores_folder())
    nested = [f"{name}/" for name in snapshot.folders if (snapshot.root / name / ".git").exists()]
    return {prefix + name for prefix in [""] * outer + nested for name in git(prefix).ignored()}
