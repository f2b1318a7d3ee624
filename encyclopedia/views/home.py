"""The lists of the home page and of each directory's page."""

from collections.abc import Iterator
from heapq import nsmallest

from msgspec.structs import replace

from encyclopedia.model.address import get_parent_directory, is_index_address
from encyclopedia.model.list_views import GroupView, PageListRow
from encyclopedia.model.markup import PageLink
from encyclopedia.model.project import Project
from encyclopedia.model.views import PageHead, PageView
from encyclopedia.model.words import format_word
from encyclopedia.views.book_outline import CHAPTERS_ADDRESS, BookOutline
from encyclopedia.views.book_pages import build_volume_rows
from encyclopedia.views.lists import build_letter_links, create_special_page_view, paginate_view
from encyclopedia.views.page_graph import PageGraph

# Up to this many entries, the home page lists them all.
MAX_HOME_PAGE_ENTRIES = 120
MAX_HOME_PAGE_CHAPTERS = 30
# The home page of a larger site lists this many of the pages with the most backlinks.
MOST_LINKED_PAGE_COUNT = 12


def build_directory_views(
    project: Project, graph: PageGraph, outline: BookOutline, has_prerequisites: bool
) -> Iterator[PageView]:
    """Yield the home page and the page of each directory, without the text of their index articles."""
    for address, target in graph.link_targets.items():
        if is_index_address(address):
            view = PageView(PageHead(address, target.link.title, crumbs=graph.get_breadcrumbs(address)), "folder")
            groups = _build_directory_groups(get_parent_directory(address), graph)
            if address == "index":
                view = replace(view, kind="home", intro=_format_page_counts(project, graph))
                groups = [
                    _build_start_group(project, graph, outline, has_prerequisites),
                    *_build_book_groups(outline, target.link.title),
                    _build_entries_group(graph),
                    *groups,
                    _build_most_linked_group(graph),
                ]
            yield from paginate_view(view, groups)


def _format_page_counts(project: Project, graph: PageGraph) -> str:
    """Return the totals that a build prints, each with the number of its pages that no list includes."""
    phrases = []
    for noun, total, listed_count in (
        ("entry", len(project.entry_sources), len(graph.entry_ranks)),
        ("article", len(project.articles), len(graph.article_ranks)),
    ):
        if total:
            phrase = format_word(f"list.{noun}_count", count=total)
            is_partial, key = listed_count < total, f"list.unlisted_{noun}_count"
            phrases.append(format_word(key, total=phrase, count=total - listed_count) if is_partial else phrase)
    return format_word("list.both_counts", entries=phrases[0], articles=phrases[1]) if phrases[1:] else "".join(phrases)


def _build_start_group(project: Project, graph: PageGraph, outline: BookOutline, has_prerequisites: bool) -> GroupView:
    """Return the pages from which a newcomer can start. A small site without entries needs none."""
    is_included_by_name = {
        "guide": bool(graph.entry_ranks),
        "letters": True,
        "graph": has_prerequisites,
        "tags": bool(graph.tag_links),
        "concordance": bool(project.concordance),
        "ledger": any(source.entry.ledger for source in project.entry_sources),
    }
    rows = []
    for name in filter(is_included_by_name.__getitem__, is_included_by_name):
        head, summary = create_special_page_view(name, graph).head, format_word(f"list.start.{name}")
        if name == "concordance" and (
            titles := [text.title for text in project.concordance_texts.values() if text.title]
        ):
            summary = format_word("list.start.named_concordance", title="; ".join(titles))
        rows.append(PageListRow(PageLink(head.address, head.title), summary))
    chapters = (chapter for volume in outline.volumes[:1] for chapter in volume.chapters)
    if first_chapter := next((chapter for chapter in chapters if chapter.defined or chapter.selecting_ids), None):
        book_title = outline.volumes[0].link.title
        rows.insert(1, PageListRow(first_chapter.link, format_word("list.start.chapter", title=book_title)))
    is_needed = graph.entry_ranks or len(graph.rows) > MAX_HOME_PAGE_ENTRIES
    return GroupView(format_word("list.start.title"), rows=tuple(rows) if is_needed else (), id="list:start")


def _build_book_groups(outline: BookOutline, site_title: str) -> Iterator[GroupView]:
    """Yield the volumes in order, or the chapters of the only book."""
    all_chapters_link = PageLink(CHAPTERS_ADDRESS, format_word("list.all_chapters"))
    if outline.has_volumes:
        rows = build_volume_rows(outline)
        yield GroupView(format_word("list.volumes"), (), rows, all_chapters_link, "list:volumes", layout="outline")
        return
    for volume in outline.volumes:
        rows = tuple(PageListRow(chapter.link) for chapter in volume.list_nonempty_chapters())
        more_link = all_chapters_link if len(rows) > MAX_HOME_PAGE_CHAPTERS else None
        title = format_word("list.chapters") if volume.link.title == site_title else volume.link.title
        yield GroupView(title, (), rows[:MAX_HOME_PAGE_CHAPTERS], more_link, "list:book", layout="outline")


def _build_entries_group(graph: PageGraph) -> GroupView:
    if len(graph.entry_ranks) <= MAX_HOME_PAGE_ENTRIES:
        return GroupView(format_word("list.entries"), rows=graph.get_rows(graph.entry_ranks), id="list:entries")
    rows = tuple(
        PageListRow(link, note=f"{len(graph.rows_by_letter[letter]):,}")
        for letter, link in build_letter_links(graph.rows_by_letter).items()
    )
    kinds_link = PageLink("special/kinds", format_word("list.all_by_kind", count=len(graph.entry_ranks)))
    title = create_special_page_view("letters", graph).head.title
    return GroupView(title, rows=rows, more=kinds_link, id="list:a-to-z", layout="letters")


def _build_directory_groups(directory: str, graph: PageGraph) -> list[GroupView]:
    subdirectory_rows = tuple(
        PageListRow(target.link, target.summary, format_word("list.article_count", count=count) if count else "")
        for target in graph.subdirectories.get(directory, ())
        for count in [graph.article_count_by_directory[get_parent_directory(target.link.address)]]
    )
    article_rows = graph.get_rows(graph.article_ranks_by_directory.get(directory, ()))
    return [
        GroupView(format_word("list.topics"), rows=subdirectory_rows, id="list:topics"),
        GroupView(format_word("list.articles"), rows=article_rows, id="list:articles"),
    ]


def _build_most_linked_group(graph: PageGraph) -> GroupView:
    if len(graph.rows) <= MAX_HOME_PAGE_ENTRIES:
        return GroupView()
    ranks_by_link_count = [
        (-len(source_ranks), graph.rank_by_address[page_id])
        for page_id, source_ranks in graph.backlink_ranks.items()
        if page_id in graph.rank_by_address
    ]
    rows = graph.get_rows(rank for _, rank in nsmallest(MOST_LINKED_PAGE_COUNT, ranks_by_link_count))
    return GroupView(format_word("list.most_linked"), rows=rows, id="list:most-linked")
