"""The results of the read and check stages.

For each page, a stage provides a small summary, which is cached, and a full value, which is computed on demand.
A page id is the id of an entry or the address of an article.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec import Struct

from encyclopedia.cache.incremental_stage import StageResult
from encyclopedia.cache.lazy_mapping import LazyMapping
from encyclopedia.diagnostics import SourceLocation
from encyclopedia.model.bibliography import NO_BOOK_INDEX, Bibliography, BibliographyQuery
from encyclopedia.model.citation import CitationKey, CitationOccurrence, CitationResolution, Lock, Reference
from encyclopedia.model.example_results import SymbolCheck
from encyclopedia.model.history import Commit, ProjectHistory
from encyclopedia.model.markup import (
    BibliographicCitation,
    BibliographicCitationView,
    CitationView,
    ExampleView,
    PageLink,
    ResolvedMarkup,
)
from encyclopedia.model.prerequisites import EntryNode, PrerequisiteGraph
from encyclopedia.model.project import Article, Attachment, Project
from encyclopedia.model.provenance import Provenance
from encyclopedia.model.records import FULL_CLAIM_ROLE, Book, ExampleBlock, Record, ResolvedEntry, TermUsage
from encyclopedia.model.review import ReviewFacts, Reviews, Status
from encyclopedia.model.settings import ConcordanceRow
from encyclopedia.model.views import NavLink

if TYPE_CHECKING:
    from encyclopedia.read.books.book_index import BookIndex
    from encyclopedia.read.editions.html_index import HtmlIndex

# A struct evaluates its annotations, but an alias is evaluated only on demand.
type _BookIndexes = list[BookIndex]
type _OptionalHtmlIndex = HtmlIndex | None

_EMPTY_NODE = EntryNode()


class ResolvedPage(Struct, frozen=True):
    """An entry, an article or both, with their citations. `example_blocks` is keyed by each block's TOML text."""

    resolved_entry: ResolvedEntry | None
    article: Article | None
    example_blocks: dict[str, ExampleBlock]
    citation_occurrences: list[CitationOccurrence]

    def get_book_index(self) -> int:
        """Return the index of the entry's book, or `NO_BOOK_INDEX`."""
        book_index = self.resolved_entry.entry_source.book_index if self.resolved_entry else None
        return NO_BOOK_INDEX if book_index is None else book_index

    def list_embeddable_occurrences(self) -> list[CitationOccurrence]:
        """Return the citations in the parts that another page can embed: the article's text and the definition."""
        return [item for item in self.citation_occurrences if item.part_name in ("text", "definition")]


class ReadSummary(Struct, frozen=True, array_like=True, gc=False):
    """What the rest of the project needs to know about a resolved page.

    For an entry, `is_available` says that all its records could be read, `lean_files` are the files of its theorems,
    and `embedded_names` are the targets of its embeds. `summary_citations` are the bibliographic citations that
    `summary_text` may contain, each with the `book_index` and `is_quoted` of its queries. `first_stated_key` is the
    first citation in `first_stated`, and `book_origins` locate the equations and statements that the entry selects.
    `is_only_marked` says that the book marks the entry's term at its position, and need not define it there.
    """

    summary_text: str
    citation_keys: tuple[CitationKey, ...]
    is_available: bool = True
    lean_files: tuple[str, ...] = ()
    embedded_names: tuple[str, ...] = ()
    bibliography_queries: tuple[BibliographyQuery, ...] = ()
    summary_citations: tuple[tuple[BibliographicCitation, int, bool], ...] = ()
    node: EntryNode | None = None
    first_stated_key: CitationKey | None = None
    book_origins: tuple[Reference, ...] = ()
    is_only_marked: bool = False


class ReadResult(Struct, frozen=True):
    """The result of the read stage."""

    root: Path
    # The directory that the paths in [repos] are relative to.
    sources_directory: Path
    # The revision at which the project's own files were read, or "" for the working tree.
    project_revision: str
    project: Project
    books: list[Book]
    # The index of each of `books`, for the commands that list its contents.
    book_indexes: _BookIndexes
    bibliography: Bibliography
    summaries: dict[str, StageResult[ReadSummary]]
    resolved_pages: LazyMapping[ResolvedPage]
    term_usages: dict[str, tuple[TermUsage, ...]]
    # The entries that used the committed text of a chapter that has since been edited or deleted.
    affected_entry_ids: set[str]
    citation_resolutions: dict[CitationKey, CitationResolution]
    provenance: dict[str, Provenance]
    # The commit that was checked out or read, by the name of each repository that has one.
    head_commits: dict[str, str]
    history: ProjectHistory
    # The last change to the text of each of `books`.
    book_commits: list[Commit | None]
    # By page id, the reason that the page has no commit.
    no_commit_reasons: dict[str, str]
    # Each of these two is None if its file is invalid.
    lock: Lock | None
    reviews: Reviews | None
    # By TOML file, its text and the offset of each entry in it.
    toml_texts: dict[str, str]
    entry_offsets: dict[str, list[int]]
    # Whether every TOML file was parsed.
    is_complete: bool
    # Returns the text of a file that a problem refers to, or "" if it cannot be read.
    get_source_text: Callable[[str], str]
    # Returns the anchor of the section that contains a line, given a repository, a path and the line, or "".
    find_section_anchor: Callable[[str, str, int], str]
    # None if the project has no [html] table.
    html_index: _OptionalHtmlIndex
    # Returns a hash that changes if a problem of an unchanged page can have another location.
    get_location_hash: Callable[[], bytes]

    def get_entry_node(self, entry_id: str) -> EntryNode:
        """Return what the graph of prerequisites needs to know about `entry_id`."""
        return self.summaries[entry_id].summary.node or _EMPTY_NODE

    def get_file_provenance(self, repo: str, path: str) -> Provenance:
        """Return the provenance of `repo`, restricted to the file at `path`."""
        return self.provenance[repo].restrict_to_path(path)


class LinkTarget(Struct, frozen=True, array_like=True, gc=False):
    """The data that other pages display about a page."""

    link: PageLink
    summary: str
    kind: str
    is_listed: bool

    @property
    def is_printed(self) -> bool:
        """Whether the page is part of the printed book."""
        return self.is_listed and self.kind != "folder"


class CheckedRecord(Struct, frozen=True, gc=False):
    """A checked record. `texts` has the resolved markup of each of its markup sources."""

    record: Record
    texts: tuple[ResolvedMarkup, ...]
    source: CitationView | None = None
    example: ExampleView | None = None
    references: tuple[CheckedRecord, ...] = ()

    @property
    def full_claim(self) -> ResolvedMarkup | None:
        """The claim of a ledger row that entries show shortened. Only the ledger page displays it."""
        sources = self.record.markup_sources
        return self.texts[-1] if sources and sources[-1].role == FULL_CLAIM_ROLE else None

    @property
    def displayed_texts(self) -> tuple[ResolvedMarkup, ...]:
        """The `texts` that the entry's page displays."""
        return self.texts[:-1] if self.full_claim else self.texts


class PageReferences(Struct, frozen=True):
    """What the markup of one page refers to. `sentences_by_address` excludes the links in embedded pages."""

    sentences_by_address: dict[str, str] = {}
    unprinted_addresses: set[str] = set()
    embedded_addresses: dict[str, None] = {}
    examples: list[ExampleView] = []
    attachment_locations: dict[str, SourceLocation] = {}
    bibliographic_citations: list[BibliographicCitationView] = []
    unavailable_bibliography_keys: list[str] = []
    book_urls: list[str] = []


class CheckedEntry(Struct, frozen=True):
    """An entry with every reference resolved.

    `citations` excludes those under See also. `cited_files` has the repository and path of each file that the page
    cites in any section, or uses through an embedded page.
    """

    resolved_entry: ResolvedEntry
    checked_records: tuple[CheckedRecord, ...]
    symbol_checks: tuple[SymbolCheck, ...]
    article: ResolvedMarkup | None
    related_targets: tuple[LinkTarget, ...]
    links: PageReferences
    citations: tuple[tuple[Reference, CitationView], ...] = ()
    cited_files: tuple[tuple[str, str], ...] = ()

    def build_online_url(self) -> str:
        """Return the URL of the entry's page in its book's online edition, or "".

        That is `online_page` or, in a volume, the first published chapter that the entry cites.
        """
        book, page = self.resolved_entry.book, self.resolved_entry.entry_source.entry.online_page
        if book is None or page.lower() == "none":
            return ""
        if not page and book.is_volume and (book.online_url_template or book.link_rules):
            chapter_paths = {chapter.path for chapter in book.chapters}
            cited_paths = (reference.path for reference, _ in self.citations if reference.repo == book.repo)
            page = next((path for path in cited_paths if path in chapter_paths or book.get_mapped_url(path)), "")
        return page if not page or page.startswith(("https://", "http://")) else book.build_online_url(page)


class CheckedArticle(Struct, frozen=True):
    """An article with every reference resolved."""

    article: Article
    text: ResolvedMarkup
    links: PageReferences


CheckedPage = CheckedEntry | CheckedArticle


class CheckSummary(Struct, frozen=True, array_like=True, gc=False):
    """What the rest of the project needs to know about a checked page.

    `sentences_by_address` has each linked or related page, and `backlink_hash` covers it and this page's title.
    `unprinted_addresses` are the link targets that are not in the printed book. The status stays encoded, because a
    build reads few statuses. `book_urls` are the links into a directory under [html].
    """

    encoded_status: bytes
    sentences_by_address: dict[str, str]
    backlink_hash: bytes
    unprinted_addresses: tuple[str, ...]
    attachment_paths: tuple[str, ...]
    book_urls: tuple[str, ...]


class CheckResult(Struct, frozen=True):
    """The result of the check stage.

    `redirects` maps each alias or old address to its page. `attachments` maps each used attachment to the id of the
    first page that uses it. `get_review_facts` returns what a review of a page covers.
    """

    summaries: dict[str, StageResult[CheckSummary]]
    pages: LazyMapping[CheckedPage]
    statuses: LazyMapping[Status]
    link_targets: dict[str, LinkTarget]
    redirects: dict[str, PageLink]
    attachments: dict[Attachment, str]
    concordance: list[tuple[ConcordanceRow, tuple[LinkTarget, ...]]]
    get_review_facts: Callable[[str], ReviewFacts]
    prerequisite_graph: PrerequisiteGraph
    # A link has no title if `[site] nav` gives it none.
    nav_links: tuple[NavLink, ...]

    def locate_attachment(self, attachment: Attachment) -> SourceLocation:
        """Return the location of the first use of `attachment`, or the file itself if it is an entry's figure."""
        if page_id := self.attachments[attachment]:
            return self.pages[page_id].links.attachment_locations[attachment.site_path]
        return SourceLocation(attachment.file)
