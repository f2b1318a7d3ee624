"""Prepare text from the book for a page: fill in its cross-references, and derive what a review covers."""

import re
from typing import Literal

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.markdown.escaping import escape_markdown, format_code_span
from encyclopedia.model.citation import Reference
from encyclopedia.model.record_words import OMISSION_SUFFIX
from encyclopedia.model.records import BOOK_LINK_PREFIX, BookLink, BookPosition, MarkupSource
from encyclopedia.read.books.label_index import LocatedLabel
from encyclopedia.read.books.placeholders import format_omission, replace_placeholders
from encyclopedia.read.records.lookups import SourceLookups

# The first alternative skips code, in which an image is only text.
_IMAGE = re.compile(r"(`+)(?s:.*?)\1|(?<!\\)!\[(?P<description>[^\[\]]*)\]\([^()]*\)")
_TEX_SPECIAL_CHARACTER = re.compile(r"[{}$&#%_]")


def get_review_text(markup: str) -> str:
    """Return `markup` with each reference as its label, and without the numbers that the book assigned."""

    def format_placeholder(style: str, label: str, text: str) -> str:
        if style == "assigned":
            return f"[counter {label}]" if label else ""
        if style == "diagram":
            return f"[{text}]"
        return f"[{' '.join(filter(None, (label, text)))}]"

    return replace_placeholders(markup, format_placeholder)


class BookTextResolver:
    """Resolves the text at `origin` and `position` in the book with `book_index`, for the entry `entry_id`."""

    def __init__(
        self,
        entry_id: str,
        book_index: int,
        origin: Reference,
        position: BookPosition,
        lookups: SourceLookups,
        problems: list[Problem],
    ) -> None:
        self._entry_id, self._book_index, self._origin, self._position = entry_id, book_index, origin, position
        self._lookups, self._problems = lookups, problems
        self.location: SourceLocation = lookups.get_location(origin.repo, origin.path, origin.ranges[0][0])
        self._links: list[BookLink] = []

    def resolve_markup(self, markup: str, role: str = "") -> MarkupSource:
        """Return `markup` ready to compile. It is one inline line if it has a `role`."""
        self._links = []
        text = replace_placeholders(_IMAGE.sub(_omit_image, markup) if "![" in markup else markup, self._format_markup)
        mode: Literal["inline", "field"] = "inline" if role else "field"
        return MarkupSource(text, self.location, mode, role, self._origin, False, book_links=tuple(self._links))

    def resolve_tex(self, tex: str) -> str:
        """Return the formula `tex` with its numbers and references filled in."""
        return replace_placeholders(tex, self._format_tex)

    def _format_markup(self, style: str, name: str, text: str) -> str:
        if style == "assigned" or style.startswith("math-"):
            return self._format_tex(style, name, text)
        if style == "diagram":
            return name
        if style == "omission":
            link = BookLink("", self._position.url, self._origin)
            return self._format_link(f"*{escape_markdown(text[:1].upper() + text[1:])}{OMISSION_SUFFIX}*", link)
        target = self._find_target(name)
        if target is None:
            return text or format_code_span(name)
        label = target.label
        entry_id = self._lookups.find_selecting_entry(self._book_index, label.path, label.name) if label.name else ""
        source = Reference(self._origin.repo, label.path, ((label.line, label.end_line),) if label.line else ())
        link = BookLink("" if entry_id == self._entry_id else entry_id, target.position.url, source)
        title = replace_placeholders(label.title, lambda _, inner_name, inner_text: inner_text or inner_name)
        printed_text = "" if style == "title" and title else _format_printed_reference(style, target)
        return self._format_link(text or escape_markdown(printed_text) or title or format_code_span(name), link)

    def _format_tex(self, style: str, name: str, text: str) -> str:
        if style == "assigned":
            return text
        if style == "omission":
            text = f"[{text}: see the book]"
        elif not text:
            target = self._find_target(name)
            text = (target and _format_printed_reference(style.removeprefix("math-"), target)) or name
        return "\\text{" + _TEX_SPECIAL_CHARACTER.sub(r"\\\g<0>", text.replace("\\", "")) + "}"

    def _format_link(self, text: str, link: BookLink) -> str:
        self._links.append(link)
        return f"[{text}](#{BOOK_LINK_PREFIX}{len(self._links) - 1})"

    def _find_target(self, name: str) -> LocatedLabel | None:
        """Return the label `name`, preferring the one in this chapter, or report that the book has none."""
        matches = self._lookups.find_labels(self._book_index, name)
        local_matches = [match for match in matches if match.position.chapter_index == self._position.chapter_index]
        if not matches:
            message = f'this text refers to the label "{name}", which was not found in the book'
            self._problems.append(Problem("dead-link", message, self.location))
            return None
        # As in LaTeX, the last definition of a repeated label is the one that counts.
        return (local_matches or matches)[-1]


def _format_printed_reference(style: str, target: LocatedLabel) -> str:
    """Return the plain text of a reference to `target` in `style`, or "" if its number is unknown."""
    number = target.label.number
    if not number or style == "number":
        return number
    if style == "parenthesized":
        return f"({number})"
    return target.printed_name


def _omit_image(match: re.Match[str]) -> str:
    return match[0] if match[1] else format_omission("figure")
