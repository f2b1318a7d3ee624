"""A MyST chapter, as Sphinx publishes it and as the MyST engine does."""

import re
import unicodedata
from abc import abstractmethod
from collections.abc import Iterable
from functools import cache, cached_property
from typing import ClassVar

from markdown_it import MarkdownIt
from mdit_py_plugins.colon_fence import colon_fence_plugin
from mdit_py_plugins.myst_blocks import myst_block_plugin
from msgspec import json
from msgspec.structs import replace

from encyclopedia.markdown.anchors import UniqueIdGenerator
from encyclopedia.read.books.markdown_book.block_parser import add_marker_rule, create_block_parser
from encyclopedia.read.books.markdown_book.config import Config, get_boolean, get_mapping, get_string, get_strings
from encyclopedia.read.books.markdown_book.document import Document
from encyclopedia.read.books.markdown_book.formulas import add_configured_macros
from encyclopedia.read.books.markdown_book.math_converter import TEX_LABEL
from encyclopedia.read.books.markdown_book.nodes import Node, iterate_nodes, parse_attributes
from encyclopedia.read.books.markdown_book.source import scan_comments_and_code
from encyclopedia.read.books.markdown_book.values import Include
from encyclopedia.read.books.myst.directive_syntax import get_directive_name, parse_directive
from encyclopedia.read.books.myst.directives import LITERAL_DIRECTIVES, DirectiveRewriter
from encyclopedia.read.books.myst.includes import find_includes
from encyclopedia.read.books.myst.inline import SUBSTITUTION, MystInlineConverter
from encyclopedia.tex.comments import remove_tex_comments

MAX_DIRECTIVE_DEPTH = 16
MAX_BLOCK_SUBSTITUTIONS = 1000

_ATTRIBUTES_LINE = re.compile(r"(\{[#.][^{}]*\})")
_NUMBERED_ENVIRONMENT = re.compile(r"\s*\\begin\{(?:equation|multline|gather|align|alignat|flalign|eqnarray)\}")


@cache
def _create_parser() -> MarkdownIt:
    parser = create_block_parser().use(colon_fence_plugin).use(myst_block_plugin)
    add_marker_rule(parser, _ATTRIBUTES_LINE, interrupts=False)
    return parser


class MystDocument(Document):
    """A chapter in MyST's syntax. The subclasses know the anchors and counters of the tool that publishes it."""

    is_sphinx: ClassVar[bool]
    _depth = _substitution_count = 0

    @abstractmethod
    def get_label_anchor(self, label: str, node_kind: str) -> str:
        """Return the id of the node of `node_kind` that has `label`."""

    @abstractmethod
    def get_term_anchor(self, headword: str) -> str:
        """Return the id of the glossary entry for the plain text `headword`."""

    @abstractmethod
    def get_kind_title(self, counter: str) -> str:
        """Return the word before the number of a "figure", "table" or "code" float, or "" for the usual one."""

    @abstractmethod
    def label_display(self, display: Node, label: str, *, is_environment: bool) -> None:
        """Set the labels and the counter of `display`. `is_environment` means that it has no `$$` or directive."""

    @cached_property
    def substitutions(self) -> Config:
        """The value of each `{{ name }}`."""
        return (
            get_mapping(self.settings, "myst_substitutions")
            | get_mapping(self.metadata, "substitutions")
            | get_mapping(self.metadata, "myst", "substitutions")
        )

    def has_extension(self, name: str) -> bool:
        """Return whether Sphinx's configuration enables the optional syntax `name`."""
        return name in get_strings(self.settings, "myst_enable_extensions")

    def get_parser(self) -> MarkdownIt:
        return _create_parser()

    def is_text_fence(self, info: str) -> bool:
        name = get_directive_name(info)
        return name == "include" or (bool(name) and name not in LITERAL_DIRECTIVES)

    def find_includes(self, text: str, path: str) -> Iterable[Include]:
        includes = list(find_includes(text, path, self.context.directory))
        spans = list(scan_comments_and_code(text, self.is_text_fence)) if includes else []
        return [include for include in includes if not any(start <= include.start < end for _, start, end in spans)]

    def create_converter(self, *, is_search: bool = False) -> MystInlineConverter:
        return MystInlineConverter(self, is_search=is_search)

    def format_code_cell(self, code: str, metadata: Config) -> str:
        options = {key: metadata[key] for key in ("tags", "mystnb", "render") if key in metadata}
        option_lines = "".join(f"{line}\n" for line in code.split("\n") if line.startswith("#|"))
        return f"```{{code-cell}}\n---\n{json.encode(options).decode()}\n---\n{option_lines}```"

    def parse_body(self, text: str, first_line: int) -> list[Node]:
        """Return the rewritten blocks of `text`, the body of a directive. A heading in it starts no section."""
        if self._depth >= MAX_DIRECTIVE_DEPTH:
            return [
                Node("unread", first_line, first_line, f"this block is nested more than {MAX_DIRECTIVE_DEPTH} deep")
            ]
        self._depth += 1
        nodes = self.rewrite_nodes(self.parse_blocks(text, first_line))
        self._depth -= 1
        return [replace(node, kind="group", level=0, counter="") if node.kind == "heading" else node for node in nodes]

    def rewrite_nodes(self, nodes: list[Node]) -> list[Node]:
        """Return `nodes` with each target applied to the next block, and each gated directive closed."""
        result: list[Node] = []
        open_gates: list[Node] = []
        markers: list[Node] = []
        for source_node in nodes:
            name = get_directive_name(source_node.name) if source_node.kind == "code" else ""
            if source_node.kind == "marker":
                markers.append(source_node)
            elif name in ("exercise-end", "solution-end"):
                if open_gates:
                    open_gates.pop().end_line = source_node.end_line
            else:
                node = self._rewrite_node(source_node)
                (open_gates[-1].children if open_gates else result).append(node)
                if node.kind != "hidden":
                    self._apply_markers(markers, node)
                    markers = []
                else:
                    # Sphinx gives a target's id to the next block even if that is not published.
                    markers = [replace(marker, name="unanchored") for marker in markers] if self.is_sphinx else markers
                if name in ("exercise-start", "solution-start") and len(open_gates) < MAX_DIRECTIVE_DEPTH:
                    open_gates.append(node)
        if markers:
            result.append(Node("group", markers[0].line, markers[-1].end_line))
            self._apply_markers(markers, result[-1])
        return result

    def _apply_markers(self, markers: list[Node], node: Node) -> None:
        for marker in markers:
            attributes = parse_attributes(marker.text) if marker.text.startswith("{") else None
            if label := attributes.label if attributes else marker.text.strip():
                node.anchors_by_label[label] = "" if marker.name else self.get_label_anchor(label, "marker")

    def _rewrite_node(self, node: Node) -> Node:
        if node.kind == "code":
            if directive := parse_directive(node):
                return DirectiveRewriter(self).rewrite_directive(directive)
            if node.name == "math" and not self.is_sphinx:
                node = Node("equation", node.line, node.end_line, node.text)
                self.label_display(node, "", is_environment=False)
        elif node.kind == "heading":
            node.counter = "heading"
        elif node.kind == "paragraph" and (match := SUBSTITUTION.fullmatch(node.text)):
            self._substitution_count += 1
            if (
                value := get_string(self.substitutions, match[1])
            ) and self._substitution_count < MAX_BLOCK_SUBSTITUTIONS:
                children = self.parse_body(value, node.line)
                for child in iterate_nodes(children):
                    child.line = child.end_line = node.line
                return Node("group", node.line, node.end_line, children=children)
        elif node.kind == "paragraph" and "%" in node.text:
            # The block parser finds no comment between delimiters that look like those of a display.
            node.text = re.sub(r"(?m)^[ \t]*%.*", "", node.text)
        node.children = self.rewrite_nodes(node.children)
        return node


class SphinxDocument(MystDocument):
    """A chapter of a Jupyter Book that Sphinx builds."""

    is_sphinx = True

    def get_label_anchor(self, label: str, node_kind: str) -> str:
        if node_kind == "statement":
            return label
        return _create_docutils_id(f"equation-{label}" if node_kind == "equation" else label)

    def get_term_anchor(self, headword: str) -> str:
        return f"term-{slug}" if (slug := re.sub(r"[^\w.]+", "-", _convert_to_ascii(headword)).rstrip("-")) else ""

    def get_kind_title(self, counter: str) -> str:
        template = get_string(self.settings, "numfig_format", "code-block" if counter == "code" else counter)
        return template.partition("%s")[0].strip() or ("Fig." if counter == "figure" else "")

    def label_display(self, display: Node, label: str, *, is_environment: bool) -> None:
        is_numbered = label or (is_environment and _NUMBERED_ENVIRONMENT.match(display.text))
        display.counter = "equation" if is_numbered or get_boolean(self.settings, "math_number_all") else ""
        if label:
            display.anchors_by_label = {label: self.get_label_anchor(label, "equation")}

    def extract_title(self) -> Node:
        headings = self.list_headings()
        if (title := get_string(self.metadata, "title")) and not (headings and headings[0].level == 1):
            headings.insert(0, Node("heading", 0, 0, title, level=1))
        # The depth of a section is that of its nesting, whichever levels its headings have.
        open_levels: list[int] = []
        for heading in headings:
            open_levels = [level for level in open_levels if level < heading.level] + [heading.level]
            heading.level = len(open_levels)
        return self.remove_title_heading(next(iter(headings), None))

    def assign_anchors(self) -> None:
        """Give each heading its id. Docutils replaces an empty or repeated one with an unknown serial number."""
        used_anchors: set[str] = set()
        for node in (self.title, *iterate_nodes(self.nodes, skip_hidden=True)):
            if node.kind == "heading":
                text = self.get_anchor_text(node)
                # Typographic quotes are dropped, whereas straight ones become hyphens.
                anchor = _create_docutils_id(re.sub("['\"]", "", text) if self.has_extension("smartquotes") else text)
                node.anchor = "" if anchor in used_anchors else anchor
            used_anchors.update((node.anchor, *node.anchors_by_label.values()))


class EngineDocument(MystDocument):
    """A chapter of a project that the MyST engine builds."""

    is_sphinx = False
    exported_keys = ("bibliography", "numbering")

    def get_label_anchor(self, label: str, node_kind: str) -> str:
        slug = re.sub(r"[^a-z0-9]", "-", re.sub(r"['‘’\"“”]", "", label).strip().lower())
        return re.sub(r"-+", "-", re.sub(r"^(?=[0-9-])", "id-", slug)).strip("-")

    def get_term_anchor(self, headword: str) -> str:
        return self.get_label_anchor(f"term-{headword}", "definition")

    def get_kind_title(self, counter: str) -> str:
        return "Program" if counter == "code" else ""

    def label_display(self, display: Node, label: str, *, is_environment: bool) -> None:
        labels = [label] if label else TEX_LABEL.findall(remove_tex_comments(display.text))[:1]
        display.counter = "" if display.text.count("\\begin{equation*}") == 1 else "equation"
        display.anchors_by_label = {name: self.get_label_anchor(name, "equation") for name in labels}

    def extract_title(self) -> Node:
        add_configured_macros(get_mapping(self.metadata, "math"), self.macros)
        title, first_heading = get_string(self.metadata, "title"), next(iter(self.list_headings()), None)
        if first_heading and first_heading.level == 1 and title in ("", first_heading.text):
            heading = self.remove_title_heading(first_heading)
        else:
            heading = Node("heading", 0, 0, title or (first_heading.text if first_heading else ""), level=1)
        # The title is not an element of the page, and the levels in use become consecutive from 2.
        labels = filter(None, (*heading.anchors_by_label, get_string(self.metadata, "label")))
        heading.anchors_by_label = dict.fromkeys(labels, "")
        levels = sorted({node.level for node in self.list_headings()})
        for node in self.list_headings():
            node.level = levels.index(node.level) + 2
        return heading

    def assign_anchors(self) -> None:
        generate_unique_id = UniqueIdGenerator()
        for heading in self.list_headings():
            if not heading.anchors_by_label and (
                slug := self.get_label_anchor(self.get_anchor_text(heading), "heading")
            ):
                heading.anchor = generate_unique_id(slug)


def _convert_to_ascii(text: str) -> str:
    return unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode()


def _create_docutils_id(text: str) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", _convert_to_ascii(text.lower().replace("ß", "sz").replace("ø", "o")))
    return slug.lstrip("-0123456789").rstrip("-")
