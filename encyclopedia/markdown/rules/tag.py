"""Obsidian's `#tag` syntax. A tag is recorded and also stays in the text."""

import re

from markdown_it.rules_inline import StateInline

from encyclopedia.markdown.rules.tokens import emit_inline_token

# Any non-ASCII symbol but general, CJK or full-width punctuation. Emoji and Persian words contain zero-width joiners.
_SYMBOL = r"[^\w\s\x00-\x7f\u2000-\u200b\u200e-\u206f\u3000-\u303f\uff00-\uffef]"
_HASHTAG = re.compile(rf"#(?!/)((?:[\w/-]|{_SYMBOL})++)(?![#=(]|\.\w)")
_NOT_A_TAG = re.compile(
    r"""(?![0-9]{4}[/-][0-9]{2}(?:[/-][0-9]{2})?\Z) [\d/_-]*  # a number or a range, but not a date
    | (?i: [0a-f][0-9a-f]{2} | [0-9a-f]{6} | (?=.*\d)(?:[0-9a-f]{4}){1,2} )  # a hex colour
    | include | define | pragma | ifn?def | endif  # a C preprocessor directive
    | [A-Za-z] | P-.*  # a variable, or the complexity class #P
    """,
    re.X,
)


def parse_hashtag(state: StateInline, silent: bool) -> bool:
    match = None if silent or state.linkLevel else _HASHTAG.match(state.src, state.pos, state.posMax)
    name = match[1].rstrip("/-_") if match else ""
    if _NOT_A_TAG.fullmatch(name):
        return False
    return emit_inline_token(state, silent, "tag", state.pos + 1 + len(name), name)
