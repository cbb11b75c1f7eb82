"""All that is needed to open a subject in either language, as plain data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from murunner.engine.options import Generated, RunOptions, Supplied
from murunner.engine.protocol import Progress, Subject
from murunner.errors import UsageError
from murunner.files import digest, own_version
from murunner.java.options import JavaOptions
from murunner.model import Mutant, Shard, Source
from murunner.phrases import how_to_install
from murunner.python.options import PythonOptions

if TYPE_CHECKING:
    from murunner.engine.parcel import Parcel
    from murunner.engine.run import Opened

# What may differ between the shards of one run, since no verdict depends on it.
EACH_SHARDS_OWN = {
    "jobs",
    "use_cache",
    "shuffle",
    "verify",
    "scheduler",
    "send",
    "worker_wait",
    "interpreter",
}
EACH_SHARDS_OWN |= {"project", "only_listed"}


class _Exported(Mapping[str, bytes]):
    """Each file is a whole source, so they are made when asked for: together they can fill the memory."""

    def __init__(self, mutants: Sequence[Mutant], files_of: Callable[[Mutant], dict[str, bytes]]) -> None:
        self._files_of = files_of
        self._mutants = {name: mutant for mutant in mutants for name in files_of(mutant)}

    def __getitem__(self, name: str) -> bytes:
        return self._files_of(self._mutants[name])[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._mutants)

    def __len__(self) -> int:
        return len(self._mutants)


@dataclass(frozen=True)
class Request:
    language: JavaOptions | PythonOptions
    mutants: Supplied | Generated
    options: RunOptions
    leave_out: tuple[Path, ...] = ()  # Our own folders, which may lie in the project but are no part of it.

    @property
    def _ours(self) -> tuple[Path, ...]:
        return tuple(folder for folder in self.leave_out if not self.language.project.is_relative_to(folder))

    def open(self, progress: Progress) -> "Opened":
        return self._open_on_cluster(progress) if self.options.scheduler else self.open_here(progress)

    def open_here(self, progress: Progress) -> Subject:
        if isinstance(self.language, JavaOptions):
            from murunner.java.subject import JavaSubject

            return JavaSubject(self.language, self.mutants, self.options, progress, self._ours)
        from murunner.python.subject import PythonSubject

        return PythonSubject(self.language, self.mutants, self.options, progress, self._ours)

    def files_of(self, mutants: Sequence[Mutant], sources: Mapping[str, Source]) -> Mapping[str, bytes]:
        """The mutants as files that `run` accepts."""
        if isinstance(self.language, JavaOptions):
            from murunner.java.mutant_files import export

            return _Exported(mutants, lambda mutant: export([mutant], sources))
        from murunner.python import mutant_files
        from murunner.python.project import Layout, snapshot_of

        modules = Layout(snapshot_of(self.language.project, self._ours)).modules
        return _Exported(mutants, lambda mutant: mutant_files.export([mutant], sources, modules))

    def _open_on_cluster(self, progress: Progress) -> "Opened":
        if not find_spec("distributed"):
            raise UsageError(f"--scheduler needs Dask. {how_to_install('cluster')}")
        from murunner.cluster.subject import ClusterSubject
        from murunner.packing import check_holds_no_secret

        check_holds_no_secret(self.language)
        parcel, packed = self._packed()
        for path in self.options.send:
            parcel.add_ignored(path)
        return ClusterSubject(parcel, packed, self.options, progress)

    def _packed(self) -> tuple["Parcel", "Request"]:
        from murunner.packing import pack

        parcel, language, mutants = pack(self.language, self.mutants, self._ours)
        return parcel, Request(language, mutants, replace(self.options, scheduler=None, send=()))

    def open_at(self, folder: Path, progress: Progress) -> Subject:
        """On a worker, for a request that came with the parcel in `folder`."""
        from murunner.packing import unpacked

        mutants = (
            Supplied(folder / self.mutants.folder) if isinstance(self.mutants, Supplied) else self.mutants
        )
        return Request(unpacked(self.language, folder), mutants, self.options).open_here(progress)

    def shard(self, mutants: Sequence[Mutant], number: int, count: int) -> tuple[list[Mutant], Shard]:
        """One of `count` parts of the mutants, and what a merge must know of it."""
        from murunner.engine.parcel import commit_of
        from murunner.engine.shards import positions_of

        parcel, packed = self._packed()
        values = {**vars(packed.language), **vars(packed.mutants), **vars(packed.options)}
        # Digests, since an argument of Maven may be a secret.
        options = {
            name.replace("_", "-"): digest(repr(value))
            for name, value in values.items()
            if name not in EACH_SHARDS_OWN and (name != "seed" or self.options.sample)
        }
        ids = [mutant.id for mutant in mutants]
        positions = positions_of(ids, number, count)
        return [mutants[position] for position in positions], Shard(
            number,
            count,
            own_version(),
            commit_of(parcel.root),
            parcel.digests(),
            options,
            digest(*ids),
            {ids[position]: position for position in positions},
        )
