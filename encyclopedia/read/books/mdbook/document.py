"""Rewrite the syntax of an mdBook chapter, and convert its inline text."""

import re
from collections.abc import Iterable
from functools import cache

from markdown_it import MarkdownIt
from markdown_it.common.utils import unescapeAll
from msgspec.structs import replace

from encyclopedia.markdown.anchors import UniqueIdGenerator
from encyclopedia.read.books.markdown_book.block_parser import MARKER_LINE, add_marker_rule, create_block_parser
from encyclopedia.read.books.markdown_book.document import Document
from encyclopedia.read.books.markdown_book.inline import Conversion, InlineConverter
from encyclopedia.read.books.markdown_book.nodes import Node, iterate_nodes, split_attributes
from encyclopedia.read.books.markdown_book.values import Include
from encyclopedia.read.books.mdbook.includes import find_includes

_MATHJAX_FORMULA = re.compile(r"\\\\\((?P<inline>.{1,2000}?)\\\\\)|\\\\\[(?P<display>.{1,5000}?)\\\\\]", re.S)
_DIRECTIVE = re.compile(r"\{\{\s*#([\w-]+)[^{}]*\}\}")
_UNDEFINED_LABEL = re.compile(r"\[([\w-]+(?:(?:\.|::)[\w-]+)+)\]")
_HIDDEN_RUST_LINE = re.compile(r"(?m)^[ \t]*#(?: .*)?\n")
_ADMONISH = re.compile(r"""admonish\s*(?P<type>\w+(?![\w=]))?[^"]*(?:"(?P<title>[^"]*)")?""")


@cache
def create_parser() -> MarkdownIt:
    """Return the block parser for mdBook."""
    parser = create_block_parser()
    add_marker_rule(parser, MARKER_LINE, interrupts=True)
    return parser


class MdBookDocument(Document):
    """A chapter of an mdBook book."""

    def get_parser(self) -> MarkdownIt:
        return create_parser()

    def find_includes(self, text: str, path: str) -> Iterable[Include]:
        return find_includes(text, path)

    def is_text_fence(self, info: str) -> bool:
        return info.startswith("admonish")

    def create_converter(self, *, is_search: bool = False) -> InlineConverter:
        converter = _MdBookInlineConverter(self, is_search=is_search)
        converter.has_dollar_math = self.settings["has_dollar_math"]
        converter.has_smart_dashes = self.settings["has_smart_dashes"]
        return converter

    def rewrite_nodes(self, nodes: list[Node]) -> list[Node]:
        for node in iterate_nodes(nodes):
            if node.kind == "marker":
                node.anchors_by_label = {node.text: ""}
            elif node.kind == "heading":
                node.text, attributes = split_attributes(node.text)
                node.anchors_by_label = {attributes.label: attributes.label} if attributes.label else {}
            elif node.kind == "code" and (match := _ADMONISH.match(node.name)):
                node.children = self.parse_blocks(node.text, node.line + 1)
                node.kind, node.name, node.text = "callout", match["type"] or "note", match["title"] or ""
            elif node.kind == "code" and node.name.startswith("rust"):
                node.text = _HIDDEN_RUST_LINE.sub("", node.text)
        return nodes

    def extract_title(self) -> Node:
        heading = next(iter(self.list_headings()), None)
        first_block = next((node for node in self.nodes if node.kind not in ("marker", "html", "hidden")), None)
        return self.remove_title_heading(
            heading if heading and (heading.level == 1 or heading is first_block) else None
        )

    def assign_anchors(self) -> None:
        """Give each heading and each term of a definition list its id. A marker line gets that of its section."""
        generate_unique_id = UniqueIdGenerator()
        markers: list[Node] = []
        section_anchor = ""
        for node in (self.title, *iterate_nodes(self.nodes, skip_hidden=True)):
            if node.kind == "marker":
                markers.append(node)
                continue
            if node.kind in ("heading", "definition") and node.text and not node.anchors_by_label:
                # Each space becomes a hyphen, so consecutive ones must survive the conversion to plain text.
                text = self.get_anchor_text(replace(node, text=re.sub(r"(?<= ) ", "&#45;", node.text)))
                slug = re.sub(r"[^\w-]", "", re.sub(r"\s", "-", text.lower()))
                node.anchor = generate_unique_id(slug) if slug else ""
            if node.kind == "heading":
                section_anchor = next(iter(node.anchors_by_label), node.anchor)
            while markers:
                marker = markers.pop()
                marker.anchors_by_label = {marker.text: section_anchor}


class _MdBookInlineConverter(InlineConverter):
    def convert_extension(self, text: str, offset: int) -> Conversion:
        if text[offset] == "{" and (match := _DIRECTIVE.match(text, offset)):
            markup = "" if match[1] == "title" else self.report_unconverted(match[0], f"the directive {match[0]}")
            return markup, match.end()
        # MathJax sees a formula after Markdown has removed its backslash escapes.
        if text[offset] == "\\" and (match := _MATHJAX_FORMULA.match(text, offset)):
            if match["display"]:
                return self.convert_display(unescapeAll(match["display"]), text, offset, match.end())
            return self.math.format_inline(
                unescapeAll(match["inline"]), self.line, text[match.end() :][:1]
            ), match.end()
        if self.document.settings["has_mathjax"] and not self.has_dollar_math and text.startswith("$$", offset):
            end = text.find("$$", offset + 2)
            return self.convert_display(unescapeAll(text[offset + 2 : end]), text, offset, end + 2) if end > 0 else None
        return None

    def convert_brackets(self, content: str, text: str, end: int) -> Conversion:
        """Convert a link that has no definition because a preprocessor resolves it, such as `[loops][expr.loop]`."""
        if label := _UNDEFINED_LABEL.match(text, end):
            return self.format_link(self.convert_nested(content), label[1]), label.end()
        is_code = re.fullmatch(r"`[^`]+`", content)
        if is_code or (_UNDEFINED_LABEL.fullmatch(f"[{content}]") and content[0].isalpha()):
            return self.format_link(self.convert_nested(content), content.strip("`")), end
        return None
