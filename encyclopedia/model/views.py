"""Views: all the data that a page displays, and therefore all that it depends on.

Strings are plain text unless named TeX. Users' templates read these fields, so their names are public.
"""

from msgspec import Struct

from encyclopedia.model.example_results import SymbolCheck
from encyclopedia.model.list_views import GroupView, ItemView, PageListRow, ViewPart
from encyclopedia.model.markup import CitationView, ExampleView, PageLink, ResolvedMarkup
from encyclopedia.model.page_titles import describe_section
from encyclopedia.model.records import Tone
from encyclopedia.model.sections import SECTIONS, SectionId
from encyclopedia.model.text_direction import Direction, get_language_direction
from encyclopedia.model.words import WordCatalog, format_word


class NavLink(ViewPart, frozen=True):
    """A link in the top bar, to either a `page` or a `url`."""

    title: str
    page: PageLink | None = None
    url: str = ""


class SiteView(ViewPart, frozen=True):
    """The site-wide data on every page. `lists` are the special pages that are not empty.

    `nav` are the links of the top bar, and `hidden_sections` the sections that an entry omits if they are empty.
    """

    title: str
    description: str
    notice: str
    language: str
    url: str
    lists: tuple[PageLink, ...]
    macros: tuple[tuple[str, str], ...]
    words: WordCatalog = WordCatalog()
    nav: tuple[NavLink, ...] = ()
    hidden_sections: tuple[SectionId, ...] = ()

    @property
    def direction(self) -> Direction:
        """The writing direction of `language`: "ltr" or "rtl"."""
        return get_language_direction(self.language)


class SectionView(ViewPart, frozen=True):
    """A body section of an entry. `key` identifies the section, and `id` is the HTML id of its heading.

    `absence` is "none" if it is empty, and "not available" or "not searched" if it may lack records. `reason` says why.
    It `is_hidden` if it is empty and `[site] sections` omits it.
    """

    key: SectionId
    title: str
    id: str
    groups: tuple[GroupView, ...]
    absence: str = ""
    reason: str = ""
    tone: Tone = ""
    is_hidden: bool = False
    # The id that links to the Markdown page use, if `title` is reworded and so no longer generates it.
    markdown_id: str = ""

    @property
    def description(self) -> str:
        """The sentence that explains the section's name."""
        return describe_section(self.key)

    @property
    def absence_label(self) -> str:
        """The `absence` in the site's words."""
        return self.absence and format_word(f"entry.{self.absence.replace(' ', '_')}")


class ContentsHeading(ViewPart, frozen=True):
    """An item of a page's table of contents."""

    level: int
    text: str
    id: str


class PageHead(ViewPart, frozen=True):
    """The data common to all pages. Only a `listed` page is in search, the sitemap and the printed book."""

    address: str
    title: str
    description: str = ""
    listed: bool = False
    crumbs: tuple[PageLink, ...] = ()
    contents: tuple[ContentsHeading, ...] = ()
    tags: tuple[PageLink, ...] = ()
    aliases: tuple[str, ...] = ()
    previous: PageLink | None = None
    next: PageLink | None = None
    # The pages that this one links to, and that the printed book does not hold.
    unprinted: tuple[str, ...] = ()
    # Aliases that are a note's former paths. They are searchable but not displayed.
    paths: tuple[str, ...] = ()


class ReviewView(ViewPart, frozen=True):
    """The review state. `words` is a sentence that describes it."""

    state: str
    tone: Tone
    words: str


class BookView(ViewPart, frozen=True):
    """The infobox's Book row. If `commit` is empty, `remark` says why. `url` is a page of the online edition."""

    title: str
    edition: str
    commit: str
    remark: str
    url: str


class FigureView(ViewPart, frozen=True):
    """An entry's figure, by its path from the site's root."""

    path: str
    caption: ResolvedMarkup | None


class InfoboxRow(ViewPart, frozen=True):
    """A section whose placement is "infobox". Each of `items` has a `text`."""

    key: SectionId
    title: str
    items: tuple[ItemView, ...]


class Infobox(ViewPart, frozen=True):
    """The summary at the top of an entry's page.

    An empty field is displayed as "not available" if its section is in `unavailable`, and otherwise as "none recorded".
    `ledger` counts the rows that are not failures, `failures` those that are, `corrections` the errata, and `see_also`
    the rows that do not name the entry. `scope` is the conditions if they are short; otherwise the infobox gives their
    number, `conditions`, and links their section. `alerts` count and link the records that failed their checks.
    """

    definition: ResolvedMarkup | None
    book: BookView | None
    ledger: tuple[tuple[str, Tone], ...]
    standing: ResolvedMarkup | None
    corrections: int
    equation: ItemView | None
    scope: tuple[ResolvedMarkup, ...]
    conditions: int
    rows: tuple[InfoboxRow, ...]
    evidence: tuple[CitationView, ...]
    unavailable: tuple[SectionId, ...]
    alerts: tuple[PageLink, ...] = ()
    failures: tuple[str, ...] = ()
    see_also: PageLink | None = None
    # The statement or passage of the book whose text is `definition`, and the heading of its row.
    statement: ItemView | None = None
    definition_title: str = "Definition"
    # The `pages` of these items are the direct prerequisites, and the retired or incomplete ones at any distance.
    prerequisites: ItemView | None = None
    prerequisite_faults: tuple[ItemView, ...] = ()
    # Links to the parts of the page whose records could not be read.
    unread_sections: tuple[PageLink, ...] = ()

    @property
    def absences(self) -> dict[str, str]:
        """The `unavailable` sections by heading, for users' templates."""
        return dict.fromkeys(sorted(SECTIONS[key].title for key in self.unavailable), "not available")

    @property
    def prior_art(self) -> ResolvedMarkup | None:
        """The text of the Prior art row, for users' templates."""
        return next((item.text for row in self.rows if row.key == SectionId.PRIOR_ART for item in row.items), None)


class EntryView(Struct, frozen=True, array_like=True, tag=True):
    """An entry. The infobox displays the first of `examples`.

    `commit` is the project's own, and `version` names the commit of every repository that the page uses.
    """

    head: PageHead
    kind: str
    infobox: Infobox
    review: ReviewView
    figure: FigureView | None
    examples: tuple[ExampleView, ...]
    symbols: tuple[SymbolCheck, ...]
    article: ResolvedMarkup | None
    sections: tuple[SectionView, ...]
    commit: str
    date: str
    version: str

    @property
    def sections_by_key(self) -> dict[SectionId, SectionView]:
        """The body sections by `SectionId`, which templates write as a string: `page.sections_by_key["ledger"]`."""
        return {section.key: section for section in self.sections}


class StateCount(ViewPart, frozen=True):
    """The number of pages in one state, with a link to their list."""

    link: PageLink
    number: int
    tone: Tone


class PageView(Struct, frozen=True, array_like=True, tag=True):
    """An article, a directory's page, the home page, a list, or a retired entry's notice.

    `kind` is "article", "folder", "home", "list", "retired" or "missing" (the 404 page). `intro` is a generated
    sentence above `groups`. `pager` links the pages of a long list: a row's summary is the first title on its page, and
    its note is "…" after a gap. `letters` links the other letters of the alphabet. `references` lists the
    bibliography items that the page cites. `source` links the chapter or other text that the page is about.
    `source_note` says why citations in `text` have no link.
    """

    head: PageHead
    kind: str
    text: ResolvedMarkup | None = None
    subtitle: str = ""
    date: str = ""
    review: ReviewView | None = None
    intro: str = ""
    groups: tuple[GroupView, ...] = ()
    pager: tuple[PageListRow, ...] = ()
    backlinks: GroupView | None = None
    letters: tuple[PageLink, ...] = ()
    tally: tuple[StateCount, ...] = ()
    references: GroupView | None = None
    source: CitationView | None = None
    source_note: str = ""


class RedirectView(Struct, frozen=True, array_like=True, tag=True):
    """A redirect from an alias's address to `target`."""

    head: PageHead
    target: PageLink


View = EntryView | PageView | RedirectView


def has_markdown(view: View) -> bool:
    """Return whether `view` is also rendered as Markdown."""
    return isinstance(view, EntryView) or (isinstance(view, PageView) and view.kind not in ("list", "missing"))


def get_output_paths(address: str, include_markdown: bool) -> tuple[str, ...]:
    """Return the output paths of the page at `address`: HTML, then Markdown if `include_markdown`."""
    return (f"{address}.html", f"{address}.md") if include_markdown else (f"{address}.html",)
