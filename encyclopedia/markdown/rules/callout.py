"""The `[!type] Title` line that turns a block quote into a callout."""

import re

from markdown_it.rules_block import StateBlock

from encyclopedia.markdown.rules.tokens import emit_block_token, get_token_span
from encyclopedia.markdown.source_map import InlineSource

_TITLE_LINE = re.compile(r"\[! *+([^\[\]|]++)(?:\|[^\]]*)?\](?![(\[])([-+]?)[ \t]*")
_ONE_WORD = re.compile(r"[\w-]+")


def parse_callout_title(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    if not state.tokens or state.tokens[-1].type != "blockquote_open" or get_token_span(state.tokens[-1])[0] != line:
        return False
    match = _TITLE_LINE.match(state.src, state.bMarks[line] + state.tShift[line], state.eMarks[line])
    if not match:
        return False
    inline_source = InlineSource(state.src[match.end() : state.eMarks[line]].rstrip(" \t"), match.end())
    callout_type = match[1].rstrip()
    if not inline_source.text and not _ONE_WORD.fullmatch(callout_type):
        inline_source = InlineSource(callout_type, match.start(1))
    # In Obsidian every lazy continuation line belongs to the callout, even after the title or a display. markdown-it
    # marks these lines with a negative indent, and restores their indent after the quote.
    for index in range(line + 1, end_line):
        if state.sCount[index] < 0:
            state.sCount[index] = 0
    return emit_block_token(
        state,
        "callout_title",
        line,
        line + 1,
        inline_source=inline_source,
        callout_type="-".join(callout_type.lower().split()),
        fold_marker=match[2],
    )
