"""Format links and images as HTML or Markdown."""

import re
from functools import lru_cache
from html import escape
from urllib.parse import quote

from encyclopedia.markdown.escaping import escape_markdown

HTML_BLOCK_GUARD = "<span></span>"
"""Prefix for a tag in Markdown, so that its line does not start an HTML block, where escapes have no effect."""

_UNRESERVED = re.compile(r"[A-Za-z0-9_./~-]*")
_MARKDOWN_UNSAFE = re.compile(r"[\s()<>\\|$`&](?:(?<!&)|(?=#?\w+;))")


@lru_cache(maxsize=1 << 13)
def build_relative_url(root_path: str, address: str, suffix: str, fragment: str = "") -> str:
    """Return the percent-encoded URL of `address` plus `suffix`, from a page whose site root is `root_path`."""
    path = address + suffix
    if not _UNRESERVED.fullmatch(path):
        path = quote(path)
    return f"{root_path}{path}#{quote(fragment, safe=':')}" if fragment else root_path + path


def render_link(url: str, label: str, title: str, *, as_html: bool, css_class: str = "") -> str:
    """Return a link to `url` in HTML or Markdown. `label` must already be markup in that format."""
    if not as_html:
        return f"[{label}]({_format_link_destination(url, title)})"
    attributes = f' class="{css_class}"' if css_class else ""
    if title:
        attributes += f' title="{escape(title)}"'
    return f'<a href="{escape(url)}"{attributes}>{label}</a>'


def render_image(
    url: str, alt: str, title: str, size: tuple[str, str], *, as_html: bool, has_trailing_text: bool = False
) -> str:
    """Return an image in HTML or Markdown. One with a `size` is always HTML, as Markdown has no syntax for it."""
    if not as_html and not any(size):
        return f"![{escape_markdown(alt)}]({_format_link_destination(url, title)})"
    optional_attributes = zip(("title", "width", "height"), (title, *size), strict=True)
    attributes = "".join(f' {name}="{escape(value)}"' for name, value in optional_attributes if value)
    guard = HTML_BLOCK_GUARD if has_trailing_text and not as_html else ""
    return f'{guard}<img src="{escape(url)}" alt="{escape(alt)}"{attributes} loading="lazy">'.replace("\n", " ")


def _format_link_destination(url: str, title: str) -> str:
    url = _MARKDOWN_UNSAFE.sub(lambda match: "&amp;" if match[0] == "&" else quote(match[0]), url)
    return url + ' "' + escape_markdown(title).replace('"', '\\"') + '"' if title else url
