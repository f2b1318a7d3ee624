"""Arrange the selected pages as a book: its divisions, indexes and appendices."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import groupby

from msgspec.structs import replace

from encyclopedia.model.address import get_index_address, get_title_sort_key
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.markup import PageLink
from encyclopedia.model.print_views import PrintBook, PrintDivision
from encyclopedia.model.views import EntryView, PageView, View
from encyclopedia.model.words import format_word
from encyclopedia.views.book_outline import BookOutline
from encyclopedia.views.lists import format_continuation_address
from encyclopedia.views.page_graph import PageGraph, format_index_letter, get_index_letter
from encyclopedia.views.print_indexes import build_indexes
from encyclopedia.views.print_selection import PageSelection
from encyclopedia.views.site_plan import SitePlan

# Each division starts a page, so fewer pages than this are not divided by letter.
MIN_PAGES_FOR_LETTERS = 100


def build_print_book(project: CheckedProject, plan: SitePlan, selection: PageSelection) -> PrintBook:
    """Return the book of the pages in `selection`. Its indexes and appendices refer to no other page."""
    views = plan.views.get_values(selection.addresses)
    graph = PageGraph(project.read_result.project, project.check_result, project.read_result.books)
    links = {address: graph.get_distinct_link(address) for address in selection.addresses}
    outline = BookOutline(project.read_result, project.check_result.link_targets)
    entries = [view for view in views if isinstance(view, EntryView)]
    appendices = [_merge_continuations(plan, f"special/{name}") for name in ("concordance", "bibliography")]
    provenance = _merge_continuations(plan, "special/provenance")
    if selection.descriptions:
        appendices = [_restrict_to_pages(view, set(selection.addresses)) for view in appendices]
        # The other groups list the files that were read for any page.
        provenance = replace(provenance, groups=provenance.groups[:1])
    return PrintBook(
        divisions=tuple(_build_divisions(plan, views, links)),
        prefaces=(_merge_continuations(plan, "special/guide"),) if len(entries) > 1 else (),
        indexes=tuple(build_indexes(views, links, outline)) if len(views) > 1 else (),
        appendices=tuple(view for view in (*appendices, provenance) if view.groups),
        selection=selection.descriptions,
        entry_count=len(entries),
        article_count=len(views) - len(entries),
    )


def _build_divisions(
    plan: SitePlan, views: Sequence[View], links_by_address: Mapping[str, PageLink]
) -> Iterator[PrintDivision]:
    """Divide the articles in `views` by top-level directory, and the entries by letter if there are many."""

    def get_directory(view: View) -> str | None:
        return None if isinstance(view, EntryView) else "".join(view.head.address.split("/")[:-1][:1])

    def get_letter(link: PageLink) -> str:
        return format_index_letter(get_index_letter(get_title_sort_key(link.title)[:1]))

    runs: list[tuple[str, tuple[PageLink, ...]]] = []
    for directory, members in groupby(views, get_directory):
        links = tuple(links_by_address[view.head.address] for view in members)
        if directory:
            index_view = plan.views.get(get_index_address(directory))
            runs.append((index_view.head.title if index_view else directory, links))
        elif directory is not None:
            runs.append((format_word("print.articles") if any(title for title, _ in runs) else "", links))
        elif len(links) < MIN_PAGES_FOR_LETTERS:
            runs.append(("", links))
        else:
            runs += [(letter, tuple(run)) for letter, run in groupby(links, get_letter)]
    for index, (title, links) in enumerate(runs):
        yield PrintDivision(title, f"site:division-{index}" if title else "", links)


def _merge_continuations(plan: SitePlan, address: str) -> PageView:
    """Return the list page at `address` with the groups of all its continuation pages, and no pager."""
    pages: list[PageView] = []
    next_address = address
    while isinstance(page := plan.views.get(next_address), PageView):
        pages.append(page)
        next_address = format_continuation_address(address, len(pages) + 1)
    groups = []
    for _, run in groupby((group for page in pages for group in page.groups), lambda group: (group.id, group.title)):
        parts = list(run)
        items = tuple(item for part in parts for item in part.items)
        groups.append(replace(parts[0], items=items, rows=tuple(row for part in parts for row in part.rows)))
    return replace(pages[0], groups=tuple(groups), pager=())


def _restrict_to_pages(view: PageView, addresses: Collection[str]) -> PageView:
    """Return `view` with only the items that refer to one of `addresses`, and only those references."""
    groups = []
    for group in view.groups:
        items = tuple(
            replace(item, pages=links)
            for item in group.items
            if (links := tuple(link for link in item.pages if link.address in addresses))
        )
        groups += [replace(group, items=items)] if items else []
    return replace(view, groups=tuple(groups))
