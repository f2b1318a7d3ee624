"""Normalize the whitespace of the Markdown that templates produce."""

import re

from encyclopedia.markdown.fences import find_fenced_blocks

_REPEATED_BLANK_LINES = re.compile(r"\n\n\n+")
_NEWLINE_BEFORE_TEXT = re.compile(r"\n(?=[^\n])")


def format_list_item(markdown: str) -> str:
    """Return `markdown`, which may have several blocks, as one list item."""
    markdown = markdown.strip()
    if "\n" not in markdown:
        return f"- {markdown}"
    return "- " + _NEWLINE_BEFORE_TEXT.sub("\n  ", normalize_blank_lines(markdown)[:-1])


def normalize_blank_lines(text: str) -> str:
    """Collapse each run of blank lines outside fenced code to one, and end `text` with exactly one newline."""
    if "\n\n\n" in text:
        parts: list[str] = []
        offset = 0
        # A fence that opens after a list marker is not detected, so its closing fence looks like an unclosed block.
        for start, end in find_fenced_blocks(text, require_closed=True):
            parts += _REPEATED_BLANK_LINES.sub("\n\n", text[offset:start]), text[start:end]
            offset = end
        text = "".join(parts) + _REPEATED_BLANK_LINES.sub("\n\n", text[offset:])
    return text.strip("\n") + "\n"
