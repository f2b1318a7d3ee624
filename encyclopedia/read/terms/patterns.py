"""Match user-written regular expressions and names, with limits on pattern size and search time."""

import math
import re
import time
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import Any

from msgspec import Struct
lazy import regex
lazy from ahocorasick_rs import AhoCorasick

from encyclopedia.diagnostics import Problem
from encyclopedia.limits import get_limits
from encyclopedia.model.address import normalize_nfc
from encyclopedia.model.unspaced_scripts import UNSPACED_RANGES, has_character_in
from encyclopedia.read.file_system import SourceReadError

MAX_PATTERN_LENGTH = 1000
MAX_REPEATS = 10_000


class NameTerm(Struct, frozen=True, array_like=True, gc=False, cache_hash=True):
    """The `forms` of an entry's names, which do not count inside an occurrence of one of `covering_forms`.

    The covering forms are other entries' names. They are part of the term so that its matches depend on nothing else.
    """

    forms: tuple[str, ...]
    covering_forms: tuple[str, ...]


# A string is a regular expression from `book_terms`.
type SearchTerm = str | NameTerm


class BoundedRegex:
    """A regular expression whose searches share one timeout. Raises `SourceReadError` if `source` is invalid."""

    def __init__(self, source: str, *, ignore_case: bool = False) -> None:
        self._compiled = compile_pattern(normalize_nfc(source), ignore_case)
        self._remaining_seconds = get_limits().regex_timeout_seconds

    def has_match(self, text: str) -> bool:
        """Return whether the pattern matches anywhere in `text`. Raise `SourceReadError` on timeout."""
        start_time = time.process_time()
        try:
            return self._compiled.search(normalize_nfc(text), timeout=max(self._remaining_seconds, 0)) is not None
        except TimeoutError:
            message = f"this regular expression takes over {get_limits().regex_timeout_seconds:g} s on one file"
            raise SourceReadError("bad-regex", message, "avoid a repeat inside a repeat, such as (a+)+") from None
        finally:
            self._remaining_seconds -= time.process_time() - start_time


@lru_cache(maxsize=1 << 15)
def compile_pattern(source: str, ignore_case: bool) -> Any:
    """Return the compiled form of `source`. Raise `SourceReadError` if it is invalid or exceeds a limit."""
    repeat_count = math.prod(max(int(count[:9]), 1) for count in re.findall(r"\{(\d+)", source))
    if len(source) > MAX_PATTERN_LENGTH or repeat_count > MAX_REPEATS:
        limit = f"{MAX_PATTERN_LENGTH:,} characters and {MAX_REPEATS:,} counted repeats"
        raise SourceReadError("bad-regex", f"this regular expression is past the limits of {limit}")
    try:
        return regex.compile(source, regex.IGNORECASE if ignore_case else 0, cache_pattern=False)
    except (regex.error, RecursionError, ValueError, KeyError, OverflowError) as error:
        hint = r"to match ( [ + * or ? itself, put \ before it"
        raise SourceReadError("bad-regex", f"this is not a regular expression: {error}", hint) from None


def validate_term_pattern(source: str) -> Problem | None:
    """Return the problem with the `book_terms` pattern `source`, or None if it is valid."""
    try:
        BoundedRegex(source, ignore_case=True)
    except SourceReadError as error:
        return error.problem
    return None


def contains_name(lower_text: str, name: str) -> bool:
    """Return whether `lower_text` contains the lower-case `name` between word boundaries."""
    start = lower_text.find(name)
    while start >= 0:
        end = start + len(name)
        if is_word_boundary(lower_text[start - 1 : start], name[0]) and is_word_boundary(
            lower_text[end : end + 1], name[-1]
        ):
            return True
        start = lower_text.find(name, start + 1)
    return False


@lru_cache(maxsize=1 << 13)
def is_word_boundary(outside: str, inside: str) -> bool:
    """Return whether a word can end between the character `inside` a match and its neighbor `outside`."""
    if not (outside.isalnum() or outside == "_"):
        return True
    return has_character_in(outside + inside, UNSPACED_RANGES)


class LiteralMatcher:
    """Finds in one pass which groups of literals occur in a text. A group with an empty literal always occurs."""

    def __init__(self, groups: Sequence[Sequence[str]]) -> None:
        groups_by_literal: dict[str, list[int]] = defaultdict(list)
        for index, literals in enumerate(groups):
            for literal in literals:
                groups_by_literal[literal].append(index)
        self._unconditional_groups = groups_by_literal.pop("", [])
        self._groups_by_literal = list(groups_by_literal.values())
        self._automaton = AhoCorasick(list(groups_by_literal))

    def find_candidates(self, text: str) -> set[int]:
        """Return the index of each group that has a literal in `text`."""
        literal_indexes = {match[0] for match in self._automaton.find_matches_as_indexes(text, overlapping=True)}
        return {index for literal_index in literal_indexes for index in self._groups_by_literal[literal_index]}.union(
            self._unconditional_groups
        )
