"""One chapter as a tree of blocks. Each format subclasses `Document` to rewrite its own syntax to common nodes."""

import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Mapping
from typing import Any, ClassVar

from markdown_it import MarkdownIt

from encyclopedia.diagnostics import Problem
from encyclopedia.read.books.markdown_book.block_parser import parse_nodes
from encyclopedia.read.books.markdown_book.config import Config, parse_yaml
from encyclopedia.read.books.markdown_book.nodes import HIDDEN_ELEMENT, Node, iterate_nodes
from encyclopedia.read.books.markdown_book.notebook import read_notebook
from encyclopedia.read.books.markdown_book.plain_text import convert_to_anchor_text
from encyclopedia.read.books.markdown_book.source import SourceLoader, create_source
from encyclopedia.read.books.markdown_book.values import BookContext, Include
lazy from encyclopedia.read.books.markdown_book.inline import InlineConverter


class Document(ABC):
    """The chapter at `path`. `texts` has its content and that of each file that it may include.

    The constructor raises `ProblemError` if the chapter cannot be read at all.
    """

    # The keys of the front matter that the reader needs.
    exported_keys: ClassVar[tuple[str, ...]] = ()

    def __init__(self, path: str, texts: Mapping[str, str | Problem], context: BookContext) -> None:
        self.path, self.context, self.settings = path, context, context.settings
        self.problems: list[Problem] = []
        self.macros = dict(context.macros)
        self.footnotes: dict[str, Node] = {}
        self._env: dict[str, Any] = {"references": {}}
        text = texts[path]
        assert isinstance(text, str)
        source = (
            read_notebook(text, path, self.format_code_cell) if path.endswith(".ipynb") else create_source(text, path)
        )
        loader = SourceLoader(texts, self.find_includes, self.is_text_fence, self.problems)
        self.source, front_matter = loader.load_chapter(source, path)
        self.metadata, problem = parse_yaml(front_matter.text) if front_matter else ({}, None)
        if front_matter and problem:
            self.problems.append(problem.replace_location(front_matter.locate_line(problem.location.line - 1)))
        self.nodes = self.rewrite_nodes(self.parse_blocks(self.source.text, 0))
        self.title = self.extract_title()
        self.footnotes = {node.name: node for node in iterate_nodes(self.nodes) if node.name.startswith("^")}
        self.assign_anchors()

    def parse_blocks(self, text: str, first_line: int) -> list[Node]:
        """Return the blocks of `text`, whose first line has the index `first_line`, before `rewrite_nodes`."""
        nodes = parse_nodes(self.get_parser(), text, first_line, self._env)
        return _hide_html_elements(nodes) if HIDDEN_ELEMENT.search(text) else nodes

    def get_link_destination(self, normalized_label: str) -> str | None:
        """Return the destination in the link definition `normalized_label`, or None if there is none."""
        definition = self._env["references"].get(normalized_label)
        return str(definition["href"]) if definition else None

    def remove_title_heading(self, heading: Node | None) -> Node:
        """Return `heading` as the chapter's title, or an empty title if it is None, and remove it from the tree."""
        if heading is None:
            return Node("heading", 0, 0, level=1)
        for siblings in (self.nodes, *(node.children for node in iterate_nodes(self.nodes))):
            siblings[:] = (node for node in siblings if node is not heading)
        return heading

    def list_headings(self) -> list[Node]:
        """Return the headings that are published, other than the title once it has been extracted."""
        return [node for node in iterate_nodes(self.nodes, skip_hidden=True) if node.kind == "heading"]

    def get_anchor_text(self, heading: Node) -> str:
        """Return the plain text from which the anchor of `heading` is derived, or "" if it cannot be known."""
        converter = self.create_converter()
        converter.has_citations, converter.math.keeps_source = False, True
        text = convert_to_anchor_text(converter.convert_text(heading.text, heading.line))
        return "" if converter.problems else text

    def is_text_fence(self, info: str) -> bool:
        """Return whether a fence with the info string `info` contains Markdown."""
        return False

    def format_code_cell(self, code: str, metadata: Config) -> str:
        """Return the Markdown for a notebook's code cell."""
        return ""

    def substitute_variables(self, tex: str) -> str:
        """Return the formula `tex` with the format's variables replaced by their values."""
        return tex

    def assign_anchors(self) -> None:  # noqa: B027
        """Set the `anchor` of each heading, unless `rewrite_nodes` has done so."""

    @abstractmethod
    def get_parser(self) -> MarkdownIt:
        """Return the block parser of the format."""

    @abstractmethod
    def find_includes(self, text: str, path: str) -> Iterable[Include]:
        """Return the includes in `text`, which is from the file `path`, in order."""

    @abstractmethod
    def rewrite_nodes(self, nodes: list[Node]) -> list[Node]:
        """Return `nodes` with the format's own syntax replaced, at every depth."""

    @abstractmethod
    def extract_title(self) -> Node:
        """Return the chapter's title as a heading that is not in `self.nodes`."""

    @abstractmethod
    def create_converter(self, *, is_search: bool = False) -> InlineConverter:
        """Return a converter of the format's inline syntax."""


def _hide_html_elements(nodes: list[Node]) -> list[Node]:
    """Return `nodes` with each run of blocks inside an HTML element that is not displayed wrapped in a hidden node."""
    result: list[Node] = []
    depth, name = 0, ""
    for node in nodes:
        node.children = _hide_html_elements(node.children)
        has_tags = node.kind in ("html", "paragraph")
        if not depth and has_tags and (match := HIDDEN_ELEMENT.match(node.text.lstrip())):
            name = match["name"]
            result.append(Node("hidden", node.line, node.end_line))
        elif not depth:
            result.append(node)
            continue
        result[-1].children.append(node)
        if has_tags:
            depth = max(0, depth + len(re.findall(rf"<{name}\b", node.text)) - node.text.count(f"</{name}>"))
    return result
