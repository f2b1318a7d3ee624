"""List what was read from the books: their chapters, labels and defined terms."""

from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from msgspec import Struct

from encyclopedia.model.address import fold_name
from encyclopedia.model.book import COMMENTARY_KINDS
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.english_number import inflect_phrase, is_english_language
from encyclopedia.read.books.book_index import BookIndex
from encyclopedia.read.file_system import format_relative_path
lazy from encyclopedia.commands.blueprint_terms import list_named_statements


class ChapterRow(Struct, frozen=True):
    """A chapter. In each kind of row, `book` is the book's title and `file` is relative to the project."""

    number: str
    title: str
    file: str
    url: str
    book: str


class LabelRow(Struct, frozen=True):
    """A label, or a numbered equation or statement, whose `label` is then empty."""

    label: str
    kind: str
    number: str
    file: str
    line: int
    url: str
    book: str


class TermRow(Struct, frozen=True):
    """A term and the location of its definition."""

    term: str
    file: str
    line: int
    book: str


class BookListing(Struct, frozen=True):
    """The output of the `book` command, in reading order."""

    chapters: list[ChapterRow]
    labels: list[LabelRow]
    terms: list[TermRow]


class DefinedTerm(Struct, frozen=True):
    """A term of the book with `book_index`. `label` selects the statement that defines it, if there is one."""

    name: str
    book_index: int
    path: str
    line: int
    label: str = ""
    aliases: tuple[str, ...] = ()
    is_in_paragraph: bool = False
    # The kind of its entry, which is set only for a statement of a blueprint.
    entry_kind: str = ""


def list_book_contents(checked_project: CheckedProject) -> BookListing:
    """Return the chapters, labels and terms of every book of `checked_project`."""
    listing = BookListing([], [], [])
    with _use_book_indexes(checked_project) as books:
        for book_index, index in enumerate(books):
            if index.repository is None:
                continue
            book = index.book
            paths = {chapter.path for chapter in book.chapters}
            labels, terms = list(index.labels.iterate_labels()), list(_iterate_terms(index, book_index))
            paths.update((located.label.path for located in labels), (term.path for term in terms))
            files = {
                path: format_relative_path(index.repository.directory / path, checked_project.root) for path in paths
            }
            for chapter_index, chapter in enumerate(book.chapters):
                file, url = files[chapter.path], book.build_section_url(chapter_index)
                listing.chapters.append(
                    ChapterRow(chapter.number, chapter.title or chapter.label, file, url, book.title)
                )
                listing.labels.extend(
                    LabelRow("", "equation", tag, file, equation.line, url, book.title)
                    for tag, equation in index.parsed_chapters[chapter_index].tagged_equations
                )
            for located in labels:
                label, url = located.label, located.position.url
                listing.labels.append(
                    LabelRow(label.name, label.kind, label.number, files[label.path], label.line, url, book.title)
                )
            listing.terms.extend(TermRow(term.name, files[term.path], term.line, book.title) for term in terms)
    return listing


def list_defined_terms(checked_project: CheckedProject) -> list[DefinedTerm]:
    """Return the terms that the [book] defines, and those of each volume that has a `source`."""
    with _use_book_indexes(checked_project) as books:
        return [
            term
            for book_index, book in enumerate(books)
            if book.settings.source or not book.book.is_volume
            for term in _iterate_terms(book, book_index)
        ]


def find_terms_without_entry(checked_project: CheckedProject, terms: list[DefinedTerm]) -> list[DefinedTerm]:
    """Return those of `terms` that no entry of their book has as its `glossary`, title or alias.

    An entry that selects a statement also covers the term of that statement, unless it defines several. A term that
    is only marked in a paragraph needs no entry if its singular or plural has one, or is the better choice for one.
    """
    project = checked_project.read_result.project
    used_names, used_labels = set[tuple[int | None, str]](), set[tuple[int | None, str]]()
    # A term of the [book] may have its entry in a volume's file.
    main_book_indexes = [index for index, (_, location) in enumerate(project.books) if location.key_path == ("book",)]
    for source in project.entry_sources:
        entry = source.entry
        for book_index in {source.book_index, *main_book_indexes}:
            used_names.update((book_index, fold_name(name)) for name in (entry.glossary, entry.title, *entry.aliases))
        used_labels.update((source.book_index, label.strip()) for label in entry.statements)
    term_counts = Counter((term.book_index, term.label) for term in terms)
    terms_by_name = {(term.book_index, fold_name(term.name)): term for term in terms}

    def is_inflection(term: DefinedTerm) -> bool:
        for name in inflect_phrase(fold_name(term.name)):
            other = terms_by_name.get((term.book_index, name))
            if (term.book_index, name) in used_names or (
                other and (not other.is_in_paragraph or (len(name), name) < (len(term.name), fold_name(term.name)))
            ):
                return True
        return False

    is_english = is_english_language(project.site.language)
    return [
        term
        for term in terms
        if (term.book_index, fold_name(term.name)) not in used_names
        and not ((key := (term.book_index, term.label)) in used_labels and term_counts[key] == 1)
        and not (is_english and term.is_in_paragraph and is_inflection(term))
    ]


@contextmanager
def _use_book_indexes(checked_project: CheckedProject) -> Iterator[list[BookIndex]]:
    """Yield the indexes that the read stage built, and then stop any git process that reading a glossary started."""
    books = checked_project.read_result.book_indexes
    with ExitStack() as stack:
        for book in books:
            if book.repository:
                stack.callback(book.repository.close)
        yield books


def _iterate_terms(book: BookIndex, book_index: int) -> Iterator[DefinedTerm]:
    """Yield the distinct headwords of the glossary file of `book`, then the other terms that its text defines.

    In a blueprint, each labelled statement is one term.
    """
    statements = list_named_statements(book) if book.is_blueprint else []
    for statement in statements:
        path, line, kind = statement.label.path, statement.label.line, statement.label.kind
        entry_kind = (
            "concept" if kind in ("definition", "notation") else "reference" if kind in COMMENTARY_KINDS else "result"
        )
        yield DefinedTerm(statement.title, book_index, path, line, statement.selector, entry_kind=entry_kind)
    statement_lines = {(statement.label.path, statement.label.line) for statement in statements}
    headwords = {definition.headword: definition for definition in reversed(book.read_glossary([]) or ())}
    for definition in sorted(headwords.values(), key=lambda definition: definition.line):
        yield DefinedTerm(definition.headword, book_index, book.settings.glossary, definition.line)
    folded_headwords = set(map(fold_name, headwords))
    for located in book.labels.list_terms():
        term = located.term
        if fold_name(term.name) not in folded_headwords and (term.path, term.line) not in statement_lines:
            label = term.label if located.statement else ""
            if label and len(book.labels.find_labels(label)) > 1:
                label = f"{term.path}#{label}"
            is_unique = label and len(book.labels.find_labels(label)) == 1
            yield DefinedTerm(
                term.name,
                book_index,
                term.path,
                term.line,
                label if is_unique else "",
                term.aliases,
                term.origin == "marker",
            )
