"""Emphasis with `*` next to Chinese, Japanese or Korean text, which has no spaces between words and punctuation."""

from markdown_it.rules_inline import StateInline, emphasis

from encyclopedia.markdown.rules.tokens import iterate_delimiter_pairs
from encyclopedia.model.unspaced_scripts import CJK_RANGES, has_character_in

_CLOSING_PUNCTUATION = ")]）」』】》〉”。，、：；！？"
_OPENING_PUNCTUATION = "([（「『【《〈“"


def parse_emphasis(state: StateInline, silent: bool) -> bool:
    """Tokenize a run of `*`, and let it open or close emphasis next to a CJK letter.

    CommonMark lets `**[[a]]**` close only before whitespace or punctuation. The tokens' `meta` keeps its verdict.
    """
    start, delimiter_count = state.pos, len(state.delimiters)
    matched = emphasis.tokenize(state, silent)
    if not matched or state.src.isascii():
        return matched
    before, after = state.src[start - 1 : start], state.src[state.pos : min(state.pos + 1, state.posMax)]
    is_unspaced = has_character_in(before + after, CJK_RANGES)
    can_open = is_unspaced and before.isalnum() and bool(after.strip()) and after not in _CLOSING_PUNCTUATION
    can_close = is_unspaced and after.isalnum() and bool(before.strip()) and before not in _OPENING_PUNCTUATION
    for offset, delimiter in enumerate(state.delimiters[delimiter_count:], start):
        state.tokens[delimiter.token].meta.update(offset=offset, can_open=delimiter.open, can_close=delimiter.close)
        delimiter.open, delimiter.close = delimiter.open or can_open, delimiter.close or can_close
    return True


def mark_nonportable_emphasis(state: StateInline) -> None:
    """Set `map` on each pair that GitHub might not parse as emphasis, so that the Markdown output uses HTML tags."""
    if state.src.isascii():
        return
    for opener, closer in iterate_delimiter_pairs(state, "*"):
        if opener.nesting and not (opener.meta["can_open"] and closer.meta["can_close"]):
            opener.map = [opener.meta["offset"] + 1 - len(opener.markup), opener.meta["offset"] + 1]
            closer.map = [closer.meta["offset"], closer.meta["offset"] + len(closer.markup)]
