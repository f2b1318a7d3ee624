"""A cached table returns the rows that were stored in it, however they are partitioned."""

import random

import pytest

from encyclopedia.cache.persistent_cache import PersistentCache
from encyclopedia.cache.table import CachedTable


def read_and_update_table(cache, changes):
    """Apply `changes` in one session of `cache`, and return the rows from before them."""
    with cache.acquire_lock():
        table = CachedTable(cache, "t", int)
        rows = table.read_rows()
        table.update_rows(changes)
        cache.save_changes(prune=True)
    return rows


@pytest.mark.parametrize("seed", range(5))
def test_table_returns_rows_of_previous_session(tmp_path, set_limits, seed):
    set_limits(rows_per_cache_partition=3)
    rng, expected_rows = random.Random(seed), {}
    # Like the cache of `serve`, these two outlive a session.
    long_lived_caches = [PersistentCache(tmp_path), PersistentCache(tmp_path)]
    for _ in range(30):
        keys = rng.sample("abcdefghijklmn", rng.randrange(9))
        changes = {key: rng.choice([None, 0, rng.randrange(99)]) for key in keys}
        cache = rng.choice([*long_lived_caches, PersistentCache(tmp_path)])
        assert read_and_update_table(cache, changes) == expected_rows
        expected_rows = {key: row for key, row in (expected_rows | changes).items() if row is not None}
    assert CachedTable(PersistentCache(tmp_path), "t", int).count_partitions() <= 5
