"""Collect the sections, labels and terms of one chapter from its blocks."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Sequence
from typing import Literal

from msgspec.structs import replace

from encyclopedia.diagnostics import Problem
from encyclopedia.model.book import OBJECT_REPLACEMENT, Label, SectionHeading, Term
from encyclopedia.read.books.markdown_book.block_writer import BlockWriter
from encyclopedia.read.books.markdown_book.document import Document
from encyclopedia.read.books.markdown_book.formulas import add_html_macros, add_tex_macros
from encyclopedia.read.books.markdown_book.glossary_entries import GLOSSARY_NAME, GlossaryEntry, find_glossary_entries
from encyclopedia.read.books.markdown_book.inline import Marker
from encyclopedia.read.books.markdown_book.nodes import Node, iterate_nodes
from encyclopedia.read.books.markdown_book.plain_text import (
    convert_to_plain_text,
    convert_to_search_text,
    convert_to_title,
)
from encyclopedia.read.books.markdown_book.values import UNREAD_MARK, Item, ScannedChapter
from encyclopedia.read.books.placeholders import format_omission
from encyclopedia.read.books.term_filters import is_attribution, remove_item_labels
from encyclopedia.tex.comments import remove_tex_comments
from encyclopedia.tex.labels import find_tags

MAX_SECTION_LEVEL = 3
MAX_TERM_WORDS = 10
MAX_BOLD_WORDS = 5

_CODE_SPAN = re.compile(r"(?<!`)(`++)[^`]++\1")
_HTML_ID = re.compile(r"""<(?:a|span|div) (?:id|name)=["']([^\s"'<>]+)["']""")
_RUN_IN_HEADING = re.compile(r"(?:\s*\\index\{[^{}]*\}|\s*\*\*[^*]+\*\*)+")
_SENTENCE_END = re.compile(r"[.!?。][\"'’”)*_]*\Z")
# A title or an emphasis that is a run-in heading, an item's number such as "(ii)" or "A1", or an attribution.
_NOT_A_NAME = re.compile(r":\Z|\A(?:\(?\w{1,4}\)|[A-Z]{1,2}\d+)\.?\Z|\b(?:1[5-9]|20)\d\d\b")
# Bold text that is stressed and names nothing: it has a comma, starts with a function word, or is one.
_STRESSED_TEXT = re.compile(
    r"(?i),|\A(?:not?|never|only|both|all|any|many|very|and|or|but|is|are|has|have|do|does|can|cannot|must|will)"
    r"(?: |\Z)"
    r"|\A(?:first|last|same|different|more|less|always|every|each|before|after|with|without|exactly|higher|lower)\Z"
)
_NON_PROSE_KINDS = ("code", "mermaid", "equation", "marker", "unread")
_LABEL_KINDS = {"heading": "section", "equation": "equation"}


class ChapterScanner:
    """Visits the blocks of `document` once, in reading order, because a macro applies only after its definition."""

    def __init__(self, document: Document) -> None:
        self._document = document
        self._search, self._converter = document.create_converter(is_search=True), document.create_converter()
        self._writer = BlockWriter(self._converter.convert_text, self._convert_node)
        self._items: list[Item] = []
        self._terms: list[Term] = []
        self._section_headings, self._section_item_indexes = [SectionHeading("", 1)], [0]
        self._paragraphs: list[list[str]] = [[]]
        self._section_indexes_by_line: dict[int, int] = {}
        self._marker_texts: defaultdict[str, list[str]] = defaultdict(list)
        # The markers of the innermost statement that is being visited.
        self._statement_markers: list[Marker] | None = None

    def scan_chapter(self) -> ScannedChapter:
        """Return what the chapter contains."""
        document, title_node = self._document, self._document.title
        self._add_paragraph(title_node)
        self._items = [Item(self._create_labels(title_node, "chapter"), title_node.counter, 1)]
        self._visit_nodes(document.nodes)
        title = convert_to_title(self._converter.convert_text(title_node.text, title_node.line))
        if GLOSSARY_NAME.search(f"{title} {posixpath.basename(document.path)}") and not any(
            node.kind == "glossary" for node in iterate_nodes(document.nodes)
        ):
            self._add_glossary_terms(find_glossary_entries(document.nodes))
        return ScannedChapter(
            title,
            tuple(self._items),
            tuple(self._section_headings),
            tuple(self._section_item_indexes),
            tuple(map("\n".join, self._paragraphs)),
            tuple(sorted(self._terms, key=lambda term: term.section_index)),
            {name: macro for name, macro in document.macros.items() if document.context.macros.get(name) != macro},
            dict(self._marker_texts),
            {key: document.metadata[key] for key in document.exported_keys if key in document.metadata},
            tuple(dict.fromkeys(document.problems)),
        )

    def _visit_nodes(self, nodes: list[Node]) -> None:
        for index, node in enumerate(nodes):
            self._define_macros(node)
            if node.kind == "hidden":
                self._visit_hidden(node)
                continue
            if node.kind == "unread":
                location = self._document.source.locate_line(node.line)
                self._document.problems.append(Problem("unread-chapter", f"{node.text}, so it is not read", location))
            if node.kind == "unread" or (node.kind != "code" and UNREAD_MARK in node.text):
                self._items.append(Item((), "unread", end_index=node.line))
            if node.kind == "heading" and node.level <= MAX_SECTION_LEVEL:
                self._start_section(node)
            self._section_indexes_by_line[node.line] = len(self._paragraphs) - 1
            if node.kind == "statement":
                self._visit_statement(node)
                continue
            if node.kind == "equation":
                self._add_equation(node)
            elif node.kind == "heading" or node.counter or node.anchors_by_label:
                kind = node.name if node.kind == "float" else _LABEL_KINDS.get(node.kind, "target")
                self._items.append(Item(self._create_labels(node, kind), node.counter, node.level, node.end_line))
            markers = [] if node.kind in _NON_PROSE_KINDS else self._add_paragraph(node)
            if node.kind in ("paragraph", "html") and "<" in node.text:
                targets = (Node("marker", node.line, node.line, anchor=name) for name in _HTML_ID.findall(node.text))
                self._items += (Item(self._create_labels(target, "target"), "") for target in targets)
            self._visit_nodes(node.children)
            if node.kind == "glossary":
                self._add_glossary_terms(find_glossary_entries(node.children))
            elif self._statement_markers is not None:
                self._statement_markers += markers
            elif markers and node.kind in ("paragraph", "html", "definition"):
                self._add_marker_terms(markers, nodes, index)

    def _visit_hidden(self, node: Node) -> None:
        """Take the macros of `node`. If it has a `counter`, its blocks are counted although they are not published."""
        for child in iterate_nodes(node.children):
            self._define_macros(child)
            if node.counter and child.counter:
                self._items.append(Item((), child.counter, child.level, child.end_line))
            if node.counter and child.kind == "paragraph" and "$$" in child.text:
                search = self._document.create_converter(is_search=True)
                search.convert_text(child.text, child.line)
                self._items += (Item((), display.counter, 0, display.end_line) for display in search.math.displays)

    def _define_macros(self, node: Node) -> None:
        if node.kind == "html" or (node.kind == "hidden" and node.text):
            add_html_macros(node.text, self._document.macros)
        elif node.kind in ("paragraph", "equation") and "\\" in node.text:
            add_tex_macros(_CODE_SPAN.sub("", node.text), self._document.macros)

    def _start_section(self, heading: Node) -> None:
        path, line, _ = self._locate_nodes([heading])
        title = convert_to_title(self._converter.convert_text(heading.text, heading.line))
        anchor = heading.anchor or next(iter(heading.anchors_by_label.values()), "")
        self._section_headings.append(SectionHeading(title, line, "" if path == self._document.path else path, anchor))
        self._section_item_indexes.append(len(self._items))
        self._paragraphs.append([])

    def _add_paragraph(self, node: Node) -> list[Marker]:
        """Add the text of `node` to its section and its displays to the items. Return its markers that define terms."""
        if not node.text:
            return []
        search = self._search
        text = convert_to_search_text(search.convert_text(node.text, node.line))
        if text.strip(f" {OBJECT_REPLACEMENT}"):
            self._paragraphs[-1].append(text)
        markers, displays = search.markers, search.math.displays
        search.markers, search.math.displays = [], []
        for display in displays:
            self._add_equation(display)
        for marker in markers:
            self._marker_texts[marker.command].append(marker.text)
        term_commands = ("dfn", *self._document.context.term_commands)
        return [marker for marker in markers if marker.command in term_commands]

    def _add_equation(self, display: Node) -> None:
        tags = find_tags(remove_tex_comments(display.text))
        if not (tags or display.counter or display.anchors_by_label):
            return
        problem_count = len(self._converter.problems)
        tex = self._converter.math.expand_tex(display.text, display.line)
        labels = self._create_labels(replace(display, text="", kind_title="Equation"), "equation")
        problems = tuple(self._converter.problems[problem_count:])
        labels = tuple(replace(label, markup=tex, problems=problems) for label in labels)
        if tags:
            numbers = [tag.strip("$ ").removeprefix("(").removesuffix(")") for tag in tags]
            other_labels = (replace(labels[0], name="", number=number) for number in numbers[1:])
            labels = (*(replace(label, number=numbers[0]) for label in labels), *other_labels)
        else:
            self._converter.math.item_indexes[display.line, display.text] = len(self._items)
        self._items.append(Item(labels, display.counter, end_index=display.end_line))

    def _visit_statement(self, statement: Node) -> None:
        outer_state = self._statement_markers, self._search.marks_emphasis
        item_index, term_index, is_definition = len(self._items), len(self._terms), statement.name == "definition"
        problem_count = len(self._converter.problems)
        labels = self._create_labels(statement, statement.name)
        title_problems = tuple(self._converter.problems[problem_count:])
        self._items.append(Item((), ""))
        self._statement_markers = markers = self._add_paragraph(statement)
        self._search.marks_emphasis = is_definition
        self._visit_nodes(statement.children)
        self._statement_markers, self._search.marks_emphasis = outer_state
        if is_definition:
            self._marker_texts[""].append(statement.text)
            markers.insert(0, Marker("", statement.text, statement.line))
        if not (markers or statement.counter or statement.anchors_by_label):
            return
        markup, problems = self._write_markup(statement.children)
        labels = tuple(replace(label, markup=markup, problems=title_problems + problems) for label in labels)
        self._items[item_index] = Item(labels, statement.counter, end_index=statement.end_line)
        label = labels[0]
        location = label.path, label.line, label.end_line, label.section_index
        self._terms[term_index:term_index] = (
            Term(name, "statement", *location, markup, label.anchor, label.name, problems=problems)
            for name in self._list_term_names(markers)
        )

    def _add_marker_terms(self, markers: list[Marker], siblings: list[Node], index: int) -> None:
        """Add a term for each of `markers`, which are in `siblings[index]`, with the rest of its sentence."""
        start, end = index, index + 1
        while (
            start
            and siblings[start - 1].kind in ("paragraph", "equation")
            and _continues_sentence(*siblings[start - 1 : start + 1])
        ):
            start -= 1
        while end < len(siblings) and _continues_sentence(siblings[end - 1], siblings[end]):
            end += 1
        nodes = siblings[start:end]
        for name in self._list_term_names(markers):
            self._add_term(name, "marker", nodes, nodes, self._section_headings[-1].anchor)

    def _add_glossary_terms(self, entries: list[GlossaryEntry]) -> None:
        for headword, node, body, _ in entries:
            name, *aliases = (self._convert_to_plain_text(text, node.line) for text in (headword, *node.aliases))
            anchor = node.anchor or next(iter((*node.anchors_by_label.values(), *_HTML_ID.findall(headword))), "")
            if name:
                self._add_term(name, "glossary", [node, *body], body, anchor, tuple(aliases))

    def _add_term(
        self,
        name: str,
        origin: Literal["glossary", "marker"],
        nodes: list[Node],
        body: list[Node],
        anchor: str,
        aliases: tuple[str, ...] = (),
    ) -> None:
        path, line, end_line = self._locate_nodes(nodes)
        markup, problems = self._write_markup(body)
        indexes = self._section_indexes_by_line
        section_index = next(indexes[index] for index in range(nodes[0].line, -1, -1) if index in indexes)
        self._terms.append(
            Term(name, origin, path, line, end_line, section_index, markup, anchor, "", aliases, problems)
        )

    def _list_term_names(self, markers: list[Marker]) -> list[str]:
        """Return the distinct texts of `markers` that can be names."""
        names: dict[str, str] = {}
        for command, text, line in markers:
            name = self._convert_to_plain_text(text, line)
            is_formula = text.startswith("$") and text.endswith("$")
            if command in ("", "*", "**", "bold") and (is_formula or _NOT_A_NAME.search(name)):
                continue
            if not command and is_attribution(name):
                continue
            if command == "bold" and (_STRESSED_TEXT.search(name.rstrip(".,;:")) or len(name.split()) > MAX_BOLD_WORDS):
                continue
            if any(map(str.isalpha, name)) and len(name.split()) <= MAX_TERM_WORDS:
                names.setdefault(name.rstrip(".,;:").casefold(), name.rstrip(".,;:"))
        return remove_item_labels(list(names.values()))

    def _create_labels(self, node: Node, kind: str) -> tuple[Label, ...]:
        """Return a label for each name of `node`, or one without a name."""
        title = " ".join(self._converter.convert_text(node.text, node.line).split()) if kind != "target" else ""
        location = *self._locate_nodes([node]), len(self._paragraphs) - 1
        kind_title = node.kind_title or ("Section" if kind == "section" else "")
        return tuple(
            Label(name, kind, "", *location, anchor, kind_title, title)
            for name, anchor in (node.anchors_by_label or {"": node.anchor}).items()
        )

    def _locate_nodes(self, nodes: Sequence[Node]) -> tuple[str, int, int]:
        """Return the path and the first line of `nodes`, and their last line in that file."""
        origins = self._document.source.origins[nodes[0].line : nodes[-1].end_line + 1]
        path, line = origins[0] if origins else self._document.source.origins[-1]
        return path, line, max((number for other_path, number in origins if other_path == path), default=line)

    def _write_markup(self, nodes: list[Node]) -> tuple[str, tuple[Problem, ...]]:
        """Return the markup for `nodes` and its problems."""
        problem_count = len(self._converter.problems)
        return self._writer.write_nodes(nodes), tuple(dict.fromkeys(self._converter.problems[problem_count:]))

    def _convert_node(self, node: Node) -> str:
        if node.kind == "equation":
            return self._converter.math.format_display(node)
        self._converter.line = node.line
        reason = node.text if node.kind == "unread" else f"{node.name} cannot be converted"
        self._converter.report_problem(f"{reason}, so it is replaced by a link to the book")
        return format_omission("content")

    def _convert_to_plain_text(self, text: str, line: int) -> str:
        return convert_to_plain_text(self._converter.convert_text(text, line))


def _continues_sentence(previous: Node, node: Node) -> bool:
    """Return whether `node` is a block that `previous` introduces, or the text that follows a display."""
    if _RUN_IN_HEADING.fullmatch(previous.text):
        return node.kind == "paragraph"
    if _is_display(previous):
        return node.kind == "paragraph" and node.text[:1].islower()
    is_unfinished = previous.kind == "paragraph" and not _SENTENCE_END.search(previous.text)
    return is_unfinished and (node.kind == "list" or _is_display(node))


def _is_display(node: Node) -> bool:
    return node.kind == "equation" or (node.kind == "paragraph" and node.text.startswith(("$$", "\\begin{", "\\\\[")))
