"""Finished translations on disk, each filed under the fingerprint of the system that made it."""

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
# A file may lack the last two tables, and a reader may pass over them, so they are in format 1.
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS systems (id INTEGER PRIMARY KEY, digest TEXT UNIQUE NOT NULL);
    CREATE TABLE IF NOT EXISTS translations (
        system INTEGER NOT NULL, source TEXT NOT NULL, translation TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS by_system ON translations (system);
    CREATE TABLE IF NOT EXISTS remarks (
        system INTEGER NOT NULL, source TEXT NOT NULL, remark TEXT NOT NULL
    );
    CREATE TABLE IF NOT EXISTS claimed (system INTEGER PRIMARY KEY);
    PRAGMA user_version = {FORMAT};
"""


class Store:
    """One system's share of an SQLite file. A batch is added whole or not at all.

    Reading changes nothing, and works before the file exists. `claim` comes before any writing.
    """

    def __init__(self, path: Path, fingerprint: Fingerprint) -> None:
        self._path = path
        self._digest = hashlib.sha256(json.dumps(fingerprint, sort_keys=True).encode()).hexdigest()
        self._system: int | None = None
        if path.exists():
            with self._transaction() as database:
                if database.execute("PRAGMA user_version").fetchone()[0]:
                    self._system = self._look_up(database)

    def claim(self) -> None:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._transaction() as database:
            database.executescript(_SCHEMA)
            database.execute("INSERT OR IGNORE INTO systems (digest) VALUES (?)", [self._digest])
            self._system = self._look_up(database)
            database.execute("INSERT OR IGNORE INTO claimed VALUES (?)", [self._system])

    def find(self, lines: Iterable[str] | None, owner: int | None = None) -> dict[str, str]:
        """The translations of these lines, or of all; by this system, or by another `owner`."""
        if self._system is None:
            return {}
        query = "SELECT source, translation FROM translations WHERE system = ?"
        with self._transaction() as database:
            rows = database.execute(query, [owner or self._system])
            if lines is None:
                return dict(rows)
            wanted = {line: line for line in lines}  # so that the keys are not held twice
            return {wanted[source]: translation for source, translation in rows if source in wanted}

    def newest(self, count: int) -> dict[str, str]:
        query = """SELECT source, translation FROM translations WHERE system = ?
            ORDER BY rowid DESC LIMIT ?"""
        if self._system is None:
            return {}
        with self._transaction() as database:
            return dict(database.execute(query, [self._system, count]))

    def remarks(self) -> set[tuple[str, str]]:
        """Pairs of a line and a remark on its answer."""
        query = "SELECT source, remark FROM remarks WHERE system = ?"
        with self._transaction() as database:
            return set(database.execute(query, [self._system]))

    def add(self, answers: Sequence[Answer]) -> None:
        with self._transaction() as database:
            rows = ((self._system, each.line, each.text) for each in answers)
            database.executemany("INSERT INTO translations VALUES (?, ?, ?)", rows)
            rows = ((self._system, each.line, note) for each in answers for note in each.remarks)
            database.executemany("INSERT INTO remarks VALUES (?, ?, ?)", rows)

    def clear(self) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM translations WHERE system = ?", [self._system])
            database.execute("DELETE FROM remarks WHERE system = ?", [self._system])

    def unclaimed(self, most: int) -> list[int]:
        """The newest owners whose fingerprints were made by an older release, and other rules."""
        query = "SELECT id FROM systems WHERE id NOT IN claimed ORDER BY id DESC LIMIT ?"
        with self._transaction() as database:
            return [owner for (owner,) in database.execute(query, [most])]

    def adopt(self, owner: int) -> None:
        """Copy the translations of an unclaimed owner, which no other system can then adopt."""
        query = """INSERT INTO translations
            SELECT ?, source, translation FROM translations WHERE system = ?"""
        with self._transaction() as database:
            database.execute(query, [self._system, owner])
            database.execute("INSERT OR IGNORE INTO claimed VALUES (?)", [owner])

    def _look_up(self, database: sqlite3.Connection) -> int | None:
        found = database.execute("SELECT id FROM systems WHERE digest = ?", [self._digest])
        return next((owner for (owner,) in found), None)

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                (version,) = database.execute("PRAGMA user_version").fetchone()
                check_format(version, FORMAT, self._path)
                yield database
        except sqlite3.Error as error:
            problem = f"translations cannot be kept here ({error}); if it is damaged, delete it."
            raise DataError(problem, str(self._path)) from error
