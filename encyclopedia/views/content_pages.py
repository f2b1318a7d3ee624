"""The per-page part of the plan stage: the views of entries and articles."""

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.cache.dependencies import DependencyTracker
from encyclopedia.cache.function_cache import compute_hash
from encyclopedia.diagnostics import Problem
from encyclopedia.model.stage_results import CheckedArticle, CheckResult, ReadResult
from encyclopedia.model.views import EntryView, PageView, View
from encyclopedia.views.article import build_article_view, build_retired_view
from encyclopedia.views.bibliography import add_entry_reference_list, add_reference_list
from encyclopedia.views.book_outline import BookOutline
from encyclopedia.views.entry import EntryViewBuilder
from encyclopedia.views.guide import encode_guide_topics
from encyclopedia.views.home import build_directory_views
from encyclopedia.views.page_graph import PageGraph
from encyclopedia.views.prerequisites import PrerequisiteViewBuilder
from encyclopedia.views.reports import PageReportData, collect_report_data


class ViewSummary(Struct, frozen=True, array_like=True, gc=False):
    """What the rest of the site needs to know about the view of an entry or article."""

    view_hash: bytes
    report_data: PageReportData
    guide_topics: bytes


class ContentViewBuilder:
    """Builds the views of entries and articles. `epoch` is SOURCE_DATE_EPOCH, or 0 if that is not set."""

    def __init__(self, sources: ReadResult, check_result: CheckResult, epoch: int, tracker: DependencyTracker) -> None:
        self._sources, self._check_result = sources, check_result
        self._entry_builder = EntryViewBuilder(sources, tracker, epoch)
        self.shared_inputs = self._entry_builder.shared_inputs
        self.graph = PageGraph(sources.project, check_result, sources.books)
        self.outline = BookOutline(sources, check_result.link_targets)
        self.prerequisites = PrerequisiteViewBuilder(sources, check_result)
        has_prerequisites = bool(check_result.prerequisite_graph.entry_ids)
        directory_views = build_directory_views(sources.project, self.graph, self.outline, has_prerequisites)
        self.directory_views = {view.head.address: view for view in directory_views}

    def build_view(self, page_id: str, _problems: list[Problem]) -> View:
        """Return the view of a page. An article at the address of a directory also lists the directory's pages."""
        view, page = self._build_view_without_references(page_id), self._check_result.pages[page_id]
        if not (citations := page.links.bibliographic_citations):
            return view
        return (
            add_entry_reference_list(view, citations)
            if isinstance(view, EntryView)
            else add_reference_list(view, citations)
        )

    def _build_view_without_references(self, page_id: str) -> EntryView | PageView:
        sources, page, status = self._sources, self._check_result.pages[page_id], self._check_result.statuses[page_id]
        summary = self._check_result.link_targets[page_id].summary
        navigation = self.graph.build_navigation_context(page_id)
        if isinstance(page, CheckedArticle):
            return build_article_view(page, status, summary, navigation, self.directory_views.get(page_id))
        if page.resolved_entry.entry_source.entry.retired:
            return build_retired_view(page, navigation)
        navigation = replace(navigation, breadcrumbs=navigation.breadcrumbs + self.outline.get_entry_links(page_id))
        usages = sources.term_usages.get(page_id, ())
        prerequisites = self.prerequisites.build_context(page_id)
        return self._entry_builder.build_view(page, status, summary, navigation, usages, prerequisites)

    def summarize_view(self, view: View) -> ViewSummary:
        """Return the hash of `view`, and what the report pages show of its page."""
        page_id = view.head.address
        page = self._check_result.pages[page_id]
        report_data = collect_report_data(page, self._check_result.statuses[page_id])
        return ViewSummary(compute_hash(view), report_data, encode_guide_topics(view, page))

    def prefetch_pages(self, page_ids: list[str]) -> None:
        """Load the checked pages and statuses for `page_ids` in one batch."""
        self._check_result.pages.get_values(page_ids)
        self._check_result.statuses.get_values(page_ids)

    def get_input_key(self, page_id: str) -> object:
        """Return a value that covers what `build_view` reads for the page, apart from tracked lookups."""
        sources = self._sources
        return (
            self._check_result.summaries[page_id].content_hash,
            self._check_result.link_targets[page_id].summary,
            sources.term_usages.get(page_id),
            self._entry_builder.provenance.get_cache_key(page_id),
            self.graph.get_navigation_cache_key(page_id),
            self.outline.get_entry_links(page_id),
            self.directory_views.get(page_id),
            self.prerequisites.get_cache_key(page_id),
        )
