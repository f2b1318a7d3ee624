"""Map an offset in parsed text back to a line and column of the original source."""

from bisect import bisect_right
from itertools import pairwise

from markdown_it.rules_block import StateBlock
from msgspec import Struct

from encyclopedia.diagnostics import Problem, SourceLocation, compute_line_offsets

OffsetShifts = list[tuple[int, int]]
"""Sorted pairs `(start, shift)`: add `shift` to each offset from `start` up to the next pair's."""


def _apply_shifts(offset: int, shifts: OffsetShifts) -> int:
    return offset + shifts[bisect_right(shifts, offset, key=lambda shift: shift[0]) - 1][1]


class InlineSource(Struct, gc=False):
    """The inline text of a block, without the indents and quote markers of its lines.

    `start` is its offset in the document. `shifts` maps its offsets to the document's if it has several lines.
    """

    text: str
    start: int
    shifts: OffsetShifts | None = None

    def get_document_offset(self, offset: int) -> int:
        """Return the document offset of the character at `offset` in `text`."""
        return _apply_shifts(offset, self.shifts) if self.shifts else self.start + offset

    def slice_span(self, start: int, end: int) -> InlineSource:
        """Return `text[start:end]` with its offset mapping."""
        shifts = None
        if self.shifts:
            first_index, end_index = (
                bisect_right(self.shifts, offset, key=lambda shift: shift[0]) for offset in (start, end)
            )
            shifts = [(offset - start, shift + start) for offset, shift in self.shifts[first_index - 1 : end_index]]
        return InlineSource(self.text[start:end], self.get_document_offset(start), shifts)


def create_inline_source(state: StateBlock, start_line: int, end_line: int) -> InlineSource:
    """Return the inline source of the lines from `start_line` up to `end_line`."""
    start = state.bMarks[start_line] + state.tShift[start_line]
    if end_line == start_line + 1:
        return InlineSource(state.src[start : state.eMarks[start_line]].rstrip(" \t"), start)
    lines = [
        state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]] for line in range(start_line, end_line)
    ]
    return create_inline_source_from_suffixes(state, start_line, lines)


def create_inline_source_from_suffixes(state: StateBlock, start_line: int, lines: list[str]) -> InlineSource:
    """Return the inline source of `lines`, which are suffixes of consecutive source lines from `start_line` on."""
    shifts, offset = [], 0
    for line_index, line in enumerate(lines, start_line):
        shifts.append((offset, state.eMarks[line_index] - len(line) - offset))
        offset += len(line) + 1
    return InlineSource("\n".join(lines).rstrip(" \t\n"), shifts[0][1], shifts)


class MappedSource:
    """A text from which comments are removed, with the mapping to its original offsets and the problems found in it."""

    def __init__(self, original_text: str) -> None:
        self.text = original_text
        self.problems: list[Problem] = []
        # The original offset of the comment opener after which all text was removed, if any.
        self.unclosed_offset: int | None = None
        self._shifts_by_pass: list[OffsetShifts] = []
        self._line_starts = (
            compute_line_offsets(original_text.split("\n")) if "\n" in original_text else [0, len(original_text) + 1]
        )

    def remove_spans(self, spans: list[tuple[int, int]]) -> None:
        """Remove `spans`, which must be sorted, from `text`."""
        remaining_parts, shifts, offset, removed_length = [], [(0, 0)], 0, 0
        for start, end in spans:
            remaining_parts.append(self.text[offset:start])
            removed_length += end - start
            shifts.append((end - removed_length, removed_length))
            offset = end
        self.text = "".join(remaining_parts) + self.text[offset:]
        self._shifts_by_pass.insert(0, shifts)

    def get_original_offset(self, offset: int) -> int:
        """Return the offset in the original text of the character at `offset` in `text`."""
        for shifts in self._shifts_by_pass:
            offset = _apply_shifts(offset, shifts)
        return offset

    def get_removed_spans(self) -> list[tuple[int, int]]:
        """Return the spans of the original text that `remove_spans` has removed, sorted and merged."""
        spans: list[tuple[int, int]] = []
        for shifts in self._shifts_by_pass:
            spans = [(_apply_shifts(start, shifts), _apply_shifts(end - 1, shifts) + 1) for start, end in spans]
            spans += [
                (offset + previous_shift, offset + shift)
                for (_, previous_shift), (offset, shift) in pairwise(shifts)
                if shift > previous_shift
            ]
        merged: list[tuple[int, int]] = []
        for start, end in sorted(spans):
            if merged and start <= merged[-1][1]:
                merged[-1] = merged[-1][0], max(end, merged[-1][1])
            else:
                merged.append((start, end))
        return merged

    def get_original_position(self, offset: int, length: int = 0) -> tuple[int, int, int]:
        """Return the original 1-based line and column, and the original length, of the span at `offset` in `text`."""
        for shifts in self._shifts_by_pass:
            start = _apply_shifts(offset, shifts)
            offset, length = start, length and _apply_shifts(offset + length - 1, shifts) + 1 - start
        line_offsets = self._line_starts
        line = bisect_right(line_offsets, offset)
        return line, offset - line_offsets[line - 1] + 1, length

    def report_problem(self, code: str, message: str, offset: int, length: int, hint: str = "") -> None:
        self.problems.append(
            Problem(code, message, SourceLocation("", (), *self.get_original_position(offset, length)), hint)
        )
