"""Remove active content and editor metadata from SVG files."""

import re
from xml.etree import ElementTree

from msgspec import Struct

_ACTIVE_ELEMENTS = {
    "script",
    "iframe",
    "object",
    "embed",
    "handler",
    "listener",
    "base",
    "meta",
    "link",
    "form",
    "frame",
}
_EXECUTABLE_URL = re.compile(
    r"(?:^|;)(?:javascript:|vbscript:|data:(?!image/(?:png|jpe?g|gif|webp|svg)|font/|application/(?:x-)?font))"
)
_IGNORED_URL_CHARACTERS = re.compile(r"[\x00-\x20]")
# Editors store file paths, author names and complete source drawings in these namespaces.
_EDITOR_NAMESPACE = re.compile(r"\{http://(?:www\.inkscape\.org|sodipodi\.|inkscape\.|ns\.adobe\.com|www\.iki\.fi/pav)")


class SanitizedSvg(Struct, frozen=True, array_like=True):
    """`data` is the rewritten file, or None if the original can be copied. `error` says why the input is rejected."""

    data: bytes | None = None
    had_active_content: bool = False
    error: str = ""


def sanitize_svg(data: bytes) -> SanitizedSvg:
    """Remove scripts, event handlers, executable URLs, comments and metadata from the SVG document `data`."""
    try:
        root = ElementTree.fromstring(data)
    except (ElementTree.ParseError, ValueError, LookupError) as error:
        return SanitizedSvg(error=f"it is not well-formed XML: {error}")
    if _get_local_name(root.tag) != "svg":
        return SanitizedSvg(error="its outermost element is not <svg>")
    # diagrams.net keeps every page of the diagram in this attribute.
    had_active_content, had_metadata = False, root.attrib.pop("content", None) is not None
    retained_elements = [root]
    for element in retained_elements:
        for child in list(element):
            animated_attribute = child.get("attributeName", "").lower()
            if (
                _get_local_name(child.tag) in _ACTIVE_ELEMENTS
                or animated_attribute.endswith("href")
                or animated_attribute.startswith("on")
            ):
                element.remove(child)
                had_active_content = True
            elif _get_local_name(child.tag) == "metadata" or _EDITOR_NAMESPACE.match(child.tag):
                element.remove(child)
                had_metadata = True
            else:
                retained_elements.append(child)
        for name, value in list(element.attrib.items()):
            if _EDITOR_NAMESPACE.match(name):
                del element.attrib[name]
                had_metadata = True
            elif _get_local_name(name).startswith("on") or (
                ":" in value and _EXECUTABLE_URL.search(_IGNORED_URL_CHARACTERS.sub("", value).lower())
            ):
                del element.attrib[name]
                had_active_content = True
    # A style sheet instruction can run XSLT, and a comment may hold a path or private text.
    if (
        not (had_active_content or had_metadata)
        and data.isascii()
        and b"\0" not in data
        and not re.search(rb"<\?xml-|<!--|<!ENTITY", data)
    ):
        return SanitizedSvg()
    ElementTree.register_namespace("", "http://www.w3.org/2000/svg")
    ElementTree.register_namespace("xlink", "http://www.w3.org/1999/xlink")
    try:
        return SanitizedSvg(ElementTree.tostring(root, encoding="utf-8"), had_active_content)
    except RecursionError:
        return SanitizedSvg(error="it is too deeply nested")


def _get_local_name(qualified_name: str) -> str:
    return qualified_name.rpartition("}")[2].lower()
