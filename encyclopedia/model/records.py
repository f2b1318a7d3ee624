"""The records of an entry: the values of its own keys, and what its selectors matched."""

from functools import lru_cache
from typing import Literal
lazy from urllib.parse import quote

from msgspec import Struct

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.book import SectionHeading
from encyclopedia.model.citation import Reference
from encyclopedia.model.entry import Example, Invariance
from encyclopedia.model.link_rules import LinkRules, map_path_to_url
from encyclopedia.model.markup import CompiledMarkup
from encyclopedia.model.prerequisites import BlueprintState, BookUse, TextPosition
from encyclopedia.model.project import EntrySource
from encyclopedia.model.sections import SectionId

# The four levels, in order: stated by a record, checked by the build or Lean, failed, and not checked.
Tone = Literal["", "good", "bad", "doubtful"]
LEVEL_BY_TONE: dict[Tone, str] = {"": "stated", "good": "checked", "bad": "failed", "doubtful": "not-checked"}
LedgerState = Literal["supporting", "qualified", "refuted", "mixed", "unclassified"]
FAILED_LEDGER_STATES = ("refuted", "mixed")
BOOK_LINK_PREFIX = "book-link-"
# The role of the last markup source of a ledger row whose claim is shortened. A table's heading cannot equal it.
FULL_CLAIM_ROLE = "\nwhole claim"


class BookLink(Struct, frozen=True, array_like=True, gc=False):
    """The target of a cross-reference in the book: the first that exists of an entry, a URL and the source lines."""

    entry_id: str
    url: str
    source: Reference


class BookPosition(Struct, frozen=True, array_like=True, gc=False):
    """A position in the book. `section` is None before the chapter's first section, and `url` may be empty.

    `is_marker` is true for a term that is only marked in a paragraph, which need not define it.
    """

    chapter_index: int
    section: SectionHeading | None
    url: str
    is_marker: bool = False


class MarkupSource(Struct, frozen=True, gc=False):
    """Markdown or one bare citation, with its location and its compiled form.

    `role` labels the text within its record. Relative links in text that is `quoted_from` a repository resolve there.
    `allows_citations` is false where paths in backticks are only code. `commit` is the commit at which the citations
    were made. `compiled` is empty until `compile_entry` sets it, which happens before the read stage ends.
    `book_links` is None unless `text` was converted from the book's format. Its links are then `BOOK_LINK_PREFIX` and
    an index into `book_links`, and its lines do not match those of the file, so the read stage gives the problems
    of `compiled` absolute locations.
    """

    text: str
    location: SourceLocation
    mode: Literal["field", "inline", "citation"] = "field"
    role: str = ""
    quoted_from: Reference | None = None
    allows_citations: bool = True
    commit: str = ""
    compiled: CompiledMarkup = CompiledMarkup(b"")
    book_links: tuple[BookLink, ...] | None = None


class Grid(Struct, frozen=True, array_like=True):
    """A table of plain text from a results file. `omitted` is the number of rows beyond the limit."""

    caption: str
    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    omitted: int = 0


class Record(Struct, frozen=True, gc=False):
    """One item on an entry's page.

    A record from a repository has an `origin`, a `name` that is stable when its lines move, and the `content` that a
    review covers. If `column_count` is set, `markup_sources` are the cells of a table, header first. `state` is the
    value that `status` reports, and `verdict` is its label on a page. `references` are the theorems that a ledger row
    names. `url` is the address of `origin` in the book's published edition. A record of the kind "theorem" has a
    `declaration_kind`, such as "definition". If its name is external, `origin` is the lakefile, and `search_paths` are
    the files and directories whose imports may declare it.
    """

    kind: str
    section: SectionId
    markup_sources: tuple[MarkupSource, ...] = ()
    label: str = ""
    verdict: str = ""
    tone: Tone = ""
    name: str = ""
    content: str = ""
    origin: Reference | None = None
    location: SourceLocation = SourceLocation()
    tex: str = ""
    annotation: str = ""
    quote: str = ""
    column_count: int = 0
    grids: tuple[Grid, ...] = ()
    example: Example | None = None
    invariance: Invariance | None = None
    state: str = ""
    references: tuple[Record, ...] = ()
    is_searchable: bool = True
    # The index of an identity's table in its entry.
    identity_index: int = 0
    url: str = ""
    declaration_kind: str = ""
    search_paths: tuple[str, ...] = ()
    # Whether the name of a Lean declaration was inferred from an attribute, and Lean has not confirmed it.
    is_name_inferred: bool = False
    # The source of each diagram that `content` has only as "[diagram]".
    diagrams: tuple[str, ...] = ()


class Chapter(Struct, frozen=True, gc=False):
    """A primer, chapter or appendix.

    `label` is a name such as "Chapter 5", and `title` is the rest of the heading. `review_label` identifies the chapter
    in stored reviews. `page` is the value of `{path}` in its URL, and `line` is 0 if the chapter is its whole file.
    """

    path: str
    label: str
    title: str
    review_label: str
    page: str = ""
    number: str = ""
    line: int = 0


class Book(Struct, frozen=True):
    """The book or a volume, as pages name and link it. `unsearched_reason` says why some text was not read."""

    title: str
    edition: str
    repo: str
    slug: str
    is_volume: bool
    online_url_template: str
    is_available: bool
    chapters: tuple[Chapter, ...] = ()
    glossary_path: str = ""
    unsearched_reason: str = ""
    # The suffixes of source files, which `{stem}` omits. The book readers supply them.
    url_omitted_suffixes: tuple[str, ...] = ()
    # From the book's own configuration: its BibTeX files, and the key and markup of each reference that it formats.
    bibliography_paths: tuple[str, ...] = ()
    bibliography_items: tuple[tuple[str, str], ...] = ()
    # The source files that may define `bibliography_items`.
    bibliography_item_paths: tuple[str, ...] = ()
    # Whether a citation of a chapter's file must link to the online edition, and not to the repository.
    is_source_private: bool = False
    # The `links` of its repository, which take precedence over `online_url_template`.
    link_rules: LinkRules = ()

    def get_mapped_url(self, path: str) -> str:
        """Return the URL that `link_rules` give the file at `path`, or ""."""
        return map_path_to_url(self.link_rules, path) if self.link_rules else ""

    def build_online_url(self, page: str) -> str:
        """Return the URL in the online edition of `page`, which is a chapter's path or a page name."""
        if url := self.get_mapped_url(page):
            return url
        if chapter := next((chapter for chapter in self.chapters if chapter.path == page), None):
            return self._expand_url_template(chapter.page)
        has_suffix = page.lower().endswith((*self.url_omitted_suffixes, ".html"))
        return self._expand_url_template(page.rpartition(".")[0] if has_suffix else page)

    def build_section_url(self, chapter_index: int, section: SectionHeading | None = None) -> str:
        """Return the URL of a chapter or of its `section`, or "" if the book has no online edition."""
        chapter = self.chapters[chapter_index]
        url = self.get_mapped_url(chapter.path) or self._expand_url_template(chapter.page)
        return url + _format_fragment(section.anchor, section.title) if url and section and "#" not in url else url

    def _expand_url_template(self, page: str) -> str:
        return _expand_placeholders(self.online_url_template, self.slug, page)


@lru_cache(maxsize=1 << 12)
def _expand_placeholders(template: str, slug: str, page: str) -> str:
    url = template.replace("{slug}", quote(slug))
    return url.replace("{path}", quote(page)).replace("{stem}", quote(page.rpartition("/")[2]))


@lru_cache(maxsize=1 << 14)
def _format_fragment(anchor: str, title: str) -> str:
    if anchor:
        return f"#{quote(anchor, safe=':')}"
    # The anchor is unknown, so a text fragment locates the heading.
    return f"#:~:text={quote(title, safe='').replace('-', '%2D')}" if title else ""


class TermUsage(Struct, frozen=True, array_like=True, gc=False):
    """The sections of one chapter that use an entry's terms, in reading order."""

    chapter_index: int
    sections: tuple[SectionHeading, ...]


class ResolvedEntry(Struct, frozen=True):
    """An entry with its records. `unavailable_sections` lack records that could not be read.

    `defined_at` is where the book defines the entry's term, and `text_position` where it has that term or the entry's
    first statement. `book_uses` and `blueprint` are set for an entry that selects statements of a Lean blueprint.
    `has_unknown_selector` is true if a selector names something that its source does not have.
    """

    entry_source: EntrySource
    book: Book | None
    records: tuple[Record, ...]
    unavailable_sections: frozenset[SectionId] = frozenset()
    defined_at: BookPosition | None = None
    text_position: TextPosition | None = None
    book_uses: tuple[BookUse, ...] = ()
    blueprint: BlueprintState | None = None
    has_unknown_selector: bool = False

    def list_markup_sources(self) -> list[MarkupSource]:
        """Return the markup sources of all records."""
        return [source for record in self.records for source in record.markup_sources]

    def get_lead_markup(self) -> MarkupSource | None:
        """Return the markup that represents the entry on other pages: its definition, or its retirement notice."""
        for record in self.records:
            if record.section in (SectionId.DEFINITION, SectionId.RETIRED):
                return record.markup_sources[0]
        return None


class ExampleBlock(Struct, frozen=True):
    """A fenced example with its compiled text. Locations are relative to the start of the block."""

    example: Example | None
    markup: CompiledMarkup
    text_location: SourceLocation
    problems: tuple[Problem, ...]
