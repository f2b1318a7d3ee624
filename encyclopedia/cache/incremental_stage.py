"""The per-page work of one stage, repeated only for the pages whose inputs have changed."""

import functools
from collections.abc import Callable, Collection, Iterator
from typing import Any

from msgspec import Struct, msgpack

from encyclopedia.cache.dependencies import Dependencies, DependencyTracker
from encyclopedia.cache.function_cache import HASH_BYTES, compute_hash
from encyclopedia.cache.lazy_mapping import LazyMapping
from encyclopedia.cache.table import CachedTable
from encyclopedia.diagnostics import Problem


class StageResult[Summary](Struct, frozen=True, array_like=True, gc=False):
    """The cached result of a stage for one page. `content_hash` changes with any input or query result of the page.

    The locations of `problems` are valid for `location_hash`, which is empty if there are none.
    """

    input_hash: bytes
    dependencies: Dependencies
    content_hash: bytes
    summary: Summary
    problems: tuple[Problem, ...] = ()
    location_hash: bytes = b""


class StageOutput[Page, Summary](Struct, frozen=True):
    """The summary of every page, and its full value, which is computed on demand if the summary was reused."""

    summaries: dict[str, StageResult[Summary]]
    pages: LazyMapping[Page]


class IncrementalStage[Page, Summary](Struct, frozen=True):
    """The functions that define a stage. None of them needs to know which pages are reused.

    `compute_page(page_id, problems)` returns the full value of a page, and appends the problems that it finds.
    `summarize_page(page)` returns the small part that other pages need. Only this summary is cached, and the return
    annotation determines how it is decoded.
    `get_input_key(page_id)` returns a value that changes whenever the page's own inputs do.
    `prefetch_pages(page_ids)` runs before each batch of `compute_page` calls, to do their expensive work in parallel.
    `get_location_key()` returns a value that changes whenever an unchanged page's problem could have another location.
    """

    compute_page: Callable[[str, list[Problem]], Page]
    summarize_page: Callable[[Page], Summary]
    get_input_key: Callable[[str], object]
    prefetch_pages: Callable[[list[str]], None]
    get_location_key: Callable[[], object] = tuple

    def run(
        self,
        name: str,
        page_ids: Collection[str],
        shared_inputs: object,
        tracker: DependencyTracker,
        problems: list[Problem],
    ) -> StageOutput[Page, Summary]:
        """Return the output for `page_ids`, and append the problems of those pages to `problems`.

        A summary is reused while the page's input key, `shared_inputs` and the results of its queries to `tracker` are
        unchanged. If the page has problems, the location key must be unchanged too.
        `name` identifies the stage in the cache and in `PersistentCache.computed_page_counts`.
        """
        cache = tracker.cache

        def compute_pages(batch: list[str]) -> Iterator[tuple[Page, Dependencies, list[Problem]]]:
            cache.computed_page_counts[name].update(batch)
            self.prefetch_pages(batch)
            for page_id in batch:
                page_problems: list[Problem] = []
                yield *tracker.record_dependencies(self.compute_page, page_id, page_problems), page_problems

        computations = LazyMapping(page_ids, compute_pages)
        result_type: Any = StageResult
        summary_type = self.summarize_page.__annotations__["return"]
        table: CachedTable[StageResult[Summary]] = CachedTable(cache, f"{name} stage", result_type[summary_type])
        cached_results = table.read_rows()
        # Every page gets its key now, so that the dictionary is in the order of `page_ids`.
        results: dict[str, Any] = {page_id: cached_results.pop(page_id, None) for page_id in page_ids}
        get_location_hash = functools.cache(lambda: compute_hash(self.get_location_key()))
        stale_pages = self._find_stale_pages(results, compute_hash(shared_inputs), get_location_hash, tracker)

        # The remaining cached results are those of deleted pages.
        changes: dict[str, StageResult[Summary] | None] = dict.fromkeys(cached_results)
        for page_id, computation in zip(stale_pages, computations.get_values(stale_pages), strict=True):
            page, dependencies, page_problems = computation
            input_hash, location_hash = stale_pages[page_id], get_location_hash() if page_problems else b""
            content_hash = compute_hash((input_hash, dependencies.encoded_queries))
            result = results[page_id] = StageResult(
                input_hash, dependencies, content_hash, self.summarize_page(page), tuple(page_problems), location_hash
            )
            changes[page_id] = result if not page_problems or _is_encodable(page_problems) else None
        problems += [problem for result in results.values() for problem in result.problems]
        table.update_rows(changes)
        pages = LazyMapping(page_ids, lambda batch: [page for page, _, _ in computations.get_values(batch)])
        return StageOutput(results, pages)

    def _find_stale_pages(
        self,
        cached_results: dict[str, StageResult[Summary] | None],
        shared_hash: bytes,
        get_location_hash: Callable[[], bytes],
        tracker: DependencyTracker,
    ) -> dict[str, bytes]:
        """Return the input hash of each page that must be computed, and retain the cache entries of the others."""
        get_input_key, is_unchanged = self.get_input_key, tracker.is_unchanged
        stale_pages, reused_keys = {}, []
        for page_id, result in cached_results.items():
            input_hash = compute_hash((shared_hash, get_input_key(page_id)))
            if (
                result is None
                or result.input_hash != input_hash
                or (result.problems and result.location_hash != get_location_hash())
                or not is_unchanged(result.dependencies)
            ):
                stale_pages[page_id] = input_hash
            else:
                reused_keys.append(result.dependencies.used_cache_keys)
        keys = b"".join(reused_keys)
        tracker.cache.store.used_keys += [keys[i : i + HASH_BYTES] for i in range(0, len(keys), HASH_BYTES)]
        return stale_pages


def _is_encodable(problems: list[Problem]) -> bool:
    """Return whether `problems` can be cached. They may name a directory whose path is not valid UTF-8."""
    try:
        msgpack.encode(problems)
    except UnicodeEncodeError:
        return False
    return True
