"""Find the book, glossary, chapters and ledger that the entries of an existing project select from."""

import posixpath
from collections.abc import Iterator
from contextlib import suppress

from msgspec.structs import replace

from encyclopedia.commands.init.book_selection import detect_book
from encyclopedia.commands.init.chapter_detection import detect_chapter_patterns
from encyclopedia.commands.init.suggestion_context import SuggestionContext
from encyclopedia.diagnostics import Refusal, SourceLocation
from encyclopedia.markdown.row_index import RowIndex
from encyclopedia.model.address import fold_name
from encyclopedia.model.entry import Entry
from encyclopedia.model.project import ENTRIES_FILE
from encyclopedia.model.settings import DEFAULT_CHAPTER_PATTERNS, DEFAULT_GLOSSARY_PATH, BookSettings, Volume
from encyclopedia.read.books.chapter import normalize_equation_tag
from encyclopedia.read.file_system import SourceReadError, read_text_or_empty
from encyclopedia.read.git.repository import Repository
from encyclopedia.read.project.layout_detection import DetectedLayout
from encyclopedia.read.records.ledger import read_ledger

_BOOK_LOCATION = SourceLocation(ENTRIES_FILE, ("book",))
_TEXT_KEYS = ("source", "chapters", "glossary")

LocatedBook = tuple[BookSettings, SourceLocation]


def suggest_book_settings(context: SuggestionContext) -> list[LocatedBook]:
    """Suggest the missing settings of the main book and of each volume, and return the books with those applied."""
    books = [(_complete_book(context, book, location), location) for book, location in context.project.books]
    main_book = next((book for book, _ in books if not isinstance(book, Volume)), None)
    if main_book is None and (main_book := _suggest_main_book(context)):
        books.insert(0, (main_book, _BOOK_LOCATION))
    has_main_ledger = bool(main_book and main_book.ledger)
    if not has_main_ledger and (has_main_ledger := _suggest_ledger(context, _BOOK_LOCATION)) and main_book is None:
        context.add_setting(_BOOK_LOCATION, "chapters", (), "No book was found, so there are no chapters to search.")
    for book, location in books:
        if isinstance(book, Volume) and not (book.ledger or has_main_ledger):
            _suggest_ledger(context, location)
    return books


def _complete_book(context: SuggestionContext, book: BookSettings, location: SourceLocation) -> BookSettings:
    """Suggest the chapters and the glossary of the declared `book`, if the defaults do not find them."""
    repository = context.repos.by_name.get(book.repo)
    if repository is None or book.source:
        return book
    entries, completed = context.list_entries(location), _detect_markdown_book(context, repository, book)
    if completed.chapters == DEFAULT_CHAPTER_PATTERNS and not _list_chapter_paths(repository, completed):
        completed = _detect_root_file(repository, book) or replace(completed, chapters=())
    if not any(entry.glossary or not entry.definition for entry in entries):
        completed = replace(completed, glossary=book.glossary)
    reason = "" if completed.chapters else "No chapter in a readable format was found, so none is searched."
    for key in _TEXT_KEYS:
        if getattr(completed, key) != getattr(book, key):
            context.add_setting(location, key, getattr(completed, key), reason if key == "chapters" else "")
    return completed


def _detect_markdown_book(context: SuggestionContext, repository: Repository, book: BookSettings) -> BookSettings:
    """Return `book` with the chapters and glossary of `repository`, for each of those keys that has its default."""
    paths = context.list_paths(repository)
    if book.chapters == DEFAULT_CHAPTER_PATTERNS:
        detected = replace(book, chapters=detect_chapter_patterns(paths, context.cited_paths[repository.name]))
        if len(_list_chapter_paths(repository, detected)) > len(_list_chapter_paths(repository, book)):
            book = detected
    glossary_paths = [path for path in paths if path.endswith(".md") and "glossary" in posixpath.basename(path).lower()]
    if book.glossary == DEFAULT_GLOSSARY_PATH and glossary_paths and book.glossary not in glossary_paths:
        book = replace(book, glossary=min(glossary_paths, key=len))
    return book


def _list_chapter_paths(repository: Repository, book: BookSettings) -> set[str]:
    return {path for pattern in book.chapters for path in repository.file_system.find_files(pattern)}


def _detect_root_file(repository: Repository, book: BookSettings) -> BookSettings | None:
    """Return `book` with the LaTeX, Quarto, MyST or mdBook sources of `repository`, if it has one clear book."""
    with suppress(Refusal, SourceReadError):
        if selected := detect_book(repository.directory.resolve(), DetectedLayout(), []):
            chapter_paths = selected.candidate.chapter_paths
            return (
                replace(book, chapters=chapter_paths)
                if chapter_paths
                else replace(book, source=selected.candidate.path)
            )
    return None


def _suggest_main_book(context: SuggestionContext) -> BookSettings | None:
    """Suggest as the main book the repository that resolves most of the selectors, and at least half of them."""
    entries = context.list_entries(_BOOK_LOCATION)
    selectors = _list_selectors(entries)
    if not (selectors or any(entry.book_terms or entry.book_records for entry in entries)):
        return None
    volume_repos = {book.repo for book, _ in context.project.books}
    repositories = [repository for repository in context.list_repositories() if repository.name not in volume_repos]
    absent_names = [
        name for name, repository in context.repos.by_name.items() if not (repository or name in volume_repos)
    ]
    for candidates in _list_candidate_groups(context, repositories):
        if not selectors and len(candidates) == 1:
            return _add_main_book(context, candidates[0], "It is the only repository with chapters.")
        counts = {index: _count_resolved(context, book, selectors) for index, book in enumerate(candidates)}
        best_index = max(counts, key=counts.__getitem__, default=None)
        if selectors and best_index is not None and 2 * counts[best_index] >= len(selectors):
            reason = f"It has {counts[best_index]:,} of the {len(selectors):,} terms, equations and labels selected."
            return _add_main_book(context, candidates[best_index], reason)
    if absent_names:
        name = max(absent_names, key=lambda name: context.cited_paths[name].total())
        reason = "A guess: no repository here has what the entries select, and this is the most cited absent one."
        return _add_main_book(context, BookSettings(repo=name), reason)
    context.messages.append("No repository has the book that the entries select from: declare it, and set [book].")
    return None


def _list_candidate_groups(context: SuggestionContext, repositories: list[Repository]) -> Iterator[list[BookSettings]]:
    """Yield the Markdown books of `repositories`, and then, as they take longer to find, those in other formats."""
    books = [(item, _detect_markdown_book(context, item, BookSettings(repo=item.name))) for item in repositories]
    yield [
        book
        for repository, book in books
        if _list_chapter_paths(repository, book) or book.glossary in context.list_paths(repository)
    ]
    yield list(filter(None, (_detect_root_file(item, BookSettings(repo=item.name)) for item in repositories)))


def _add_main_book(context: SuggestionContext, book: BookSettings, reason: str) -> BookSettings:
    context.add_setting(_BOOK_LOCATION, "repo", book.repo, reason)
    for key in _TEXT_KEYS:
        if getattr(book, key) != getattr(BookSettings(), key):
            context.add_setting(_BOOK_LOCATION, key, getattr(book, key))
    return book


def _list_selectors(entries: list[Entry]) -> set[tuple[str, str]]:
    """Return the key and the value of each distinct selector of a book's text in `entries`."""
    selectors = {("glossary", " ".join(entry.glossary.split())) for entry in entries if entry.glossary}
    selectors |= {("equations", normalize_equation_tag(name)) for entry in entries for name in entry.equations}
    return selectors | {("statements", name.strip()) for entry in entries for name in entry.statements}


def _count_resolved(context: SuggestionContext, book: BookSettings, selectors: set[tuple[str, str]]) -> int:
    index = context.index_book(book)
    headwords = {fold_name(definition.headword) for definition in index.read_glossary([]) or ()}

    def is_resolved(key: str, name: str) -> bool:
        if key == "glossary":
            return fold_name(name) in headwords or index.labels.find_term(name) is not None
        if key == "equations":
            return name in index.equations_by_tag or bool(index.labels.find_equations(name))
        return bool(index.labels.find_labels(name))

    return sum(is_resolved(*selector) for selector in selectors)


def _suggest_ledger(context: SuggestionContext, location: SourceLocation) -> bool:
    """Suggest the file with most of the rows that the entries of the book at `location` select. Return if one was."""
    keys = {key for entry in context.list_entries(location) for key in entry.ledger}
    if not keys:
        return False
    counts = {}
    for repository in context.list_repositories():
        for path in context.list_paths(repository):
            if path.endswith(".md") and any(word in path.lower() for word in ("ledger", "claim")):
                rows = read_ledger(read_text_or_empty(repository.file_system, path), path)
                index = RowIndex((row.key, row) for row in rows)
                counts[f"{repository.name}/{path}"] = sum(bool(index.find_rows(key)) for key in keys)
    name = max(counts, key=counts.__getitem__, default="")
    if not name or 2 * counts[name] < len(keys):
        context.messages.append(f"No ledger was found that has the rows that {location.file} selects: set `ledger`.")
        return False
    context.add_setting(location, "ledger", name, f"It has {counts[name]:,} of the {len(keys):,} rows selected.")
    return True
