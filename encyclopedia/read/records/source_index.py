"""Look up records in the books, the ledger and the other files that entries select from."""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from functools import partial
from itertools import chain

from msgspec import Struct

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.diagnostics.suggestions import SuggestionIndex
from encyclopedia.model.address import fold_name
from encyclopedia.model.citation import Lock
from encyclopedia.model.project import EntrySource, Project
from encyclopedia.model.records import Book, Chapter, TermUsage
from encyclopedia.model.settings import BookSettings
from encyclopedia.read.books.book_index import BookIndex
from encyclopedia.read.books.chapter import DisplayEquation, GlossaryDefinition, SourcesRow
from encyclopedia.read.books.label_index import LocatedLabel, LocatedTerm
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.git.repository import RepositoryRegistry
from encyclopedia.read.records.lean_sources import LeanSources
from encyclopedia.read.records.ledger_index import LedgerIndex
from encyclopedia.read.records.statement_index import StatementIndex
from encyclopedia.read.records.theorem_finder import TheoremFinder

NO_BOOK_HINT = "add a [book] table that names its repository"


class BookMetadata(Struct, frozen=True):
    """The data about a book that all its entries share. `is_complete` is false if a chapter could not be read."""

    book_index: int
    settings: BookSettings
    location: SourceLocation
    book: Book
    is_complete: bool
    has_terms: bool
    is_blueprint: bool


class SourceIndex:
    """Lookups over all source files. `book_index` indexes `Project.books`. A glossary loads on first use."""

    def __init__(
        self,
        project: Project,
        books: list[BookIndex],
        repos: RepositoryRegistry,
        lock: Lock,
        cache: FunctionCache,
        problems: list[Problem],
    ) -> None:
        self._repos, self._problems = repos, problems
        self._language = project.site.language
        self.books = books
        self.book_metadata = [
            BookMetadata(
                book_index,
                book.settings,
                book.location,
                book.book,
                book.is_complete,
                any(chapter.terms for chapter in book.parsed_chapters),
                book.is_blueprint,
            )
            for book_index, book in enumerate(self.books)
        ]
        self._entry_sources_by_book: dict[int | None, list[EntrySource]] = defaultdict(list)
        for entry_source in project.entry_sources:
            if not entry_source.entry.retired:
                self._entry_sources_by_book[entry_source.book_index].append(entry_source)
        self.statements = StatementIndex(project.entry_sources, books)
        self.ledgers = LedgerIndex(books, repos, cache, problems)
        self._sources_rows: dict[int, dict[str, list[tuple[Chapter, SourcesRow]]]] = {}
        self._glossaries: dict[int, dict[str, GlossaryDefinition] | None] = {}
        self._project_relative_paths: dict[tuple[str, str], str] = {}
        self._suggestion_indexes: dict[tuple[str, int], SuggestionIndex] = {}
        self._ids_with_invalid_terms: set[str] = set()
        self.lean_sources = LeanSources(repos, lock, cache)
        self.find_theorem = TheoremFinder(
            self.lean_sources, partial(_list_lean_paths, project, self.book_metadata)
        ).find_theorem

    def find_term_usages(self) -> tuple[dict[str, tuple[TermUsage, ...]], set[str]]:
        """Return the term usages by entry id, and the ids of the entries that an uncommitted edit may affect."""
        if bookless_sources := [
            entry_source for entry_source in self._entry_sources_by_book[None] if entry_source.entry.book_terms
        ]:
            message = "the project has no book to search for `book_terms`"
            location = bookless_sources[0].location.locate_child("book_terms")
            self._problems.append(Problem("unused-pattern", message, location, NO_BOOK_HINT))
        usages: dict[str, tuple[TermUsage, ...]] = {}
        affected_entry_ids: set[str] = set()
        for book_index, book in enumerate(self.books):
            problem_count = len(self._problems)
            book_usages, book_affected_ids = book.find_term_usages(
                self._entry_sources_by_book[book_index], self._language
            )
            if invalid_entry_keys := {
                (problem.location.file, problem.location.key_path[:-2])
                for problem in self._problems[problem_count:]
                if problem.code == "bad-regex"
            }:
                entry_sources = self._entry_sources_by_book[book_index]
                self._ids_with_invalid_terms.update(
                    entry_source.entry.id
                    for entry_source in entry_sources
                    if (entry_source.location.file, entry_source.location.key_path) in invalid_entry_keys
                )
            usages |= book_usages
            affected_entry_ids |= book_affected_ids
        return usages, affected_entry_ids

    def has_invalid_terms(self, entry_id: str) -> bool:
        """Return whether `find_term_usages` rejected one of the `book_terms` of `entry_id`."""
        return entry_id in self._ids_with_invalid_terms

    def find_definitions(self, book_index: int, headword: str) -> Sequence[GlossaryDefinition] | None:
        """Return the definition of `headword` as zero or one items, or None if the glossary cannot be read."""
        glossary = self.load_glossary(book_index)
        if glossary is None:
            return None
        return [
            glossary[variant]
            for variant in (headword, fold_name(headword), fold_name(headword.rstrip(".")))
            if variant in glossary
        ][:1]

    def load_glossary(self, book_index: int) -> dict[str, GlossaryDefinition] | None:
        """Return the definitions by exact and by folded headword, or None if the glossary cannot be read."""
        if book_index not in self._glossaries and self.books[book_index].repository:
            definitions = self.books[book_index].read_glossary(self._problems)
            self._glossaries[book_index] = None
            if definitions is not None:
                exact = {definition.headword: definition for definition in reversed(definitions)}
                self._glossaries[book_index] = {
                    fold_name(definition.headword): definition for definition in reversed(definitions)
                } | exact
        return self._glossaries.get(book_index)

    def has_terms(self, book_index: int) -> bool:
        """Return whether the book defines any term, in its glossary or in its text."""
        return self.book_metadata[book_index].has_terms or bool(self.load_glossary(book_index))

    def find_section_anchor(self, repo: str, path: str, line: int) -> str:
        """Return the anchor in the online edition of the section that contains `line` of `repo`/`path`, or ""."""
        anchors = (book.find_section_anchor(path, line) for book in self.books if book.book.repo == repo)
        return next(filter(None, anchors), "")

    def find_equations(self, book_index: int, tag: str) -> Sequence[tuple[Chapter, DisplayEquation]]:
        """Return each equation that has `tag`, with its chapter."""
        return self.books[book_index].equations_by_tag.get(tag, ())

    def find_labels(self, book_index: int, name: str) -> list[LocatedLabel]:
        """Return the labels called `name`."""
        return self.books[book_index].labels.find_labels(name)

    def find_labelled_equations(self, book_index: int, name: str) -> list[LocatedLabel]:
        """Return the equations whose label or printed number is `name`."""
        return self.books[book_index].labels.find_equations(name)

    def find_term(self, book_index: int, name: str) -> LocatedTerm | None:
        """Return the definition of `name` in the text of the book."""
        return self.books[book_index].labels.find_term(name)

    def find_sources_rows(self, book_index: int, substring: str) -> Sequence[tuple[Chapter, SourcesRow]]:
        """Return the sources rows that contain `substring`, which must be in the `book_records` of an entry."""
        if book_index not in self._sources_rows:
            substrings = {
                selector
                for entry_source in self._entry_sources_by_book[book_index]
                for selector in entry_source.entry.book_records
            }
            self._sources_rows[book_index] = self.books[book_index].find_sources_rows(sorted(substrings))
        return self._sources_rows[book_index].get(substring, ())

    def read_text(self, repo: str, path: str) -> str | Problem | None:
        """Return the text of `path`, the problem in reading it, or None if `repo` is unavailable."""
        try:
            repository = self._repos.get_repository(repo)
            return repository.read_text(path) if repository else None
        except SourceReadError as error:
            return error.problem

    def get_location(self, repo: str, path: str, line: int) -> SourceLocation:
        """Return the location of `line` in `repo`/`path`, relative to the project."""
        if (repo, path) not in self._project_relative_paths:
            self._project_relative_paths[repo, path] = self._repos.get_project_relative_path(repo, path)
        return SourceLocation(self._project_relative_paths[repo, path], (), line)

    def suggest_headword(self, book_index: int, headword: str) -> str:
        """Return a hint that names the glossary headword closest to `headword`."""
        definitions = (self.load_glossary(book_index) or {}).values()
        terms = (term for chapter in self.books[book_index].parsed_chapters for term in chapter.terms)
        names = chain((definition.headword for definition in definitions), (term.name for term in terms))
        return self._suggest_name("headword", book_index, headword, lambda: dict.fromkeys(names))

    def suggest_equation_tag(self, book_index: int, tag: str) -> str:
        """Return a hint that names the equation tag, label or number closest to `tag`."""
        book = self.books[book_index]
        return self._suggest_name(
            "tag", book_index, tag, lambda: [*book.equations_by_tag, *book.labels.list_equation_names()]
        )

    def suggest_statement_label(self, book_index: int, name: str) -> str:
        """Return a hint that names the statement label closest to `name`."""
        return self._suggest_name("label", book_index, name, self.books[book_index].labels.list_statement_names)

    def _suggest_name(
        self, kind: str, book_index: int, name: str, list_candidates: Callable[[], Collection[str]]
    ) -> str:
        if (kind, book_index) not in self._suggestion_indexes:
            self._suggestion_indexes[kind, book_index] = SuggestionIndex(list_candidates())
        return self._suggestion_indexes[kind, book_index].suggest_name(name)


def _list_lean_paths(project: Project, books: list[BookMetadata]) -> set[str]:
    """Return the Lean files and directories of all entries and blueprints, as "repo:path"."""
    paths = {path for source in project.entry_sources if not source.entry.retired for path in source.entry.lean}
    return paths.union(*(metadata.settings.list_lean_paths(metadata.book.repo) for metadata in books))
