"""Recognize the titles and the emphasized phrases of a definition that name no term, in any book format."""

import re
from collections import Counter
from collections.abc import Sequence

# Shorter series, such as "type 0" to "type 3", are often terms.
MIN_ITEM_LABEL_COUNT = 5

_PERSON_NAME = re.compile(r"(?:[^\W\d_]\.[\s-]*)+[^\W\d_]{2,}")
_NAME_SEPARATOR = re.compile(r"[,;&–—]|\band\b")
_NUMBERED_WORD = re.compile(r"([^\W\d_]+)\s\d+")


def is_attribution(title: str) -> bool:
    """Return whether `title` is a list of people with initials, such as "G. Cantor"."""
    return all(_PERSON_NAME.fullmatch(name.strip()) and name.istitle() for name in _NAME_SEPARATOR.split(title))


def remove_item_labels(names: Sequence[str]) -> list[str]:
    """Return `names`, which one block marks, without any long series such as "Axiom 1", "Axiom 2" and so on."""
    words = [match[1] if (match := _NUMBERED_WORD.fullmatch(name)) else "" for name in names]
    counts = Counter(filter(None, words))
    return [name for name, word in zip(names, words, strict=True) if counts[word] < MIN_ITEM_LABEL_COUNT]
