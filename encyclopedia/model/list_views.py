"""The components of a view that list pages or records. As in `views.py`, the names of their fields are public."""

from typing import Literal

from msgspec import Struct

from encyclopedia.model.markup import CitationView, PageLink, ResolvedMarkup
from encyclopedia.model.records import Grid, Tone


class ViewPart(Struct, frozen=True, array_like=True, gc=False):
    """The base class of the components of a view."""


class PageListRow(ViewPart, frozen=True):
    """A page in a list. `summary` is its summary or its linking sentence, and `note` a label such as its kind.

    `tone` is set if `note` is a state.
    """

    link: PageLink
    summary: str = ""
    note: str = ""
    tone: Tone = ""


class GraphView(ViewPart, frozen=True):
    """A graph of prerequisites. The note of each of `nodes` is its state, and `current_address` is the page's own.

    An edge is the index of a prerequisite and the higher index of its dependent. Edges that others imply are omitted.
    """

    title: str
    nodes: tuple[PageListRow, ...]
    edges: tuple[tuple[int, int], ...]
    current_address: str = ""


class ItemView(ViewPart, frozen=True):
    """A field, a record or a fact. `verdict` is the text equivalent of the colour that `tone` selects.

    `page` is the page that the item describes or points to, and `pages` are the entries that cite it. `source` is where
    it was read, and `places` are sections there. `table` is rows of cells, header first. `references` are the theorems
    that a ledger row names. `id` is the HTML id of a bibliography item or a ledger row. `declaration_kind` labels a
    Lean declaration that is not a theorem.
    """

    kind: str
    label: str = ""
    verdict: str = ""
    tone: Tone = ""
    text: ResolvedMarkup | None = None
    tex: str = ""
    remark: str = ""
    details: tuple[tuple[str, ResolvedMarkup], ...] = ()
    source: CitationView | None = None
    places: tuple[CitationView, ...] = ()
    page: PageLink | None = None
    pages: tuple[PageLink, ...] = ()
    quote: str = ""
    table: tuple[tuple[ResolvedMarkup, ...], ...] = ()
    grids: tuple[Grid, ...] = ()
    references: tuple[ItemView, ...] = ()
    is_searchable: bool = True
    id: str = ""
    declaration_kind: str = ""
    # The label, number and tone of each part of a progress bar.
    counts: tuple[tuple[str, int, Tone], ...] = ()
    # For a ledger row, `label` as a link to the row on the ledger page.
    label_link: PageLink | None = None

    @property
    def has_source_label(self) -> bool:
        """Whether `label` is a key, name or heading from a source, which is never translated."""
        return self.kind in ("ledger", "theorem", "errata", "repository")

    @property
    def row_count(self) -> int:
        """The number of rows in `table` and `grids`, without their headers."""
        return len(self.table[1:]) + sum([len(grid.rows) for grid in self.grids])


class GroupView(ViewPart, frozen=True):
    """Items or rows under an optional heading. `more` links to the full list if this one is truncated.

    `note` is a remark that applies to every item, and `tone` is the heading's. With the "index" `layout`, rows have no
    summaries. With "letters", each row is a letter and its count. With "ordered", the rows are numbered, and the first
    `folded_count` of them are folded. With "outline", they are books or chapters, one on each line. With "folded",
    the items are measurements in a closed `<details>`. `graph` is drawn above the list.
    """

    title: str = ""
    items: tuple[ItemView, ...] = ()
    rows: tuple[PageListRow, ...] = ()
    more: PageLink | None = None
    id: str = ""
    note: str = ""
    tone: Tone = ""
    layout: Literal["", "index", "letters", "ordered", "outline", "folded"] = ""
    graph: GraphView | None = None
    folded_count: int = 0
