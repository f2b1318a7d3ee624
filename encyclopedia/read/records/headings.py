"""Find the heading that gives an excerpt of a Markdown file its context."""

from bisect import bisect_right

from encyclopedia.model.markup import Block
from encyclopedia.read.books.markdown import MARKDOWN_SUFFIXES, read_body_blocks


def read_headings(text: str, path: str) -> tuple[Block, ...]:
    """Return the headings of `text`, or nothing if `path` is not a Markdown file."""
    blocks = read_body_blocks(text, path) if path.lower().endswith(MARKDOWN_SUFFIXES) else ()
    return tuple(block for block in blocks if block.kind == "heading")


def find_enclosing_heading(headings: tuple[Block, ...], line: int) -> str:
    """Return the text of the heading above `line`. A heading at `line` is enclosed by one of a higher level."""
    preceding = headings[: bisect_right(headings, line, key=lambda heading: heading.line)]
    level = preceding[-1].level if preceding and preceding[-1].line == line else 7
    return next((heading.text for heading in reversed(preceding) if heading.level < level), "")
