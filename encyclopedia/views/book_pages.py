"""The pages of volumes and chapters, and their two overviews."""

from collections.abc import Callable, Iterable, Iterator

from msgspec.structs import replace

from encyclopedia.limits import get_limits
from encyclopedia.model.address import get_natural_sort_key
from encyclopedia.model.list_views import GroupView, ItemView, PageListRow
from encyclopedia.model.markup import CitationView, ResolvedMarkup
from encyclopedia.model.record_words import translate_record_text
from encyclopedia.model.views import PageHead, PageView
from encyclopedia.model.words import format_word
from encyclopedia.views.bibliography import add_item_references
from encyclopedia.views.book_outline import BookOutline, ChapterOutline, VolumeOutline
from encyclopedia.views.lists import build_child_breadcrumbs, create_special_page_view, paginate_view
from encyclopedia.views.page_graph import PageGraph


def build_book_views(
    outline: BookOutline, graph: PageGraph, get_standing: Callable[[str], ResolvedMarkup | None]
) -> Iterator[PageView]:
    """Yield both overviews, and the page of each volume and chapter that has entries.

    `get_standing` takes an entry id, and returns the `standing` of its volume if the entry displays that.
    """
    overview = create_special_page_view("chapters", graph, format_word("list.chapters_intro"))
    yield from paginate_view(overview, _build_chapter_overview_groups(outline, graph))
    volumes_view = create_special_page_view("volumes", graph)
    yield from paginate_view(volumes_view, _build_volume_overview_groups(outline, graph) if outline.has_volumes else ())
    parent_breadcrumbs = build_child_breadcrumbs((volumes_view if outline.has_volumes else overview).head)
    for volume in outline.volumes:
        breadcrumbs, chapters = parent_breadcrumbs, volume.list_nonempty_chapters()
        if outline.has_volumes and (volume.entry_ids or chapters):
            head = PageHead(volume.link.address, volume.link.title, crumbs=breadcrumbs)
            view = PageView(head, "list", subtitle=volume.book.edition, intro=_format_entry_count(volume))
            yield from map(add_item_references, paginate_view(view, _build_volume_groups(volume, graph, get_standing)))
            breadcrumbs += (volume.link,)
        links = [None, *(chapter.link for chapter in chapters), None]
        for index, chapter in enumerate(chapters):
            head = PageHead(
                chapter.link.address,
                chapter.link.title,
                crumbs=breadcrumbs,
                previous=links[index],
                next=links[index + 2],
            )
            source = CitationView(format_word("list.read_chapter"), chapter.online_url) if chapter.online_url else None
            view = PageView(head, "list", subtitle=volume.book.title, source=source)
            yield from paginate_view(view, _build_chapter_groups(chapter, graph))


def build_volume_rows(outline: BookOutline) -> tuple[PageListRow, ...]:
    """Return a row for each volume that has a page, in reading order."""
    return tuple(
        PageListRow(volume.link, note=_format_entry_count(volume))
        for volume in outline.volumes
        if volume.entry_ids or volume.list_nonempty_chapters()
    )


def _format_entry_count(volume: VolumeOutline) -> str:
    return format_word("list.entry_count", count=len(volume.entry_ids))


def _build_volume_overview_groups(outline: BookOutline, graph: PageGraph) -> Iterator[GroupView]:
    """Yield a group that links each volume, then the entries of each if they fit on one page."""
    volume_rows = build_volume_rows(outline)
    yield GroupView(rows=volume_rows, layout="outline")
    if len(volume_rows) + sum(len(volume.entry_ids) for volume in outline.volumes) <= get_limits().max_rows_per_page:
        for volume in outline.volumes:
            yield GroupView(volume.link.title, rows=_build_index_rows(volume.entry_ids, graph), layout="index")


def _build_chapter_overview_groups(outline: BookOutline, graph: PageGraph) -> Iterator[GroupView]:
    for volume in outline.volumes:
        rows = _build_chapter_rows(volume)
        if not outline.has_volumes:
            if rows:
                title = "" if volume.link.title == graph.link_targets["index"].link.title else volume.link.title
                yield GroupView(title, rows=rows, layout="outline")
                yield from _build_unplaced_groups(volume, graph)
            continue
        if unplaced_count := sum(map(len, volume.unplaced_ids.values())):
            link = replace(volume.link, title=_get_unplaced_title(volume))
            rows += (PageListRow(link, note=format_word("list.entry_count", count=unplaced_count)),)
        yield GroupView(volume.link.title, rows=rows, note=_describe_unread_text(volume), layout="outline")


def _build_chapter_rows(volume: VolumeOutline) -> tuple[PageListRow, ...]:
    return tuple(
        PageListRow(chapter.link, note=format_word("list.entry_count", count=chapter.entry_count))
        for chapter in volume.list_nonempty_chapters()
    )


def _describe_unread_text(volume: VolumeOutline) -> str:
    if not volume.book.is_available:
        return format_word("list.book_unavailable")
    reason = volume.book.unsearched_reason
    return format_word("list.book_unsearched", reason=translate_record_text(reason, "unsearched")) if reason else ""


def _get_unplaced_title(volume: VolumeOutline) -> str:
    return format_word("list.unknown_chapter" if _describe_unread_text(volume) else "list.unplaced")


def _build_volume_groups(
    volume: VolumeOutline, graph: PageGraph, get_standing: Callable[[str], ResolvedMarkup | None]
) -> Iterator[GroupView]:
    if standing := next(filter(None, map(get_standing, volume.entry_ids)), None):
        yield GroupView(format_word("list.standing"), (ItemView("field", text=standing),), id="list:standing")
    yield GroupView(
        format_word("list.chapters"), rows=_build_chapter_rows(volume), id="list:chapters", layout="outline"
    )
    yield from _build_unplaced_groups(volume, graph)
    rows = graph.get_volume_rows(graph.get_sorted_ranks(volume.entry_ids))
    yield GroupView(format_word("list.entries"), rows=rows, id="list:entries")


def _build_unplaced_groups(volume: VolumeOutline, graph: PageGraph) -> Iterator[GroupView]:
    """Yield the entries that are in no chapter, with a group for each file in which some are first stated."""
    paths = sorted(volume.unplaced_ids, key=lambda path: (not path, get_natural_sort_key(path)))
    unread_note = _describe_unread_text(volume)
    for index, path in enumerate(paths):
        note = format_word("list.first_stated_in", path=path) if path else format_word("list.unplaced_note")
        notes = (unread_note if index == 0 else "", note if path or not unread_note else "")
        yield GroupView(
            "" if index else _get_unplaced_title(volume),
            rows=_build_index_rows(volume.unplaced_ids[path], graph),
            id="list:unplaced",
            note=" ".join(filter(None, notes)),
            layout="index",
        )


def _build_chapter_groups(chapter: ChapterOutline, graph: PageGraph) -> Iterator[GroupView]:
    """Yield what `chapter` introduces, in text order, and then the other entries by title.

    Entries that are only used or cited have no summary, so an edit to a definition rewrites few chapters' pages.
    """
    for name, positions in (("defined", chapter.defined), ("marked", chapter.marked)):
        ranks = sorted((position, graph.rank_by_address[entry_id]) for entry_id, position in positions.items())
        rows = graph.get_volume_rows(rank for _, rank in ranks)
        yield GroupView(format_word(f"list.chapter.{name}"), rows=rows, id=f"list:{name}")
    rows = graph.get_volume_rows(graph.get_sorted_ranks(chapter.selecting_ids))
    yield GroupView(format_word("list.chapter.selecting"), rows=rows, id="list:selecting")
    for name, entry_ids in (("used", chapter.used_ids), ("citing", chapter.citing_ids)):
        rows = _build_index_rows(entry_ids, graph)
        yield GroupView(format_word(f"list.chapter.{name}"), rows=rows, id=f"list:{name}", layout="index")


def _build_index_rows(entry_ids: Iterable[str], graph: PageGraph) -> tuple[PageListRow, ...]:
    rows = graph.get_rows(graph.get_sorted_ranks(entry_ids))
    return tuple([PageListRow(row.link) for row in rows])
