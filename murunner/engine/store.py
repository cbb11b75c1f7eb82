"""The SQLite file that holds the latest run, and every verdict that may be of use again."""

import sqlite3
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from murunner.engine.protocol import Judgement
from murunner.errors import MurunnerError, UsageError
from murunner.model import Mutant, Results, Run, Source, Verdict

FILE_NAME = "murunner.db"
FORMAT = 1
APPLICATION_ID = int.from_bytes(b"MuRn")
RUNS_KEPT = 20  # A verdict that this many runs in a row had no use for is dropped.

SCHEMA = f"""
BEGIN;
CREATE TABLE run (number INTEGER PRIMARY KEY AUTOINCREMENT, data TEXT NOT NULL);
CREATE TABLE sources (path TEXT PRIMARY KEY, encoding TEXT NOT NULL, content BLOB NOT NULL);
CREATE TABLE mutants (position INTEGER PRIMARY KEY, id TEXT UNIQUE NOT NULL, data TEXT NOT NULL);
CREATE TABLE verdicts (id TEXT PRIMARY KEY, data TEXT NOT NULL);
CREATE TABLE reusable (key TEXT PRIMARY KEY, run INTEGER NOT NULL, data BLOB NOT NULL);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT};
COMMIT;
"""


Row = TypeVar("Row")
Pick = Callable[[list[str]], list[str]]  # Some of these ids.


def _json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _decoded(data: str, kind: type[Row]) -> Row:
    try:
        return msgspec.json.decode(data, type=kind)
    except msgspec.DecodeError as error:
        raise sqlite3.DatabaseError(error) from error


def _judgement(data: bytes) -> Judgement | None:
    with suppress(zlib.error, msgspec.DecodeError):  # What cannot be read is judged again.
        return msgspec.msgpack.decode(zlib.decompress(data), type=Judgement)
    return None


class Store:
    def __init__(self, connection: sqlite3.Connection) -> None:
        self._db = connection

    def begin(self, run: Run, sources: Mapping[str, Source], mutants: Sequence[Mutant]) -> None:
        """Make this the latest run, with no verdict yet."""
        paths = {edit.path for mutant in mutants for edit in mutant.edits}
        with self._db as db:
            for table in ("run", "sources", "mutants", "verdicts"):
                db.execute(f"DELETE FROM {table}")
            db.execute("INSERT INTO run (data) VALUES (?)", (_json(run),))
            db.execute("DELETE FROM reusable WHERE run < (SELECT number FROM run) - ?", (RUNS_KEPT,))
            rows = ((path, sources[path].encoding, sources[path].content) for path in paths)
            db.executemany("INSERT INTO sources VALUES (?, ?, ?)", rows)
            db.executemany(
                "INSERT INTO mutants (id, data) VALUES (?, ?)", ((m.id, _json(m)) for m in mutants)
            )

    def describe(self, run: Run) -> None:
        with self._db as db:
            db.execute("UPDATE run SET data = ?", (_json(run),))

    def record(self, judged: Sequence[tuple[Mutant, str, Judgement]]) -> None:
        """Keep verdicts, each with the key under which `lookup` finds it again."""
        with self._db as db:
            for mutant, key, judgement in judged:
                if judgement.void:
                    db.execute("DELETE FROM mutants WHERE id = ?", (mutant.id,))
                    db.execute("DELETE FROM verdicts WHERE id = ?", (mutant.id,))
                else:
                    db.execute("REPLACE INTO verdicts VALUES (?, ?)", (mutant.id, _json(judgement.verdict)))
                if judgement.evidence is None:
                    db.execute("DELETE FROM reusable WHERE key = ?", (key,))
                else:
                    data = zlib.compress(msgspec.msgpack.encode(judgement), 1)
                    db.execute("REPLACE INTO reusable SELECT ?, number, ? FROM run", (key, data))

    def forget_kills(self, tests: frozenset[str]) -> None:
        """No later run is to reuse what these flaky tests have killed."""
        rows = self._db.execute("SELECT key, data FROM reusable") if tests else ()
        found = ((key, _judgement(data)) for key, data in rows)
        keys = [(key,) for key, each in found if each and not tests.isdisjoint(each.verdict.killers)]
        with self._db as db:
            db.executemany("DELETE FROM reusable WHERE key = ?", keys)

    def adopt(self, results: Results, shards: Iterable[Path]) -> None:
        """Make merged results the latest run, and keep what the stores of its shards can reuse."""
        self.begin(results.run, results.sources, results.mutants)
        flaky = frozenset[str]()
        with self._db as db:
            db.executemany(
                "INSERT INTO verdicts VALUES (?, ?)", ((id_, _json(v)) for id_, v in results.verdicts.items())
            )
            for folder in shards:
                with open_store(folder) as shard:
                    rows = shard._db.execute(
                        "SELECT key, data FROM reusable WHERE run = (SELECT number FROM run)"
                    )
                    db.executemany("REPLACE INTO reusable SELECT ?, number, ? FROM run", rows)
                    (run,) = shard._db.execute("SELECT data FROM run").fetchone()
                    flaky = flaky.union(part.flaky if (part := _decoded(run, Run).shard) else ())
        self.forget_kills(flaky)

    def lookup(self, key: str) -> Judgement | None:
        row = self._db.execute("SELECT data FROM reusable WHERE key = ?", (key,)).fetchone()
        return _judgement(row[0]) if row else None

    def results(self, pick: Pick | None = None) -> Results | None:
        """The latest run, as far as it got; with `pick`, only those mutants of it."""
        with self._db as db:
            db.execute("BEGIN")  # One snapshot, even while a run writes.
            run = db.execute("SELECT data FROM run").fetchone()
            if run is None:
                return None
            where, picked = "", []
            if pick:
                positions = dict(db.execute("SELECT id, position FROM mutants ORDER BY position"))
                where = "WHERE position IN (SELECT value FROM json_each(?))"
                picked = [_json([positions[id_] for id_ in pick(list(positions))])]
            sources = db.execute("SELECT path, content, encoding FROM sources ORDER BY path")
            mutants = db.execute(f"SELECT data FROM mutants {where} ORDER BY position", picked)
            theirs = where and f"WHERE id IN (SELECT id FROM mutants {where})"
            verdicts = db.execute(f"SELECT id, data FROM verdicts {theirs}", picked)
            return Results(
                _decoded(run[0], Run),
                {path: Source(content, encoding) for path, content, encoding in sources},
                tuple(_decoded(data, Mutant) for (data,) in mutants),
                {id_: _decoded(data, Verdict) for id_, data in verdicts},
            )


@contextmanager
def open_store(folder: Path) -> Iterator[Store]:
    """The store in `folder`, made if there is none."""
    path = folder / FILE_NAME
    foreign = UsageError(f"{path} is damaged or is not a murunner store. Move it away, or use another --out.")
    connection = None
    try:
        connection = sqlite3.connect(path, timeout=30)
        if connection.execute("SELECT count(*) FROM sqlite_master").fetchone() == (0,):
            connection.execute("PRAGMA journal_mode = WAL")
            connection.executescript(SCHEMA)
        if connection.execute("PRAGMA application_id").fetchone() != (APPLICATION_ID,):
            raise foreign
        (version,) = connection.execute("PRAGMA user_version").fetchone()
        if version != FORMAT:
            raise UsageError(f"{path} has format {version}, from a newer murunner. Upgrade to read it.")
        connection.execute("PRAGMA synchronous = NORMAL")
        yield Store(connection)
    except sqlite3.OperationalError as error:
        raise MurunnerError(
            f"Cannot use {path}: {error}. Check the free space and the permissions there; "
            "the same command then resumes."
        ) from error
    except (sqlite3.IntegrityError, sqlite3.ProgrammingError):
        raise  # Our own fault: the user must not be told to give up a sound store.
    except sqlite3.DatabaseError as error:
        raise foreign from error
    finally:
        if connection:
            connection.close()


def load_results(folder: Path, pick: Pick | None = None) -> Results:
    if (folder / FILE_NAME).is_file():
        with open_store(folder) as store:
            if results := store.results(pick):
                return results
    raise UsageError(
        f"There are no results in {folder}. Judge some mutants first, or name the folder with --out."
    )
