"""Wikilinks (`[[target#heading|label]]`) and embeds (`![[target]]`)."""

import re

from markdown_it.rules_inline import StateInline

from encyclopedia.markdown.rules.tokens import emit_inline_token
from encyclopedia.markdown.spans import WIKILINK

# `[[1]](https://example.org)` is an ordinary link whose label is in brackets.
_LINK_DESTINATION = re.compile(r"\([^\s()]*?[./#:][^\s()]++(?:\([^\s()]*\))?\)")


def parse_wikilink(state: StateInline, silent: bool) -> bool:
    match = WIKILINK.match(state.src, state.pos, state.posMax)
    if not match or _LINK_DESTINATION.match(state.src, match.end(), match.end() + 1000):
        return False
    if "%%" in match[1] or "<!--" in match[1]:
        return False
    return emit_inline_token(state, silent, "embed" if match[0][0] == "!" else "wiki", match.end(), match[1])
