"""The check stage: the citations, references and computations of each page, and then its status."""

from msgspec import msgpack
from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache, compute_hash
from encyclopedia.cache.incremental_stage import StageOutput, StageResult
from encyclopedia.cache.lazy_mapping import LazyMapping
from encyclopedia.check.citations import find_citation_problems
from encyclopedia.check.configured_redirects import resolve_redirects
from encyclopedia.check.entries import check_entry, resolve_related_pages
from encyclopedia.check.lookups import ProjectLookups
from encyclopedia.check.navigation import resolve_nav_links
from encyclopedia.check.page_index import PageIndex
from encyclopedia.check.page_problems import create_error_status_updater
from encyclopedia.check.prerequisites import build_prerequisite_graph
from encyclopedia.check.references import ReferenceResolver
from encyclopedia.check.resolution_context import ResolutionContext
from encyclopedia.check.reviews.facts import FactReader
from encyclopedia.check.status import compute_page_status, find_orphan_reviews
from encyclopedia.diagnostics import Problem
from encyclopedia.markdown.citation_labels import replace_citation_sources
from encyclopedia.model.project import Attachment, Project
from encyclopedia.model.review import Status
from encyclopedia.model.stage_results import (
    CheckedArticle,
    CheckedEntry,
    CheckedPage,
    CheckResult,
    CheckSummary,
    ReadResult,
)
lazy from encyclopedia.check.book_urls import list_book_urls

_decode_status = msgpack.Decoder(Status).decode

PageWithStatus = tuple[CheckedPage, Status]


class PageChecker:
    """Checks the pages of `sources`."""

    def __init__(self, sources: ReadResult, lookups: ProjectLookups, cache: FunctionCache) -> None:
        self.lookups = lookups
        self.fact_reader = FactReader(lookups)
        self._resolved_pages = sources.resolved_pages
        self._resolver = ReferenceResolver(lookups, cache)

    def check_page(self, page_id: str, problems: list[Problem]) -> PageWithStatus:
        """Return the page with every reference resolved, and its status."""
        source_page = self._resolved_pages[page_id]
        context = ResolutionContext.create_for_page(page_id, source_page)
        for occurrence in source_page.citation_occurrences:
            resolution = self.lookups.citation_resolutions[occurrence.citation_key]
            context.problems.extend(find_citation_problems(occurrence, resolution))
        page: CheckedPage
        if source_page.resolved_entry:
            page = check_entry(source_page.resolved_entry, self._resolver, context)
        else:
            article = source_page.article
            assert article is not None
            page = CheckedArticle(article, self._resolver.resolve_article(article, context), context.links)
        if html_urls := self.lookups.shared_inputs.html_urls:
            page.links.book_urls.extend(list_book_urls(page, html_urls))
        review = self.lookups.reviews.get(page_id)
        status = compute_page_status(page, source_page.citation_occurrences, review, self.fact_reader, context.problems)
        problems += context.problems
        return page, status

    def prefetch_pages(self, page_ids: list[str]) -> None:
        """Evaluate the examples and equations of the entries among `page_ids` in parallel."""
        entries = [page.resolved_entry for page in self._resolved_pages.get_values(page_ids) if page.resolved_entry]
        self._resolver.computed_checks.precompute_results(entries)

    def get_input_key(self, page_id: str) -> object:
        """Return a value that covers the page's content, its citations and its review."""
        return self.lookups.get_content_key(page_id), self.lookups.reviews.get(page_id)


def summarize_checked_page(page_with_status: PageWithStatus) -> CheckSummary:
    """Return what the rest of the project needs to know about a checked page."""
    page, status = page_with_status
    links, related_targets = page.links, page.related_targets if isinstance(page, CheckedEntry) else ()
    sentences = {target.link.address: "" for target in related_targets} | links.sentences_by_address
    if citations := links.bibliographic_citations:
        sentences = {address: replace_citation_sources(sentence, citations) for address, sentence in sentences.items()}
    unprinted_related = [target.link.address for target in related_targets if not target.is_printed]
    return CheckSummary(
        encoded_status=msgpack.encode(status),
        sentences_by_address=sentences,
        backlink_hash=compute_hash((status.id, status.title, sentences)),
        unprinted_addresses=tuple(sorted(links.unprinted_addresses.union(unprinted_related))),
        attachment_paths=tuple(links.attachment_locations),
        book_urls=tuple(links.book_urls),
    )


def build_check_result(
    sources: ReadResult,
    page_index: PageIndex,
    checker: PageChecker,
    output: StageOutput[PageWithStatus, CheckSummary],
    problems: list[Problem],
) -> CheckResult:
    """Check what belongs to no single page, and combine it with the per-page `output`."""
    project, summaries, fact_reader = sources.project, output.summaries, checker.fact_reader
    pages = LazyMapping(project.pages, lambda page_ids: [page for page, _ in output.pages.get_values(page_ids)])
    concordance = [
        (row, resolve_related_pages(row.entries, location.locate_child("entries"), checker.lookups, problems))
        for row, location in project.concordance
    ]
    attachments = _collect_used_attachments(project, summaries, problems)
    graph = build_prerequisite_graph(sources, problems)
    apply_errors = create_error_status_updater(sources, problems)

    def decode_status(page_id: str) -> Status:
        status = apply_errors(_decode_status(summaries[page_id].summary.encoded_status))
        if page_id not in graph.nodes_by_id:
            return status
        required_ids, dependent_ids = graph.list_neighbor_ids(page_id)
        return replace(status, requires=required_ids, required_by=dependent_ids)

    problems += find_orphan_reviews(sources)
    return CheckResult(
        summaries=summaries,
        pages=pages,
        statuses=LazyMapping(summaries, lambda page_ids: map(decode_status, page_ids)),
        link_targets=page_index.targets,
        redirects=resolve_redirects(sources, page_index, problems),
        attachments=attachments,
        concordance=concordance,
        get_review_facts=lambda page_id: fact_reader.read_facts(pages[page_id]),
        prerequisite_graph=graph,
        nav_links=resolve_nav_links(sources, page_index, problems),
    )


def _collect_used_attachments(
    project: Project, summaries: dict[str, StageResult[CheckSummary]], problems: list[Problem]
) -> dict[Attachment, str]:
    """Map each used attachment to the first page whose markup uses it, or to "" if it is only an entry's figure."""
    attachments_by_path = {attachment.site_path: attachment for attachment in reversed(project.attachments)}
    first_page_ids: dict[Attachment, str] = {}
    for page_id, result in summaries.items():
        for path in result.summary.attachment_paths:
            first_page_ids.setdefault(attachments_by_path[path], page_id)
    for entry_source in project.entry_sources:
        if (figure := entry_source.figure) and not entry_source.entry.retired:
            if figure.disk_path:
                first_page_ids.setdefault(figure, "")
            else:
                message = f"{figure.file} is a link that leaves the project"
                problems.append(Problem("outside-path", message, entry_source.location.locate_child("id")))
    return first_page_ids
