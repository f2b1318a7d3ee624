"""Characters that are plain text in the dialect, but need escaping in HTML or on GitHub."""

from markdown_it.rules_inline import StateInline

from encyclopedia.markdown.rules.tokens import emit_inline_token
from encyclopedia.markdown.spans import skip_dollar_signs


def parse_literal(state: StateInline, silent: bool) -> bool:
    end = min(max(skip_dollar_signs(state.src, state.pos), state.pos + 1), state.posMax)
    return emit_inline_token(state, silent, "literal", end, state.src[state.pos : end])
