"""Extend the lines that an erratum selector matched to the blocks that complete the correction."""

import re
from bisect import bisect_left, bisect_right
from typing import NamedTuple

lazy from encyclopedia.markdown.parser import create_parser_environment, parse_blocks

_LIST_ITEM = "list_item_open"
_PARAGRAPH = "paragraph_open"
_CODE_AND_QUOTE_TYPES = {"fence", "code_block", "blockquote_open"}
_LIST_AND_TABLE_TYPES = {"bullet_list_open", "ordered_list_open", "simple_list", "table"}
_DISPLAY_OPENER = re.compile(r"[ \t>]*(?:\$\$|\\\[|\\begin\{(?:equation|align|gather|multline)|(?:```+|~~~+)math\b)")
_INTRODUCTION_END = re.compile(r"(?:(?<!:):|：|\b(?:as follows|the following)\.?|\bshould (?:read|be))[*_\s]*$")
_UNFINISHED_SENTENCE_END = re.compile(r"[\w,][*_\s]*$")
_CONTINUATION_START = re.compile(r"[ \t>*_]*(?:and|but|where|which|[Ss]hould|(?:[Ii]t|This|That) (?:should|must))\b")


class _BlockSpan(NamedTuple):
    """A block or container with the token type `token_type`, from index `start` up to but excluding `end`."""

    token_type: str
    start: int
    end: int


class ErratumContext:
    """The block structure of one file, given as a map from line number to the text that a page may display."""

    def __init__(self, lines_by_number: dict[int, str]) -> None:
        self._line_numbers, self._lines = list(lines_by_number), list(lines_by_number.values())
        text = "\n".join(self._lines) + "\n"
        tokens, _ = parse_blocks(text, create_parser_environment(text))
        # In document order, so a container precedes its content.
        self._spans = [
            _BlockSpan(token.type, token.map[0], self._trim_blank_lines(*token.map)) for token in tokens if token.map
        ]

    def extend_range(self, start_line: int, end_line: int) -> tuple[int, int]:
        """Return the inclusive line range with the rest of its paragraph or list item, and what that introduces."""
        start, end = bisect_left(self._line_numbers, start_line), bisect_right(self._line_numbers, end_line)
        enclosing = {span.token_type: span for span in self._spans if span.start <= start < span.end}
        if span := enclosing.get(_LIST_ITEM) or enclosing.get(_PARAGRAPH):
            start, end = span.start, max(end, span.end)
        if not _CODE_AND_QUOTE_TYPES.isdisjoint(enclosing):
            start = self._find_introduction_start(start)
        ends_with_text = "fence" not in enclosing and "code_block" not in enclosing
        while (following := self._find_next_span(end)) and self._is_continuation(following, end, ends_with_text):
            end, ends_with_text = following.end, following.token_type == _PARAGRAPH
        return min(start_line, self._line_numbers[start]), max(end_line, self._line_numbers[end - 1])

    def _trim_blank_lines(self, start: int, end: int) -> int:
        """Return `end`, moved back over blank lines while the range from `start` has more than one line."""
        end = min(end, len(self._lines))
        while end > start + 1 and not self._lines[end - 1].strip(" \t>"):
            end -= 1
        return end

    def _find_introduction_start(self, start: int) -> int:
        """Return the first index of the paragraph that introduces the block at `start`, or else `start`."""
        end = self._trim_blank_lines(0, start)
        if end and _INTRODUCTION_END.search(self._lines[end - 1]):
            return next((span.start for span in self._spans if (span.token_type, span.end) == (_PARAGRAPH, end)), start)
        return start

    def _find_next_span(self, end: int) -> _BlockSpan | None:
        """Return the outermost block that starts on the first nonblank line from `end`."""
        start = next((index for index in range(end, len(self._lines)) if self._lines[index].strip(" \t>")), None)
        return next((span for span in self._spans if span.start == start), None)

    def _is_continuation(self, span: _BlockSpan, end: int, ends_with_text: bool) -> bool:
        """Return whether `span` belongs to the erratum that ends at `end`."""
        first_line, previous_line = self._lines[span.start], self._lines[end - 1] if ends_with_text else ""
        is_introduced = bool(_INTRODUCTION_END.search(previous_line))
        if span.token_type == "display" or _DISPLAY_OPENER.match(first_line):
            return True
        if span.token_type == _PARAGRAPH:
            return is_introduced or bool(_CONTINUATION_START.match(first_line))
        if span.token_type in _CODE_AND_QUOTE_TYPES:
            return is_introduced or bool(_UNFINISHED_SENTENCE_END.search(previous_line))
        return is_introduced and span.token_type in _LIST_AND_TABLE_TYPES
