"""The reference list of a page, and the bibliography page."""

from collections.abc import Iterator, Mapping

from msgspec.structs import replace

from encyclopedia.markdown.citation_labels import iterate_citation_views, list_cited_items, replace_citation_sources
from encyclopedia.model.address import get_title_sort_key
from encyclopedia.model.list_views import GroupView, ItemView
from encyclopedia.model.markup import BibliographicCitationView, BibliographyItem, PageLink
from encyclopedia.model.page_titles import get_section_title
from encyclopedia.model.sections import SECTIONS, SectionId
from encyclopedia.model.views import ContentsHeading, EntryView, PageHead, PageView, SectionView
from encyclopedia.model.words import format_word
from encyclopedia.views.lists import create_special_page_view, paginate_view
from encyclopedia.views.page_graph import PageGraph

_HEADING_ID = "site:references"


def add_reference_list(view: PageView, citations: list[BibliographicCitationView]) -> PageView:
    """Return `view` with the reference list for `citations`."""
    head, items = _label_heading_citations(view.head, citations), _build_reference_items(citations)
    if not items:
        return replace(view, head=head)
    title = get_section_title(SectionId.REFERENCES)
    return replace(
        view,
        head=replace(head, contents=(*head.contents, ContentsHeading(2, title, _HEADING_ID))),
        references=GroupView(title, items, id=_HEADING_ID),
    )


def add_item_references(view: PageView) -> PageView:
    """Return `view` with a reference list for the bibliographic citations in its items."""
    items = [item for group in view.groups for item in group.items]
    texts = [*(item.text for item in items if item.text), *(text for item in items for _, text in item.details)]
    return add_reference_list(view, list(iterate_citation_views(texts)))


def add_entry_reference_list(view: EntryView, citations: list[BibliographicCitationView]) -> EntryView:
    """Return `view` with a References section for `citations`."""
    sections = view.sections_by_key
    if items := _build_reference_items(citations):
        sections[SectionId.REFERENCES] = SectionView(
            SectionId.REFERENCES, get_section_title(SectionId.REFERENCES), _HEADING_ID, (GroupView(items=items),)
        )
    return replace(
        view,
        head=_label_heading_citations(view.head, citations),
        sections=tuple([sections[key] for key in SECTIONS if key in sections]),
    )


def build_bibliography_views(
    items_by_address: Mapping[str, tuple[BibliographyItem, ...]], graph: PageGraph
) -> Iterator[PageView]:
    """Yield the bibliography page and its continuations. It omits what only unlisted pages cite."""
    citing_pages: dict[str, tuple[BibliographyItem, dict[PageLink, None]]] = {}
    for address in sorted(
        filter(graph.rank_by_address.__contains__, items_by_address), key=graph.rank_by_address.__getitem__
    ):
        for item in items_by_address[address]:
            citing_pages.setdefault(item.id, (item, {}))[1][graph.link_targets[address].link] = None
    item_views = [
        replace(_build_item_view(item), pages=tuple(links))
        for item, links in sorted(citing_pages.values(), key=lambda pair: _get_sort_key(pair[0]))
    ]
    intro = format_word("list.bibliography_intro") if item_views else format_word("list.bibliography_empty")
    view = create_special_page_view("bibliography", graph, intro)
    yield from paginate_view(view, [GroupView(items=tuple(item_views))])


def _build_reference_items(citations: list[BibliographicCitationView]) -> tuple[ItemView, ...]:
    items = {item.id: item for item in list_cited_items(citations)}
    return tuple(map(_build_item_view, sorted(items.values(), key=_get_sort_key)))


def _label_heading_citations(head: PageHead, citations: list[BibliographicCitationView]) -> PageHead:
    """Return `head` with labels in place of `citations` in its table of contents."""
    contents = [replace(heading, text=replace_citation_sources(heading.text, citations)) for heading in head.contents]
    return replace(head, contents=tuple(contents))


def _build_item_view(item: BibliographyItem) -> ItemView:
    return ItemView("bibliography", item.label, text=item.text, id=item.id)


def _get_sort_key(item: BibliographyItem) -> tuple[str, str, str]:
    return get_title_sort_key(item.author_label), item.year, item.id
