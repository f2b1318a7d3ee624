"""Recognizers for the commonest inputs, which are compiled without the general parser.

A fast path must give exactly the output of the general path. Inside `disable_fast_paths()` every recognizer here
rejects its input, so that a test can compare the two.
"""

import re
from collections.abc import Container, Iterator
from contextlib import contextmanager

from encyclopedia.markdown.spans import INLINE_SYNTAX_PATTERN

# A letter or digit that does not start an ordered list marker.
_PLAIN_LINE_START = re.compile(r"(?!\d+[.)](?: |\Z))[^\W_]")
_PLAIN_LABEL = r"\w(?:[\w ,()/'+-]*+(?<! ))"
_SINGLE_LINK = re.compile(rf"\[\[([\w/.-]++)\\?\|({_PLAIN_LABEL})\]\]|\[({_PLAIN_LABEL})\]\((?!//)([\w/.-]++)\)")
# Each item starts in a way that only a paragraph can, and the text after the list cannot continue it.
_SIMPLE_LIST = re.compile(
    r"""(?=([-*]))
    (?: \1\ (?: [^\W\d_] | \[\[ | \[[^\]\n\\]*\][( ] | \*\*\w | `[^`\n] | \$[^$\n] )
        .*+ (?<!\$\$)(?<!\\\[) (?:\n|\Z) )++
    (?= \n*+\Z | \n++ (?!\1)[^ \t] )""",
    re.X,
)

_is_enabled = True


@contextmanager
def disable_fast_paths() -> Iterator[None]:
    """Turn off every fast path in this process for the duration of a `with` block. Cached results are unaffected."""
    global _is_enabled
    was_enabled, _is_enabled = _is_enabled, False
    try:
        yield
    finally:
        _is_enabled = was_enabled


def is_plain_text_line(text: str) -> bool:
    """Return whether `text` is empty, or one line to which no block or inline rule applies."""
    return _is_enabled and (
        not text
        or (
            bool(_PLAIN_LINE_START.match(text))
            and text.isprintable()
            and "^" not in text
            and not INLINE_SYNTAX_PATTERN.search(text)
        )
    )


def is_single_line_paragraph(text: str, block_start_characters: Container[str]) -> bool:
    """Return whether `text` is one unindented line that starts with none of `block_start_characters`."""
    return _is_enabled and "\n" not in text and text[:1] not in " \t" and text[0] not in block_start_characters


def match_simple_list(text: str, offset: int) -> re.Match[str] | None:
    """Match a bullet list at `offset` whose items are one line each and open no display. Group 1 is the bullet."""
    match = _SIMPLE_LIST.match(text, offset) if _is_enabled else None
    return None if not match or "$$" in match[0] or "\\[" in match[0] or "\\begin{" in match[0] else match


def is_plain_inline_text(text: str) -> bool:
    """Return whether no inline rule applies to `text`."""
    return _is_enabled and not INLINE_SYNTAX_PATTERN.search(text)


def match_single_link(text: str) -> tuple[str, str, str] | None:
    """Return the slot kind, target and label if `text` is exactly one internal link with a plain label."""
    match = _SINGLE_LINK.fullmatch(text) if _is_enabled else None
    if not match:
        return None
    kind, target, label = ("wiki", match[1], match[2]) if match[1] else ("link", match[4], match[3])
    return None if "_" in label else (kind, target, label)
