"""Obsidian's `==highlight==` syntax, with an optional colour as in `==🔴text==`."""

import re

from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.state_inline import Delimiter
from markdown_it.token import Token

from encyclopedia.markdown.rules.tokens import iterate_delimiter_pairs

_COLOR_BY_EMOJI = {"🔴": "red", "🟠": "orange", "🟡": "yellow", "🟢": "green", "🔵": "blue", "🟣": "purple"}
_COMPARISON = re.compile(r"[A-Za-z0-9_)\]]==[A-Za-z0-9_(\"'-]")


def parse_highlight_delimiters(state: StateInline, silent: bool) -> bool:
    if silent:
        return False
    delimiter_run = state.scanDelims(state.pos, True)
    if delimiter_run.length != 2 or _COMPARISON.match(state.src, max(state.pos - 1, 0)):
        state.append_pending("=" * delimiter_run.length)
    else:
        token = state.push("text", "", 0)
        token.content, token.map = "==", [state.pos, state.pos + 2]
        # CommonMark treats an emoji as punctuation, before which a delimiter cannot open within a word.
        can_open = delimiter_run.can_open or state.src[state.pos + 2 : state.pos + 3] in _COLOR_BY_EMOJI
        state.delimiters.append(Delimiter(ord("="), 0, len(state.tokens) - 1, -1, can_open, delimiter_run.can_close))
    state.pos += delimiter_run.length
    return True


def convert_highlight_pairs(state: StateInline) -> None:
    """Convert each matched pair of `==` delimiters to `mark_open` and `mark_close` tokens."""
    for opener, closer in iterate_delimiter_pairs(state, "="):
        opener.type, opener.tag, opener.nesting, opener.content = "mark_open", "mark", 1, ""
        closer.type, closer.tag, closer.nesting, closer.content = "mark_close", "mark", -1, ""
    if "==" in state.src:
        _extract_colors(state.tokens)


def _extract_colors(tokens: list[Token]) -> None:
    """Move the colour emoji that starts a highlight to its `mark_open` token, unless it is the only content."""
    for opener, first, second in zip(tokens, tokens[1:], tokens[2:], strict=False):
        color = _COLOR_BY_EMOJI.get(first.content[:1]) if opener.type == "mark_open" and first.type == "text" else None
        if color and (first.content[1:] or second.type != "mark_close"):
            opener.meta, first.content = {"color": color}, first.content[1:]
