"""ATX headings (`## Title`), with the source position of their text."""

import re

from markdown_it.rules_block import StateBlock

from encyclopedia.markdown.rules.tokens import emit_block_token
from encyclopedia.markdown.source_map import InlineSource

_HEADING_MARKER = re.compile(r"(#{1,6})(?:[ \t]+|\Z)")


def parse_heading(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    marker = _HEADING_MARKER.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if not marker or state.is_code_block(line):
        return False
    if silent:
        return True
    text = state.src[marker.end() : state.eMarks[line]].rstrip(" \t")
    if (without_closing_marker := text.rstrip("#"))[-1:] in ("", " ", "\t"):
        text = without_closing_marker.rstrip(" \t")
    return emit_block_token(
        state, "heading", line, line + 1, inline_source=InlineSource(text, marker.end()), level=len(marker[1])
    )
