"""Expand a simple regular expression to the few strings that it matches, so that it need not be compiled.

Compiling a term costs more than searching a book for it, and most terms are words with an optional suffix.
"""

import re
from collections.abc import Callable
from functools import cache, lru_cache

lazy import regex

from encyclopedia.read.terms.patterns import MAX_PATTERN_LENGTH

_MAX_ALTERNATIVES = 32
# Represents \b during expansion. A simple pattern cannot contain this character, since it is not printable.
_BOUNDARY_MARKER = "\b"
_TOKEN = re.compile(
    r"""
    (?P<literal> (?: [^][\\.^$*+?{}()|] (?!\?) )+ )
    | (?P<boundary> \\b )
    | (?: (?P<character> [^][\\.^$*+?{}()|] | \\\W )
        | \[ (?P<character_class> -[\w ']* | [\w ']+-? ) \]
        | \( (?:\?:)? (?P<group> [^()]* ) \)
      ) (?P<optional> \? )?
    | (?P<other> . )
    """,
    re.VERBOSE,
)

# Lower-case text, and whether a word boundary is required at its start and at its end.
LiteralAlternative = tuple[str, bool, bool]


@lru_cache(maxsize=1 << 15)
def expand_to_literals(source: str) -> tuple[LiteralAlternative, ...]:
    r"""Return every string that the pattern `source` matches, or () if it is not simple. A simple pattern is valid.

    A simple pattern has only ASCII text, classes such as `[- ]`, `?`, `|`, groups that are not nested, and `\b` at
    its ends.
    """
    if len(source) > MAX_PATTERN_LENGTH or not (source.isascii() and source.isprintable()):
        return ()
    alternatives = []
    for marked_text in _expand_pattern(source.removeprefix("(?i)")):
        text = marked_text.strip(_BOUNDARY_MARKER).lower()
        if not text or _BOUNDARY_MARKER in text:
            return ()
        alternatives.append((text, marked_text[0] == _BOUNDARY_MARKER, marked_text[-1] == _BOUNDARY_MARKER))
    return tuple(alternatives)


def _expand_pattern(source: str) -> list[str]:
    alternatives: list[str] = []
    prefixes = [""]
    for literal, boundary, character, character_class, group, optional, other in _TOKEN.findall(source):
        if other == "|":
            alternatives, prefixes = alternatives + prefixes, [""]
            continue
        text = _BOUNDARY_MARKER if boundary else literal or character[-1:]
        choices = _expand_pattern(group) if group else list(character_class) or [text]
        if other or not choices:
            return []
        prefixes = [prefix + choice for prefix in prefixes for choice in ([*choices, ""] if optional else choices)]
        if len(alternatives) + len(prefixes) > _MAX_ALTERNATIVES:
            return []
    return alternatives + prefixes


def has_simple_case_folding(text: str) -> bool:
    """Return whether `text.lower()` yields ASCII letters exactly where a case-insensitive regex would match them."""
    return text.isascii() or not ("İ" in text or "ı" in text or "ſ" in text)


def contains_literal_alternative(text: str, lower_text: str, alternatives: tuple[LiteralAlternative, ...]) -> bool:
    """Return whether one of `alternatives` occurs in `text`, which must have simple case folding."""
    match_boundary = _get_boundary_matcher()
    for literal, needs_start_boundary, needs_end_boundary in alternatives:
        start = lower_text.find(literal)
        while start >= 0:
            is_start_valid = not needs_start_boundary or match_boundary(text, start)
            if is_start_valid and (not needs_end_boundary or match_boundary(text, start + len(literal))):
                return True
            start = lower_text.find(literal, start + 1)
    return False


@cache
def _get_boundary_matcher() -> Callable[[str, int], object]:
    return regex.compile(r"\b").match
