"""The views of articles, retired entries and long lists of backlinks."""

from collections.abc import Iterator

from msgspec.structs import replace

from encyclopedia.model.list_views import GroupView, PageListRow
from encyclopedia.model.markup import CitationView, ResolvedMarkup
from encyclopedia.model.review import Status
from encyclopedia.model.stage_results import CheckedArticle, CheckedEntry
from encyclopedia.model.views import PageHead, PageView
from encyclopedia.model.words import format_word
from encyclopedia.views.components import build_page_head, build_review_view
from encyclopedia.views.lists import paginate_view
from encyclopedia.views.page_graph import MAX_BACKLINKS, NavigationContext, PageGraph, create_backlinks_page_link


def build_backlink_views(graph: PageGraph) -> Iterator[PageView]:
    """Yield a list of backlinks for each page that has more than `MAX_BACKLINKS`."""
    for address, source_ranks in graph.backlink_ranks.items():
        if len(source_ranks) > MAX_BACKLINKS and address in graph.link_targets:
            link = graph.link_targets[address].link
            title = format_word("list.backlinks_to", title=link.title)
            head = PageHead(
                create_backlinks_page_link(address, len(source_ranks)).address,
                title,
                crumbs=(*graph.get_breadcrumbs(address), link),
            )
            yield from paginate_view(PageView(head, "list"), [GroupView(rows=graph.build_backlink_rows(address))])


def build_retired_view(checked_entry: CheckedEntry, navigation: NavigationContext) -> PageView:
    """Return the notice that is published at the address of a retired entry."""
    entry = checked_entry.resolved_entry.entry_source.entry
    replacement_rows = tuple(
        PageListRow(target.link, target.summary if target.is_listed else "") for target in checked_entry.related_targets
    )
    return PageView(
        PageHead(entry.id, entry.title, crumbs=navigation.breadcrumbs),
        "retired",
        checked_entry.checked_records[0].texts[0],
        intro=format_word("entry.retired"),
        groups=(GroupView(format_word("entry.see_instead"), rows=replacement_rows, id="list:instead"),)
        if replacement_rows
        else (),
    )


def build_article_view(
    checked_article: CheckedArticle,
    status: Status,
    summary: str,
    navigation: NavigationContext,
    directory_view: PageView | None,
) -> PageView:
    """Return the view of an article. The text of an index article precedes the lists of its `directory_view`."""
    article, note = checked_article.article, checked_article.article.note
    head = build_page_head(article.address, article.title, summary, note, navigation)
    base_view = directory_view or PageView(PageHead("", ""), "article")
    return replace(
        base_view,
        head=replace(head, listed=not note.is_unlisted, contents=head.contents + base_view.head.contents),
        text=checked_article.text,
        # The note's first heading is the subtitle if it differs from the title.
        subtitle="" if note.markup.title.casefold() in ("", article.title.casefold()) else note.markup.title,
        date=note.date,
        review=None if status.review == "unreviewed" else build_review_view(status),
        backlinks=navigation.backlinks,
        source_note=_explain_missing_links(checked_article.text),
    )


def _explain_missing_links(text: ResolvedMarkup) -> str:
    """Return a sentence for each `no_link_reason` of the citations in `text`, or "" if they all have a link."""
    labels_by_reason: dict[str, set[str]] = {}
    for value in text.iterate_nested_values():
        if isinstance(value, CitationView) and value.no_link_reason and not value.url:
            labels_by_reason.setdefault(value.no_link_reason, set()).add(value.label)
    return " ".join(
        format_word("entry.no_link.summary", count=len(labels), reason=format_word(f"entry.no_link.{reason}"))
        for reason, labels in labels_by_reason.items()
    )
