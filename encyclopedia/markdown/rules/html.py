"""Raw HTML. A tag that is only a placeholder, such as `<user>`, stays text."""

import re

from markdown_it import rules_block
from markdown_it.common.html_re import close_tag, open_tag
from markdown_it.rules_block import StateBlock
from markdown_it.rules_inline import StateInline

from encyclopedia.markdown.html_sanitizer import (
    OPTIONAL_END_TAG_ELEMENTS,
    RECOGNIZED_ELEMENTS,
    UNSAFE_CONTENT_ELEMENTS,
    UNSAFE_ELEMENTS,
)
from encyclopedia.markdown.rules.tokens import emit_inline_token, get_unindented_line
from encyclopedia.markdown.source_map import create_inline_source_from_suffixes

_TAG = re.compile(f"{open_tag}|{close_tag}")
_TAG_NAME = re.compile(r"<(/?)([a-zA-Z][a-zA-Z0-9-]*)")


def _is_html_tag(text: str, name_match: re.Match[str], has_end_tag: bool) -> bool:
    """Return whether `text` is a tag of a recognized element, as opposed to a placeholder such as `<table>`."""
    element = name_match[2].lower()
    return element in RECOGNIZED_ELEMENTS and (
        has_end_tag or bool(name_match[1]) or element in OPTIONAL_END_TAG_ELEMENTS or "=" in text
    )


def parse_html_block(state: StateBlock, line: int, end_line: int, silent: bool) -> bool:
    text = get_unindented_line(state, line)
    name_match = _TAG_NAME.match(text)
    if not name_match or not _is_html_tag(
        text.partition(">")[0], name_match, name_match[2].lower() in state.env["closed_tags"]
    ):
        return False
    matched = rules_block.html_block(state, line, end_line, silent)
    if matched and not silent:
        token = state.tokens[-1]
        token.meta["inline_source"] = create_inline_source_from_suffixes(
            state, line, token.content.lstrip(" \t").removesuffix("\n").split("\n")
        )
    return matched


def parse_html_tag(state: StateInline, silent: bool) -> bool:
    match = _TAG.match(state.src, state.pos, state.posMax)
    name_match = match and _TAG_NAME.match(match[0])
    if not match or not name_match:
        return False
    element, end_tag = name_match[2].lower(), f"</{name_match[2]}>"
    if element not in RECOGNIZED_ELEMENTS:
        return False
    has_end_tag = state.html_terminator_last(end_tag) > state.pos
    if not _is_html_tag(
        match[0], name_match, has_end_tag or (state.env["in_html"] and element in state.env["closed_tags"])
    ):
        return False
    if element not in UNSAFE_ELEMENTS:
        return emit_inline_token(
            state, silent, "html", match.end(), match[0], name=element, is_end_tag=bool(name_match[1])
        )
    end = match.end()
    if has_end_tag and not name_match[1] and element in UNSAFE_CONTENT_ELEMENTS:
        end = min(state.src.index(end_tag, state.pos) + len(end_tag), state.posMax)
    return emit_inline_token(
        state, silent, "unsafe_html", max(end, match.end()), element, is_end_tag=bool(name_match[1])
    )
