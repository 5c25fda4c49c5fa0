"""Translations in an SQLite file, each filed under the fingerprint of the system that made it."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

from fastnoise.errors import DataError, check_format
from fastnoise.evaluate.cache.fingerprint import Fingerprint
from fastnoise.evaluate.systems.base import Answer

FORMAT = 1
# An older file may lack the last three tables, and an older reader ignores them.
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS systems (id INTEGER PRIMARY KEY, digest TEXT UNIQUE NOT NULL);
    CREATE TABLE IF NOT EXISTS translations (
        system INTEGER NOT NULL, source TEXT NOT NULL, translation TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS by_system ON translations (system);
    CREATE TABLE IF NOT EXISTS remarks (
        system INTEGER NOT NULL, source TEXT NOT NULL, remark TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS by_source ON remarks (system, source);
    CREATE TABLE IF NOT EXISTS current_systems (system INTEGER PRIMARY KEY);
    CREATE TABLE IF NOT EXISTS unfinished_run (id INTEGER PRIMARY KEY, first_row INTEGER NOT NULL);
    PRAGMA user_version = {FORMAT};
"""
# Row numbers never fall below the start of the run, even after rows were deleted.
_NEXT_ROW = """max(
    (SELECT ifnull(max(rowid), 0) + 1 FROM translations),
    (SELECT ifnull(max(first_row), 0) FROM unfinished_run)
)"""


def begin_run(path: Path) -> None:
    """Note where the rows of a new run start, so that exactly those can be resumed."""
    with _transaction(path, create=True) as database:
        database.execute(f"INSERT OR REPLACE INTO unfinished_run VALUES (1, {_NEXT_ROW})")


def end_run(path: Path) -> None:
    with _transaction(path) as database:
        database.execute("DELETE FROM unfinished_run")


def start_of_unfinished_run(path: Path) -> int | None:
    if not path.exists():
        return None
    with _transaction(path) as database:
        if not database.execute(
            "SELECT 1 FROM sqlite_master WHERE name = 'unfinished_run'"
        ).fetchone():
            return None
        return next(
            (row for (row,) in database.execute("SELECT first_row FROM unfinished_run")), None
        )


class Store:
    """One system's rows. A batch is added whole or not at all, and a later row wins.

    Reading changes nothing, and works before the file exists. `create` comes before any writing.
    """

    def __init__(self, path: Path, fingerprint: Fingerprint) -> None:
        self._path = path
        self._digest = hashlib.sha256(json.dumps(fingerprint, sort_keys=True).encode()).hexdigest()
        self._system: int | None = None
        if path.exists():
            with _transaction(path) as database:
                if database.execute("PRAGMA user_version").fetchone()[0]:
                    self._system = self._look_up(database)

    def create(self) -> None:
        with _transaction(self._path, create=True) as database:
            database.execute("INSERT OR IGNORE INTO systems (digest) VALUES (?)", [self._digest])
            self._system = self._look_up(database)
            database.execute("INSERT OR IGNORE INTO current_systems VALUES (?)", [self._system])

    def find(
        self, lines: Iterable[str] | None, first_row: int = 0, owner: int | None = None
    ) -> dict[str, str]:
        """Return the translations of these lines, or of all; this system's, or another's."""
        if self._system is None:
            return {}
        query = """SELECT source, translation FROM translations
            WHERE system = ? AND rowid >= ? ORDER BY rowid"""
        with _transaction(self._path) as database:
            rows = database.execute(query, [owner or self._system, first_row])
            if lines is None:
                return dict(rows)
            wanted = {line: line for line in lines}  # so that the keys are not held twice
            return {wanted[source]: translation for source, translation in rows if source in wanted}

    def remarks(self) -> set[tuple[str, str]]:
        """Return pairs of a line and a remark on its answer."""
        query = "SELECT source, remark FROM remarks WHERE system = ?"
        with _transaction(self._path) as database:
            return set(database.execute(query, [self._system]))

    def add(self, answers: Sequence[Answer]) -> None:
        insert = f"""INSERT INTO translations (rowid, system, source, translation)
            VALUES ({_NEXT_ROW}, ?, ?, ?)"""
        with _transaction(self._path) as database:
            database.executemany(insert, ((self._system, it.line, it.text) for it in answers))
            if database.execute(
                "SELECT 1 FROM remarks WHERE system = ?", [self._system]
            ).fetchone():
                lines = ((self._system, it.line) for it in answers)
                database.executemany("DELETE FROM remarks WHERE system = ? AND source = ?", lines)
            rows = ((self._system, it.line, remark) for it in answers for remark in it.remarks)
            database.executemany("INSERT INTO remarks VALUES (?, ?, ?)", rows)

    def clear(self) -> None:
        with _transaction(self._path) as database:
            database.execute("DELETE FROM translations WHERE system = ?", [self._system])
            database.execute("DELETE FROM remarks WHERE system = ?", [self._system])

    def drop_outdated(self, tolerance: float) -> None:
        """Delete the rows that newer ones replace.

        If more than the share `tolerance` of those differ from the newer ones, the system has
        changed, so all its rows from before go.
        """
        replaced = """SELECT avg(differs), min(newest) FROM (
            SELECT min(translation) != max(translation) AS differs, max(rowid) AS newest
            FROM translations WHERE system = ? GROUP BY source HAVING count(*) > 1
        )"""
        delete = """DELETE FROM translations WHERE system = ?1 AND (rowid < ?2 OR rowid NOT IN (
            SELECT max(rowid) FROM translations WHERE system = ?1 GROUP BY source
        ))"""
        with _transaction(self._path) as database:
            differing, first_row = database.execute(replaced, [self._system]).fetchone()
            if first_row:
                database.execute(delete, [self._system, first_row if differing > tolerance else 0])

    def older_systems(self, most: int) -> list[int]:
        """Return the newest systems that an older release filed under another fingerprint."""
        query = "SELECT id FROM systems WHERE id NOT IN current_systems ORDER BY id DESC LIMIT ?"
        with _transaction(self._path) as database:
            return [owner for (owner,) in database.execute(query, [most])]

    def adopt(self, owner: int) -> None:
        """Copy the rows of one of the `older_systems`, which no other system can then adopt."""
        with _transaction(self._path) as database:
            for table, column in (("translations", "translation"), ("remarks", "remark")):
                query = f"INSERT INTO {table} SELECT ?, source, {column} FROM {table}"
                database.execute(f"{query} WHERE system = ?", [self._system, owner])
            database.execute("INSERT OR IGNORE INTO current_systems VALUES (?)", [owner])

    def _look_up(self, database: sqlite3.Connection) -> int | None:
        found = database.execute("SELECT id FROM systems WHERE digest = ?", [self._digest])
        return next((owner for (owner,) in found), None)


@contextmanager
def _transaction(path: Path, create: bool = False) -> Iterator[sqlite3.Connection]:
    if create:
        path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with closing(sqlite3.connect(path, timeout=60)) as database, database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            check_format(version, FORMAT, path)
            if create:
                database.executescript(_SCHEMA)
            yield database
    except sqlite3.Error as error:
        problem = f"translations cannot be cached here ({error}); if it is damaged, delete it."
        raise DataError(problem, str(path)) from error
