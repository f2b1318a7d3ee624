"""The views of the printed book. Users' templates read these fields, so their names are public."""

from msgspec import Struct

from encyclopedia.model.markup import PageLink
from encyclopedia.model.views import PageView


class PrintDivision(Struct, frozen=True):
    """Consecutive pages under one heading: a letter or a directory. `title` and `id` are empty if it has no heading."""

    title: str
    id: str
    pages: tuple[PageLink, ...]


class PrintBook(Struct, frozen=True):
    """The parts of the printed book, in order.

    The groups of `indexes` have rows, and those of `prefaces` and `appendices` are as on the site. `selection`
    describes each criterion that selected the pages, and is empty if the book is complete.
    """

    divisions: tuple[PrintDivision, ...] = ()
    prefaces: tuple[PageView, ...] = ()
    indexes: tuple[PageView, ...] = ()
    appendices: tuple[PageView, ...] = ()
    selection: tuple[str, ...] = ()
    entry_count: int = 0
    article_count: int = 0


class Pagination(Struct, frozen=True):
    """The layout of a PDF: the 1-based page number of each link target by id, and the ids at the top of their page."""

    page_numbers: dict[str, int]
    top_ids: frozenset[str] = frozenset()
    page_count: int = 0


class Bookmark(Struct, frozen=True):
    """An item of a PDF's outline. `target_id` is an id on the print page."""

    title: str
    target_id: str
    children: tuple[Bookmark, ...] = ()
