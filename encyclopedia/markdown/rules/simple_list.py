"""The fast path for a top-level bullet list whose items are one line each."""

from markdown_it.rules_block import StateBlock

from encyclopedia.markdown.fast_paths import match_simple_list
from encyclopedia.markdown.rules.tokens import emit_block_token
from encyclopedia.markdown.source_map import InlineSource


def parse_simple_list(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    match = None if state.level else match_simple_list(state.src, state.bMarks[start_line])
    if not match:
        return False
    lines = range(start_line, start_line + match[0].count("\n", 0, -1) + 1)
    item_offsets = (state.bMarks[line] + 2 for line in lines)
    inline_sources = [
        InlineSource(state.src[offset : state.eMarks[line]].rstrip(" \t"), offset)
        for line, offset in enumerate(item_offsets, start_line)
    ]
    return emit_block_token(
        state, "simple_list", start_line, lines.stop, inline_sources=inline_sources, marker=match[1]
    )
