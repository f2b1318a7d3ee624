"""A large dictionary in the cache, stored in partitions so that updating a few rows writes little."""

from collections.abc import Mapping
from itertools import count, islice
from types import GenericAlias
from typing import Any

from encyclopedia.cache.persistent_cache import PersistentCache
from encyclopedia.limits import get_limits


class CachedTable[Row]:
    """The rows of type `row_type` that are cached under `name`."""

    def __init__(self, cache: PersistentCache, name: str, row_type: Any) -> None:
        self._cache, self._store, self._name = cache, cache.store, name
        self._partition_type = GenericAlias(dict, (str, row_type))

    def count_partitions(self) -> int:
        """Return the number of stored partitions."""
        return self._cache.get_value((self._name, "partition count"), int) or 0

    def read_rows(self) -> dict[str, Row]:
        """Return all rows, in a new dictionary."""
        rows: dict[str, Row] = {}
        for partition in self._store.get_values(self._list_partition_keys(), self._partition_type):
            rows.update(partition or ())
        return rows

    def retain_rows(self) -> None:
        """Protect the table from eviction, without reading it."""
        self._store.used_keys += self._list_partition_keys()

    def update_rows(self, changes: Mapping[str, Row | None]) -> None:
        """Apply `changes`, in which None deletes a row. `read_rows` must have been called in this session."""
        partitions: list[dict[str, Any]] = [
            self._store.decoded_values.get(key, {}) for key in self._list_partition_keys()
        ]
        pending_changes, changed_partitions = dict(changes), {}
        for index, partition in enumerate(partitions):
            if updates := {key: pending_changes.pop(key, None) for key in partition.keys() & changes.keys()}:
                changed_partitions[index] = {key: row for key, row in (partition | updates).items() if row is not None}
        # New rows are stored in insertion order. They are later read in that order, which gives good memory locality.
        new_rows = ((key, row) for key, row in pending_changes.items() if row is not None)
        partition_size = get_limits().rows_per_cache_partition
        for index in count():
            partition = changed_partitions.get(index, partitions[index] if index < len(partitions) else {})
            if added_rows := dict(islice(new_rows, partition_size - len(partition))):
                changed_partitions[index] = partition | added_rows
            elif len(partition) < partition_size:
                break
        for index, partition in changed_partitions.items():
            self._cache.set_value((self._name, index), partition)
        if (partition_count := max(changed_partitions, default=-1) + 1) > len(partitions):
            self._cache.set_value((self._name, "partition count"), partition_count)

    def _list_partition_keys(self) -> list[bytes]:
        return [self._store.hash_key((self._name, index)) for index in range(self.count_partitions())]
