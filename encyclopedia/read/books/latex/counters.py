"""LaTeX's counters, and the formats of their values."""

from bisect import insort
from collections.abc import Collection

from msgspec import Struct

from encyclopedia.read.books.latex.tokens import UNKNOWN_VALUE

_ROMAN_DIGITS = (
    (1000, "m"), (900, "cm"), (500, "d"), (400, "cd"), (100, "c"), (90, "xc"), (50, "l"), (40, "xl"),
    (10, "x"), (9, "ix"), (5, "v"), (4, "iv"), (1, "i"),
)  # fmt: skip
_MAX_ROMAN_VALUE = 100_000
_ALPHABETS = {"alph": "abcdefghijklmnopqrstuvwxyz", "fnsymbol": ("*", "†", "‡", "§", "¶", "‖", "**", "††", "‡‡")}


class Counters(Struct):
    """The value of each counter, which is None if it is unknown. Aliases of a counter share its value."""

    _values: dict[str, int | None] = {}
    _originals_by_alias: dict[str, str] = {}
    _children_by_parent: dict[str, list[str]] = {}
    # Sorted, so that the state does not depend on which counter was stepped first.
    _stepped_names: list[str] = []

    def __contains__(self, name: str) -> bool:
        return self._resolve_alias(name) in self._values

    def create_counter(self, name: str, parent: str = "") -> None:
        """Create the counter `name`, which each step of `parent` resets."""
        self._originals_by_alias.pop(name, None)
        self._values[name] = 0
        for children in self._children_by_parent.values():
            if name in children:
                children.remove(name)
        if parent:
            self.add_reset(name, parent)

    def create_alias(self, alias: str, original: str) -> None:
        """Make `alias` share the value of `original`."""
        if (original := self._resolve_alias(original)) != alias:
            self._originals_by_alias[alias] = original

    def add_reset(self, name: str, parent: str) -> None:
        """Make each step of `parent` reset `name`."""
        if name not in self._children_by_parent.setdefault(parent, []):
            self._children_by_parent[parent].append(name)

    def remove_reset(self, name: str, parent: str) -> None:
        """Undo `add_reset`."""
        if name in self._children_by_parent.get(parent, ()):
            self._children_by_parent[parent].remove(name)

    def get_value(self, name: str) -> int | None:
        """Return the value of `name`, or None if it is unknown or the counter was never created."""
        return self._values.get(self._resolve_alias(name))

    def set_value(self, name: str, value: int | None) -> None:
        """Set `name` without resetting other counters. A value beyond TeX's range becomes unknown."""
        self._values[self._resolve_alias(name)] = value if value is not None and abs(value) < 2**31 else None

    def add_value(self, name: str, increment: int | None) -> None:
        """Add `increment` to `name` without resetting other counters."""
        value = self.get_value(name)
        self.set_value(name, None if value is None or increment is None else value + increment)

    def step_counter(self, name: str) -> None:
        """Increment `name`, and reset its descendants."""
        if not self.is_stepped(name):
            insort(self._stepped_names, self._resolve_alias(name))
        self.add_value(name, 1)
        self.reset_descendants(name)

    def is_stepped(self, name: str) -> bool:
        """Return whether `step_counter` was called for `name` or an alias of it."""
        return self._resolve_alias(name) in self._stepped_names

    def reset_descendants(self, name: str) -> None:
        """Set to 0 every counter that a step of `name` resets, directly or indirectly."""
        names = list(dict.fromkeys((name, self._resolve_alias(name))))
        for parent in names:
            for child in self._children_by_parent.get(parent, ()):
                if child not in names:
                    self.set_value(child, 0)
                    names.append(child)

    def invalidate_values(self, preserved_names: Collection[str]) -> None:
        """Make every counter unknown, except `preserved_names`."""
        self._values = {name: value if name in preserved_names else None for name, value in self._values.items()}

    def _resolve_alias(self, name: str) -> str:
        return self._originals_by_alias.get(name, name)


def format_value(value: int | None, style: str) -> str:
    """Return `value` in `style`, which is the name of a LaTeX command such as "arabic" or "Roman"."""
    if value is None:
        return UNKNOWN_VALUE
    if style == "arabic":
        return str(value)
    if value <= 0:
        return ""
    if alphabet := _ALPHABETS.get(style.lower()):
        text = alphabet[value - 1] if value <= len(alphabet) else UNKNOWN_VALUE
    elif value > _MAX_ROMAN_VALUE:
        text = UNKNOWN_VALUE
    else:
        text = ""
        for digit_value, digit in _ROMAN_DIGITS:
            count, value = divmod(value, digit_value)
            text += digit * count
    return text.upper() if style[0].isupper() else text
