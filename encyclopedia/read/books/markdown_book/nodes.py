"""The block tree of a chapter, and Pandoc's attribute syntax."""

import re
from collections.abc import Iterable, Iterator
from typing import Literal, NamedTuple

from msgspec import Struct

# The parser produces the kinds of the first two lines. A format rewrites its own syntax to those of the others.
NodeKind = Literal[
    "paragraph", "heading", "code", "quote", "list", "item", "table", "row", "rule", "definition", "html",
    "div", "marker",
    "statement", "callout", "group", "float", "equation", "omission", "unconverted", "glossary", "hidden", "unread",
    "mermaid",
]  # fmt: skip

ATTRIBUTES_PATTERN = r"""\{(?:[^{}"']|"(?:[^"\\]|\\.)*+"|'[^'{}]*+'|')*+\}"""
# The start tag of an element that has `display: none`, or `hidden` as an attribute or a class.
HIDDEN_ELEMENT = re.compile(
    r"""<(?P<name>div|span|p|section)(?=\s)[^<>]*?(?:display\s*:\s*none|(?<!:)[\s"']hidden(?=[\s"'=>]))[^<>]*>"""
)
_ATTRIBUTE = re.compile(
    r"""[\s,]*+(?:\#(?P<label>[^\s{}]+)|\.(?P<class>[^\s{}]+)|(?P<dash>-)(?!\S)
    |(?P<key>[\w:.-]+)\s*=\s*(?:"(?P<double>(?:[^"\\]|\\.)*+)"|'(?P<single>[^']*+)'|(?P<bare>[^\s,]*)))""",
    re.X,
)
_TRAILING_ATTRIBUTES = re.compile(rf"(?<!\\){ATTRIBUTES_PATTERN}\s*\Z")


class Node(Struct):
    """A block that spans the lines at the indexes `line` to `end_line` of the chapter's text.

    `text` is a block's inline Markdown, a container's title or caption, code or TeX. `name` is a fence's info string,
    a list item's marker, the class of a statement, callout or float, or a description of what is omitted.
    `anchors_by_label` has the block's labels, and `anchor` is the id that it has without one. See `Item` for `counter`.
    """

    kind: NodeKind
    line: int
    end_line: int
    text: str = ""
    name: str = ""
    children: list[Node] = []
    level: int = 0
    anchor: str = ""
    anchors_by_label: dict[str, str] = {}
    counter: str = ""
    kind_title: str = ""
    aliases: tuple[str, ...] = ()


class Attributes(NamedTuple):
    """The parts of `{#label .class key=value}`."""

    label: str
    classes: list[str]
    values: dict[str, str]


def parse_attributes(text: str) -> Attributes | None:
    """Return the attributes in `text`, with or without braces, or None if it has anything else."""
    text = text.strip().removeprefix("{").removesuffix("}").strip()
    label, classes, values, offset = "", [], {}, 0
    while match := _ATTRIBUTE.match(text, offset):
        offset = match.end()
        label = match["label"] or label
        if match["class"] or match["dash"]:
            classes.append(match["class"] or "unnumbered")
        elif match["key"]:
            values[match["key"]] = (match["double"] or match["single"] or match["bare"] or "").replace('\\"', '"')
    return Attributes(label, classes, values) if offset == len(text) else None


def split_attributes(text: str) -> tuple[str, Attributes]:
    """Return `text` without the attributes at its end, and those. The attributes of a final span are not split off."""
    match = _TRAILING_ATTRIBUTES.search(text) if text.endswith("}") else None
    if match and not text.endswith("]", 0, match.start()) and (attributes := parse_attributes(match[0])):
        return re.sub(r" #+$", "", text[: match.start()].rstrip()), attributes
    return text, Attributes("", [], {})


def iterate_nodes(nodes: Iterable[Node], *, skip_hidden: bool = False) -> Iterator[Node]:
    """Yield `nodes` and their descendants in reading order."""
    for node in nodes:
        if not (skip_hidden and node.kind == "hidden"):
            yield node
            yield from iterate_nodes(node.children, skip_hidden=skip_hidden)
