"""Look up the entry that selects a statement of a book, and the statements that a blueprint uses."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct

from encyclopedia.model.project import EntrySource
from encyclopedia.read.books.book_index import BookIndex
from encyclopedia.read.books.label_index import LocatedLabel
lazy from encyclopedia.read.books.blueprint_index import BlueprintIndex


class UsedStatement(Struct, frozen=True):
    """What a dependent needs to know about a statement. `entry_id` is empty if no entry selects it."""

    label_names: tuple[str, ...]
    is_definition: bool
    entry_id: str


class StatementIndex:
    """Relates the statements of `books` to the `entry_sources` that select them. `book_index` indexes `books`."""

    def __init__(self, entry_sources: Sequence[EntrySource], books: list[BookIndex]) -> None:
        self._entry_sources, self._books = entry_sources, books

    def find_selecting_entry(self, book_index: int, path: str, label: str) -> str:
        """Return the id of the entry that shows the statement `label` of the file `path`, or ""."""
        entry_ids = self._entry_ids_by_statement
        return entry_ids.get((book_index, f"{path}#{label}")) or entry_ids.get((book_index, label), "")

    def find_blueprint_statement(self, book_index: int, name: str) -> list[LocatedLabel]:
        """Return all labels of the statement that has or contains the label `name`."""
        return self._blueprint_indexes[book_index].find_statement(name)

    def find_used_statement(self, book_index: int, name: str) -> UsedStatement | None:
        """Summarize the result of `find_blueprint_statement`, so that an edit of its text affects no dependent."""
        if not (labels := [located.label for located in self.find_blueprint_statement(book_index, name)]):
            return None
        entry_ids = [self.find_selecting_entry(book_index, label.path, label.name) for label in labels]
        # A retired entry remains the prerequisite until another entry selects its statement.
        names = [name for label in labels for name in (f"{label.path}#{label.name}", label.name)]
        entry_ids += [self._retired_ids_by_statement.get((book_index, name), "") for name in names]
        entry_id = next(filter(None, entry_ids), "")
        return UsedStatement(tuple(label.name for label in labels), labels[0].kind == "definition", entry_id)

    @cached_property
    def _entry_ids_by_statement(self) -> dict[tuple[int | None, str], str]:
        """The first entry that selects each statement. An entry that lists it first has priority."""
        selections = [
            (index, (entry_source.book_index, name.strip()), entry_source.entry.id)
            for entry_source in self._entry_sources
            if not entry_source.entry.retired
            for index, name in enumerate(entry_source.entry.statements)
        ]
        selections.sort(key=lambda selection: selection[0] > 0)
        return {key: entry_id for _, key, entry_id in reversed(selections)}

    @cached_property
    def _retired_ids_by_statement(self) -> dict[tuple[int | None, str], str]:
        return {
            (entry_source.book_index, name.strip()): entry_source.entry.id
            for entry_source in self._entry_sources
            if entry_source.entry.retired
            for name in entry_source.entry.statements
        }

    @cached_property
    def _blueprint_indexes(self) -> list[BlueprintIndex]:
        return [BlueprintIndex(book.labels) for book in self._books]
