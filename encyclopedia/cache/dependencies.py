"""Tracking of the lookups that the computation of one page makes in the rest of the project."""

from collections.abc import Callable
from typing import Any

from msgspec import Struct, msgpack

from encyclopedia.cache.function_cache import HASH_BYTES, compute_hash
from encyclopedia.cache.persistent_cache import PersistentCache

_encode = msgpack.Encoder().encode
_decode_queries = msgpack.Decoder(list[bytes]).decode
_decode_call = msgpack.Decoder(tuple[str, tuple[Any, ...]]).decode


class Dependencies(Struct, frozen=True, array_like=True, gc=False):
    """What the computation of one page used: its queries, and the concatenated keys of its cache entries.

    A query is the encoded name and arguments of a tracked function, followed by the hash of its result.
    """

    encoded_queries: bytes
    used_cache_keys: bytes


class DependencyTracker:
    """Records the queries of each page in one stage, and later tests whether their results have changed.

    A page must obtain through a tracked function whatever is neither its own input nor shared by all pages.
    """

    def __init__(self, cache: PersistentCache) -> None:
        self.cache = cache
        self._query_log: list[bytes] = []
        self._query_validity = _QueryValidity()

    def track_function[*Arguments, T](self, function: Callable[[*Arguments], T]) -> Callable[[*Arguments], T]:
        """Return a memoized wrapper of `function` that records each call as a query.

        The function's name must be unique in the stage, and its arguments strings or numbers. It must report an error
        in its result, and not by raising.
        """
        name, query_log, store = function.__name__, self._query_log, self.cache.store
        assert name not in self._query_validity.results_by_function
        results = self._query_validity.results_by_function[name] = _QueryResults(function)

        def call_tracked(*arguments: *Arguments) -> T:
            if arguments in results:
                result_hash, result = results[arguments]
            else:
                key_offset = len(store.used_keys)
                result_hash, result = results[arguments]
                # Every build evaluates the query again, so the cache entries behind it are not the page's to retain.
                store.shared_keys += store.used_keys[key_offset:]
                del store.used_keys[key_offset:]
            query_log.append(_encode((name, arguments)) + result_hash)
            return result  # type: ignore[no-any-return]

        return call_tracked

    def memoize_function[T](self, function: Callable[[str], T]) -> Callable[[str], T]:
        """Return a memoized wrapper of `function` that charges the dependencies of the first call to later callers."""
        query_log, store = self._query_log, self.cache.store
        calls: dict[str, tuple[T, list[bytes], list[bytes]]] = {}

        def call_memoized(argument: str) -> T:
            if argument in calls:
                result, queries, used_keys = calls[argument]
                query_log.extend(queries)
                store.used_keys += used_keys
            else:
                query_offset, key_offset = len(query_log), len(store.used_keys)
                result = function(argument)
                calls[argument] = result, query_log[query_offset:], store.used_keys[key_offset:]
            return result

        return call_memoized

    def record_dependencies[*Arguments, T](
        self, function: Callable[[*Arguments], T], *arguments: *Arguments
    ) -> tuple[T, Dependencies]:
        """Return `function(*arguments)` and the dependencies of that call."""
        store = self.cache.store
        self._query_log.clear()
        key_offset = len(store.used_keys)
        result = function(*arguments)
        queries, used_keys = dict.fromkeys(self._query_log), dict.fromkeys(store.used_keys[key_offset:])
        return result, Dependencies(_encode(list(queries)), b"".join(used_keys))

    def is_unchanged(self, dependencies: Dependencies) -> bool:
        """Return whether every query in `dependencies` still has its recorded result.

        Evaluation stops at the first change, so it makes no query and reads no file that the computation would not.
        """
        return all(map(self._query_validity.__getitem__, _decode_queries(dependencies.encoded_queries)))


class _QueryResults(dict[tuple[object, ...], tuple[bytes, Any]]):
    """The result hash and the result of `function`, by arguments.

    Each is computed once in a build, so a page that is later computed on demand needs no open repository.
    """

    def __init__(self, function: Callable[..., object]) -> None:
        self._function = function

    def __missing__(self, arguments: tuple[object, ...]) -> tuple[bytes, Any]:
        result = self._function(*arguments)
        hashed_result = self[arguments] = compute_hash(result), result
        return hashed_result


class _QueryValidity(dict[bytes, bool]):
    """Whether each recorded query still has the same result hash."""

    def __init__(self) -> None:
        self.results_by_function: dict[str, _QueryResults] = {}

    def __missing__(self, query: bytes) -> bool:
        name, arguments = _decode_call(query[:-HASH_BYTES])
        is_valid = self[query] = query.endswith(self.results_by_function[name][arguments][0])
        return is_valid
