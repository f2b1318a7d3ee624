"""A project as loaded: its settings, entries, articles and attachments."""

from functools import cached_property
from typing import Literal

from msgspec import Struct

from encyclopedia.diagnostics import SourceLocation
from encyclopedia.model.citation import Reference
from encyclopedia.model.entry import Entry, Example, Invariance
from encyclopedia.model.markup import CompiledMarkup
from encyclopedia.model.settings import BookSettings, ConcordanceRow, ConcordanceText, Repo, Site, Volume

ENTRIES_FILE = "entries.toml"
# Where a project is, under a book's directory, if some of the book's files have the names of a project's.
PROJECT_SUBDIRECTORY = "encyclopedia"
LOCK_FILE = "encyclopedia.lock"
REVIEWS_FILE = "reviews.toml"
FORMAT_VERSION = 1
MANIFEST_FILE = ".encyclopedia-files"
# The name under which the project directory is read as a repository. No citation can contain it.
PROJECT_REPO = "."

Macros = tuple[tuple[str, str], ...]


class Note(Struct, frozen=True, array_like=True):
    """A published note's front matter and compiled text, which starts at `first_line` of its file."""

    markup: CompiledMarkup
    first_line: int
    title: str = ""
    description: str = ""
    date: str = ""
    tags: tuple[str, ...] = ()
    aliases: tuple[tuple[str, SourceLocation], ...] = ()
    is_unlisted: bool = False
    permalink: tuple[str, SourceLocation] | None = None


class Article(Struct, frozen=True):
    """A note with its address. `content_hash` covers its file and the settings for compiling it."""

    address: str
    file: str
    title: str
    note: Note
    content_hash: bytes

    @property
    def location(self) -> SourceLocation:
        """The location at which the text starts, after any front matter."""
        return SourceLocation(self.file, (), self.note.first_line)


class Attachment(Struct, frozen=True):
    """A file that a page may use, with its paths in the site, in the project and on disk."""

    site_path: str
    file: str
    disk_path: str


class InvarianceClaim(Struct, frozen=True):
    """An invariance claim, written in an entry or in a registry. A registry's records are cited as of `commit`.

    `origin` is the registry's file, if that is in a declared repository.
    """

    invariance: Invariance
    location: SourceLocation
    is_from_registry: bool = False
    commit: str = ""
    origin: Reference | None = None


class EntrySource(Struct, frozen=True):
    """An entry, with what other project files add to it. `content_hash` covers its TOML table.

    `has_unread_claims` is true if a registry that may name the entry could not be read.
    """

    entry: Entry
    location: SourceLocation
    book_index: int | None
    content_hash: bytes
    examples: tuple[tuple[Example, SourceLocation], ...] = ()
    claims: tuple[InvarianceClaim, ...] = ()
    figure: Attachment | None = None
    caption: tuple[str, SourceLocation] | None = None
    article: Article | None = None
    has_unread_claims: bool = False


class Project(Struct, frozen=True, dict=True):
    """Everything that the authors wrote. `EntrySource.book_index` is an index into `books`.

    `macros` are `declared_macros`, which are those under [macros], together with the macros of the books and of
    `preamble_file`, which is empty if the notes have no preamble. `redirects` and `html_directories` are the tables
    [redirects] and [html].
    """

    site: Site
    repos: dict[str, tuple[Repo, SourceLocation]]
    books: tuple[tuple[BookSettings | Volume, SourceLocation], ...]
    macros: Macros
    checks: dict[str, Literal["error", "warning", "note", "off"]]
    entry_sources: tuple[EntrySource, ...]
    articles: tuple[Article, ...]
    private_addresses: frozenset[str]
    attachments: tuple[Attachment, ...]
    concordance: tuple[tuple[ConcordanceRow, SourceLocation], ...]
    declared_macros: Macros = ()
    preamble_file: str = ""
    # The text that each file of the concordance maps, by the file's path.
    concordance_texts: dict[str, ConcordanceText] = {}
    redirects: dict[str, str] = {}
    html_directories: dict[str, str] = {}

    @cached_property
    def external_repos(self) -> frozenset[str]:
        """The names of the repositories that are linked and never read."""
        return frozenset(name for name, (repo, _) in self.repos.items() if repo.external)

    @cached_property
    def pages(self) -> dict[str, EntrySource | Article]:
        """The entries by id, then the articles by address."""
        return {
            **{entry_source.entry.id: entry_source for entry_source in self.entry_sources},
            **{article.address: article for article in self.articles},
        }

    def list_toml_locations(self) -> list[object]:
        """Return the location of each TOML value that belongs to an entry."""
        return [
            (
                source.entry.id,
                source.location,
                source.examples and [location for _, location in source.examples],
                source.claims and [claim.location for claim in source.claims],
            )
            for source in self.entry_sources
        ]

    def list_all_articles(self) -> list[Article]:
        """Return the articles that have their own pages, then those that entries display."""
        return [*self.articles, *(entry_source.article for entry_source in self.entry_sources if entry_source.article)]
