"""The concordance page, which leads from the terms of other texts to entries and chapters."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from encyclopedia.model.address import fold_name
from encyclopedia.model.list_views import GroupView, ItemView
from encyclopedia.model.markup import CitationView
from encyclopedia.model.project import Project
from encyclopedia.model.settings import ConcordanceRow, ConcordanceText
from encyclopedia.model.stage_results import CheckResult, LinkTarget
from encyclopedia.model.views import PageView
from encyclopedia.model.words import format_word
from encyclopedia.views.book_outline import BookOutline, ChapterOutline
from encyclopedia.views.components import format_chapter_label, format_chapter_name
from encyclopedia.views.lists import create_special_page_view, paginate_view
from encyclopedia.views.page_graph import PageGraph


def build_concordance_views(
    project: Project, check_result: CheckResult, graph: PageGraph, outline: BookOutline
) -> Iterator[PageView]:
    """Yield the concordance, with each file's rows in their own order. The only file introduces the whole page."""
    chapters_by_name = _index_chapters(outline)
    items_by_file: dict[str, list[ItemView]] = defaultdict(list)
    for (row, targets), (_, location) in zip(check_result.concordance, project.concordance, strict=True):
        items_by_file[location.file].append(_build_item(row, targets, chapters_by_name, graph))
    view, groups = create_special_page_view("concordance", graph, format_word("report.concordance.intro")), []
    for file, items in items_by_file.items():
        text = project.concordance_texts[file]
        if len(items_by_file) == 1:
            intro = f"{text.description} {view.intro}".lstrip()
            subtitle = format_word("report.concordance.subtitle", title=text.title) if text.title else ""
            view = replace(view, subtitle=subtitle, intro=intro, source=_create_text_link(text))
            groups.append(GroupView(items=tuple(items)))
        else:
            source_items = [ItemView("source", source=link) for link in [_create_text_link(text)] if link]
            groups.append(GroupView(text.title, (*source_items, *items), note=text.description))
    return paginate_view(view, groups)


def _create_text_link(text: ConcordanceText) -> CitationView | None:
    return CitationView(text.title or text.url, text.url) if text.url else None


def _index_chapters(outline: BookOutline) -> dict[str, set[ChapterOutline]]:
    """Return the chapters of the main book, or of the only volume, by each folded name that a row may use."""
    chapters_by_name: dict[str, set[ChapterOutline]] = defaultdict(set)
    for volume in outline.volumes:
        for chapter in volume.chapters if len(outline.volumes) == 1 or not volume.book.is_volume else ():
            label = chapter.chapter.label
            for name in (chapter.chapter.number, label, chapter.chapter.title, format_chapter_name(chapter.chapter)):
                chapters_by_name[fold_name(name)].add(chapter)
    return chapters_by_name


def _build_item(
    row: ConcordanceRow,
    targets: Sequence[LinkTarget],
    chapters_by_name: dict[str, set[ChapterOutline]],
    graph: PageGraph,
) -> ItemView:
    """Return the item of `row`. Its chapter is a link if the name matches exactly one chapter, which has a page."""
    matches = list(chapters_by_name.get(fold_name(row.chapter), ())) if row.chapter else []
    has_page = len(matches) == 1 and matches[0].entry_count
    chapter_link = replace(matches[0].link, title=format_chapter_label(matches[0].chapter)) if has_page else None
    chapter_remark = ""
    if row.chapter and not chapter_link:
        key = "chapter_number" if len(row.chapter) <= 4 else "chapter_name"
        chapter_remark = format_word(f"report.concordance.{key}", chapter=row.chapter)
    return ItemView(
        "term",
        row.tsk,
        remark=f"{chapter_remark} {row.note}".strip(),
        source=CitationView(row.where) if row.where else None,
        page=chapter_link,
        pages=tuple(graph.get_distinct_link(target.link.address) for target in targets),
    )
