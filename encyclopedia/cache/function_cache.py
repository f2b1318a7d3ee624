"""The cache interface that the stages use, and the hash function for its keys."""

from collections.abc import Callable, Sequence
from typing import Any, Protocol

from msgspec import msgpack
from xxhash import xxh3_128_digest

HASH_BYTES = 16

_encode = msgpack.Encoder().encode


def compute_hash(value: object) -> bytes:
    """Return a hash of `value`, which must contain no set, since the iteration order of a set varies."""
    try:
        return xxh3_128_digest(_encode(value))
    except UnicodeEncodeError:
        # A file system path need not be valid UTF-8.
        return xxh3_128_digest(ascii(value).encode())


class FunctionCache(Protocol):
    """A persistent cache. A successful build evicts every entry that it did not use.

    `call` and `map` cover most needs. They take a pure, module-level function, whose return annotation determines how
    the result is decoded. The other methods are for a value whose key is cheaper to obtain than its inputs are, or that
    is updated from its previous version.
    """

    def call[T](self, function: Callable[..., T], *arguments: Any) -> T:
        """Return `function(*arguments)`."""

    def map[T](
        self,
        function: Callable[..., T],
        jobs: Sequence[tuple[Any, ...]],
        keys: Sequence[object] | None = None,
        *,
        job_size: int = 0,
        progress_label: str = ...,
    ) -> list[T]:
        """Return `function(*job)` for each of `jobs`. A large set of misses is computed in worker processes.

        If given, `keys` replace the jobs as cache keys, and `job_size` estimates the input bytes of one job.
        A terminal shows `progress_label` during the computation.
        """

    def create_loader[T](self, key: object, value_type: type[T], compute: Callable[[], T]) -> Callable[[], T]:
        """Return a loader for the value cached under `key`. `compute` runs on a miss.

        The cache entry is retained even if the loader is never called.
        """

    def get_value[T](self, key: object, value_type: type[T]) -> T | None:
        """Return the value cached under `key`, or None on a miss."""

    def retain_value(self, key: object) -> None:
        """Protect the value under `key` from eviction, without reading it."""

    def set_value(self, key: object, value: object) -> None:
        """Cache `value` under `key`."""
