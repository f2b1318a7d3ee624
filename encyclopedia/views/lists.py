"""The lists of pages by letter, kind and tag, and the pagination of long lists."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import get_args
from zlib import crc32

from msgspec.structs import replace

from encyclopedia.limits import get_limits
from encyclopedia.markdown.anchors import assign_list_addresses, create_slug
from encyclopedia.model.address import get_title_sort_key
from encyclopedia.model.entry import EntryKind
from encyclopedia.model.list_views import GroupView, ItemView, PageListRow
from encyclopedia.model.markup import PageLink
from encyclopedia.model.page_titles import get_special_page_title
from encyclopedia.model.stage_results import ReadResult
from encyclopedia.model.views import ContentsHeading, PageHead, PageView, StateCount
from encyclopedia.model.words import format_word
from encyclopedia.views.page_graph import PageGraph, format_index_letter

PAGER_RADIUS = 3
# A table of contents or an alphabet with more items than this is omitted.
MAX_CONTENTS_ITEMS = 60


def create_special_page_view(name: str, graph: PageGraph, intro: str = "") -> PageView:
    """Return the view of the special page `name`, with no groups."""
    address = f"special/{name}"
    return PageView(
        PageHead(address, get_special_page_title(address), intro, crumbs=graph.get_breadcrumbs(address)),
        "list",
        intro=intro,
    )


def build_child_breadcrumbs(parent: PageHead) -> tuple[PageLink, ...]:
    """Return the breadcrumbs of a page below `parent`."""
    return *parent.crumbs, PageLink(parent.address, parent.title)


def format_continuation_address(address: str, page_number: int) -> str:
    """Return the address of page `page_number`, which is at least 2, of the list at `address`."""
    return f"special/page-{page_number}/{address}"


def paginate_view(view: PageView, groups: Iterable[GroupView]) -> Iterator[PageView]:
    """Yield `view` with the nonempty `groups`, followed by continuation pages if they exceed one page.

    A group without an `id` gets one from its title. An untitled group continues the earlier one that has its `id`.
    """
    groups_with_ids: list[GroupView] = []
    headings_by_id: dict[str, str] = {}
    for group_index, group in enumerate(groups):
        group_id = group.id or _create_group_id(group.title)
        unique_id = f"{group_id}:{group_index}" if group_id in headings_by_id else group_id
        groups_with_ids.append(replace(group, id=unique_id))
        headings_by_id[unique_id] = group.title or headings_by_id.get(group_id, "")
    page_starts = _find_page_starts([row for group in groups_with_ids for row in group.items or group.rows])
    pages: list[list[GroupView]] = [[] for _ in page_starts]
    group_start = 0
    for group in groups_with_ids:
        group_end = group_start + len(group.items or group.rows)
        for index in range(
            bisect_right(page_starts, group_start) - 1,
            bisect_left(page_starts, group_end) if group_end > group_start else 0,
        ):
            row_slice = slice(
                max(page_starts[index] - group_start, 0),
                page_starts[index + 1] - group_start if index + 1 < len(page_starts) else None,
            )
            title = group.title if pages[index] else headings_by_id[group.id]
            pages[index].append(replace(group, title=title, items=group.items[row_slice], rows=group.rows[row_slice]))
        group_start = group_end
    head = view.head
    addresses = [
        head.address,
        *(format_continuation_address(head.address, page_number) for page_number in range(2, len(pages) + 1)),
    ]
    for index, page_groups in enumerate(map(tuple, pages)):
        pager = _build_pager(addresses, pages, index) if len(pages) > 1 else ()
        headings = [ContentsHeading(2, group.title, group.id) for group in page_groups if group.title]
        contents = tuple(headings) if len(headings) <= MAX_CONTENTS_ITEMS and not view.letters else ()
        if index == 0:
            yield replace(view, head=replace(head, contents=head.contents + contents), groups=page_groups, pager=pager)
        else:
            continuation_head = PageHead(
                addresses[index],
                format_word("list.page_title", title=head.title, number=index + 1),
                crumbs=head.crumbs,
                contents=contents,
            )
            yield PageView(continuation_head, "list", groups=page_groups, pager=pager, letters=view.letters)


def add_tally(views: list[PageView], counts: Iterable[tuple[GroupView, int]]) -> list[PageView]:
    """Return the paginated `views` with a tally on the first, which links the start of each group in `counts`."""
    addresses_by_id = {group.id: view.head.address for view in reversed(views) for group in view.groups}
    tally = tuple(
        StateCount(PageLink(addresses_by_id[group.id], group.title, group.id), count, group.tone)
        for group, count in counts
    )
    return [replace(views[0], tally=tally), *views[1:]]


def _find_page_starts(rows: Sequence[PageListRow | ItemView]) -> list[int]:
    """Return the index in `rows` at which each page starts.

    A page ends at the row with the lowest hash in its last fifth, so inserting a row rarely moves later boundaries.
    """

    def hash_row(index: int) -> int:
        row = rows[index]
        if isinstance(row, PageListRow):
            return crc32(row.link.address.encode())
        return crc32((row.page.address if row.page else row.label or (row.source.label if row.source else "")).encode())

    max_rows = get_limits().max_rows_per_page
    starts = [0]
    while (limit := starts[-1] + max_rows) < len(rows):
        starts.append(min(range(limit - max_rows // 5, limit + 1), key=hash_row))
    return starts


def _create_group_id(title: str) -> str:
    return f"list:{create_slug(title)}"


def _build_pager(addresses: list[str], pages: list[list[GroupView]], current_index: int) -> tuple[PageListRow, ...]:
    """Return links to the first page, the last, and those within `PAGER_RADIUS` of `current_index`."""
    indexes = sorted(
        {
            0,
            len(pages) - 1,
            *range(max(current_index - PAGER_RADIUS, 0), min(current_index + PAGER_RADIUS + 1, len(pages))),
        }
    )
    return tuple(
        PageListRow(
            PageLink(addresses[index], str(index + 1)),
            _get_page_caption(pages, index),
            "…" if index and index - 1 not in indexes else "",
        )
        for index in indexes
    )


def _get_page_caption(pages: list[list[GroupView]], index: int) -> str:
    """Return the first heading of page `index`, or the title of its first row if the heading is repeated."""
    group = pages[index][0]
    is_only_heading = pages[0][0].title == pages[-1][-1].title
    if group.title and not is_only_heading and (index == 0 or pages[index - 1][0].title != group.title):
        return group.title
    return group.rows[0].link.title if group.rows else ""


def build_letter_links(letters: Iterable[str]) -> dict[str, PageLink]:
    """Return a link to the page of each of `letters`."""
    links = _build_list_links("letter", letters)
    return {letter: replace(link, title=format_index_letter(letter)) for letter, link in links.items()}


def build_list_views(read_result: ReadResult, graph: PageGraph) -> Iterator[PageView]:
    """Yield the three overviews, and a page for each letter, kind and tag."""
    ranks_by_kind: dict[str, list[int]] = {kind: [] for kind in get_args(EntryKind)}
    for entry_source in read_result.project.entry_sources:
        if (rank := graph.rank_by_address.get(entry_source.entry.id)) is not None:
            ranks_by_kind[entry_source.entry.kind].append(rank)

    def get_rows_by_name(ranks_by_name: Mapping[str, list[int]]) -> dict[str, tuple[PageListRow, ...]]:
        return {name: graph.get_rows(sorted(ranks)) for name, ranks in ranks_by_name.items()}

    # The English names determine the addresses and ids, and the links have the titles.
    kinds, letters = {f"{kind.capitalize()}s": ranks for kind, ranks in ranks_by_kind.items()}, graph.rows_by_letter
    kind_links = {
        name: replace(link, title=format_word(f"kind_heading.{kind}"))
        for kind, (name, link) in zip(ranks_by_kind, _build_list_links("kind", kinds).items(), strict=True)
    }
    tags = {name: graph.ranks_by_tag[name] for name in sorted(graph.ranks_by_tag, key=get_title_sort_key)}
    letter_links = build_letter_links(letters)
    alphabet = tuple(letter_links.values()) if len(letter_links) <= MAX_CONTENTS_ITEMS else ()
    yield from _build_overview_views(create_special_page_view("letters", graph), letters, letter_links, alphabet)
    yield from _build_overview_views(create_special_page_view("kinds", graph), get_rows_by_name(kinds), kind_links)
    yield from _build_overview_views(create_special_page_view("tags", graph), get_rows_by_name(tags), graph.tag_links)


def _build_list_links(directory: str, names: Iterable[str]) -> dict[str, PageLink]:
    name_list = list(names)
    addresses = assign_list_addresses(directory, name_list)
    return {name: PageLink(addresses[name], name) for name in name_list}


def _build_overview_views(
    view: PageView,
    lists: Mapping[str, Sequence[PageListRow]],
    links: Mapping[str, PageLink],
    alphabet: tuple[PageLink, ...] = (),
) -> Iterator[PageView]:
    """Yield the overview `view`, then a page for each of `lists`.

    The overview contains all the rows if they fit on one page, and otherwise links to the lists.
    """
    rows_by_name = {name: tuple(rows) for name, rows in lists.items() if rows}
    if sum(map(len, rows_by_name.values())) <= get_limits().max_rows_per_page:
        anchor_links = tuple(
            PageLink(view.head.address, link.title, _create_group_id(name)) for name, link in links.items() if alphabet
        )
        yield from paginate_view(
            replace(view, letters=anchor_links),
            [GroupView(links[name].title, rows=rows, id=_create_group_id(name)) for name, rows in rows_by_name.items()],
        )
    else:
        index_rows = tuple(PageListRow(links[name], note=f"{len(rows):,}") for name, rows in rows_by_name.items())
        yield from paginate_view(view, [GroupView(rows=index_rows, layout="letters" if alphabet else "index")])
    breadcrumbs = build_child_breadcrumbs(view.head)
    for name, rows in rows_by_name.items():
        list_view = PageView(
            PageHead(links[name].address, links[name].title, crumbs=breadcrumbs), "list", letters=alphabet
        )
        yield from paginate_view(list_view, [GroupView(rows=rows)])
