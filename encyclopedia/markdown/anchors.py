"""Generate fragment identifiers for headings, and addresses for list pages."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache

from encyclopedia.model.address import fold_name, is_portable_address, normalize_nfc

_SYMBOL_NAMES = {
    "+": "plus",
    "#": "sharp",
    "*": "star",
    "&": "and",
    "%": "percent",
    "@": "at",
    "<": "lt",
    ">": "gt",
    "=": "eq",
}
_SIMPLE_ASCII = re.compile(r"[A-Za-z0-9 ,:()?/-]*")
_MAX_SLUG_BYTES = 120
_SEPARATORS = re.compile(r"[ ,:()?/-]+")


@lru_cache(maxsize=1024)
def create_slug(text: str) -> str:
    """Return a readable id for `text`. It keeps letters and symbols of any script, so "C++", "C#" and "C" differ."""
    if not _SIMPLE_ASCII.fullmatch(text):
        text = re.sub(r"(?<=\w)['’](?=\w)", "", normalize_nfc(text))
        text = "".join(map(_convert_slug_character, text))
    return normalize_nfc(_SEPARATORS.sub("-", text.lower()).strip("-")) or "section"


def _convert_slug_character(character: str) -> str:
    if character in _SYMBOL_NAMES:
        return f" {_SYMBOL_NAMES[character]} "
    category = unicodedata.category(character)
    is_symbol = category in ("Sm", "So", "Sc") and not character.isascii()
    return character if category[0] in "LNM" or is_symbol or character in "_′" else " "


@lru_cache(maxsize=1024)
def create_github_slug(text: str) -> str:
    """Return the id that GitHub gives a heading with this `text`, without the suffix for duplicates."""
    text = text.strip().lower()
    if text.isascii():
        return re.sub(r"[^\w -]", "", text).replace(" ", "-")
    characters = (
        c
        for c in text
        if c in " -" or (category := unicodedata.category(c))[0] in "LM" or category in ("Nd", "Nl", "Pc")
    )
    return "".join(characters).replace(" ", "-")


def assign_list_addresses(directory: str, names: Iterable[str]) -> dict[str, str]:
    """Map each of `names` to a unique, readable address under `special/<directory>`."""
    addresses: dict[str, str] = {}
    used_slugs: set[str] = set()
    for name in sorted(names, key=lambda name: (fold_name(name), name)):
        base_slug = (
            fold_name(create_slug(name))
            .encode()[:_MAX_SLUG_BYTES]
            .decode(errors="ignore")
            .replace(".", "-")
            .replace("/", "-")
        )
        # Windows reserves device names as file names, and treats COM¹ as COM1.
        if not is_portable_address(unicodedata.normalize("NFKC", base_slug)):
            base_slug += "_"
        slug, number = base_slug, 1
        while slug in used_slugs:
            number += 1
            slug = f"{base_slug}-{number}"
        used_slugs.add(slug)
        addresses[name] = f"special/{directory}/{slug}"
    return addresses


class UniqueIdGenerator:
    """A callable that makes each id unique by numbering duplicates as GitHub does."""

    def __init__(self) -> None:
        self._duplicate_counts: dict[str, int] = {}

    def __call__(self, base_id: str) -> str:
        unique_id = base_id
        while unique_id in self._duplicate_counts:
            self._duplicate_counts[base_id] += 1
            unique_id = f"{base_id}-{self._duplicate_counts[base_id]}"
        self._duplicate_counts[unique_id] = 0
        return unique_id

    def reserve_ids(self, ids: Iterable[str]) -> None:
        """Mark `ids` as used, so that no later call returns one of them."""
        self._duplicate_counts |= dict.fromkeys(ids, 0)
