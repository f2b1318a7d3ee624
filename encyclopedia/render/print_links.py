"""Resolve the links of the print page for a PDF, and reserve space for their page numbers."""

import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from html import escape, unescape
from urllib.parse import quote, unquote, urljoin

from msgspec import Struct

from encyclopedia.render.print_page import PRINT_PAGE_PATH, format_id_href, format_print_id, parse_print_id

# User text is escaped, so these patterns match only real tags.
_TAG = re.compile(r"<(?P<end>/?)(?P<name>a|svg|math|article)(?=[\s>])[^<>]*>", re.IGNORECASE)
_HREF = re.compile(r"""\s(?:xlink:)?href=(?:"([^"]*)"|'([^']*)'|([^\s<>]+))""", re.IGNORECASE)
_ID = re.compile(r' id="([^"]*)"(?=[^<>]*>)')
_ANY_TAG = re.compile(r"<[^<>]*>")
_PAGE_URL = re.compile(r"\.\./([^#?]*)\.html(?:#(.*))?")
_PORTABLE_URL = re.compile(r"https?://|mailto:", re.IGNORECASE)
_CONTENTS_NUMBER_STYLE = "float: right; width: 2.6em; text-align: right; text-indent: 0"


class PageNumberSlot(Struct, frozen=True, gc=False):
    """The position of the page number of `target_id`, in a line of the contents or after a cross-reference."""

    target_id: str
    is_in_contents: bool


# HTML text and the slots within it.
PrintDocument = Sequence[str | PageNumberSlot]


def resolve_print_links(front_html: str, body_html: str, site_url: str) -> PrintDocument:
    """Return the print page with a slot in each link to another printed page, and in each line of the contents.

    The contents are in `front_html`. A link whose target is not printed leads to `site_url`, or is plain text.
    """
    ids = {unescape(match[1]) for html in (front_html, body_html) for match in _ID.finditer(html)}
    return [
        *_split_at_links(front_html, ids, site_url, has_contents=True),
        *_split_at_links(body_html, ids, site_url, has_contents=False),
    ]


def _split_at_links(
    html: str, ids: Collection[str], site_url: str, *, has_contents: bool
) -> Iterator[str | PageNumberSlot]:
    position, foreign_depth, current_address = 0, 0, ""
    pending_slot = None
    for tag in _TAG.finditer(html):
        name = tag["name"].lower()
        if name == "article":
            if page_id := _ID.search(tag[0]):
                current_address = parse_print_id(unescape(page_id[1]))[0]
        elif name != "a":
            # An HTML element would end the SVG or MathML that contains it.
            foreign_depth += -1 if tag["end"] else not tag[0].endswith("/>")
        elif tag["end"]:
            if pending_slot:
                yield from (html[position : tag.start()], pending_slot)
                position, pending_slot = tag.start(), None
        elif href := _HREF.search(tag[0]):
            target_id, url = _resolve_href(unescape(href[1] or href[2] or href[3] or ""), ids, site_url)
            attribute = f' href="{escape(url)}"' if url else ""
            yield html[position : tag.start()] + tag[0].replace(href[0], attribute, 1)
            position = tag.end()
            if not target_id or foreign_depth > 0:
                continue
            if has_contents and html.endswith("<li>", 0, tag.start()) and tag[0] == f'<a href="{href[1]}">':
                yield PageNumberSlot(target_id, is_in_contents=True)
            elif parse_print_id(target_id)[0] not in ("", current_address):
                pending_slot = PageNumberSlot(target_id, is_in_contents=False)
    yield html[position:]


def _resolve_href(href: str, ids: Collection[str], site_url: str) -> tuple[str, str]:
    """Return the one of `ids` that `href` refers to, and the URL for the PDF. Either may be empty."""
    address = fragment = ""
    if href.startswith("#"):
        if (target_id := unquote(href[1:])) in ids:
            return target_id, format_id_href(target_id)
        address, fragment = parse_print_id(target_id)
        href = f"../{quote(address)}.html{f'#{quote(fragment, safe=":")}' if fragment else ''}" if address else ""
    elif match := _PAGE_URL.fullmatch(href):
        address, fragment = unquote(match[1]), unquote(match[2] or "")
    for target_id in (format_print_id(address, fragment), format_print_id(address)):
        if target_id in ids:
            return target_id, format_id_href(target_id)
    try:
        url = href and urljoin(site_url + PRINT_PAGE_PATH if site_url else "https:" * href.startswith("//"), href)
    except ValueError:
        return "", ""
    return "", href if _PORTABLE_URL.match(href) else url if _PORTABLE_URL.match(url) else ""


def fill_page_numbers(document: PrintDocument, page_numbers: Mapping[str, int], digit_counts: Mapping[str, int]) -> str:
    """Return the HTML of `document` with `page_numbers`, by target id. A slot whose target has no number is omitted.

    Invisible digits pad each number to its width in `digit_counts`, so the layout depends on those widths alone.
    """

    def format_slot(slot: PageNumberSlot) -> str:
        number = str(page_numbers.get(slot.target_id, ""))
        if slot.is_in_contents:
            return f'<span class="folio" style="{_CONTENTS_NUMBER_STYLE}">{number or "&nbsp;"}</span>'
        if not number:
            return ""
        padding = "0" * (digit_counts[slot.target_id] - len(number))
        padding_html = padding and f'<span style="visibility: hidden">{padding}</span>'
        return f'<span class="page-reference">{padding_html}{number}</span>'

    return "".join([part if isinstance(part, str) else format_slot(part) for part in document])


def estimate_page_numbers(document: PrintDocument, characters_per_page: int) -> dict[str, int]:
    """Return an estimate of the page number of each id in `document`, from the length of the text before it."""
    html = "".join([part for part in document if isinstance(part, str)])
    page_numbers, markup_length = {}, 0
    for tag in _ANY_TAG.finditer(html):
        if element_id := _ID.search(tag[0]):
            # The title page and the contents have little text.
            page_numbers[unescape(element_id[1])] = 3 + (tag.start() - markup_length) // characters_per_page
        markup_length += len(tag[0])
    return page_numbers
