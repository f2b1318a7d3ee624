"""Render raw HTML tags, so that they nest correctly and never affect anything outside their container."""

from markdown_it.token import Token

from encyclopedia.markdown import html_sanitizer
from encyclopedia.markdown.anchors import create_slug
from encyclopedia.markdown.compiled_body import ID_PREFIX_PLACEHOLDER
from encyclopedia.markdown.html_sanitizer import (
    BLOCK_ELEMENTS,
    HEADING_ELEMENTS,
    MULTI_BLOCK_ELEMENTS,
    OBSOLETE_ELEMENT_REPLACEMENTS,
    REQUIRED_PARENTS,
    TABLE_STRUCTURE_ELEMENTS,
    VOID_ELEMENTS,
)
from encyclopedia.markdown.inline_renderer import InlineRenderer, OpenElement
from encyclopedia.markdown.rules.tokens import get_token_span

MAX_OPEN_ELEMENTS = 64


def render_html_tag(renderer: InlineRenderer, token: Token) -> None:
    start, end = get_token_span(token)
    name: str = token.meta["name"]
    renderer.skip_span(start, end)
    if token.meta["is_end_tag"] and name != "br":
        _close_up_to(renderer, frozenset({name}), inclusive=True)
        return
    attributes, removed_names = html_sanitizer.sanitize_attributes(name, token.content)
    if removed_names:
        renderer.report_problem("unsafe-html", f"{', '.join(removed_names)} was removed from <{name}>", start, end)
    if len(renderer.open_elements) >= MAX_OPEN_ELEMENTS:
        renderer.report_problem(
            "text-limit", f"HTML nests more than {MAX_OPEN_ELEMENTS} deep, so <{name}> was left out", start, end
        )
    elif _close_implied_elements(renderer, name):
        _render_start_tag(renderer, name, attributes, start, end)


def _close_up_to(renderer: InlineRenderer, names: frozenset[str], *, inclusive: bool) -> bool:
    """Close the elements inside the innermost one in `names`, and that one too if `inclusive`.

    Return False and close nothing if none is open, or if Markdown syntax opened an element inside it.
    """
    for depth in range(len(renderer.open_elements) - 1, -1, -1):
        element = renderer.open_elements[depth]
        if not element.is_raw_html:
            break
        if element.name in names:
            while len(renderer.open_elements) > depth + (not inclusive):
                renderer.close_element()
            return True
    return False


def _close_implied_elements(renderer: InlineRenderer, name: str) -> bool:
    """Close the elements that a browser would close before `<name>`, and return whether `<name>` is allowed here."""
    if name in REQUIRED_PARENTS:
        return _close_up_to(renderer, REQUIRED_PARENTS[name], inclusive=False)
    if name in BLOCK_ELEMENTS:
        if renderer.container_kind == "line" or not all(element.is_raw_html for element in renderer.open_elements):
            renderer.append_output(" ", " ", " ")
            return False
        while renderer.open_elements and renderer.open_elements[-1].name not in MULTI_BLOCK_ELEMENTS | {"a"}:
            renderer.close_element()
        if any(element.name == "p" for element in renderer.open_elements):
            _close_up_to(renderer, frozenset({"p"}), inclusive=True)
    # A browser moves any other element out of a table, and a nested table would close the outer one.
    return not renderer.open_elements or renderer.open_elements[-1].name not in TABLE_STRUCTURE_ELEMENTS


def _render_start_tag(renderer: InlineRenderer, name: str, attributes: dict[str, str], start: int, end: int) -> None:
    document = renderer.document
    renderer.has_blocks |= name in BLOCK_ELEMENTS
    source_id = attributes.pop("id", "") or attributes.pop("name", "")
    attributes.pop("name", "")
    if source_id and document.has_anchors:
        attributes["id"] = ID_PREFIX_PLACEHOLDER + document.add_anchor(
            source_id, source_id if source_id.replace("-", "").isalnum() else create_slug(source_id)
        )
    url = attributes.pop("href", None) if name == "a" else attributes.pop("src", None)
    if "id" in attributes and url is not None:
        anchor = html_sanitizer.format_start_tag("span", {"id": attributes.pop("id")}) + "</span>"
        renderer.append_output(anchor, "", anchor)
    if name == "a" and url is not None:
        renderer.open_link(url, attributes.get("title", ""), start, end, is_raw_html=True)
    elif name == "img":
        size = attributes.get("width", ""), attributes.get("height", "")
        style = {"style": f"display:inline-block;{attributes['style']}"} if "style" in attributes else {}
        if style:
            _append_start_tag(renderer, "span", "span", style)
        if url:
            renderer.append_image(url, attributes.get("alt", ""), attributes.get("title", ""), size, start, end)
        if style:
            renderer.close_element()
    elif url and not html_sanitizer.is_absolute_url(url):
        _render_local_media(renderer, name, url, attributes.get("width", ""), start, end)
    elif name in ("audio", "video") and not url:
        _append_start_tag(renderer, name, "span", {})
    elif name == "source":
        if url:
            media_name = "audio" if renderer.open_elements[-1].name == "audio" else "video"
            _append_start_tag(renderer, media_name, media_name, {"src": url, "controls": ""})
            renderer.close_element()
    else:
        output_name = "span" if name == "a" else OBSOLETE_ELEMENT_REPLACEMENTS.get(name, name)
        if name in HEADING_ELEMENTS:
            output_name = max(name, "h2" if document.mode == "article" else "h4")
        _append_start_tag(renderer, name, output_name, attributes | ({"src": url} if url else {}))


def _render_local_media(renderer: InlineRenderer, name: str, url: str, width: str, start: int, end: int) -> None:
    """Render an audio or video attachment. Its slot renders the player, so the raw element is only a wrapper."""
    renderer.append_image(url, "", "", (width, ""), start, end)
    if name not in VOID_ELEMENTS:
        _append_start_tag(renderer, name, "span", {})


def _append_start_tag(renderer: InlineRenderer, name: str, output_name: str, attributes: dict[str, str]) -> None:
    start_tag = html_sanitizer.format_start_tag(output_name, attributes)
    renderer.append_output(
        start_tag, " " if name in BLOCK_ELEMENTS or name == "br" else "", renderer.format_markdown_tag(name, start_tag)
    )
    if name not in VOID_ELEMENTS:
        renderer.push_element(OpenElement(name, start_tag, f"</{output_name}>", is_raw_html=True))
