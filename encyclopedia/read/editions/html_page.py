"""Extract the link targets of one HTML page, and match a chapter's section headings to them."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher

from msgspec import Struct
from msgspec.structs import replace
lazy from rapidfuzz import fuzz
lazy from selectolax.lexbor import LexborHTMLParser, LexborNode

from encyclopedia.model.address import fold_name
from encyclopedia.model.book import SectionHeading

_NON_ALPHANUMERIC = re.compile(r"[\W_]+")
_SECTION_NUMBER = re.compile(r"\s*(?:[A-Z]\.)?\d+(?:\.\d+)*\.?\s")
# The similarity, from 0 to 100, above which two headings at the same position are the same heading.
_MIN_TITLE_SIMILARITY = 60


class HtmlPage(Struct, frozen=True, array_like=True):
    """The fragments that a page defines, and the text and anchor of each heading. A heading's anchor may be empty."""

    anchors: tuple[str, ...]
    headings: tuple[tuple[str, str], ...]

    def has_heading(self, title: str) -> bool:
        """Return whether a heading contains `title`, apart from case, spaces and punctuation."""
        return any(_normalize_text(title) in _normalize_text(text) for text, _ in self.headings)


def parse_html_page(data: bytes) -> HtmlPage:
    """Return the link targets in the HTML document `data`."""
    tree = LexborHTMLParser(data.decode(errors="replace"))
    anchors = {node.id for node in tree.css("[id]")} | {node.attributes["name"] for node in tree.css("a[name]")}
    headings = [(node.text(), _find_heading_anchor(node)) for node in tree.css("h1, h2, h3, h4, h5, h6")]
    return HtmlPage(tuple(sorted(filter(None, anchors))), tuple(headings))


def assign_heading_anchors(
    headings: Sequence[SectionHeading], page_headings: Sequence[tuple[str, str]]
) -> tuple[SectionHeading, ...]:
    """Return `headings`, in which each unknown anchor is that of the matching one of `page_headings`, if any.

    The two sequences are aligned, so a repeated title gets the anchor of its own occurrence. A title whose formula is
    typeset differently is matched by its position, if it is similar.
    """
    source_titles = [_normalize_title(heading.title) for heading in headings]
    page_titles = [_normalize_title(text) for text, _ in page_headings]
    anchors = [""] * len(headings)
    matcher = SequenceMatcher(None, source_titles, page_titles, autojunk=False)
    for _, start, end, page_index, page_end in matcher.get_opcodes():
        for index in range(start, end):
            scores = {
                other: fuzz.ratio(source_titles[index], page_titles[other]) for other in range(page_index, page_end)
            }
            best_index = max(scores, key=scores.__getitem__, default=None)
            if source_titles[index] and best_index is not None and scores[best_index] >= _MIN_TITLE_SIMILARITY:
                is_same_position = end - index == page_end - best_index or best_index == page_index
                if is_same_position:
                    anchors[index], page_index = page_headings[best_index][1], best_index + 1
    return tuple(
        replace(heading, anchor=heading.anchor or anchor) for heading, anchor in zip(headings, anchors, strict=True)
    )


def _find_heading_anchor(heading: LexborNode) -> str:
    """Return the id of `heading`, of the section that it opens, or of an anchor inside it."""
    if heading.id:
        return heading.id
    parent = heading.parent
    if (
        parent
        and parent.id
        and parent.tag in ("section", "div")
        and parent.css_first("h1, h2, h3, h4, h5, h6") == heading
    ):
        return parent.id
    anchor = heading.css_first("a[id], a[name], span[id]")
    return (anchor.id or anchor.attributes.get("name") or "") if anchor else ""


def _normalize_title(title: str) -> str:
    number = _SECTION_NUMBER.match(title)
    return _normalize_text(title[number.end() :] if number else title)


def _normalize_text(text: str) -> str:
    return _NON_ALPHANUMERIC.sub("", fold_name(text))
