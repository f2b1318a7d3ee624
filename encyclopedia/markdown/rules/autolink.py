"""Autolinks: a URL or email address in angle brackets, or bare as in GitHub Flavored Markdown."""

import re

from markdown_it.rules_inline import StateInline
from markdown_it.rules_inline.autolink import AUTOLINK_RE, EMAIL_RE

from encyclopedia.markdown.rules.tokens import emit_inline_token

_BRACKETED_URL = re.compile(r"<([^<>\s]++)>")
_URL_TAIL = r"[^\W_](?:(?!%%|\]\(|\[[\[^])[^\s<>`\"“”|\u3000-\u303f\uff00-\uffef])*+"
# For each character that triggers the rule: the patterns before and after it, and the scheme to prepend.
_PATTERNS_BY_TRIGGER = {
    ":": (re.compile(r"(?<![A-Za-z0-9])(?i:https?)\Z"), re.compile("://" + _URL_TAIL), ""),
    ".": (re.compile(r"(?<![^\s(*_~])www\Z"), re.compile(r"\.(?=[\w-]++\.\w)" + _URL_TAIL), "http://"),
    "@": (
        re.compile(r"(?<![\w.+/:@\\-])[A-Za-z0-9][A-Za-z0-9_.+-]*\Z"),
        re.compile(r"@(?:[A-Za-z0-9-]++\.)+(?!png|jpe?g|svg)[A-Za-z]{2,}(?![\w:@-])"),
        "mailto:",
    ),
}


def parse_bracketed_autolink(state: StateInline, silent: bool) -> bool:
    match = _BRACKETED_URL.match(state.src, state.pos, state.posMax)
    if not match or not (AUTOLINK_RE.match(match[1]) or EMAIL_RE.match(match[1])):
        return False
    return emit_inline_token(
        state, silent, "autolink", match.end(), match[1], url=("" if ":" in match[1] else "mailto:") + match[1]
    )


def parse_extended_autolink(state: StateInline, silent: bool) -> bool:
    if silent or state.linkLevel:
        return False
    head_pattern, tail_pattern, scheme = _PATTERNS_BY_TRIGGER[state.src[state.pos]]
    head = head_pattern.search(state.src, max(0, state.pos - 64), state.pos)
    tail = head and tail_pattern.match(state.src, state.pos, state.posMax)
    if not head or not tail or not state.pending.endswith(head[0]):
        return False
    url = head[0] + _strip_trailing_punctuation(tail[0])
    state.pending = state.pending[: -len(head[0])]
    state.pos = head.start()
    return emit_inline_token(state, silent, "autolink", state.pos + len(url), url, url=scheme + url)


def _strip_trailing_punctuation(url: str) -> str:
    """Remove sentence punctuation and unbalanced closing brackets from the end of `url`."""
    unmatched_counts = {closer: url.count(closer) - url.count(opener) for opener, closer in ("()", "[]")}
    end = len(url)
    while (last_character := url[end - 1]) in "?!.,:;*_~='’\\" or unmatched_counts.get(last_character, 0) > 0:
        unmatched_counts[last_character] = unmatched_counts.get(last_character, 0) - 1
        end -= 1
    return url[:end]
