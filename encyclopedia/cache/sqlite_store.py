"""Checksummed key-value rows in SQLite.

The cache is only an optimization. If its database is corrupt, foreign or read-only, the command continues without it.
"""

import os
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import suppress
from pathlib import Path

from xxhash import xxh3_64_intdigest

from encyclopedia.cache.directory import contains_symlink, prepare_cache_directory

_DATABASE_FILE = "cache.db"
_VERSION_KEY, _WRITE_ID_KEY = b"version", b"write id"
# The largest number of parameters that every SQLite version accepts in one statement.
_MAX_PARAMETERS = 999
_DATABASE_ERRORS = (sqlite3.Error, OSError, TypeError, UnicodeError)


class SqliteStore:
    """The database in `directory`. Rows that were written with another `version_hash` are ignored."""

    def __init__(self, directory: Path, version_hash: bytes) -> None:
        self.directory, self.version_hash = directory, version_hash
        self._connection: sqlite3.Connection | None = None
        self._keys: set[bytes] | None = None
        self._is_corrupt = False
        # Each write stores a random id, from which the next session can tell whether another process wrote last.
        self._last_write_id: bytes | None = None

    def detect_external_write(self) -> bool:
        """Return whether another process has written since the previous session, and discard the known key set."""
        self._keys = None
        previous_id, self._last_write_id = self._last_write_id, self._read_metadata(_WRITE_ID_KEY)
        return previous_id != self._last_write_id

    def get_keys(self) -> set[bytes]:
        """Return the keys of all rows, or an empty set if the database is unusable."""
        if self._keys is None:
            self._keys = set()
            if self._read_metadata(_VERSION_KEY) == self.version_hash:
                with suppress(*_DATABASE_ERRORS):
                    self._keys = {key for (key,) in self._get_connection().execute("SELECT key FROM results")}
                    self._keys -= {_VERSION_KEY, _WRITE_ID_KEY}
        return self._keys

    def read_rows[T](self, keys: Collection[bytes], decode: Callable[[bytes], T]) -> dict[bytes, T]:
        """Return the intact rows among `keys`. Each is decoded before the next is read, to limit memory use."""
        stored_keys = self.get_keys().intersection(keys)
        # A corrupt index may return rows that were not requested.
        rows = {key: decode(value) for key, value in self._select_rows(list(stored_keys)) if key in stored_keys}
        if len(rows) < len(stored_keys):
            self._is_corrupt = True
            self.get_keys().difference_update(stored_keys.difference(rows))
        return rows

    def write_rows(self, new_rows: Mapping[bytes, bytes], deleted_keys: Collection[bytes]) -> None:
        """Insert or replace `new_rows`, and delete the rows with `deleted_keys`."""
        keys = self.get_keys()
        try:
            if not prepare_cache_directory(self.directory):
                return
            if self._is_corrupt or not keys:
                # The index may be corrupt too, so the readable rows are copied to a new database.
                new_rows = {**dict(self._select_rows(list(keys.difference(deleted_keys)))), **new_rows}
                self._is_corrupt = False
                keys.clear()
                self._delete_database()
            metadata = {_VERSION_KEY: self.version_hash, _WRITE_ID_KEY: os.urandom(8)}
            rows = ((key, value, _compute_checksum(key, value)) for key, value in {**new_rows, **metadata}.items())
            with self._get_connection() as connection:
                connection.executescript(
                    "PRAGMA page_size = 16384; PRAGMA synchronous = OFF; PRAGMA secure_delete = ON;"
                    "CREATE TABLE IF NOT EXISTS results (key BLOB PRIMARY KEY, value BLOB, sum INTEGER)"
                )
                connection.executemany("DELETE FROM results WHERE key = ?", ((key,) for key in deleted_keys))
                connection.executemany("REPLACE INTO results VALUES (?, ?, ?)", rows)
            keys.difference_update(deleted_keys)
            keys.update(new_rows)
            self._last_write_id = metadata[_WRITE_ID_KEY]
        except _DATABASE_ERRORS:
            keys.clear()
            with suppress(OSError):
                self._delete_database()

    def close(self) -> None:
        """Close the connection. The next access reopens it."""
        if self._connection is not None:
            self._connection.close()
            self._connection = None

    __del__ = close

    def _read_metadata(self, key: bytes) -> bytes | None:
        return dict(self._select_rows([key])).get(key) if (self.directory / _DATABASE_FILE).is_file() else None

    def _select_rows(self, keys: list[bytes]) -> Iterator[tuple[bytes, bytes]]:
        for start in range(0, len(keys), _MAX_PARAMETERS):
            with suppress(*_DATABASE_ERRORS):
                batch = keys[start : start + _MAX_PARAMETERS]
                query = f"SELECT key, value, sum FROM results WHERE key IN ({','.join('?' * len(batch))})"
                rows = self._get_connection().execute(query, batch)
                yield from ((key, value) for key, value, checksum in rows if _compute_checksum(key, value) == checksum)

    def _get_connection(self) -> sqlite3.Connection:
        if self._connection is None:
            if contains_symlink(self.directory):
                raise OSError(f"{self.directory} is or contains a symlink")
            self._connection = sqlite3.connect(self.directory / _DATABASE_FILE, check_same_thread=False)
        return self._connection

    def _delete_database(self) -> None:
        self.close()
        for name in (_DATABASE_FILE, f"{_DATABASE_FILE}-journal"):
            (self.directory / name).unlink(missing_ok=True)


def _compute_checksum(key: bytes, value: bytes) -> int:
    """Return a 63-bit hash, which fits SQLite's signed INTEGER."""
    return xxh3_64_intdigest(value, xxh3_64_intdigest(key)) >> 1
