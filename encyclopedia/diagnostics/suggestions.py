"""Suggest a similar name from a long list, without comparing against every name."""

from bisect import bisect_left
from collections.abc import Collection
from functools import cached_property

from encyclopedia.diagnostics import suggest_closest_name

_NEIGHBOR_COUNT = 50


class SuggestionIndex:
    """An index of `names` for repeated suggestions. It is built on first use."""

    def __init__(self, names: Collection[str]) -> None:
        self._names = names

    @cached_property
    def _sorted_names(self) -> list[list[tuple[str, str]]]:
        """Two lists of (sort key, name): one sorted by prefix and one by suffix."""
        return [sorted((name.casefold()[::step], name) for name in self._names) for step in (1, -1)]

    def find_candidates(self, query: str) -> list[str]:
        """Return all names if they are few, and otherwise those nearest to `query` by prefix or suffix."""
        if len(self._names) <= 4 * _NEIGHBOR_COUNT:
            return list(self._names)
        candidates = []
        for names, step in zip(self._sorted_names, (1, -1), strict=True):
            index = bisect_left(names, (query.casefold()[::step],))
            candidates += [name for _, name in names[max(index - _NEIGHBOR_COUNT, 0) : index + _NEIGHBOR_COUNT]]
        return candidates

    def suggest_name(self, query: str) -> str:
        """Return a hint with the name most similar to `query`, or "" if none is similar."""
        return suggest_closest_name(query, self.find_candidates(query))
