"""Wrappers that add source positions to markdown-it's code span and code fence tokens."""

from markdown_it import rules_block, rules_inline
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from encyclopedia.markdown.source_map import create_inline_source_from_suffixes


def parse_code_span(state: StateInline, silent: bool) -> bool:
    start, token_count = state.pos, len(state.tokens)
    rules_inline.backtick(state, silent)
    if len(state.tokens) > token_count:
        state.tokens[-1].map = [start, state.pos]
    elif not silent:
        # An unmatched run becomes a literal token, or it could pair with backticks in the Markdown output.
        state.pending = state.pending[: start - state.pos]
        token = state.push("literal", "", 0)
        token.map, token.content = [start, state.pos], state.src[start : state.pos]
    return True


def parse_code_fence(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    matched = rules_block.fence(state, line, end_line, silent)
    if matched and not silent:
        token = state.tokens[-1]
        token.meta["inline_source"] = create_inline_source_from_suffixes(
            state, line + bool(token.content), token.content.removesuffix("\n").split("\n")
        )
    return matched
