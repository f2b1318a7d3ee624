"""Translate the English labels, verdicts and remarks of records through the catalog's `record` table.

The read and check stages write English, which reviews hash and the terminal prints. As in gettext, that text identifies
its message. Here it is matched after formatting, so the values of the placeholders are recovered from it.
"""

import re
from collections import defaultdict
from functools import lru_cache

from msgspec import Struct

from encyclopedia.model.words import WordCatalog, get_active_catalog, split_placeholders

RECORD_PREFIX = "record."
# Ends the link that replaces a figure or a listing in a book's text.
OMISSION_SUFFIX = ": see the book."
_SENTENCE_BOUNDARY = re.compile(r"(?<=\.) ")
_COUNT = re.compile(r"[0-9][0-9,]{0,17}")
_MAX_SENTENCES_PER_MESSAGE = 3
_MAX_NESTING_DEPTH = 32


def translate_record_text(text: str, table: str = "") -> str:
    """Return `text` in the words of the active catalog. Text that matches no message is returned unchanged.

    With `table`, such as "declaration", `text` is a phrase of that table. Otherwise it is a label or some sentences.
    """
    return get_record_translator(get_active_catalog()).translate(text, table)


class _Pattern(Struct, frozen=True):
    """An English text of the message `key`, as `split_placeholders` returns it."""

    key: str
    parts: tuple[str, ...]

    def match_text(self, text: str) -> dict[str, str] | None:
        """Return the value of each placeholder in `text`, or None. This takes linear time, unlike a lazy pattern."""
        parts = self.parts
        if len(parts) == 1:
            return {} if text == parts[0] else None
        start, end, values = len(parts[0]), len(text) - len(parts[-1]), {}
        if start >= end or not text.startswith(parts[0]) or not text.endswith(parts[-1]):
            return None
        for name, literal in zip(parts[1:-2:2], parts[2:-1:2], strict=True):
            index = text.find(literal, start + 1, end - 1)
            if index < 0:
                return None
            values[name], start = text[start:index], index + len(literal)
        values[parts[-2]] = text[start:end]
        return values if "count" not in values or _COUNT.fullmatch(values["count"]) else None


class RecordTranslator:
    """Translates with `catalog`. It does no work unless the catalog overrides a message of the `record` table."""

    def __init__(self, catalog: WordCatalog) -> None:
        self._catalog = catalog
        self._patterns_by_table: dict[str, list[_Pattern]] = defaultdict(list)
        self._translate_cached = lru_cache(maxsize=1 << 14)(self._translate_uncached)
        if not any(key.startswith(RECORD_PREFIX) for key in catalog.overrides):
            return
        for key, message in catalog.defaults.items():
            if key.startswith(RECORD_PREFIX):
                texts = [message] if isinstance(message, str) else message.values()
                table = key.removeprefix(RECORD_PREFIX).rpartition(".")[0]
                self._patterns_by_table[table] += [_Pattern(key, split_placeholders(text)) for text in texts]
        for table, patterns in self._patterns_by_table.items():
            patterns.sort(key=lambda pattern: _rank_pattern(pattern, table))

    def translate(self, text: str, table: str = "") -> str:
        """See `translate_record_text`."""
        return self._translate_cached(text, table) if text and self._patterns_by_table else text

    def _translate_uncached(self, text: str, table: str) -> str:
        if table:
            return self._translate_phrase(text, table, 0) or text
        sentences, output, index = _SENTENCE_BOUNDARY.split(text), [], 0
        while index < len(sentences):
            for end in range(index + 1, min(index + _MAX_SENTENCES_PER_MESSAGE, len(sentences)) + 1):
                if translation := self._translate_sentence(" ".join(sentences[index:end])):
                    break
            else:
                translation, end = sentences[index], index + 1
            output.append(translation)
            index = end
        return " ".join(output)

    def _translate_sentence(self, text: str) -> str:
        if translation := self._translate_phrase(text, "", 0):
            return translation
        if not text.endswith("."):
            return self._translate_phrase(text, "outcome", 0) if text.isalpha() else ""
        # A symbol's check shows a reason alone, as a sentence.
        reason = self._translate_phrase(text[0].lower() + text[1:-1], "reason", 0)
        return reason and f"{reason[0].upper()}{reason[1:]}."

    def _translate_phrase(self, text: str, table: str, depth: int) -> str:
        """Return the translation of `text` by the first pattern of `table` that matches it, or ""."""
        for pattern in self._patterns_by_table.get(table, ()) if depth < _MAX_NESTING_DEPTH else ():
            if (values := pattern.match_text(text)) is not None:
                arguments = {
                    name: int(value.replace(",", ""))
                    if name == "count"
                    else self._translate_phrase(value, name.rstrip("2"), depth + 1) or value
                    for name, value in values.items()
                }
                return self._catalog.format_word(pattern.key, **arguments)
        return ""


def _rank_pattern(pattern: _Pattern, table: str) -> tuple[bool, int]:
    """Sort a pattern that extends another phrase of `table` first, and then those with the most literal text."""
    return pattern.parts[:2] != ("", table), -sum(map(len, pattern.parts[::2]))


@lru_cache(maxsize=2)
def get_record_translator(catalog: WordCatalog) -> RecordTranslator:
    """Return the cached translator for `catalog`."""
    return RecordTranslator(catalog)
