"""The interface that each book format implements."""

from abc import ABC, abstractmethod

from msgspec import Struct

from encyclopedia.model.book import ParsedBook
from encyclopedia.model.project import Macros
from encyclopedia.read.books.book_files import BookFiles


class ReaderOptions(Struct, frozen=True):
    """The project's settings that affect reading.

    `term_commands` are the names of the markers that define a term. A macro in `macros` replaces the book's macro of
    the same name, so a reader leaves it unexpanded in formulas. `text_commands` print their first argument, and define
    no term.
    """

    term_commands: tuple[str, ...] = ()
    macros: Macros = ()
    text_commands: tuple[str, ...] = ()


class BookReader(ABC):
    """The parser of one source format. To add a format, subclass this and add a line to `registry.FORMATS`.

    A reader runs none of the book's code, omits its comments, which are private, and reports the text that it could
    not read. It raises no exception for bad input.
    """

    @abstractmethod
    def read_book(self, files: BookFiles, root_path: str, options: ReaderOptions) -> ParsedBook:
        """Return the book whose root file, which exists, is `root_path`."""

    def list_chapter_paths(self, files: BookFiles, root_path: str) -> list[str]:
        """Return the file of each chapter. A format whose configuration lists them need not parse the book."""
        return [chapter.path for chapter in self.read_book(files, root_path, ReaderOptions()).chapters]

    def prefetch_books(self, files: BookFiles, root_paths: list[str], options: ReaderOptions) -> None:  # noqa: B027
        """Optionally prepare, in parallel, for a call of `read_book` with each of `root_paths`."""

    @abstractmethod
    def is_book_root(self, files: BookFiles, path: str) -> bool:
        """Return whether `path`, whose name fits the format, is the root of a book, so that `init` can propose it."""

    @abstractmethod
    def propose_term_commands(self, files: BookFiles, root_path: str) -> tuple[str, ...]:
        """Return the markers with which the book at `root_path` appears to define its terms."""
