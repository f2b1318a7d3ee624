"""Find a book's labels, numbered equations and defined terms."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.model.address import fold_name
from encyclopedia.model.book import Label, Term
from encyclopedia.model.records import Book, BookPosition
from encyclopedia.read.books.chapter import ParsedChapter
lazy from encyclopedia.markdown.escaping import escape_markdown

# Every other kind of label is a statement.
STRUCTURAL_KINDS = frozenset(("equation", "part", "chapter", "section", "figure", "table", "item", "target"))


class LocatedLabel(Struct, frozen=True, array_like=True):
    """A label and its position in the book."""

    label: Label
    position: BookPosition

    @property
    def is_statement(self) -> bool:
        """Whether the label is on a definition, a theorem or a similar block."""
        return self.label.kind not in STRUCTURAL_KINDS

    @property
    def printed_name(self) -> str:
        """A name such as "Definition 2.2"."""
        return f"{self.label.kind_title or self.label.kind.capitalize()} {self.label.number}".strip()


class LocatedTerm(Struct, frozen=True, array_like=True):
    """A term and its position in the book. `statement` is the statement that defines it, if the book numbers one."""

    term: Term
    position: BookPosition
    statement: LocatedLabel | None = None


class LabelIndex:
    """The labels and terms of `book`, whose chapters are `parsed_chapters`. Each index is built on first use."""

    def __init__(self, book: Book, parsed_chapters: Sequence[ParsedChapter]) -> None:
        self._book, self._parsed_chapters = book, parsed_chapters

    def iterate_labels(self) -> Iterator[LocatedLabel]:
        """Yield every label in reading order."""
        for chapter_index, chapter in enumerate(self._parsed_chapters):
            for label in chapter.labels:
                yield self._locate_label(chapter_index, label)

    def find_labels(self, name: str) -> list[LocatedLabel]:
        """Return the labels called `name`, which may also be `PATH#LABEL`, or `PATH#` for a chapter."""
        matches = self._labels_by_name.get(name, [])
        if not matches and "#" in name:
            path, _, name = name.partition("#")
            matches = [match for match in self._labels_by_name.get(name, ()) if match[1].path == path]
            if not name and (chapter_index := self._chapter_indexes_by_path.get(path)) is not None:
                matches = [(chapter_index, self._create_chapter_label(chapter_index))]
        return [self._locate_label(*match) for match in matches]

    def find_equations(self, name: str) -> list[LocatedLabel]:
        """Return the equations whose label is `name`, or else those whose printed number is."""
        labelled = [match for match in self.find_labels(name) if match.label.kind == "equation"]
        return labelled or [self._locate_label(*match) for match in self._equations_by_number.get(name, ())]

    def list_equation_names(self) -> list[str]:
        """Return the labels and printed numbers of the equations."""
        labels = (name for name, matches in self._labels_by_name.items() if matches[0][1].kind == "equation")
        return [*labels, *self._equations_by_number]

    def list_statement_names(self) -> list[str]:
        """Return the labels of the statements."""
        return [name for name, matches in self._labels_by_name.items() if matches[0][1].kind not in STRUCTURAL_KINDS]

    def find_term(self, name: str) -> LocatedTerm | None:
        """Return the definition of the term `name`, preferring the same letter case."""
        match = self._terms_by_name.get(name) or self._terms_by_folded_name.get(fold_name(name))
        return self._locate_term(*match) if match else None

    def list_terms(self) -> list[LocatedTerm]:
        """Return the definition of each distinct term, in reading order."""
        chosen_ids = {id(term) for _, term in self._terms_by_folded_name.values()}
        return [
            self._locate_term(chapter_index, term)
            for chapter_index, chapter in enumerate(self._parsed_chapters)
            for term in chapter.terms
            if id(term) in chosen_ids
        ]

    @cached_property
    def _labels_by_name(self) -> dict[str, list[tuple[int, Label]]]:
        labels = defaultdict(list)
        for chapter_index, chapter in enumerate(self._parsed_chapters):
            for label in chapter.labels:
                if label.name:
                    labels[label.name].append((chapter_index, label))
        return labels

    @cached_property
    def _equations_by_number(self) -> dict[str, list[tuple[int, Label]]]:
        labels = defaultdict(list)
        for chapter_index, chapter in enumerate(self._parsed_chapters):
            for label in chapter.labels:
                if label.kind == "equation" and label.number:
                    labels[label.number].append((chapter_index, label))
        return labels

    @cached_property
    def _statements_by_line(self) -> dict[tuple[int, str, int], Label]:
        """The statements by chapter index, path and line. Several chapters may include the same file."""
        return {
            (chapter_index, label.path, label.line): label
            for chapter_index, chapter in enumerate(self._parsed_chapters)
            for label in reversed(chapter.labels)
            if label.kind not in STRUCTURAL_KINDS
        }

    @cached_property
    def _chapter_indexes_by_path(self) -> dict[str, int]:
        return {chapter.path: index for index, chapter in reversed(list(enumerate(self._book.chapters)))}

    @cached_property
    def _terms_by_name(self) -> dict[str, tuple[int, Term]]:
        """Of several definitions, a glossary's comes first, then a definition block, then the earliest."""
        matches = [(index, term) for index, chapter in enumerate(self._parsed_chapters) for term in chapter.terms]
        terms: dict[str, tuple[int, Term]] = {}
        for match in sorted(matches, key=lambda match: self._rank_term(*match)):
            terms.setdefault(match[1].name, match)
        return terms

    @cached_property
    def _terms_by_folded_name(self) -> dict[str, tuple[int, Term]]:
        return {fold_name(name): match for name, match in reversed(self._terms_by_name.items())}

    def _rank_term(self, chapter_index: int, term: Term) -> int:
        statement = self._statements_by_line.get((chapter_index, term.path, term.line))
        if term.origin == "statement" and (statement is None or statement.kind == "definition"):
            return 1
        return 0 if term.origin == "glossary" else 2

    def _create_chapter_label(self, chapter_index: int) -> Label:
        chapter = self._book.chapters[chapter_index]
        kind_title = chapter.label.removesuffix(chapter.number).strip() if chapter.number else ""
        title = escape_markdown(chapter.title or chapter.label)
        return Label("", "chapter", chapter.number, chapter.path, chapter.line, chapter.line, 0, "", kind_title, title)

    def _locate_label(self, chapter_index: int, label: Label) -> LocatedLabel:
        return LocatedLabel(label, self._locate_item(chapter_index, label))

    def _locate_term(self, chapter_index: int, term: Term) -> LocatedTerm:
        key = chapter_index, term.path, term.line
        label = self._statements_by_line.get(key) if term.origin == "statement" else None
        statement = self._locate_label(chapter_index, label) if label else None
        position = replace(self._locate_item(chapter_index, term), is_marker=term.origin == "marker")
        return LocatedTerm(term, position, statement)

    def _locate_item(self, chapter_index: int, item: Label | Term) -> BookPosition:
        """Return the position of `item`. If it has no anchor of its own, its URL is that of its section."""
        heading = self._parsed_chapters[chapter_index].section_headings[item.section_index]
        url = self._book.build_section_url(chapter_index, replace(heading, anchor=item.anchor or heading.anchor))
        return BookPosition(chapter_index, heading if item.section_index else None, url)
