"""The files that are built from all pages together: catalogs, the sitemap, the print page and the search index."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from functools import partial

from msgspec import Struct

from encyclopedia.cache.batches import render_batches_lazily, split_into_stable_batches
from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.limits import get_limits
from encyclopedia.model.print_views import PrintBook, PrintDivision
from encyclopedia.model.views import PageView
from encyclopedia.render import catalog
from encyclopedia.render.pages import PageArtifacts, RenderContext
from encyclopedia.render.print_book import render_print_frame
from encyclopedia.render.print_page import PRINT_PAGE_PATH, assemble_print_page
from encyclopedia.render.search.index_files import build_search_index_files
from encyclopedia.render.search.record import SearchRecord
from encyclopedia.views.site_plan import SitePlan
lazy from encyclopedia.render.book_links.files import build_book_link_files

# Returns the artifacts of the pages at some addresses. Loading them is slow, so it is deferred until a file needs them.
PageArtifactsLoader = Callable[[Sequence[str]], list[PageArtifacts]]


class SiteFile(Struct, frozen=True):
    """An output file. `inputs` covers all that it depends on, and `render_chunks` is called only if that changes."""

    path: str
    inputs: object
    render_chunks: Callable[[], Iterable[bytes]]


def create_render_context(plan: SitePlan, templates: Mapping[str, str]) -> RenderContext:
    """Return the context in which the pages of `plan` are rendered."""
    return RenderContext(plan.site, tuple(templates.items()), len(plan.reading_order) <= get_limits().max_print_pages)


def build_site_files(
    plan: SitePlan,
    context: RenderContext,
    load_artifacts: PageArtifactsLoader,
    page_keys: Mapping[str, bytes],
    cache: FunctionCache,
) -> Iterator[SiteFile]:
    """Yield the site-wide files. `page_keys` maps an address to a hash of its view and of `context`."""

    def load_search_records(addresses: list[str]) -> list[SearchRecord]:
        return [artifacts.search_record for artifacts in load_artifacts(addresses) if artifacts.search_record]

    ordered_keys = [page_keys[address] for address in plan.reading_order]
    yield from _build_catalog_files(plan, load_artifacts, ordered_keys, cache)
    if plan.entry_indexes:
        yield from (SiteFile(*file) for file in build_book_link_files(plan, cache))
    if plan.site.url:
        addresses = sorted({"index", *plan.reading_order})
        yield SiteFile("sitemap.xml", addresses, lambda: [catalog.render_sitemap(plan.site, addresses).encode()])
    yield _build_print_file(plan, context, load_artifacts, page_keys["special/provenance"], ordered_keys, cache)
    for file in build_search_index_files(
        plan.reading_order, load_search_records, ordered_keys, plan.concordance_terms, cache
    ):
        yield SiteFile(*file)


def _build_print_file(
    plan: SitePlan,
    context: RenderContext,
    load_artifacts: PageArtifactsLoader,
    provenance_key: bytes,
    ordered_keys: list[bytes],
    cache: FunctionCache,
) -> SiteFile:
    """Return the page that has all listed pages, or a notice if the site is too long for that."""
    pages = load_artifacts(plan.reading_order) if context.is_print_enabled else []
    fragments = [page.print_fragment for page in pages if page.print_fragment]
    total_size = sum(fragment.uncompressed_size for fragment in fragments)
    if not context.is_print_enabled or total_size > get_limits().max_print_bytes:
        return SiteFile(
            PRINT_PAGE_PATH, plan.date, lambda: assemble_print_page(render_print_frame(plan, context, None), [])
        )
    division, provenance = PrintDivision("", "", tuple(row.link for row in plan.rows)), plan.views["special/provenance"]
    assert isinstance(provenance, PageView)
    render_frame = partial(render_print_frame, plan, context, PrintBook((division,), appendices=(provenance,)))
    # The frame lists every page, and most edits change no title. `provenance_key` also covers `context`.
    load_frame = cache.create_loader(("print frame", plan.date, provenance_key, division), bytes, render_frame)
    inputs = plan.date, provenance_key, ordered_keys
    return SiteFile(PRINT_PAGE_PATH, inputs, lambda: assemble_print_page(load_frame(), [fragments]))


def _build_catalog_files(
    plan: SitePlan, load_artifacts: PageArtifactsLoader, ordered_keys: list[bytes], cache: FunctionCache
) -> Iterator[SiteFile]:
    """Yield entries.json and llms.txt, which have one line for each page."""

    def render_json_lines(batch: slice) -> bytes:
        return catalog.join_json_lines(page.entry_json for page in load_artifacts(plan.reading_order[batch]))

    def render_llms_lines(batch: slice) -> bytes:
        return catalog.render_llms_lines(plan.site, plan.rows[batch])

    all_batches = split_into_stable_batches(plan.reading_order, plan.entry_indexes.start, plan.entry_indexes.stop)
    entry_batches = [batch for batch in all_batches if batch.start in plan.entry_indexes]
    article_batches = [batch for batch in all_batches if batch.start not in plan.entry_indexes]

    json_lines = render_batches_lazily(cache, "entries.json", ordered_keys, entry_batches, render_json_lines)
    inputs = [ordered_keys[batch] for batch in entry_batches]
    yield SiteFile("entries.json", inputs, partial(catalog.render_entries_json, json_lines))
    llms_sections = [
        render_batches_lazily(cache, ("llms.txt", plan.site), plan.row_hashes, batches, render_llms_lines)
        for batches in (entry_batches, article_batches)
    ]
    yield SiteFile("llms.txt", plan.row_hashes, partial(catalog.render_llms_txt, plan.site, *llms_sections))
