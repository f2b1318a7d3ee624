"""Inline formulas, and display formulas that may span several lines."""

import re
from bisect import bisect_left

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from encyclopedia.markdown.fences import FENCE_MARKERS
from encyclopedia.markdown.rules.tokens import emit_block_token, emit_inline_token, get_unindented_line
from encyclopedia.markdown.source_map import InlineSource, create_inline_source
from encyclopedia.markdown.spans import DISPLAY_OPENER, FormulaSpan, match_formula, scan_verbatim_spans
from encyclopedia.tex.labels import REFERENCE_PATTERN

_BLANK_LINE = re.compile(r"\n[ \t]*\n")
# After a blank line, a heading or a fence means that the display is unclosed. So does a sentence, if a `$$` is missing.
_BLOCK_START = re.compile("|".join(["#{1,6} ", *FENCE_MARKERS]))
_LIST_MARKER = re.compile(r"(?:[-*+]|\d+[.)]) ")
_SENTENCE_START = re.compile(r"[^\\{]*?(?<![^\s>])[^\W\d_]{2,},? [^\W\d_]{2,}(?![\w(^])|[^\\{$]*\$(?!\$)")


def parse_inline_math(state: StateInline, silent: bool) -> bool:
    formula = match_formula(state.src, state.pos, state.posMax)
    return formula is not None and emit_inline_token(state, silent, "math", formula.end, formula=formula)


def parse_equation_reference(state: StateInline, silent: bool) -> bool:
    r"""Parse a `\ref` or `\eqref` that has no math delimiters."""
    match = REFERENCE_PATTERN.match(state.src, state.pos, state.posMax)
    return match is not None and emit_inline_token(state, silent, "equation_reference", match.end(), match[0])


def parse_display_math(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    """Parse a display formula that occupies whole lines. Any other display is part of a paragraph."""
    source, offset = state.src, state.bMarks[start_line] + state.tShift[start_line]
    if not DISPLAY_OPENER.match(source, offset) or state.is_code_block(start_line):
        return False
    formula, last_line = _match_multiline_display(state, offset, start_line, end_line)
    if not formula or source[formula.end : state.eMarks[last_line]].strip():
        return False
    if silent:
        return True
    if state.level or state.blkIndent:
        inline_source = create_inline_source(state, start_line, last_line + 1)
        formula = match_formula(inline_source.text, 0, len(inline_source.text))
    else:
        inline_source = InlineSource(source, 0)
    return formula is not None and emit_block_token(
        state, "display", start_line, last_line + 1, inline_source=inline_source, formula=formula
    )


def find_display_end_line(state: StateBlock, line: int, end_line: int) -> int:
    """Return the index of the line that closes the displays left open by `line`, or `line` if there are none."""
    offset = state.bMarks[line] + state.tShift[line]
    while line < end_line:
        openers = (
            start for kind, start, _ in scan_verbatim_spans(state.src, offset, state.eMarks[line]) if kind == "display"
        )
        formula, last_line = next(
            (result for start in openers if (result := _match_multiline_display(state, start, line, end_line))[0]),
            (None, line),
        )
        if not formula:
            break
        offset, line = formula.end, last_line
    return line


def _match_multiline_display(
    state: StateBlock, offset: int, start_line: int, end_line: int
) -> tuple[FormulaSpan | None, int]:
    """Return the display that opens at `offset` and its last line, or None if it is unclosed in its container."""
    formula = match_formula(state.src, offset, state.eMarks[end_line - 1])
    if not formula:
        return None, start_line
    last_line = bisect_left(state.eMarks, formula.end, start_line)
    if not state.level and not _BLANK_LINE.search(state.src, offset, formula.end):
        return formula, last_line
    starts_line = offset == state.bMarks[start_line] + state.tShift[start_line]
    opens_block = starts_line or not state.src[formula.content_start : state.eMarks[start_line]].strip()
    after_blank = False
    for line in range(start_line + 1, last_line + 1):
        text = get_unindented_line(state, line)
        after_blank = after_blank or not text
        if text and state.sCount[line] < state.blkIndent and _is_after_list_item(state, text, after_blank):
            return None, start_line
        if after_blank and (
            not opens_block
            or _BLOCK_START.match(text)
            or (_SENTENCE_START.match(text) and _has_odd_display_delimiters(state))
        ):
            return None, start_line
    return formula, last_line


def _is_after_list_item(state: StateBlock, text: str, after_blank: bool) -> bool:
    """Return whether the outdented line `text` follows a list item, rather than continuing the item's open display."""
    if _LIST_MARKER.match(text):
        return after_blank or "$$" in text
    return after_blank and (_has_odd_display_delimiters(state) or bool(_SENTENCE_START.match(text)))


def _has_odd_display_delimiters(state: StateBlock) -> bool:
    if "has_odd_display_delimiters" not in state.env:
        state.env["has_odd_display_delimiters"] = state.src.count("$$") % 2 == 1
    return bool(state.env["has_odd_display_delimiters"])
