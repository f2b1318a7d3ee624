"""The result of the plan stage: a view for every page of the site."""

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.cache.incremental_stage import StageOutput
from encyclopedia.cache.lazy_mapping import LazyMapping
from encyclopedia.model.list_views import PageListRow
from encyclopedia.model.markup import PageLink
from encyclopedia.model.page_titles import SPECIAL_PAGES, get_special_page_title
from encyclopedia.model.stage_results import CheckResult, ReadResult
from encyclopedia.model.views import NavLink, PageHead, PageView, RedirectView, SiteView, View, has_markdown
from encyclopedia.model.words import activate_catalog, format_word, get_active_catalog
from encyclopedia.views.article import build_backlink_views
from encyclopedia.views.blueprint_progress import build_progress_groups
from encyclopedia.views.book_pages import build_book_views
from encyclopedia.views.components import format_commit_date, split_aliases
from encyclopedia.views.concordance import build_concordance_views
from encyclopedia.views.content_pages import ContentViewBuilder, ViewSummary
from encyclopedia.views.guide import build_guide_view
from encyclopedia.views.lists import build_list_views
from encyclopedia.views.page_graph import PageGraph
from encyclopedia.views.reports import build_report_views


class SitePlan(Struct, frozen=True):
    """The site before it is rendered. `views` and `view_hashes` are by address.

    `reading_order` has the addresses of the listed pages in book order: entries, then articles by directory. `rows` and
    `row_hashes` are parallel to it, and `entry_indexes` is the range of the entries in it. `entry_aliases` has the
    aliases of each listed entry that has any, by id. `concordance_terms` has the concordance's terms by address.
    """

    site: SiteView
    views: LazyMapping[View]
    view_hashes: dict[str, bytes]
    html_only_addresses: set[str]
    reading_order: list[str]
    rows: tuple[PageListRow, ...]
    row_hashes: list[bytes]
    entry_indexes: range
    entry_aliases: dict[str, tuple[str, ...]]
    concordance_terms: dict[str, list[str]]
    date: str


def build_site_plan(
    sources: ReadResult,
    check_result: CheckResult,
    builder: ContentViewBuilder,
    content: StageOutput[View, ViewSummary],
    epoch: int,
) -> SitePlan:
    """Add the generated pages to the `content` pages. `epoch` is SOURCE_DATE_EPOCH, or 0 if that is not set."""
    graph, summaries = builder.graph, content.summaries
    report_data = {page_id: result.summary.report_data for page_id, result in summaries.items()}
    graph_pages = builder.prerequisites.graph_pages
    progress_groups = build_progress_groups(sources, check_result, graph_pages.links_by_chapter)
    list_views = [
        *build_list_views(sources, graph),
        *build_book_views(builder.outline, graph, lambda entry_id: report_data[entry_id].decode_standing()),
        *build_concordance_views(sources.project, check_result, graph, builder.outline),
        *build_report_views(sources, graph, report_data, progress_groups),
        *graph_pages.build_views(graph),
        build_guide_view([result.summary.guide_topics for result in summaries.values()], graph),
    ]
    candidates: list[View] = [
        *builder.directory_views.values(),
        *build_backlink_views(graph),
        *list_views,
        *(RedirectView(PageHead(address, link.title), link) for address, link in check_result.redirects.items()),
        PageView(PageHead("404", format_word("missing.title")), "missing", intro=format_word("missing.intro")),
    ]
    # An article replaces the view of the directory that has its address.
    generated_views = {view.head.address: view for view in candidates if view.head.address not in summaries}
    replaced_count = len(builder.directory_views.keys() & summaries.keys())
    assert len(generated_views) == len(candidates) - replaced_count, "two views have the same address"
    view_hashes = {page_id: result.summary.view_hash for page_id, result in summaries.items()}
    view_hashes |= {address: graph.hash_view(view) for address, view in generated_views.items()}

    site = _build_site_view(sources, check_result, list_views)

    def get_views(addresses: list[str]) -> list[View]:
        # A view is built on demand, possibly after the plan stage has ended.
        with activate_catalog(site.words):
            content.pages.get_values([address for address in addresses if address not in generated_views])
            return [generated_views.get(address) or content.pages[address] for address in addresses]

    ranks, entry_indexes = _compute_reading_order(graph)
    return SitePlan(
        site=site,
        views=LazyMapping(view_hashes, get_views),
        view_hashes=view_hashes,
        html_only_addresses={address for address, view in generated_views.items() if not has_markdown(view)},
        reading_order=[graph.addresses[rank] for rank in ranks],
        rows=graph.get_rows(ranks),
        row_hashes=[graph.row_hashes[rank] for rank in ranks],
        entry_indexes=entry_indexes,
        entry_aliases=_collect_entry_aliases(sources),
        concordance_terms=_collect_concordance_terms(check_result),
        date=format_commit_date(epoch or max((repo.commit_time for repo in sources.provenance.values()), default=0)),
    )


def _build_site_view(sources: ReadResult, check_result: CheckResult, list_views: list[PageView]) -> SiteView:
    nonempty_addresses = {view.head.address for view in list_views if view.groups} | {"special/all"}
    links = tuple(
        PageLink(address, get_special_page_title(address)) for address in SPECIAL_PAGES if address in nonempty_addresses
    )
    site, macros = sources.project.site, sources.project.macros
    return SiteView(
        site.title,
        site.description,
        site.notice,
        site.language,
        site.url,
        links,
        macros,
        get_active_catalog(),
        nav=_complete_nav_links(check_result.nav_links, links),
        hidden_sections=site.list_hidden_sections(),
    )


def _complete_nav_links(nav_links: tuple[NavLink, ...], list_links: tuple[PageLink, ...]) -> tuple[NavLink, ...]:
    """Return `nav_links` with default titles, and without the special pages that are not among `list_links`."""
    list_titles = {link.address: link.title for link in list_links}
    return tuple(
        [
            replace(link, title=link.title or list_titles.get(link.page.address, link.page.title))
            if link.page
            else link
            for link in nav_links
            if not link.page or link.page.address in list_titles or link.page.address not in SPECIAL_PAGES
        ]
    )


def _collect_entry_aliases(sources: ReadResult) -> dict[str, tuple[str, ...]]:
    return {
        source.entry.id: aliases
        for source in sources.project.entry_sources
        if (aliases := source.entry.aliases + (split_aliases(source.article.note)[0] if source.article else ()))
        and not source.entry.retired
    }


def _collect_concordance_terms(check_result: CheckResult) -> dict[str, list[str]]:
    terms_by_address: dict[str, list[str]] = {}
    for row, targets in check_result.concordance:
        for target in targets:
            terms_by_address.setdefault(target.link.address, []).append(row.tsk)
    return terms_by_address


def _compute_reading_order(graph: PageGraph) -> tuple[list[int], range]:
    """Return the ranks of the home page, the entries and the other articles, and the index range of the entries."""
    index_in_directory = {
        rank: index for ranks in graph.article_ranks_by_directory.values() for index, rank in enumerate(ranks)
    }
    article_ranks = sorted(
        graph.article_ranks, key=lambda rank: (graph.addresses[rank].split("/")[:-1], index_in_directory.get(rank, -1))
    )
    home_ranks = [rank for rank in article_ranks[:1] if graph.addresses[rank] == "index"]
    start = len(home_ranks)
    return [*home_ranks, *graph.entry_ranks, *article_ranks[start:]], range(start, start + len(graph.entry_ranks))
