"""Paragraphs and setext headings. Block syntax inside a display formula does not end the paragraph."""

import re
from collections.abc import Callable, Mapping, Sequence

from markdown_it.rules_block import StateBlock
from markdown_it.token import Token

from encyclopedia.markdown.markdown_it_internals import BlockTokenizer
from encyclopedia.markdown.rules.math import find_display_end_line
from encyclopedia.markdown.rules.table import parse_gfm_table
from encyclopedia.markdown.rules.tokens import emit_block_token, get_unindented_line
from encyclopedia.markdown.source_map import create_inline_source

type _Terminators = Sequence[Callable[[StateBlock, int, int, bool], bool]]

_SETEXT_UNDERLINE = re.compile(r"(?:=+|-+)[ \t]*")
# markdown-it's list rule expects a paragraph to be three tokens, and marks the outer two of a tight one as hidden.
_PADDING_TOKENS = [Token("paragraph_padding", "", 0)] * 2


def find_paragraph_end(
    state: StateBlock,
    start_line: int,
    end_line: int,
    find_display_end: Callable[[StateBlock, int, int], int],
    terminators_by_character: Mapping[str, _Terminators],
    default_terminators: _Terminators,
) -> tuple[int, int]:
    """Return the index of the line after a paragraph, and the heading level if that line is an underline, or else 0.

    `find_display_end` returns the line that closes the displays of a line. The rules that can interrupt the
    paragraph are those of a line's first character in `terminators_by_character`, or else `default_terminators`.
    """
    parent_type, state.parentType = state.parentType, "paragraph"
    line, text, heading_level = start_line, get_unindented_line(state, start_line), 0
    while True:
        if "$$" in text or "\\[" in text or "\\begin{" in text:
            line = find_display_end(state, line, end_line)
        line += 1
        if line >= state.lineMax or not (text := get_unindented_line(state, line)):
            break
        indent = state.sCount[line] - state.blkIndent
        if indent > 3 or state.sCount[line] < 0:
            continue
        if text[0] in "=-" and indent >= 0 and line < end_line and _SETEXT_UNDERLINE.fullmatch(text):
            heading_level = 1 if text[0] == "=" else 2
            break
        # A generator with `any` would be slower, and this runs for every line of a paragraph.
        for rule in terminators_by_character.get(text[0], default_terminators):
            if rule(state, line, end_line, True):
                break
        else:
            continue
        break
    state.parentType = parent_type
    return line, heading_level


def parse_paragraph(state: StateBlock, start_line: int, end_line: int) -> bool:
    tokenizer: BlockTokenizer = state.md.block  # type: ignore[assignment]
    line, heading_level = find_paragraph_end(
        state, start_line, end_line, find_display_end_line, tokenizer.paragraph_terminators, (parse_gfm_table,)
    )
    inline_source = create_inline_source(state, start_line, line)
    if heading_level:
        return emit_block_token(
            state, "heading", start_line, line + 1, inline_source=inline_source, level=heading_level
        )
    emit_block_token(state, "paragraph_open", start_line, line, inline_source=inline_source)
    if state.level:
        state.tokens += _PADDING_TOKENS
    return True
