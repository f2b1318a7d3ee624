"""Helpers for rules. The `map` of an inline token is its character span, and that of a block token its line range."""

from collections.abc import Iterator
from typing import Any

from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token


def emit_inline_token(
    state: StateInline, silent: bool, token_type: str, end: int, content: str = "", **meta: Any
) -> bool:
    """Consume the text up to offset `end` as one token of `token_type`, and return True."""
    if not silent:
        token = state.push(token_type, "", 0)
        token.map, token.content, token.meta = [state.pos, end], content, meta
    state.pos = end
    return True


def emit_block_token(state: StateBlock, token_type: str, start_line: int, end_line: int, **meta: Any) -> bool:
    """Consume the lines from `start_line` up to `end_line` as one token of `token_type`, and return True."""
    state.tokens.append(Token(token_type, "", 0, {}, [start_line, end_line], state.level, None, "", "", "", meta))
    state.line = end_line
    return True


def iterate_delimiter_pairs(state: StateInline, marker: str) -> Iterator[tuple[Token, Token]]:
    """Yield the opening and closing token of each matched pair of `marker` delimiters."""
    for delimiters in (state.delimiters, *(meta["delimiters"] for meta in state.tokens_meta if meta)):
        for opener in delimiters:
            if opener.marker == ord(marker) and opener.end >= 0:
                yield state.tokens[opener.token], state.tokens[delimiters[opener.end].token]


def get_unindented_line(state: StateBlock, line: int) -> str:
    """Return the text of the line with index `line`, without its indent and container markers."""
    return state.src[state.bMarks[line] + state.tShift[line] : state.eMarks[line]]


def get_token_span(token: Token) -> list[int]:
    """Return the start and end of `token`: character offsets if it is inline, and line indexes if it is a block."""
    assert token.map is not None
    return token.map
