"""The folders that we write to. A marker in each lists our files, so that no other is ever replaced."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path, PurePosixPath

import msgspec

from murunner.cli.places import shown
from murunner.engine.locking import locked
from murunner.engine.snapshot import OUR_MARK
from murunner.errors import UsageError
from murunner.files import digest, write_atomically

SOURCE_FOLDERS = {"src", "project-src", "project-test-classes"}


@dataclass(frozen=True)
class _Marker:
    option: str
    files: dict[str, list[str]]  # Each name, with the digests of what we wrote there where edits are kept.


class OwnedFolder:
    """With `keep_edits`, a file of ours that someone has changed since is theirs."""

    def __init__(self, path: Path, option: str, project: Path, keep_edits: bool = False) -> None:
        self.path = path
        self._option = option
        self._keep_edits = keep_edits
        if os.path.exists(path) and not path.is_dir():
            raise UsageError(f"{shown(path)} is a file. Give {option} a folder.")
        # A marked folder is left out of the project's copies, so it must hold nothing that a build needs.
        if path.is_relative_to(project) and (
            path == project
            or SOURCE_FOLDERS & {*path.relative_to(project).parts}
            or (path / "pom.xml").exists()
        ):
            raise UsageError(f"{shown(path)} is part of the project. Give {option} a folder of its own.")

    def check(self, names: Iterable[str]) -> None:
        """Refuse if writing these files or folders would touch what is not ours."""
        files = self._files()
        folders = {name.partition("/")[0] for name in files}
        self._refuse(
            name
            for name in names
            if os.path.lexists(self.path / name) and name not in files and name not in folders
            if (self.path / name).is_symlink()
            or not (self.path / name).is_dir()
            or any((self.path / name).iterdir())
        )

    @contextmanager
    def locked(self, note: Callable[[str], None], ignore_in_git: bool = False) -> Iterator[None]:
        """Make the folder, and keep other runs out of it."""
        with ExitStack() as held:
            try:
                self.path.mkdir(parents=True, exist_ok=True)
                # Among the user's own files, ours would hide those from git too.
                if ignore_in_git and not any(self.path.iterdir()):
                    (self.path / ".gitignore").write_text("*\n")
                held.enter_context(locked(self.path, note, shown(self.path)))
            except OSError as error:
                raise UsageError(
                    f"Cannot write to {shown(self.path)}: {error.strerror}. Choose another {self._option}."
                ) from error
            if not (self.path / OUR_MARK).exists():
                self._record({})
            yield

    def replace_all(self, contents: Mapping[str, bytes]) -> None:
        """Make these our files in the folder: those of an earlier run that are not among them go."""
        earlier = self._files()
        changed = [name for name, content in contents.items() if self._read(name) != content]
        self._refuse(
            name for name in changed if os.path.lexists(self.path / name) and not self._ours(name, earlier)
        )
        stale = [name for name in earlier.keys() - set(contents) if self._ours(name, earlier)]
        current = {name: [digest(content)] if self._keep_edits else [] for name, content in contents.items()}
        if not changed and current == earlier:
            return

        # Listed first, so that after a kill at any point the marker still knows each file.
        self._record(earlier | {name: earlier.get(name, []) + digests for name, digests in current.items()})
        for name in stale:
            (self.path / name).unlink()
        for parent in {name.rpartition("/")[0] for name in stale} - {""}:
            with suppress(OSError):  # Not empty.
                (self.path / parent).rmdir()
        for parent in {name.rpartition("/")[0] for name in changed}:
            (self.path / parent).mkdir(parents=True, exist_ok=True)
        for name in changed:
            write_atomically(self.path / name, contents[name])
        self._record(current)

    def _read(self, name: str) -> bytes | None:
        try:
            with open(f"{self.path}/{name}", "rb", buffering=0) as file:
                return file.read()
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError):
            return None

    def _ours(self, name: str, files: Mapping[str, list[str]]) -> bool:
        if name not in files:
            return False
        if self._keep_edits:
            return (content := self._read(name)) is not None and digest(content) in files[name]
        return (self.path / name).is_file()

    def _refuse(self, names: Iterable[str]) -> None:
        if foreign := sorted(names):
            listed = ", ".join(foreign[:5]) + (f" and {len(foreign) - 5} more" if len(foreign) > 5 else "")
            raise UsageError(
                f"{shown(self.path)} already holds {listed}, which murunner did not write"
                f"{' or which was edited since' if self._keep_edits else ''}. "
                f"Move that away, or name another folder with {self._option}."
            )

    def _files(self) -> dict[str, list[str]]:
        if not (content := self._read(OUR_MARK)):
            return {}
        try:
            marker = msgspec.json.decode(content, type=_Marker)
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise UsageError(
                f"{shown(self.path / OUR_MARK)} is damaged. Remove the folder, or use another {self._option}."
            ) from None
        if marker.option != self._option:
            raise UsageError(
                f"{shown(self.path)} is used for {marker.option}. Give {self._option} another folder."
            )
        # The folder may come from a CI cache; a name in it must not lead us to delete elsewhere.
        return {name: digests for name, digests in marker.files.items() if _stays_inside(name)}

    def _record(self, files: dict[str, list[str]]) -> None:
        write_atomically(self.path / OUR_MARK, msgspec.json.encode(_Marker(self._option, files)))


def _stays_inside(name: str) -> bool:
    return not name.startswith("/") and (".." not in name or ".." not in PurePosixPath(name).parts)
