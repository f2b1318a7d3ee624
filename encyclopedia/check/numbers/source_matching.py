"""Compare the numbers in a measurement's claim with the text of its sources."""

import re
from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from typing import Literal

from msgspec import Struct

from encyclopedia.check.numbers.literals import PERCENT, NumberLiteral, is_equal_after_rounding, mask_matches
from encyclopedia.check.numbers.quantities import (
    SCALE_SUFFIXES,
    Quantity,
    get_qualified_number,
    normalize_notation,
    read_quantities,
)
lazy from encyclopedia.check.numbers.candidates import CandidateIndex

# found: in the cited lines. inexact: the source may state it, but not in cited lines with this sign, scale and
# precision. ambiguous: absent, but a correct source need not contain it. absent: the source cannot state it.
NumberMatch = Literal["found", "inexact", "ambiguous", "absent"]

_DATA_SUFFIXES = (".csv", ".json", ".jsonl", ".ndjson")
_MARKDOWN_SUFFIXES = (".md", ".markdown", ".qmd", ".rmd", ".mdx")
_COMMA_RUN = re.compile(r"(?<![\d.])[\d.]+(?:,-?[\d.]+)+")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(?:,\d{3})+(?:\.\d*)?")
_DECIMAL_COMMA = re.compile(r"\d+,\d+")
# List markers, heading numbers and deleted text.
_MARKDOWN_NON_VALUES = re.compile(r"^[ >]*(?:\d+[.)]|#+ \d[\d.]*) |~~[^~\n]+~~|<(s|del)>[^<\n]*</\1>", re.MULTILINE)


class SourceExcerpt(Struct, frozen=True, array_like=True):
    """The text of one source, without comments. The suffix of `path` selects how commas are read."""

    text: str
    path: str = ""
    scope: Literal["lines", "rows", "file"] = "lines"


def match_numbers(
    claim: str, excerpts: Sequence[SourceExcerpt], negative_term_prefixes: tuple[str, ...] = ()
) -> dict[str, NumberMatch]:
    """Map the text of each number in `claim` to its match in `excerpts`. See `read_quantities` for the prefixes."""
    quantities = read_quantities(normalize_notation(claim), negative_term_prefixes)
    if not quantities:
        return {}
    cited_numbers = _CitedNumbers([excerpt for excerpt in excerpts if excerpt.scope != "file"], negative_term_prefixes)
    matches: dict[str, NumberMatch] = dict.fromkeys((quantity.text for quantity in quantities), "found")
    if unmatched := [quantity for quantity in quantities if not cited_numbers.contains_quantity(quantity)]:
        candidates = CandidateIndex(normalize_notation("\n".join(excerpt.text for excerpt in excerpts)))
        for quantity in unmatched:
            if quantity.number and candidates.may_contain(quantity):
                matches[quantity.text] = "inexact"
            else:
                matches[quantity.text] = "ambiguous" if quantity.is_ambiguous else "absent"
    return matches


class _CitedNumbers:
    """The quantities that cited lines certainly state, sorted by magnitude."""

    def __init__(self, excerpts: Sequence[SourceExcerpt], negative_term_prefixes: tuple[str, ...]) -> None:
        self._text = "\n".join(map(_normalize_excerpt, excerpts))
        quantities = read_quantities(self._text, negative_term_prefixes)
        pairs = ((number, quantity) for quantity in quantities for number in _list_source_numbers(quantity))
        self._pairs = sorted(pairs, key=lambda pair: abs(pair[0].value))
        self._magnitudes = [abs(number.value) for number, _ in self._pairs]

    def contains_quantity(self, claimed: Quantity) -> bool:
        """Return whether the cited lines state `claimed`, or all of its parts."""
        number = claimed.number
        if number is None:
            pattern = rf"(?<![\w.]){re.escape(claimed.text)}(?!\w|[.,]\d)"
            qualified = get_qualified_number(claimed)
            return bool(re.search(pattern, self._text, re.I) or (qualified and self._has_number(qualified, claimed)))
        if self._has_number(number, claimed) or (
            claimed.is_list_item and self._has_number(number.remove_scale(), claimed)
        ):
            return True
        return bool(number.parts) and all(self._has_number(part, claimed) for part in number.parts)

    def _has_number(self, number: NumberLiteral, claimed: Quantity) -> bool:
        magnitude = abs(number.value)
        step = number.resolution if _allows_rounding(number) else number.resolution * 0
        start, end = bisect_left(self._magnitudes, magnitude - step), bisect_right(self._magnitudes, magnitude + step)
        return any(
            is_equal_after_rounding(abs(source_number.value), magnitude, step)
            and _has_compatible_sign(number, claimed, source_number, source)
            and _has_compatible_scale(number, claimed, source_number, source)
            for source_number, source in self._pairs[start:end]
        )


def _normalize_excerpt(excerpt: SourceExcerpt) -> str:
    """Return the text of `excerpt` in normalized notation, with each comma between fields replaced by a semicolon."""
    path, text = excerpt.path.lower(), excerpt.text
    if path.endswith(_MARKDOWN_SUFFIXES):
        text = mask_matches(_MARKDOWN_NON_VALUES, text)
    text = normalize_notation(text)
    is_data = path.endswith(_DATA_SUFFIXES)

    def separate_fields(match: re.Match[str]) -> str:
        digits_and_commas, start, end = match[0], *match.span()
        neighbors = text[max(start - 2, 0) : start].removesuffix("-")[-1:] + text[end : end + 1]
        if ";" in neighbors and " " not in neighbors and _DECIMAL_COMMA.fullmatch(digits_and_commas):
            return digits_and_commas.replace(",", ".")
        if is_data and neighbors != '""':
            return digits_and_commas.replace(",", " ; ")
        return (
            digits_and_commas
            if _THOUSANDS.fullmatch(digits_and_commas) or _DECIMAL_COMMA.fullmatch(digits_and_commas)
            else digits_and_commas.replace(",", " ; ")
        )

    return _COMMA_RUN.sub(separate_fields, text)


def _list_source_numbers(quantity: Quantity) -> Iterator[NumberLiteral]:
    if number := quantity.number:
        yield from number.parts
        # 9/12 states 9 and 12. Its quotient is derived, and 12/12 does not state 1.
        if not (number.parts and "/" in quantity.text):
            yield number.remove_scale() if quantity.is_list_item else number


def _allows_rounding(number: NumberLiteral) -> bool:
    """Return whether `number` has two significant digits, or three if it is an integer and so may be a count."""
    minimum = 100 if number.resolution == 1 else 10
    return bool(number.resolution) and abs(number.value) >= minimum * number.resolution


def _has_compatible_sign(
    number: NumberLiteral, claimed: Quantity, source_number: NumberLiteral, source: Quantity
) -> bool:
    if (number.value < 0) == (source_number.value < 0):
        return not ((claimed.is_decrease and source.is_increase) or (claimed.is_increase and source.is_decrease))
    return claimed.is_decrease or source.is_decrease


def _has_compatible_scale(
    number: NumberLiteral, claimed: Quantity, source_number: NumberLiteral, source: Quantity
) -> bool:
    if claimed.unit != source.unit and ((claimed.unit and source.unit) or {claimed.unit, source.unit} & SCALE_SUFFIXES):
        return False
    if (
        source.is_spelled
        and not claimed.is_spelled
        and source_number.scale == 1
        and source_number.value.denominator != 1
    ):
        return False  # "half" and "a third" are rarely exact.
    if (number.scale == PERCENT) != (source_number.scale == PERCENT):
        # A percentage equals a decimal rate, but 100% is not a count of 1.
        non_percentage = source_number if number.scale == PERCENT else number
        return 0 < non_percentage.resolution < 1 or non_percentage.value.denominator != 1 or not non_percentage.value
    return True
