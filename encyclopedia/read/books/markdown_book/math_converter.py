"""Convert a chapter's formulas, with its macros expanded."""

import re
from typing import TYPE_CHECKING

from encyclopedia.diagnostics import Problem
from encyclopedia.markdown.escaping import format_inline_math
from encyclopedia.markdown.spans import is_hyphenated_number, match_formula
from encyclopedia.model.book import OBJECT_REPLACEMENT
from encyclopedia.read.books.markdown_book.formulas import expand_formula
from encyclopedia.read.books.markdown_book.nodes import Node
from encyclopedia.read.books.markdown_book.values import TAG_END, TAG_START
from encyclopedia.read.books.placeholders import format_reference
from encyclopedia.tex.comments import remove_tex_comments
from encyclopedia.tex.errors import TexError

if TYPE_CHECKING:
    from encyclopedia.read.books.markdown_book.document import Document

TEX_LABEL = re.compile(r"\\label\s*\{([^{}]*)\}")
_TEX_REFERENCE = re.compile(r"\\(eq)?ref\s*\{([^{}]*)\}")


class MathConverter:
    """Converts formulas of `document`, and adds to `problems`. With `is_search`, it only collects `displays`.

    `item_indexes` has the index in the chapter's items of each numbered display, by its line and TeX. With
    `keeps_source`, formulas stay as they are written.
    """

    def __init__(self, document: Document, problems: list[Problem], *, is_search: bool) -> None:
        self._document, self._problems, self._is_search = document, problems, is_search
        self.keeps_source = False
        self.displays: list[Node] = []
        self.item_indexes: dict[tuple[int, str], int] = {}

    def create_node(self, tex: str, line: int, source: str) -> Node:
        """Return an unnumbered display, with its TeX labels. Its `source`, with delimiters, starts at `line`."""
        labels = TEX_LABEL.findall(remove_tex_comments(tex)) if "\\label" in tex else []
        return Node("equation", line, line + source.count("\n"), tex, anchors_by_label=dict.fromkeys(labels, ""))

    def expand_tex(self, tex: str, line: int, *, is_inline: bool = False) -> str:
        """Return `tex` without comments or labels, and with macros expanded and references as placeholders."""
        if self.keeps_source:
            return tex
        document = self._document
        tex = remove_tex_comments(document.substitute_variables(tex), inline=is_inline)
        try:
            tex = expand_formula(tex, document.macros, document.context.overridden_macro_names)
        except TexError as error:
            message = f"the book's macros cannot be expanded in this formula: {error.problem.message}"
            self._problems.append(Problem("unconverted-markup", message, document.source.locate_line(line)))
        tex = _TEX_REFERENCE.sub(
            lambda match: format_reference(match[2], "parenthesized" if match[1] else "number", in_math=True),
            TEX_LABEL.sub("", tex),
        )
        return "\n".join(filter(None, map(str.strip, tex.split("\n"))))

    def format_inline(self, tex: str, line: int, next_character: str = "") -> str:
        """Return the markup for the inline formula `tex`, which `next_character` follows."""
        if self._is_search:
            return OBJECT_REPLACEMENT
        tex = " ".join(self.expand_tex(tex, line, is_inline=True).split())
        markup = f"${tex}$"
        allows_dollars = tex and not is_hyphenated_number(tex)
        formula = match_formula(markup + next_character, 0, len(markup + next_character)) if allows_dollars else None
        return markup if formula and formula.end == len(markup) else format_inline_math(tex, has_word_boundaries=False)

    def format_display(self, display: Node) -> str:
        """Return the markup for `display`, on lines of its own."""
        if self._is_search:
            self.displays.append(display)
            return OBJECT_REPLACEMENT
        tex = self.expand_tex(display.text, display.line)
        index = self.item_indexes.get((display.line, display.text))
        tag = "" if index is None else f"{TAG_START}{index}{TAG_END}"
        return f"$$\n{tex}{tag}\n$$" if tex else ""
