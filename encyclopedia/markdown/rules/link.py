"""Wrappers that add source spans to markdown-it's link and image tokens."""

import re

from markdown_it import rules_inline
from markdown_it.rules_inline import StateInline
from markdown_it.token import Token

from encyclopedia.markdown.rules.tokens import emit_inline_token

MAX_TOTAL_URL_LENGTH = 10_000_000

_PLAIN_LINK = re.compile(r"\[([^\[\]\\`$<&*_~=%!^>\n]*+)\]\(([^\x00-\x20\x7f()<>\\&]*+)\)")


def parse_link(state: StateInline, silent: bool) -> bool:
    start, token_count = state.pos, len(state.tokens)
    if plain_link := _PLAIN_LINK.match(state.src, start, state.posMax):
        return emit_inline_token(state, silent, "link", plain_link.end(), plain_link[1], url=plain_link[2])
    if not rules_inline.link(state, silent):
        return False
    if not silent:
        opener = next(token for token in state.tokens[token_count : token_count + 2] if token.type == "link_open")
        opener.map = [start, state.pos]
        _enforce_url_length_limit(state, opener)
        state.tokens[-1].map = [state.md.helpers.parseLinkLabel(state, start, True), state.pos]
    return True


def parse_image(state: StateInline, silent: bool) -> bool:
    start = state.pos
    matched = rules_inline.image(state, silent)
    if matched and not silent:
        state.tokens[-1].map = [start, state.pos]
        _enforce_url_length_limit(state, state.tokens[-1])
    return matched


def _enforce_url_length_limit(state: StateInline, token: Token) -> None:
    """Add the URL and title of `token` to the total length, and drop the reference definitions if it is over the limit.

    A long URL that is defined once and referenced many times would otherwise exhaust memory.
    """
    total_length = state.env.get("total_url_length", 0) + sum(len(str(value)) for value in token.attrs.values())
    state.env["total_url_length"] = total_length
    if total_length > MAX_TOTAL_URL_LENGTH and state.env.pop("references", None):
        state.env["references_dropped"] = True
