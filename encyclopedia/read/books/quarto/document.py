"""Rewrite the divs, code chunks and attributes of a Quarto chapter to common nodes."""

import re
from collections.abc import Iterable
from functools import cached_property

from markdown_it import MarkdownIt
from msgspec.structs import replace

from encyclopedia.markdown.anchors import UniqueIdGenerator
from encyclopedia.read.books.markdown_book.config import (
    Config,
    get_boolean,
    get_list,
    get_string,
    get_strings,
    parse_yaml,
)
from encyclopedia.read.books.markdown_book.document import Document
from encyclopedia.read.books.markdown_book.nodes import (
    Attributes,
    Node,
    iterate_nodes,
    parse_attributes,
    split_attributes,
)
from encyclopedia.read.books.markdown_book.values import Include
from encyclopedia.read.books.quarto.block_rules import UNCLOSED_SUFFIX, create_parser
from encyclopedia.read.books.quarto.includes import find_includes
from encyclopedia.read.books.quarto.inline import QuartoInlineConverter
from encyclopedia.read.books.quarto.settings import STATEMENT_KINDS, QuartoSettings

_CHUNK_HEADER = re.compile(r"\{(?P<engine>[a-zA-Z]\w*)(?:[ ,]+(?P<label>[\w.-]+)\s*(?=[,}]))?(?P<options>.*)\}")
_CHUNK_OPTIONS = re.compile(r"(?:[ \t]*(?:#|//|%%|--)\|.*\n?)*")
_HEADER_OPTION = re.compile(r"""([\w.]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|'([^']*)'|([^\s,]+))""")
_UNNUMBERED_STATEMENT_CLASSES = ("proof", *list(STATEMENT_KINDS.values())[:11])
_CALLOUT_TYPES = ("note", "tip", "warning", "important", "caution")
_GRID_TABLE = re.compile(r"\+[-=:]{3}")


class QuartoDocument(Document):
    """A chapter of a Quarto book."""

    exported_keys = ("bibliography", "crossref", "lang", "number-sections", "number-depth")

    @cached_property
    def quarto_settings(self) -> QuartoSettings:
        """The settings that apply to this chapter."""
        return QuartoSettings(self.settings, self.metadata)

    def get_parser(self) -> MarkdownIt:
        return create_parser()

    def find_includes(self, text: str, path: str) -> Iterable[Include]:
        return find_includes(text, self.path, self.context.directory)

    def create_converter(self, *, is_search: bool = False) -> QuartoInlineConverter:
        return QuartoInlineConverter(self, self.quarto_settings, is_search=is_search)

    def substitute_variables(self, tex: str) -> str:
        return self.quarto_settings.substitute_variables(tex)

    def format_code_cell(self, code: str, metadata: Config) -> str:
        options = _CHUNK_OPTIONS.match(code)
        return f"```{{python}}\n{options[0].rstrip() if options else ''}\n```"

    def extract_title(self) -> Node:
        headings = self.list_headings()
        if title := get_string(self.metadata, "title"):
            return Node("heading", 0, 0, title, level=1, counter="title")
        heading = self.remove_title_heading(next(iter(headings), None))
        return replace(heading, counter="title" if heading.counter or not headings else "", anchor="")

    def assign_anchors(self) -> None:
        """Give each heading Pandoc's automatic identifier. A heading that became a title or is hidden uses one too."""
        generate_unique_id = UniqueIdGenerator()
        for heading in self._all_headings:
            if heading.anchors_by_label:
                generate_unique_id.reserve_ids(heading.anchors_by_label)
            elif heading.line != self.title.line or get_string(self.metadata, "title"):
                text = self.get_anchor_text(heading).lower()
                slug = re.sub(r"^[\W\d_]+", "", "-".join(re.sub(r"[^\w\s.-]", "", text).split()))
                heading.anchor = generate_unique_id(slug or "section") if text else ""

    def rewrite_nodes(self, nodes: list[Node]) -> list[Node]:
        self._all_headings = [node for node in iterate_nodes(nodes) if node.kind == "heading"]
        for heading in self._all_headings:
            heading.text, attributes = split_attributes(heading.text)
            # The classes of a heading apply to its whole section.
            heading.name = "hidden" if "hidden" in attributes.classes else ""
            heading.counter = "" if "unnumbered" in attributes.classes else "heading"
            heading.anchors_by_label = {attributes.label: attributes.label} if attributes.label else {}
        result: list[Node] = []
        hidden_level = 0
        for node in map(self._rewrite_node, nodes):
            if node.kind == "heading" and not 0 < hidden_level < node.level:
                hidden_level = node.level if node.name == "hidden" else 0
            result.append(
                Node("hidden", node.line, node.end_line, children=[node], counter="counted") if hidden_level else node
            )
        return result

    def _rewrite_node(self, node: Node) -> Node:
        if node.kind == "code":
            return self._rewrite_code(node)
        node.children = [self._rewrite_node(child) for child in node.children]
        if node.kind == "div":
            return self._rewrite_div(node)
        if node.kind == "paragraph" and _GRID_TABLE.match(node.text):
            return Node("unconverted", node.line, node.end_line, name="a grid table", children=[node])
        if node.kind == "paragraph" and "{#" in node.text:
            text, attributes = split_attributes(node.text)
            if self.quarto_settings.get_float_kind(attributes.label):
                if text.startswith("!["):
                    return self._create_float(node, attributes.label, text[2 : text.rfind("](")], [node])
                return self._create_float(node, attributes.label, re.sub(r"^(?:Table)?:\s*", "", text), [])
        return node

    def _create_float(self, node: Node, label: str, caption: str, children: list[Node]) -> Node:
        """Return the figure, table or listing `label` at the lines of `node`."""
        settings = self.quarto_settings
        # A subfigure has a letter in place of a number.
        for child in iterate_nodes(children):
            child.counter = "" if child.kind == "float" else child.counter
        prefix = settings.get_prefix(label)
        return Node(
            "float",
            node.line,
            node.end_line,
            caption,
            settings.get_float_kind(label),
            children,
            anchors_by_label={label: label},
            counter=prefix,
            kind_title=settings.get_kind_title(prefix),
        )

    def _rewrite_div(self, div: Node) -> Node:
        settings, info = self.quarto_settings, div.name.removesuffix(UNCLOSED_SUFFIX)
        # This is for a bare class, or for attributes that are invalid, whose conditions are then unknown.
        classes = re.findall(r"[\w-]+", info.replace("content-visible", "content-hidden"))
        label, classes, values = attributes = parse_attributes(info) or Attributes("", classes, {})
        if settings.is_hidden(attributes):
            if info != div.name:
                return Node("unread", div.line, div.end_line, "the rest of the file is in this unclosed hidden div")
            # A style sheet hides this class, after its content has been numbered.
            counter = "counted" if "hidden" in classes else ""
            return Node("hidden", div.line, div.end_line, children=div.children, counter=counter)
        div = replace(div, kind="group", name="", anchors_by_label={label: label} if label else {})
        prefix = settings.get_prefix(label)
        if settings.get_float_kind(label):
            has_caption = len(div.children) > 1 and div.children[-1].kind == "paragraph"
            return self._create_float(div, label, div.children.pop().text if has_caption else "", div.children)
        kind = STATEMENT_KINDS.get(prefix) or next(
            (name for name in classes if name in _UNNUMBERED_STATEMENT_CLASSES), ""
        )
        callout_type = next((name for name in _CALLOUT_TYPES if f"callout-{name}" in classes), "")
        if kind or callout_type or "callout" in classes:
            title = values.get("name" if kind and not callout_type else "title", "")
            if div.children and div.children[0].kind == "heading" and not title:
                title = div.children.pop(0).text
            if not kind:
                return replace(div, kind="callout", text=title, name=callout_type or "note")
            counter = prefix if prefix in STATEMENT_KINDS else ""
            kind_title = settings.get_kind_title(counter) or kind.capitalize()
            return replace(div, kind="statement", text=title, name=kind, counter=counter, kind_title=kind_title)
        if "panel-tabset" in classes:
            tab_level = next((node.level for node in div.children if node.kind == "heading"), 0)
            div.children = [
                Node("group", node.line, node.end_line, node.text) if node.level == tab_level > 0 else node
                for node in div.children
            ]
        return div

    def _rewrite_code(self, node: Node) -> Node:
        if node.name.startswith("{="):
            return Node("hidden", node.line, node.end_line, node.text if node.name == "{=html}" else "")
        if header := _CHUNK_HEADER.fullmatch(node.name):
            return self._rewrite_chunk(node, header)
        if node.name.startswith("{") and (attributes := parse_attributes(node.name)):
            if self.quarto_settings.is_hidden(attributes):
                return Node("hidden", node.line, node.end_line)
            node.name = next(iter(attributes.classes), "")
            if self.quarto_settings.get_float_kind(attributes.label):
                return self._create_float(node, attributes.label, attributes.values.get("lst-cap", ""), [node])
        return node

    def _rewrite_chunk(self, chunk: Node, header: re.Match[str]) -> Node:
        """Return a Mermaid `chunk` as a diagram. Any other becomes a link to the book, and its code is never shown."""
        settings = self.quarto_settings
        options: Config = {"label": header["label"] or ""}
        for key, *values in _HEADER_OPTION.findall(header["options"]):
            value = "".join(values)
            options[key.replace(".", "-")] = {"F": "false", "T": "true"}.get(value, value)
        if (option_lines := _CHUNK_OPTIONS.match(chunk.text)) and option_lines[0]:
            options |= parse_yaml(re.sub(r"(?m)^[ \t]*(?:#|//|%%|--)\| ?", "", option_lines[0]))[0]
        if "child" in options:
            return Node("unread", chunk.line, chunk.end_line, "this chunk includes a child document with R")
        is_included, is_evaluated, has_output = (
            get_boolean(options, name, default=settings.get_execute_option(name))
            for name in ("include", "eval", "output")
        )
        if not is_included:
            return Node("hidden", chunk.line, chunk.end_line)
        is_diagram, label = header["engine"] in ("mermaid", "dot", "tikz"), get_string(options, "label")
        kind = settings.get_float_kind(label) if is_diagram or (is_evaluated and has_output) else ""
        description = "diagram" if is_diagram else kind or ("figure" if "fig-cap" in options else "code")
        nodes = [Node("omission", chunk.line, chunk.end_line, name=description)]
        if header["engine"] == "mermaid" and is_evaluated and has_output and "file" not in options:
            nodes = [Node("mermaid", chunk.line, chunk.end_line, chunk.text)]
        if settings.get_float_kind(listing_label := get_string(options, "lst-label")):
            nodes.insert(0, self._create_float(chunk, listing_label, get_string(options, "lst-cap"), []))
        if kind:
            # A list of captions gives one float each, unless they are those of subfigures.
            captions = [get_string(caption) for caption in get_list(options, f"{settings.get_prefix(label)}-cap")]
            labels = [f"{label}-{index}" for index in range(1, len(captions) + 1)] if len(captions) > 1 else [label]
            children = [nodes.pop()]
            for index, subcaption in enumerate(get_strings(options, f"{settings.get_prefix(label)}-subcap"), 1):
                children.append(self._create_float(chunk, f"{label}-{index}", subcaption, []))
            nodes += (
                self._create_float(chunk, name, caption, children)
                for name, caption in zip(labels, captions or [""], strict=True)
            )
        return Node("group", chunk.line, chunk.end_line, children=nodes)
