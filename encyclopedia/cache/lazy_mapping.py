"""A mapping whose values are computed on first access."""

from collections.abc import Callable, Collection, Iterable, Iterator, Mapping


class LazyMapping[T](Mapping[str, T]):
    """A value for each of `keys`. `compute_values` takes a batch of keys, so that it can use worker processes."""

    def __init__(self, keys: Collection[str], compute_values: Callable[[list[str]], Iterable[T]]) -> None:
        self._keys, self._compute_values = keys, compute_values
        self._values: dict[str, T] = {}

    def get_values(self, keys: Collection[str]) -> list[T]:
        """Return the values for `keys`, computing the missing ones in a single batch."""
        if missing_keys := [key for key in keys if key not in self._values]:
            self._values.update(zip(missing_keys, self._compute_values(missing_keys), strict=True))
        return [self._values[key] for key in keys]

    def get_all_values(self) -> list[T]:
        """Return the values for all keys, computing the missing ones in a single batch."""
        return self.get_values(self._keys)

    def __getitem__(self, key: str) -> T:
        if key not in self._keys:
            raise KeyError(key)
        return self._values[key] if key in self._values else self.get_values((key,))[0]

    def __contains__(self, key: object) -> bool:
        return key in self._keys

    def __iter__(self) -> Iterator[str]:
        return iter(self._keys)

    def __len__(self) -> int:
        return len(self._keys)
