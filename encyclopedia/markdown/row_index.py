"""Look up the rows of a Markdown table by key."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable

_LINK = re.compile(r"\[([^\[\]]*)\]\([^()]*\)")
# `re` searches faster for a pattern that starts with a character class, so the alternatives use lookbehind.
_MARKUP = re.compile(r"[*`\\~_<](?:(?<![~_<])|(?<=~)~|(?<=_)(?:(?<!\w_)_*|_*(?!\w))|(?<=<)/?[a-z][^<>]*>)")
_DASHES = str.maketrans("‐‑‒–−\u00a0", "----- ")


def strip_markup(markdown: str) -> str:
    """Return the text of a key or cell without emphasis, backticks, HTML tags and link targets."""
    text = _MARKUP.sub("", _LINK.sub(r"\1", markdown) if "](" in markdown else markdown)
    return " ".join((text if text.isascii() else text.translate(_DASHES)).split())


def find_key_column(header: Iterable[str]) -> int:
    """Return the index of the column in `header` that holds the rows' keys, by default the first."""
    names = (strip_markup(heading).lower() for heading in header)
    return next((index for index, name in enumerate(names) if name in ("id", "key", "claim id", "row")), 0)


class RowIndex[T]:
    """An index of `rows`, each a key without markup and a value. A joint row has several keys, as in `A1/A2`."""

    def __init__(self, rows: Iterable[tuple[str, T]]) -> None:
        self._values: list[T] = []
        self._indexes_by_key: dict[str, list[int]] = defaultdict(list)
        self._indexes_by_joint_key: dict[str, list[int]] = defaultdict(list)
        for index, (key, value) in enumerate(rows):
            self._values.append(value)
            self._indexes_by_key[key].append(index)
            if "/" in key:
                joint_keys = re.sub(r" ?/ ?", "/", key).partition(" ")[0].split("/")
                for joint_key in joint_keys if len(joint_keys) > 1 else ():
                    self._indexes_by_joint_key[joint_key.rstrip(",:;")].append(index)
        self.keys = sorted(self._indexes_by_key)

    def find_rows(self, query: str) -> list[T]:
        """Return the rows whose key is `query`, or else starts with it as whole words, and joint rows that list it."""
        key = query if query in self._indexes_by_key else strip_markup(query)
        indexes = self._indexes_by_key.get(key, [])
        if key and not indexes:
            longer_keys = self.keys[bisect_left(self.keys, key) : bisect_left(self.keys, key + "\U0010ffff")]
            matches = (
                longer_key
                for longer_key in longer_keys
                if not (longer_key[len(key)].isalnum() or longer_key[len(key)] == "-")
            )
            indexes = [index for match in matches for index in self._indexes_by_key[match]]
        return [self._values[index] for index in sorted({*indexes, *self._indexes_by_joint_key.get(key, ())})]
