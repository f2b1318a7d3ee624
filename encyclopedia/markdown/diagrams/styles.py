"""Resolve the CSS cascade of an SVG document, so that it needs no style sheet that could apply to the page."""

from collections.abc import Iterator
from functools import lru_cache
from xml.etree.ElementTree import Element

import cssselect2
import tinycss2

Declaration = tuple[str, str, bool]
"""A property, its value, and whether it is `!important`."""


def compute_styles(root: Element) -> dict[Element, dict[str, str]]:
    """Return the properties that the `<style>` elements and `style` attributes under `root` set on each element."""
    matcher = _create_matcher("".join(element.text or "" for element in root.iterfind(".//{*}style")))
    styles = {}
    for wrapper in cssselect2.ElementWrapper.from_xml_root(root).iter_subtree():
        # The matches are in ascending order of precedence, and the sort by importance is stable.
        declarations = [
            declaration
            for _, _, pseudo_element, rule_declarations in matcher.match(wrapper)
            if not pseudo_element
            for declaration in rule_declarations
        ]
        declarations += _parse_declarations(wrapper.etree_element.get("style", ""))
        declarations.sort(key=lambda declaration: declaration[2])
        styles[wrapper.etree_element] = {name: value for name, value, _ in declarations}
    return styles


# Cached because diagrams of one type have the same style sheet.
@lru_cache(maxsize=32)
def _create_matcher(style_sheet: str) -> cssselect2.Matcher:
    matcher = cssselect2.Matcher()
    for rule in tinycss2.parse_stylesheet(style_sheet, skip_comments=True, skip_whitespace=True):
        if rule.type != "qualified-rule":
            continue
        try:
            selectors = cssselect2.compile_selector_list(rule.prelude)
        except cssselect2.SelectorError:
            continue
        declarations = list(_parse_declarations(tinycss2.serialize(rule.content)))
        for selector in selectors:
            matcher.add_selector(selector, declarations)
    return matcher


def _parse_declarations(css: str) -> Iterator[Declaration]:
    for node in tinycss2.parse_blocks_contents(css, skip_comments=True, skip_whitespace=True) if css else ():
        if node.type == "declaration":
            value = tinycss2.serialize(node.value).strip()
            # Mermaid's themes contain such invalid values, which a browser ignores.
            if value not in ("", "undefined", "null") and "NaN" not in value:
                yield node.lower_name, value, node.important
