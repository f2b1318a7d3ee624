"""One version of a cited file, with lookups of its lines by range, text and hash."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from msgspec import Struct

from encyclopedia.cache.function_cache import FunctionCache, compute_hash
from encyclopedia.model.citation import LineRanges, hash_text
from encyclopedia.read.file_system import SourceReadError, decode_text, split_lines
from encyclopedia.read.privacy.public_text import get_public_lines

# The limit on the file's line count times the range's, which is the cost of a search by hash.
MAX_HASH_SEARCH_COST = 5_000_000


def find_commented_lines(data: bytes, name: str) -> dict[int, str]:
    """Map the number of each line of `data` that contains a comment to its text without the comment."""
    text = decode_text(data, name)
    pairs = zip(split_lines(text), get_public_lines(text, name), strict=True)
    return {
        line_number: public.rstrip()
        for line_number, (raw, public) in enumerate(pairs, 1)
        if public.rstrip() != raw.rstrip()
    }


class Excerpt(Struct, frozen=True, array_like=True, gc=False):
    """Some line ranges of a file. `hash` is None if they are outside it. `public_text` is None if it equals `text`."""

    hash: str | None = None
    text: str = ""
    public_text: str | None = None


_ExcerptsByRanges = dict[LineRanges, Excerpt]


class CitedFile:
    """The content of a cited file. Trailing whitespace and the kind of line ending are ignored."""

    def __init__(self, data: bytes, name: str, cache: FunctionCache | None = None) -> None:
        self.data, self.name, self._cache = data, name, cache
        self._starts_by_length_and_hash: dict[int, dict[str, list[int]]] = {}
        self._has_new_excerpts = False

    @cached_property
    def lines(self) -> list[str]:
        return list(map(str.rstrip, split_lines(decode_text(self.data, self.name))))

    @cached_property
    def content_hash(self) -> bytes:
        return compute_hash(self.data)

    @cached_property
    def _excerpts(self) -> dict[LineRanges, Excerpt]:
        """The known excerpts. They are one cache entry, since a lookup costs more than an excerpt of a small file."""
        return (self._cache and self._cache.get_value(self._get_excerpts_key(), _ExcerptsByRanges)) or {}

    def _get_excerpts_key(self) -> object:
        return "excerpts", self.content_hash, self.name

    def read_excerpt(self, ranges: LineRanges) -> Excerpt:
        """Return the excerpt of `ranges`. If it is cached, the file is not decoded."""
        if ranges not in self._excerpts:
            excerpt = Excerpt()
            if self.contains_ranges(ranges):
                text, public_text = self.get_text(ranges), self.get_public_text(ranges)
                excerpt = Excerpt(self.hash_ranges(ranges), text, None if public_text == text else public_text)
            self._excerpts[ranges], self._has_new_excerpts = excerpt, True
        return self._excerpts[ranges]

    def save_excerpts(self) -> None:
        """Add the excerpts that `read_excerpt` has computed to the cache."""
        if self._cache and self._has_new_excerpts:
            self._cache.set_value(self._get_excerpts_key(), self._excerpts)
            self._has_new_excerpts = False

    def contains_ranges(self, ranges: LineRanges) -> bool:
        """Return whether all of `ranges` are within the file."""
        return all(1 <= first <= last <= len(self.lines) for first, last in ranges)

    def get_text(self, ranges: LineRanges) -> str:
        """Return the text of `ranges`, or of the entire file if there are none. A binary file has no text."""
        if ranges:
            return "\n".join([line for first, last in ranges for line in self.lines[first - 1 : last]])
        return self._full_text or ""

    @cached_property
    def _commented_lines(self) -> dict[int, str]:
        job = self.data, self.name
        if self._cache is None:
            return find_commented_lines(*job)
        return self._cache.map(find_commented_lines, [job], [(self.content_hash, self.name)], job_size=1)[0]

    def find_enclosed_ranges(self, ranges: LineRanges) -> LineRanges:
        """Return the `ranges` that lose text to a comment which opens outside them."""
        enclosed = []
        for line_range in ranges:
            text, public_text = self.get_text((line_range,)), self.get_public_text((line_range,))
            if public_text != text.rstrip():
                isolated = CitedFile(text.encode(), self.name, self._cache)
                if len(public_text) < len(isolated.get_public_text(())):
                    enclosed.append(line_range)
        return tuple(enclosed)

    def mask_commented_lines(self) -> CitedFile:
        """Return a copy in which each line that contains only a comment is blank."""
        lines = (
            "" if self._commented_lines.get(line_number) == "" else line
            for line_number, line in enumerate(self.lines, 1)
        )
        return CitedFile("".join(f"{line}\n" for line in lines).encode(), self.name)

    def get_public_text(self, ranges: LineRanges) -> str:
        """Return `get_text(ranges)` without comments. A line that contains only a comment is omitted."""
        text = self.get_text(ranges)
        if not text or not (commented := self._commented_lines):
            return text
        line_numbers = (
            line_number for first, last in ranges or ((1, len(self.lines)),) for line_number in range(first, last + 1)
        )
        lines = (
            commented.get(line_number, self.lines[line_number - 1])
            for line_number in line_numbers
            if commented.get(line_number) != ""
        )
        return "\n".join(lines).rstrip()

    def hash_ranges(self, ranges: LineRanges) -> str:
        """Return the comma-separated hashes of `ranges`, or the hash of the entire file if there are none."""
        if ranges:
            return ",".join([hash_text("\n".join(self.lines[first - 1 : last])) for first, last in ranges])
        return self._full_text_hash

    @cached_property
    def _full_text_hash(self) -> str:
        return hash_text(self.data if self._full_text is None else self._full_text)

    @cached_property
    def _full_text(self) -> str | None:
        try:
            return "\n".join(self.lines).rstrip()
        except SourceReadError:
            return None

    @cached_property
    def _line_numbers_by_text(self) -> dict[str, list[int]]:
        line_numbers = defaultdict(list)
        for line_number, line in enumerate(self.lines, 1):
            line_numbers[line].append(line_number)
        return line_numbers

    def find_occurrences(self, lines: list[str]) -> list[int]:
        """Return the first line number of each occurrence of the consecutive `lines`."""
        rarest_index = min(range(len(lines)), key=lambda index: len(self._line_numbers_by_text.get(lines[index], ())))
        starts = (
            line_number - rarest_index
            for line_number in self._line_numbers_by_text.get(lines[rarest_index], ())
            if line_number > rarest_index
        )
        return _match_from_starts(self.lines, lines, starts)

    def find_occurrences_by_hash(self, text_hash: str, line_count: int) -> list[int]:
        """Return the first line number of each window of `line_count` lines whose hash is `text_hash`."""
        if line_count not in self._starts_by_length_and_hash:
            starts_by_hash = self._starts_by_length_and_hash[line_count] = defaultdict(list)
            if line_count * len(self.lines) <= MAX_HASH_SEARCH_COST:
                for first in range(1, len(self.lines) - line_count + 2):
                    starts_by_hash[self.hash_ranges(((first, first + line_count - 1),))].append(first)
        return self._starts_by_length_and_hash[line_count].get(text_hash, [])

    @cached_property
    def line_by_row_key(self) -> dict[str | None, int]:
        """The line number of each table row by its key: a first cell that is unique and contains a letter."""
        rows = defaultdict(list)
        for line_number, line in enumerate(self.lines, 1):
            if line.startswith("|"):
                rows[line[1:].partition("|")[0].strip(" *`")].append(line_number)
        return {key: lines[0] for key, lines in rows.items() if len(lines) == 1 and any(map(str.isalpha, key))}

    @cached_property
    def row_key_by_line(self) -> dict[int, str | None]:
        """The inverse of `line_by_row_key`."""
        return {line_number: key for key, line_number in self.line_by_row_key.items()}


def _match_from_starts(lines: list[str], pattern: list[str], starts: Iterable[int]) -> list[int]:
    """Return those of the ascending line numbers `starts` at which `pattern` occurs. It can occur at no other.

    This is the Knuth-Morris-Pratt search, so overlapping candidates compare each line only once.
    """
    # For each prefix of `pattern`, the length of its longest proper prefix that is also its suffix.
    border_lengths = [0]

    def extend_match(length: int, line: str) -> int:
        while length and (length == len(pattern) or pattern[length] != line):
            length = border_lengths[length - 1]
        return length + (pattern[length] == line)

    for line in pattern[1:]:
        border_lengths.append(extend_match(border_lengths[-1], line))
    occurrences, line_number = [], 0
    for start in starts:
        if start > line_number:
            length = 0
            for line_number in range(start, len(lines) + 1):
                length = extend_match(length, lines[line_number - 1])
                if length == len(pattern):
                    occurrences.append(line_number - length + 1)
                if not length or (length == len(pattern) and not border_lengths[-1]):
                    break
    return occurrences
