"""The implementation of `FunctionCache`."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache, partial
from itertools import starmap
from pathlib import Path
from typing import Any, get_type_hints

from msgspec import msgpack

from encyclopedia.cache import CACHE_DIRECTORY
from encyclopedia.cache.directory import acquire_project_lock
from encyclopedia.cache.process_pool import BatchFunction, JobArguments, ProgressCallback, run_jobs
from encyclopedia.cache.value_store import ValueStore

# The fixed cost of a job, expressed in input bytes.
_JOB_OVERHEAD_BYTES = 200
_encode = msgpack.Encoder().encode


class PersistentCache:
    """The cache of the project in `root`. See `FunctionCache` for the methods that the stages use.

    Two counters describe the work done since the lock was last acquired: `computed_job_counts` by progress label, and
    `computed_page_counts` by stage name and page id.
    """

    def __init__(self, root: Path, worker_count: int = 1, progress: ProgressCallback | None = None) -> None:
        self.directory = root / CACHE_DIRECTORY
        self.store = ValueStore(root)
        self.worker_count = worker_count
        self.computed_job_counts: Counter[str] = Counter()
        self.computed_page_counts: defaultdict[str, Counter[str]] = defaultdict(Counter)
        self._progress = progress

    def call[T](self, function: Callable[..., T], *arguments: Any) -> T:
        """Return `function(*arguments)`."""
        store = self.store
        (key,) = store.hash_call_keys(function, [_encode(arguments)])
        if key not in store.decoded_values:
            return self.map(function, [arguments], job_size=1)[0]
        store.used_keys.append(key)
        result: T = store.decoded_values[key]
        return result

    def map[T](
        self,
        function: Callable[..., T],
        jobs: Sequence[JobArguments],
        keys: Sequence[object] | None = None,
        *,
        job_size: int = 0,
        progress_label: str = "Checking",
    ) -> list[T]:
        """Return `function(*job)` for each of `jobs`."""
        store, keys = self.store, jobs if keys is None else keys
        hashed_keys = store.hash_call_keys(function, map(_encode, keys))
        results = store.get_values(hashed_keys, get_return_type(function))
        if misses := {key: index for index, key in enumerate(hashed_keys) if key not in store.decoded_values}:
            total_size = job_size * len(misses) or sum(len(_encode(keys[index])) for index in misses.values())
            missing_jobs = {key: jobs[index] for key, index in misses.items()}
            self.compute_results(partial(starmap, function), missing_jobs, total_size, progress_label)
            results = store.get_values(hashed_keys, get_return_type(function))
        return results

    def create_loader[T](self, key: object, value_type: type[T], compute: Callable[[], T]) -> Callable[[], T]:
        """Return a loader for the value cached under `key`. `compute` runs on a miss."""
        self.store.used_keys.append(hashed_key := self.store.hash_key(key))

        def load_value() -> T:
            value: T | None = self.store.get_values([hashed_key], value_type)[0]
            if value is None:
                self.store.set_value(hashed_key, value := compute())
            # These values are large and quick to decode again, so they do not stay in memory.
            del self.store.decoded_values[hashed_key]
            return value

        return load_value

    def get_value[T](self, key: object, value_type: type[T]) -> T | None:
        """Return the value cached under `key`, or None on a miss."""
        value: T | None = self.store.get_values([self.store.hash_key(key)], value_type)[0]
        return value

    def retain_value(self, key: object) -> None:
        """Protect the value under `key` from eviction, without reading it."""
        self.store.used_keys.append(self.store.hash_key(key))

    def set_value(self, key: object, value: object) -> None:
        """Cache `value` under `key`."""
        self.store.set_value(self.store.hash_key(key), value)

    def store_result(self, function: Callable[..., Any], arguments: JobArguments, result: object) -> None:
        """Cache `result` as the value of `function(*arguments)`, without calling `function`."""
        self.store.set_value(self.store.hash_call_keys(function, [_encode(arguments)])[0], result)

    def compute_results(
        self, function: BatchFunction, jobs: Mapping[bytes, object], total_size: int, progress_label: str
    ) -> None:
        """Run `function` on `jobs`, which have `total_size` input bytes, and store each result under the job's key."""
        self.computed_job_counts[progress_label] += len(jobs)
        progress = partial(self._progress, progress_label) if self._progress else None
        total_size += _JOB_OVERHEAD_BYTES * len(jobs)
        results = run_jobs(function, list(jobs.values()), total_size, self.worker_count, progress)
        self.store.unsaved_rows.update(zip(jobs, results, strict=True))

    def save_changes(self, *, prune: bool = False) -> None:
        """Write new entries to disk. After a complete build, `prune` evicts the entries that it did not use."""
        self.store.save_changes(prune=prune)

    @contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Hold the project lock, and start a session of the cache."""
        self.computed_job_counts.clear()
        self.computed_page_counts.clear()
        with acquire_project_lock(self.directory, self._progress), self.store.open_session():
            yield


@cache
def get_return_type(function: Callable[..., Any]) -> Any:
    """Return the evaluated return annotation of `function`."""
    return get_type_hints(function)["return"]
