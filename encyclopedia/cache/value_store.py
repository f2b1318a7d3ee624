"""Decoded cache entries in memory, backed by SQLite, with a log of the entries that the current command uses."""

import os
import sys
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cache
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from msgspec import msgpack
from xxhash import xxh3_64_intdigest, xxh3_128_digest

from encyclopedia.cache import CACHE_DIRECTORY
from encyclopedia.cache.function_cache import compute_hash
from encyclopedia.cache.sqlite_store import SqliteStore

# The libraries whose behaviour can affect a cached value.
_LIBRARIES = """cssselect2 jinja2 markdown_it math_core mdit_py_plugins merman msgspec nh3 pathspec pygments regex
tinycss2 toml_rs tomli_w yaml"""
_encode = msgpack.Encoder().encode


class ValueStore:
    """Values by hashed key.

    `decoded_values` outlives a session, so `serve` decodes a value only once. `used_keys` logs each use in order, which
    lets a `DependencyTracker` attribute uses to pages, and `shared_keys` holds the uses that belong to no single page.
    """

    def __init__(self, root: Path) -> None:
        # The hash includes `root`, so that a cache that arrives with a cloned repository is not trusted.
        version_hash = compute_hash((_get_code_fingerprint(), os.fsencode(root.resolve())))
        self._database = SqliteStore(root / CACHE_DIRECTORY, version_hash)
        self.decoded_values: dict[bytes, Any] = {}
        self.unsaved_rows: dict[bytes, bytes] = {}
        self.used_keys: list[bytes] = []
        self.shared_keys: list[bytes] = []

    def hash_key(self, key: object) -> bytes:
        """Return the hashed key of the value that is cached under `key`."""
        return compute_hash((self._database.version_hash, key))

    def hash_call_keys(self, function: Callable[..., Any], encoded_keys: Iterable[bytes]) -> list[bytes]:
        """Return the hashed key of the result of `function` for each of `encoded_keys`."""
        seed = xxh3_64_intdigest(self._database.version_hash + _encode_qualified_name(function))
        return [xxh3_128_digest(encoded_key, seed) for encoded_key in encoded_keys]

    def get_values(self, keys: Collection[bytes], value_type: Any) -> list[Any]:
        """Return the value for each of `keys`, or None on a miss, and mark the keys as used."""
        self.used_keys += keys
        if missing_keys := [key for key in keys if key not in self.decoded_values]:
            decode, unsaved_rows = _get_decoder(value_type), self.unsaved_rows
            self.decoded_values |= {key: decode(unsaved_rows[key]) for key in missing_keys if key in unsaved_rows}
            saved_keys = [key for key in missing_keys if key not in unsaved_rows]
            self.decoded_values |= self._database.read_rows(saved_keys, decode)
        return list(map(self.decoded_values.get, keys))

    def set_value(self, key: bytes, value: object) -> None:
        """Store `value` under `key`, and mark the key as used."""
        self.used_keys.append(key)
        self.decoded_values[key], self.unsaved_rows[key] = value, _encode(value)

    def save_changes(self, *, prune: bool = False) -> None:
        """Write the unsaved rows. With `prune`, also evict every entry that this session has not used."""
        unused_keys: set[bytes] = set()
        if prune:
            all_keys = self._database.get_keys().union(self.decoded_values, self.unsaved_rows)
            unused_keys = all_keys.difference(self.used_keys, self.shared_keys)
        for key in unused_keys:
            self.decoded_values.pop(key, None)
            self.unsaved_rows.pop(key, None)
        new_rows, self.unsaved_rows = self.unsaved_rows, {}
        if new_rows or unused_keys:
            self._database.write_rows(new_rows, unused_keys)

    @contextmanager
    def open_session(self) -> Iterator[None]:
        """Start the session of one command, with empty usage logs. The caller must hold the project lock."""
        self.used_keys, self.shared_keys = [], []
        try:
            if self._database.detect_external_write():
                # Another process may have stored a different value under a key that is in memory.
                self.decoded_values, self.unsaved_rows = {}, {}
            yield
        finally:
            self._database.close()


@cache
def _encode_qualified_name(function: Callable[..., Any]) -> bytes:
    return f"{function.__module__}.{function.__name__} ".encode()


@cache
def _get_decoder(value_type: Any) -> Callable[[bytes], Any]:
    return msgpack.Decoder(value_type).decode


def _get_code_fingerprint() -> list[object]:
    """Return a value that changes when this package, one of `_LIBRARIES` or Python changes."""
    package_directory = os.path.dirname(os.path.dirname(__file__))
    paths = [spec.origin for name in _LIBRARIES.split() if (spec := find_spec(name)) and spec.origin]
    for directory, subdirectories, file_names in os.walk(package_directory):
        subdirectories[:] = sorted(name for name in subdirectories if name not in ("__pycache__", "templates"))
        paths += [os.path.join(directory, name) for name in sorted(file_names) if name.endswith(".py")]
    return [sys.version, *((stat.st_size, stat.st_mtime_ns) for stat in map(os.stat, paths))]
