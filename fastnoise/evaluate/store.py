"""Finished translations on disk, each filed under the fingerprint of the system that made it."""

import hashlib
import json
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from fastnoise.errors import DataError
from fastnoise.evaluate.fingerprint import Fingerprint

FORMAT = 1
_SCHEMA = f"""
    CREATE TABLE IF NOT EXISTS systems (id INTEGER PRIMARY KEY, digest TEXT UNIQUE NOT NULL);
    CREATE TABLE IF NOT EXISTS translations (
        system INTEGER NOT NULL, source TEXT NOT NULL, translation TEXT NOT NULL
    );
    CREATE INDEX IF NOT EXISTS by_system ON translations (system);
    PRAGMA user_version = {FORMAT};
"""


class Store:
    """One system's share of an SQLite file. A batch is added whole or not at all."""

    def __init__(self, path: Path, fingerprint: Fingerprint) -> None:
        self._path = path
        digest = hashlib.sha256(json.dumps(fingerprint, sort_keys=True).encode()).hexdigest()
        path.parent.mkdir(parents=True, exist_ok=True)
        with self._transaction() as database:
            (version,) = database.execute("PRAGMA user_version").fetchone()
            if version > FORMAT:
                problem = f"it has format {version}, from a newer fastnoise; upgrade, or delete it."
                raise DataError(problem, str(path))
            database.executescript(_SCHEMA)
            database.execute("INSERT OR IGNORE INTO systems (digest) VALUES (?)", [digest])
            found = database.execute("SELECT id FROM systems WHERE digest = ?", [digest])
            (self._system,) = found.fetchone()

    def find(self, lines: Iterable[str]) -> dict[str, str]:
        wanted = {line: line for line in lines}
        with self._transaction() as database:
            rows = database.execute(
                "SELECT source, translation FROM translations WHERE system = ?", [self._system]
            )
            return {wanted[source]: translation for source, translation in rows if source in wanted}

    def add(self, pairs: Iterable[tuple[str, str]]) -> None:
        with self._transaction() as database:
            rows = ((self._system, *pair) for pair in pairs)
            database.executemany("INSERT INTO translations VALUES (?, ?, ?)", rows)

    def clear(self) -> None:
        with self._transaction() as database:
            database.execute("DELETE FROM translations WHERE system = ?", [self._system])

    @contextmanager
    def _transaction(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=60)) as database, database:
                yield database
        except sqlite3.Error as error:
            problem = f"translations cannot be kept here ({error}); if it is damaged, delete it."
            raise DataError(problem, str(self._path)) from error
