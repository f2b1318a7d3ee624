"""The allowlists for raw HTML. An allowed tag is rebuilt from its parsed attributes, never copied."""

import re
from functools import cache
from html import escape, unescape

lazy import nh3


def split_names(names: str) -> frozenset[str]:
    """Return the whitespace-separated `names` of an allowlist as a set."""
    return frozenset(names.split())


VOID_ELEMENTS = split_names("br hr img wbr col source")
HEADING_ELEMENTS = split_names("h1 h2 h3 h4 h5 h6")
CONTAINER_ELEMENTS = split_names(
    "div center details blockquote figure figcaption section aside ul ol li dl dd table thead tbody tfoot tr td th"
)
# These may stay open across Markdown blocks.
MULTI_BLOCK_ELEMENTS = CONTAINER_ELEMENTS | split_names("del ins")
BLOCK_ELEMENTS = CONTAINER_ELEMENTS | HEADING_ELEMENTS | split_names("p pre hr summary dt caption colgroup col")
_INLINE_ELEMENTS = split_names(
    "a abbr b bdi big br cite code del dfn em font i img ins kbd mark q rp rt ruby s samp small span strike strong "
    "sub sup time tt u var wbr audio video source picture"
)
UNSAFE_CONTENT_ELEMENTS = split_names(
    "script style iframe object svg math template textarea select noscript canvas applet"
)
UNSAFE_ELEMENTS = UNSAFE_CONTENT_ELEMENTS | split_names(
    "embed form input button link meta base frame frameset html head body"
)
RECOGNIZED_ELEMENTS = BLOCK_ELEMENTS | _INLINE_ELEMENTS | UNSAFE_ELEMENTS
OPTIONAL_END_TAG_ELEMENTS = split_names("br hr wbr p li dt dd tr td th")
# Outside its required parent, one of these would close an element of the page template.
REQUIRED_PARENTS = {
    "li": split_names("ul ol"),
    **dict.fromkeys(("dt", "dd"), split_names("dl")),
    **dict.fromkeys(("thead", "tbody", "tfoot", "caption", "colgroup"), split_names("table")),
    "tr": split_names("table thead tbody tfoot"),
    **dict.fromkeys(("td", "th"), split_names("tr")),
    "col": split_names("colgroup"),
    "summary": split_names("details"),
    "figcaption": split_names("figure"),
    "source": split_names("audio video picture"),
    **dict.fromkeys(("rt", "rp"), split_names("ruby")),
}
TABLE_STRUCTURE_ELEMENTS = split_names("table thead tbody tfoot tr colgroup")
OBSOLETE_ELEMENT_REPLACEMENTS = {"center": "div", "font": "span", "big": "span", "tt": "code", "strike": "s"}

_GLOBAL_ATTRIBUTES = split_names("id title lang dir style hidden align")
_ATTRIBUTES_BY_ELEMENT = {
    "a": split_names("href name"),
    "img": split_names("src alt width height"),
    "audio": split_names("src loop muted"),
    "video": split_names("src loop muted width height"),
    "source": split_names("src type"),
    "details": split_names("open"),
    "ol": split_names("start type reversed"),
    "td": split_names("colspan rowspan"),
    "th": split_names("colspan rowspan scope"),
    "col": split_names("span"),
    "time": split_names("datetime"),
    "font": split_names("color"),
}
_ALLOWED_STYLE_PROPERTIES = split_names(
    "color background-color text-align text-decoration vertical-align white-space float width height max-width zoom "
    "font-family font-size font-style font-variant font-weight border border-radius padding margin"
)
_ATTRIBUTE = re.compile(r"""\s([^\s=/>]+)(?:\s*=\s*("[^"]*"|'[^']*'|[^\s>]+))?""")
_BACKGROUND_COLOR_SHORTHAND = re.compile(r"(?<![\w-])background\s*:(?=\s*(?:#?\w+|(?:rgb|hsl)a?\([^()]*\))\s*(?:;|\Z))")
_REPORTED_ATTRIBUTE = re.compile(r"on.*|href|src|srcdoc|poster|background|formaction|ping")
_UNSAFE_SCHEME = re.compile(r"(?:javascript|vbscript|livescript|data|file|blob|filesystem|view-source):", re.I)
_IMAGE_DATA_URL = re.compile(r"data:image/(?:png|gif|jpeg|webp|avif)[;,]", re.I)
_ABSOLUTE_URL = re.compile(r"[a-zA-Z][a-zA-Z0-9+.-]+:|//")


def is_absolute_url(url: str) -> bool:
    return _ABSOLUTE_URL.match(url) is not None


def is_unsafe_url(url: str, *, is_image: bool = False) -> bool:
    """Return whether `url` could run code or read local files. With `is_image`, a raster `data:` URL is safe."""
    compact_url = re.sub(r"[\x00-\x20]", "", url)
    return bool(_UNSAFE_SCHEME.match(compact_url)) and not (is_image and _IMAGE_DATA_URL.match(compact_url))


def sanitize_attributes(element: str, tag: str) -> tuple[dict[str, str], list[str]]:
    """Return the allowed attributes of the start `tag` of `element`, and the names of removed ones worth reporting."""
    attributes: dict[str, str] = {}
    removed_names = []
    for key, raw_value in _ATTRIBUTE.findall(tag):
        key, value = key.lower(), unescape(raw_value[1:-1] if raw_value[:1] in ("'", '"') else raw_value)
        is_allowed = key in _GLOBAL_ATTRIBUTES or key in _ATTRIBUTES_BY_ELEMENT.get(element, ())
        if is_allowed and not (key in ("href", "src") and is_unsafe_url(value, is_image=element == "img")):
            attributes.setdefault(key, " ".join(value.split()))
        elif _REPORTED_ATTRIBUTE.fullmatch(key):
            removed_names.append(key)
    styles = ["text-align:center" if element == "center" else "font-size:larger" if element == "big" else ""]
    styles += [f"color:{attributes.pop('color')}"] if "color" in attributes else []
    if (align := attributes.pop("align", "").lower()) in ("left", "right", "center"):
        styles.append(f"text-align:{align}" if element != "img" else "" if align == "center" else f"float:{align}")
    for dimension in ("width", "height"):
        if dimension in attributes and not re.fullmatch("[0-9]+", attributes[dimension]):
            styles.append(f"{dimension}:{attributes.pop(dimension)}")
    if style := ";".join(filter(None, [*styles, attributes.pop("style", "")])):
        style = _BACKGROUND_COLOR_SHORTHAND.sub("background-color:", style)
        sanitized_style = re.search(
            r'style="([^"]+)"', _get_style_cleaner().clean(f'<span style="{escape(style)}"></span>')
        )
        attributes |= {"style": unescape(sanitized_style[1])} if sanitized_style else {}
        if attributes.get("style", "").count(":") < style.count(":"):
            removed_names.append("part of the style" if sanitized_style else "style")
    if element in ("audio", "video"):
        attributes["controls"] = ""
    return attributes, removed_names


def format_start_tag(element: str, attributes: dict[str, str]) -> str:
    return f"<{element}" + "".join(f' {key}="{escape(value)}"' for key, value in attributes.items()) + ">"


@cache
def _get_style_cleaner() -> nh3.Cleaner:
    return nh3.Cleaner(
        tags={"span"}, attributes={"span": {"style"}}, filter_style_properties=set(_ALLOWED_STYLE_PROPERTIES)
    )
