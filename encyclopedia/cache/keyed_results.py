"""Cached results of a batch function that also has side effects, and so must sometimes run despite a cache hit."""

from collections.abc import Callable, Mapping, Sequence
from functools import partial
from typing import Any, get_args

from encyclopedia.cache.persistent_cache import PersistentCache, get_return_type


class KeyedResults[Result]:
    """The result of `function(*shared_arguments, inputs)` for each name in `keys`. All are protected from eviction.

    `keys` maps a name to a hash of everything that its result depends on. `load_inputs` returns the inputs for some
    names, and is called only for those that are computed. `job_size` estimates the work for one, in input bytes.
    """

    def __init__(
        self,
        cache: PersistentCache,
        function: Callable[..., list[Result]],
        shared_arguments: tuple[Any, ...],
        keys: Mapping[str, bytes],
        load_inputs: Callable[[Sequence[str]], Sequence[object]],
        *,
        job_size: int,
        progress_label: str,
    ) -> None:
        self._cache, self._load_inputs = cache, load_inputs
        self._function = partial(function, *shared_arguments)
        (self._result_type,) = get_args(get_return_type(function))
        self._job_size, self._progress_label = job_size, progress_label
        self._hashed_keys = dict(zip(keys, cache.store.hash_call_keys(function, keys.values()), strict=True))
        cache.store.used_keys += self._hashed_keys.values()

    def compute_results(self, names: Sequence[str]) -> None:
        """Run the function for `names`, whether or not their results are cached."""
        jobs = dict(zip(map(self._hashed_keys.__getitem__, names), self._load_inputs(names), strict=True))
        if jobs:
            self._cache.compute_results(self._function, jobs, self._job_size * len(jobs), self._progress_label)

    def get_results(self, names: Sequence[str]) -> list[Result]:
        """Return the results for `names`, computing those that are not cached."""
        keys = [self._hashed_keys[name] for name in names]
        results = self._cache.store.get_values(keys, self._result_type)
        if missing_names := [name for name, result in zip(names, results, strict=True) if result is None]:
            self.compute_results(missing_names)
            results = self._cache.store.get_values(keys, self._result_type)
        return results
