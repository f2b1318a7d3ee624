"""Look up the rows of the books' ledgers."""

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem
from encyclopedia.diagnostics.suggestions import SuggestionIndex
from encyclopedia.markdown.row_index import RowIndex
from encyclopedia.model.citation import parse_reference
from encyclopedia.read.books.book_index import BookIndex
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.git.repository import RepositoryRegistry
from encyclopedia.read.records.ledger import LedgerRow, read_ledger


class LedgerIndex:
    """The ledgers of `books`, which `book_index` indexes. Each is read on first use, and may add to `problems`."""

    def __init__(
        self, books: list[BookIndex], repos: RepositoryRegistry, cache: FunctionCache, problems: list[Problem]
    ) -> None:
        self._books, self._repos, self._cache, self._problems = books, repos, cache, problems
        self._ledgers: dict[str, RowIndex[LedgerRow] | None] = {}
        self._suggestion_indexes: dict[int, SuggestionIndex] = {}

    def suggest_ledger_key(self, book_index: int, key: str) -> str:
        """Return a hint that names the ledger key closest to `key`."""
        if not (ledger := self._load_ledger(book_index)):
            return ""
        if book_index not in self._suggestion_indexes:
            self._suggestion_indexes[book_index] = SuggestionIndex(ledger.keys)
        return self._suggestion_indexes[book_index].suggest_name(key)

    def find_ledger_rows(self, book_index: int, key: str) -> list[LedgerRow] | None:
        """Return the ledger rows that `key` selects, or None if the ledger cannot be read."""
        ledger = self._load_ledger(book_index)
        return ledger.find_rows(key) if ledger else None

    def list_ledger_files(self) -> set[tuple[str, str]]:
        """Return the repository and path of each book's ledger."""
        references = (parse_reference(book.settings.ledger) for book in self._books)
        return {(reference.repo, reference.path) for reference in references if reference}

    def _load_ledger(self, book_index: int) -> RowIndex[LedgerRow] | None:
        ledger_name = self._books[book_index].settings.ledger
        if ledger_name not in self._ledgers:
            self._ledgers[ledger_name] = None
            reference = parse_reference(ledger_name)
            try:
                if reference is None or reference.ranges or reference.commit:
                    raise SourceReadError("bad-value", "this is not a file's name", 'write "repo/path"')
                if repository := self._repos.get_repository(reference.repo):
                    rows = self._cache.call(read_ledger, repository.read_text(reference.path), reference.path)
                    self._ledgers[ledger_name] = RowIndex((row.key, row) for row in rows)
            except SourceReadError as error:
                # Books may share a ledger, and which of them is queried first depends on the cache.
                book = next(book for book in self._books if book.settings.ledger == ledger_name)
                self._problems.append(error.problem.replace_location(book.location.locate_child("ledger")))
        return self._ledgers[ledger_name]
