"""Convert the renderer's SVG document to an element that is safe inside an HTML page.

Unlike an SVG file, an inline element shares the page's scripts, styles and ids. So only the listed elements and
attributes are kept, styles become attributes, and the only URLs are references within the diagram and raster data.
"""

import re
from collections.abc import Iterator
from html import escape
from xml.etree.ElementTree import Element, fromstring

from tinycss2.color4 import parse_color

from encyclopedia.markdown.compiled_body import ID_PREFIX_PLACEHOLDER
from encyclopedia.markdown.diagrams.messages import RenderedDiagram
from encyclopedia.markdown.diagrams.styles import compute_styles
from encyclopedia.markdown.html_sanitizer import split_names

# These are drawn only where they are referenced.
_DEFINITION_TAGS = split_names("clipPath filter linearGradient marker radialGradient symbol")
_TAGS = _DEFINITION_TAGS | split_names(
    "circle defs ellipse feDropShadow g image line path polygon polyline rect stop svg text tspan use"
)
_PRESENTATION_ATTRIBUTES = split_names(
    """alignment-baseline clip-path clip-rule color display dominant-baseline fill fill-opacity fill-rule filter
    flood-color flood-opacity font-family font-size font-style font-weight marker-end marker-start opacity overflow
    paint-order rx ry shape-rendering stop-color stop-opacity stroke stroke-dasharray stroke-dashoffset stroke-linecap
    stroke-linejoin stroke-opacity stroke-width text-anchor text-decoration transform-origin visibility"""
)
_ATTRIBUTES = _PRESENTATION_ATTRIBUTES | split_names(
    """cx cy d dx dy gradientUnits height href markerHeight markerUnits markerWidth offset orient points
    preserveAspectRatio r refX refY stdDeviation transform viewBox width x x1 x2 y y1 y2"""
)
_ROOT_ATTRIBUTES = ("fill", "font-family", "font-size")
_DEFAULTS = {
    ("clip-path", "none"), ("display", "inline"), ("filter", "none"), ("opacity", "1"), ("visibility", "inherit"),
}  # fmt: skip
# These properties have no attribute with the same syntax.
_STYLE_PROPERTIES = ("mix-blend-mode", "scale", "transform")
# No function in such a value loads a resource, and it has no CSS escape or second declaration.
_SAFE_VALUE = re.compile(r"""(?:(?:rgba?|hsla?|translate[XY]?|rotate|scale|matrix|drop-shadow)\(|[\w\s#%.,+/'")-])*+""")
_LOCAL_REFERENCE = re.compile(r"""url\(["']?#([^"')]+)["']?\)""")
_RASTER_DATA_URL = re.compile(r"data:image/(?:png|jpeg|gif|webp);base64,[\w+/=]+")
# The renderer writes each line of an HTML label as a `<text>` element with this class.
LABEL_LINE_CLASS = "merman-foreignobject-fallback-text"
_LABEL_LINE_PATH = f".//*[@class='{LABEL_LINE_CLASS}']"
_EXCESS_DIGITS = re.compile(r"(?<=\.\d{3})\d+")


def convert_to_inline_svg(document: str) -> RenderedDiagram:
    """Return the SVG `document` as a sanitized element with an accessible name."""
    return _SvgSerializer(fromstring(document)).serialize_diagram()


class _SvgSerializer:
    def __init__(self, root: Element) -> None:
        self._root = root
        self._has_removed_image = False
        self._styles = compute_styles(root)
        _inline_label_definitions(root)
        self._attributes = {element: self._merge_attributes(element) for element in root.iter()}
        elements_by_id = {element.get("id"): element for element in reversed(list(root.iter()))}
        self._targets: dict[str, Element] = {
            target_id: elements_by_id[target_id]
            for attributes in self._attributes.values()
            for name, value in attributes.items()
            if (target_id := _get_referenced_id(name, value)) and target_id in elements_by_id
        }
        self._ids = {element: f"{ID_PREFIX_PLACEHOLDER}{index}" for index, element in enumerate(self._targets.values())}

    def serialize_diagram(self) -> RenderedDiagram:
        root, root_attributes = self._root, self._attributes[self._root]
        view_box = [float(number) for number in root.get("viewBox", "0 0 400 100").split()]
        width, height = (round(length) for length in view_box[2:])
        title, description = (" ".join(root.findtext(f"{{*}}{tag}", "").split()) for tag in ("title", "desc"))
        labels = "; ".join(filter(None, _extract_labels(root)))
        attributes = {
            name: value for name, value in self._sanitize_attributes(root).items() if name in _ROOT_ATTRIBUTES
        }
        attributes |= {
            "role": "img",
            "aria-label": title or labels or root.get("aria-roledescription", "Mermaid"),
            "viewBox": " ".join(f"{number:g}" for number in view_box),
            "width": str(width),
            "height": str(height),
            "style": f"--natural-width:{width}px",
        }
        accessible_description = description or (title and labels)
        content = f"<desc>{escape(accessible_description)}</desc>" if accessible_description else ""
        content += "".join(map(self._serialize_element, root))
        return RenderedDiagram(
            f"<svg{_format_attributes(attributes)}>{content}</svg>",
            "; ".join(filter(None, (title, description, labels))),
            has_dark_theme=_is_light_color(root_attributes.get("fill", "")),
            has_removed_image=self._has_removed_image,
        )

    def _merge_attributes(self, element: Element) -> dict[str, str]:
        attributes = {_get_local_name(name): value for name, value in element.attrib.items()}
        attributes |= {name: value for name, value in self._styles[element].items() if name in _PRESENTATION_ATTRIBUTES}
        if _get_local_name(element.tag) == "svg":
            # A label that is wider in the reader's font than the renderer's estimate must not be clipped.
            attributes["overflow"] = "visible"
        return {
            name: value for name, value in attributes.items() if name in _ATTRIBUTES and (name, value) not in _DEFAULTS
        }

    def _sanitize_attributes(self, element: Element) -> dict[str, str]:
        attributes = {"id": self._ids[element]} if element in self._ids else {}
        for name, value in self._attributes[element].items():
            if target := self._targets.get(_get_referenced_id(name, value)):
                attributes[name] = f"#{self._ids[target]}" if name == "href" else f"url(#{self._ids[target]})"
                continue
            if name == "href":
                if _get_local_name(element.tag) == "image" and _RASTER_DATA_URL.fullmatch(value):
                    attributes[name] = value
            elif value and _SAFE_VALUE.fullmatch(value):
                # In compact path data, the digits after a decimal point can include an arc's flags.
                has_arc = name == "d" and "a" in value
                attributes[name] = " ".join((value if has_arc else _EXCESS_DIGITS.sub("", value)).split())
        if declarations := [
            f"{name}:{value}"
            for name, value in self._styles[element].items()
            if name in _STYLE_PROPERTIES and value != "none" and _SAFE_VALUE.fullmatch(value)
        ]:
            attributes["style"] = " ".join(";".join(declarations).split())
        return attributes

    def _serialize_element(self, element: Element) -> str:
        tag = _get_local_name(element.tag)
        attributes = self._sanitize_attributes(element)
        if tag == "a":
            tag = "g"
            attributes.pop("href", None)
        if tag not in _TAGS or (tag in _DEFINITION_TAGS and element not in self._ids):
            return ""
        if tag == "image" and "href" not in attributes:
            self._has_removed_image = True
            return ""
        content = _escape_text(element.text) + "".join(
            self._serialize_element(child) + _escape_text(child.tail) for child in element
        )
        if tag not in ("text", "tspan"):
            content = content.strip()
        if content:
            return f"<{tag}{_format_attributes(attributes)}>{content}</{tag}>"
        is_empty = tag in ("g", "defs") or (tag == "rect" and "width" not in attributes)
        return "" if is_empty else f"<{tag}{_format_attributes(attributes)}/>"


def _get_local_name(qualified_name: str) -> str:
    return qualified_name.rpartition("}")[2]


def _get_referenced_id(attribute_name: str, value: str) -> str:
    if attribute_name == "href":
        return value[1:] if value.startswith("#") else ""
    return reference[1] if (reference := _LOCAL_REFERENCE.fullmatch(value)) else ""


def _format_attributes(attributes: dict[str, str]) -> str:
    return "".join(f' {name}="{escape(value)}"' for name, value in attributes.items())


def _escape_text(text: str | None) -> str:
    return escape(text or "", quote=False)


def _inline_label_definitions(root: Element) -> None:
    """Move each label from `<defs>` into the `<use>` that draws it, so that a reader can select and find its text."""
    parents_by_id = {group.get("id"): (group, defs) for defs in root.iterfind(".//{*}defs") for group in defs}
    for use in root.findall(".//{*}use"):
        group, defs = parents_by_id.get(use.get("href", "")[1:], (None, None))
        if group is not None and defs is not None and group.find(_LABEL_LINE_PATH) is not None and group in defs:
            defs.remove(group)
            use.tag = group.tag
            del use.attrib["href"]
            # Unlike `<use>`, `<g>` has no `x` or `y`.
            x, y = use.attrib.pop("x", "0"), use.attrib.pop("y", "0")
            if (x, y) != ("0", "0"):
                use.set("transform", f"{use.get('transform', '')} translate({x},{y})")
            use.append(group)


def _extract_labels(element: Element) -> Iterator[str]:
    """Yield the text of each label under `element`, with its lines joined."""
    tag = _get_local_name(element.tag)
    if tag == "text":
        lines = [element.text or "", *("".join(child.itertext()) + (child.tail or "") for child in element)]
        yield " ".join(" ".join(lines).split())
    elif any(child.get("class") == LABEL_LINE_CLASS for child in element):
        yield " ".join(" ".join(element.itertext()).split())
    elif tag in _TAGS or tag == "a":
        for child in element:
            yield from _extract_labels(child)


def _is_light_color(value: str) -> bool:
    color = parse_color(value)
    is_convertible = getattr(color, "space", "") in ("srgb", "hsl", "hwb")
    return is_convertible and sum(color.to("srgb").coordinates) > 1.8
