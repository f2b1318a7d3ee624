"""The per-page part of the read stage: select a page's records, compile their markup and find its citations."""

from functools import partial

from msgspec.structs import replace

from encyclopedia.cache.dependencies import DependencyTracker
from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem
from encyclopedia.model.markup import CompiledMarkup
from encyclopedia.model.project import Article, EntrySource, Project
from encyclopedia.model.records import ResolvedEntry
from encyclopedia.model.sections import SectionId
from encyclopedia.model.stage_results import ReadSummary, ResolvedPage
from encyclopedia.read.bibliography.queries import list_bibliography_queries, list_summary_citations
from encyclopedia.read.book_problems import locate_book_problems
from encyclopedia.read.citations.occurrences import find_citation_occurrences
from encyclopedia.read.example_blocks import read_example_blocks
from encyclopedia.read.markup_compilation import compile_entry, precompile_entries
lazy from encyclopedia.read.records.entry_nodes import create_entry_node
lazy from encyclopedia.read.records.entry_resolution import resolve_entry
lazy from encyclopedia.read.records.external_selectors import create_external_records
lazy from encyclopedia.read.records.lookups import SourceLookups
lazy from encyclopedia.read.records.source_index import SourceIndex


class PageResolver:
    """Resolves the pages of `project`. `source_index` is required if it has entries."""

    def __init__(
        self, project: Project, source_index: SourceIndex | None, cache: FunctionCache, tracker: DependencyTracker
    ) -> None:
        self._project, self._cache = project, cache
        self.shared_inputs = (
            project.macros,
            sorted(project.repos),
            sorted(project.external_repos),
            source_index and source_index.book_metadata,
        )
        if source_index:
            lookups = SourceLookups(source_index, tracker)
            self._select_records = tracker.memoize_function(partial(_select_records, project, lookups, cache))
            self._read_text = lookups.read_text

    def resolve_page(self, page_id: str, problems: list[Problem]) -> ResolvedPage:
        """Return the page with everything that it uses from the repositories."""
        project, source = self._project, self._project.pages[page_id]
        resolved_entry = None
        if isinstance(source, Article):
            article: Article | None = source
        else:
            uncompiled_entry, record_problems = self._select_records(page_id)
            problems += record_problems
            resolved_entry = compile_entry(uncompiled_entry, project.macros, self._cache)
            resolved_entry = locate_book_problems(resolved_entry, self._read_text)
            article = None if source.entry.retired else source.article
        examples = read_example_blocks(_list_compiled_markup(resolved_entry, article), project.macros, self._cache)
        occurrences = find_citation_occurrences(page_id, resolved_entry, article, examples, project.repos, problems)
        return ResolvedPage(resolved_entry, article, examples, occurrences)

    def prefetch_pages(self, page_ids: list[str]) -> None:
        """Compile the markup of the entries among `page_ids` in parallel."""
        entry_ids = [page_id for page_id in page_ids if isinstance(self._project.pages[page_id], EntrySource)]
        entries = [self._select_records(entry_id)[0] for entry_id in entry_ids]
        precompile_entries(entries, self._project.macros, self._cache)

    def get_input_key(self, page_id: str) -> object:
        """Return the page's source, without line numbers, so that an entry that only moves in its file is unchanged."""
        source = self._project.pages[page_id]
        if isinstance(source, Article):
            return _get_article_inputs(source)
        return _get_entry_toml_inputs(source), source.figure, source.article and _get_article_inputs(source.article)


def summarize_resolved_page(page: ResolvedPage) -> ReadSummary:
    """Return what the rest of the project needs to know about `page`."""
    resolved_entry, article = page.resolved_entry, page.article
    citation_keys = tuple(dict.fromkeys([occurrence.citation_key for occurrence in page.citation_occurrences]))
    queries, summary_citations = list_bibliography_queries(page), list_summary_citations(page)
    if resolved_entry is None:
        assert article is not None
        summary_text = article.note.description or article.note.markup.summary
        return ReadSummary(summary_text, citation_keys, True, (), (), queries, summary_citations)
    lead = resolved_entry.get_lead_markup()
    summary_text = lead.compiled.summary if lead else article.note.markup.summary if article else ""
    lean_files = {
        f"{record.origin.repo}/{record.origin.path}": None
        for record in resolved_entry.records
        if record.kind == "theorem" and record.origin
    }
    embedded_names = [
        slot.target
        for markup in _list_compiled_markup(resolved_entry, article)
        for slot in markup.slots
        if slot.kind in ("embed", "image") and slot.target
    ]
    is_available = not resolved_entry.unavailable_sections
    first_stated_keys = (
        occurrence.citation_key
        for occurrence in page.citation_occurrences
        if occurrence.part_name == SectionId.FIRST_STATED.review_name
    )
    book_origins = [
        record.origin
        for record in resolved_entry.records
        if record.origin
        and record.kind in ("equation", "identity", "statement")
        and record.section != SectionId.SEE_ALSO
    ]
    return ReadSummary(
        summary_text,
        citation_keys,
        is_available,
        tuple(lean_files),
        tuple(embedded_names),
        queries,
        summary_citations,
        create_entry_node(resolved_entry),
        next(first_stated_keys, None),
        tuple(book_origins),
        bool(resolved_entry.defined_at and resolved_entry.defined_at.is_marker),
    )


def _get_entry_toml_inputs(source: EntrySource) -> object:
    """Return a value that covers everything that the TOML files say about the entry."""
    return (
        source.content_hash,
        source.location.file,
        source.book_index,
        source.examples and [example.text for example, _ in source.examples],
        source.claims
        and [
            (claim.invariance, claim.location.file, claim.is_from_registry, claim.commit, claim.origin)
            for claim in source.claims
        ],
        source.has_unread_claims,
        source.caption and source.caption[0],
    )


def _get_article_inputs(article: Article) -> object:
    return article.address, article.file, article.title, article.content_hash


def _select_records(
    project: Project, lookups: SourceLookups, cache: FunctionCache, entry_id: str
) -> tuple[ResolvedEntry, list[Problem]]:
    source = project.pages[entry_id]
    assert isinstance(source, EntrySource)
    problems: list[Problem] = []
    resolved_entry = resolve_entry(source, lookups, project.repos, cache, problems)
    if project.external_repos and not source.entry.retired:
        external_records = create_external_records(source, project.external_repos)
        resolved_entry = replace(resolved_entry, records=(*resolved_entry.records, *external_records))
    return resolved_entry, problems


def _list_compiled_markup(resolved_entry: ResolvedEntry | None, article: Article | None) -> list[CompiledMarkup]:
    markup = [source.compiled for source in resolved_entry.list_markup_sources()] if resolved_entry else []
    return [*markup, article.note.markup] if article else markup
