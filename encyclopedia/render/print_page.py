"""Build the print page, which holds the whole encyclopedia, from the HTML of the individual pages."""

import re
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from html import escape
from urllib.parse import quote, unquote

from msgspec import Struct

from encyclopedia.cache.compression import compress_bytes, decompress
from encyclopedia.model.views import PageHead

# A theme puts the markers around the printable part of a page, and the placeholder in the print page's template.
PRINT_START_MARKER, PRINT_END_MARKER, PAGES_PLACEHOLDER = b"<!--printed-->", b"<!--/printed-->", b"<!--pages-->"
PRINT_PAGE_PATH = "special/all.html"

# An attribute value that holds ids or a URL. Text has `>` escaped, so the lookahead succeeds only inside a tag.
_ID_OR_URL_ATTRIBUTE = re.compile(
    rb'="(?<=[cdfry]=")'
    rb'(?:(?<= id=")|(?<= for=")|(?<=by=")|(?P<address>(?<= href=")|(?<= src=")|(?<= poster=")))([^"]*)"(?=[^<>]*>)'
)
# A diagram's reference to one of its own markers, gradients or clip paths.
_SVG_REFERENCE_ATTRIBUTE = re.compile(rb'="url\(#([^"()]*)\)"(?=[^<>]*>)')
_DIAGRAM_ELEMENT_ID = re.compile(rb"\S*diagram\.\d+\.\d+")
_ABSOLUTE_URL = re.compile(r"[a-zA-Z][\w+.-]*:|//")


class PrintFragment(Struct, frozen=True, array_like=True, gc=False):
    """The printable part of one page."""

    compressed_html: bytes
    uncompressed_size: int


def format_print_id(address: str, fragment: str = "") -> str:
    """Return the id on the print page of the page `address`, or of its element with the id `fragment`."""
    return f"page:{quote(address)}" + (f":{fragment}" if fragment else "")


def format_print_href(address: str, fragment: str = "") -> str:
    """Return the link to `format_print_id(address, fragment)`."""
    return format_id_href(format_print_id(address, fragment))


def format_id_href(element_id: str) -> str:
    """Return the link to the element of the print page whose id is `element_id`."""
    return "#" + quote(element_id, safe=":/")


def parse_print_id(element_id: str) -> tuple[str, str]:
    """Return the address and fragment that `format_print_id` was given, or two empty strings for any other id."""
    if not element_id.startswith("page:"):
        return "", ""
    quoted_address, _, fragment = element_id.removeprefix("page:").partition(":")
    return unquote(quoted_address), fragment


def extract_print_fragment(html: bytes, head: PageHead) -> PrintFragment:
    """Extract the marked part of a page's `html`, prefix its ids, and point its links at the print page or the site."""
    root_path, page_id = "../" * head.address.count("/"), format_print_id(head.address)
    page_href, id_prefix = format_id_href(page_id).encode(), f"{page_id}:".encode()
    # The id of an SVG element must be an XML name, which cannot contain the "/" or "%" of `page_id`.
    svg_id_prefix = f"svg.{head.address.encode().hex()}.".encode()
    has_diagrams = b"diagram." in html

    def rewrite_attribute(match: re.Match[bytes]) -> bytes:
        url_marker, value = match.groups()
        if has_diagrams and _DIAGRAM_ELEMENT_ID.fullmatch(value):
            if url_marker is None:
                return b'="%b%b"' % (svg_id_prefix, value)
            if value.startswith(b"#"):
                return b'="#%b%b"' % (svg_id_prefix, value[1:])
        if url_marker is None:
            return b'="%b"' % b" ".join([id_prefix + element_id for element_id in value.split()])
        if value.startswith(b"#"):
            return b'="%b%b"' % (page_href, _format_fragment_suffix(value))
        address, print_attribute, site_attribute = _rewrite_url(value, root_path)
        return site_attribute if address in head.unprinted else print_attribute

    printable_html = html.partition(PRINT_START_MARKER)[2].rpartition(PRINT_END_MARKER)[0]
    printable_html = _ID_OR_URL_ATTRIBUTE.sub(rewrite_attribute, printable_html)
    if b"url(#" in printable_html:
        printable_html = _SVG_REFERENCE_ATTRIBUTE.sub(rb'="url(#%b\1)"' % svg_id_prefix, printable_html)
    data = b'<article class="printed-page" id="%b">%b</article>\n' % (escape(page_id).encode(), printable_html)
    return PrintFragment(compress_bytes(data), len(data))


@lru_cache(maxsize=1 << 15)
def _rewrite_url(value: bytes, root_path: str) -> tuple[str, bytes, bytes]:
    """Return the address of the page at the URL `value`, or "", and the attribute for when it is printed and is not."""
    url = value.decode()
    if _ABSOLUTE_URL.match(url):
        return "", b'="%b"' % value, b'="%b"' % value
    url = url.removeprefix(root_path)
    site_attribute = f'="../{url}"'.encode()
    path, _, fragment = url.partition("#")
    if not path.endswith(".html") or path.startswith("special/"):
        return "", site_attribute, site_attribute
    address = unquote(path).removesuffix(".html")
    return address, f'="{format_print_href(address, unquote(fragment))}"'.encode(), site_attribute


@lru_cache(maxsize=1 << 10)
def _format_fragment_suffix(href: bytes) -> bytes:
    """Return what `format_print_href` appends to the link of a page for `href`, which is "#" and a fragment."""
    return format_print_href("", unquote(href[1:])).removeprefix(format_print_href("")).encode()


def assemble_print_page(template_html: bytes, divisions: Sequence[Iterable[PrintFragment]]) -> Iterator[bytes]:
    """Yield the chunks of `template_html`, with the fragments of each division in place of one `PAGES_PLACEHOLDER`.

    The last placeholder takes all the remaining divisions, so a template may have only one.
    """
    front_html, *separators = template_html.split(PAGES_PLACEHOLDER)
    yield front_html
    for index, separator in enumerate(separators or [b""]):
        for fragments in divisions[index : index + 1 if index + 1 < len(separators) else None]:
            yield from (decompress(fragment.compressed_html) for fragment in fragments)
        yield separator
