"""The build pipeline: read, check, plan, render, write. Each step is implemented in the directory named beside it.

Every command runs `load_checked_project`, and those that produce a site then run `build_site`. The read, check and
plan steps each do their per-page work in an `IncrementalStage`, which skips the pages that are unchanged.

An entry is parsed from TOML in read/project/entries.py, resolved to its records in read/records/entry_resolution.py,
checked in check/entries.py, converted to a view in views/entry.py, and rendered by render/pages.py with the template
templates/html/entry.html at the root of the repository.
"""

import gc
import sys
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from importlib import import_module
from pathlib import Path

from msgspec import Struct

from encyclopedia.cache.dependencies import DependencyTracker
from encyclopedia.cache.incremental_stage import IncrementalStage
from encyclopedia.cache.persistent_cache import PersistentCache
from encyclopedia.check.lookups import ProjectLookups
from encyclopedia.check.page_index import PageIndex
from encyclopedia.check.project import PageChecker, build_check_result, summarize_checked_page
from encyclopedia.diagnostics import Diagnostic, Problem, Refusal, TemplateRenderError
from encyclopedia.model.baseline import Diagnostics
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.stage_results import ReadResult
from encyclopedia.model.views import SiteView
from encyclopedia.model.words import activate_catalog
from encyclopedia.read.citations.lock_update import compute_updated_lock
from encyclopedia.read.file_system import DiskFileSystem
from encyclopedia.read.page_resolution import PageResolver, summarize_resolved_page
from encyclopedia.read.project.attachments import read_attachments
from encyclopedia.read.project.review_files import ReviewFileReader
from encyclopedia.read.review_history import ReviewHistory
from encyclopedia.read.source_date_epoch import read_source_date_epoch
from encyclopedia.read.stage import build_read_result, open_sources
from encyclopedia.read.state_files import parse_lock, read_baseline
from encyclopedia.read.theme import read_theme
from encyclopedia.read.words import read_word_catalog
from encyclopedia.render.pages import RenderContext, find_template_problems
from encyclopedia.render.site import render_site
from encyclopedia.render.static_words import embed_static_words
from encyclopedia.views.content_pages import ContentViewBuilder
from encyclopedia.views.site_plan import SitePlan, build_site_plan
from encyclopedia.write.manifest import OutputManifest
from encyclopedia.write.site import OutputDirectory
from encyclopedia.write.state_files import describe_lock_changes, write_lock
lazy from encyclopedia.read.editions.link_check import find_dead_book_links


class Built(Struct, frozen=True):
    """The result of a build. If `ok` is false, nothing was written. `written` and `deleted` are relative to `out`."""

    ok: bool
    diagnostics: Diagnostics
    out: Path
    entries: int
    articles: int
    written: tuple[str, ...] = ()
    deleted: tuple[str, ...] = ()
    lock_changes: tuple[str, ...] = ()


def load_checked_project(
    root: Path, sources_directory: Path | None, cache: PersistentCache, revisions: Mapping[str, str] | None = None
) -> CheckedProject:
    """Read and check the project in `root`. `sources_directory` overrides `sources`. Nothing is written."""
    problems: list[Problem] = []
    with _pause_garbage_collection():
        sources = read_sources(root, sources_directory, cache, problems, revisions)  # 1. read/
        return check_sources(sources, cache, problems)  # 2. check/


def build_site(
    project: CheckedProject,
    manifest: OutputManifest,
    *,
    strict: bool = False,
    update_lock: bool = True,
    on_written: Callable[[SitePlan], None] | None = None,
) -> Built:
    """Write the site of `project` to the directory of `manifest`, unless its check or a template fails.

    `on_written` receives the plan of the site once that is written.
    """
    diagnostics, directory, page_counts = project.get_diagnostics(), manifest.output_directory, project.count_pages()
    if not is_check_successful(diagnostics, strict=strict):
        return Built(False, diagnostics, directory, *page_counts)
    if not project.read_result.is_complete:
        raise Refusal("a TOML file cannot be parsed, so pages would be missing", "correct it, whatever [checks] says")
    try:
        with _pause_garbage_collection():
            plan = plan_site(project)  # 3. views/
            output = OutputDirectory(manifest, project.list_input_directories())
            with output.open_staging_directory() as staging:
                render_site(project, plan, output.register_file, staging.stage_file)  # 4. render/
                written_paths, deleted_paths = output.write_site(staging)  # 5. write/
    except TemplateRenderError as error:
        return Built(False, project.convert_problems([error.problem]), directory, *page_counts)
    if on_written:
        on_written(plan)
    lock_changes = _update_lock(project) if update_lock else ()
    return Built(True, diagnostics, directory, *page_counts, written_paths, deleted_paths, lock_changes)


def read_sources(
    root: Path,
    sources_directory: Path | None,
    cache: PersistentCache,
    problems: list[Problem],
    revisions: Mapping[str, str] | None = None,
) -> ReadResult:
    """Read the project and its repositories, resolve the records of each page, and track the citations.

    `revisions` maps a repository name, or `PROJECT_REPO` for the project, to a revision to read instead of its files.
    """
    # `open_sources` parses the TOML files and the notes.
    with open_sources(root, sources_directory, cache, problems, revisions or {}) as sources:
        tracker = DependencyTracker(cache)
        resolver = PageResolver(sources.project, sources.source_index, cache, tracker)
        stage = IncrementalStage(
            resolver.resolve_page,
            summarize_resolved_page,
            resolver.get_input_key,
            resolver.prefetch_pages,
            sources.get_location_hash,
        )
        pages = stage.run("read", sources.project.pages, resolver.shared_inputs, tracker, problems)
        return build_read_result(sources, pages, cache)


def check_sources(sources: ReadResult, cache: PersistentCache, problems: list[Problem]) -> CheckedProject:
    """Check the references, citations, examples and review of each page, then the attachments and the templates."""
    root, tracker = sources.root, DependencyTracker(cache)
    page_index = PageIndex(sources, cache, problems)
    files = ReviewFileReader(root, sources.project_revision)
    history = ReviewHistory(sources, cache)
    checker = PageChecker(sources, ProjectLookups(sources, page_index, files, tracker, history), cache)
    stage = IncrementalStage(
        checker.check_page,
        summarize_checked_page,
        checker.get_input_key,
        checker.prefetch_pages,
        sources.get_location_hash,
    )
    pages = stage.run("check", sources.project.pages, checker.lookups.shared_inputs, tracker, problems)
    check_result = build_check_result(sources, page_index, checker, pages, problems)

    if sources.html_index:
        problems += find_dead_book_links(sources, check_result)
    attachments = read_attachments(check_result, sources, cache, problems)
    templates, static_files, overridden_names = read_theme(root, problems)
    words = read_word_catalog(root, sources.project.site.language, problems)
    static_files = embed_static_words(static_files, words, problems)
    if overridden_names:
        empty_site = SiteView("", "", "", "", "", (), ())
        problems += find_template_problems(RenderContext(empty_site, tuple(templates.items())), overridden_names)
    baseline = read_baseline(DiskFileSystem(root), cache, problems)
    return CheckedProject(sources, check_result, attachments, templates, static_files, words, problems, cache, baseline)


def plan_site(project: CheckedProject) -> SitePlan:
    """Return the view of every page of `project`, which must have no errors."""
    assert not project.get_errors(), "errors change page statuses, so views built from them must not be cached"
    sources, check_result, tracker = project.read_result, project.check_result, DependencyTracker(project.cache)
    epoch = read_source_date_epoch()
    with activate_catalog(project.words):
        builder = ContentViewBuilder(sources, check_result, epoch, tracker)
        stage = IncrementalStage(
            builder.build_view, builder.summarize_view, builder.get_input_key, builder.prefetch_pages
        )
        pages = stage.run("plan", check_result.summaries, (builder.shared_inputs, project.words), tracker, [])
        return build_site_plan(sources, check_result, builder, pages, epoch)


def is_check_successful(diagnostics: tuple[Diagnostic, ...], *, strict: bool = False) -> bool:
    """Return whether `diagnostics` has no error and, with `strict`, no warning."""
    failing_severities = ("error", "warning") if strict else ("error",)
    return not any(diagnostic.severity in failing_severities for diagnostic in diagnostics)


def _update_lock(project: CheckedProject) -> tuple[str, ...]:
    """Pin the new citations of `project` in its lock file, and return descriptions of the changes."""
    old_lock = project.read_result.lock
    if old_lock is None:
        return ()
    new_lock = compute_updated_lock(project.read_result, project.cache)
    text = write_lock(project.root, old_lock, new_lock, project.cache)
    if not text:
        return ()
    # The next build then need not parse the file.
    project.cache.store_result(parse_lock, (text,), (new_lock, None))
    return describe_lock_changes(old_lock, new_lock)


@contextmanager
def _pause_garbage_collection() -> Iterator[None]:
    """Disable the cyclic collector, since a build allocates many small objects and creates few cycles."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            # This moves all new objects to the oldest generation. Otherwise `enable` would trigger their collection.
            gc.freeze()
            gc.unfreeze()
            gc.enable()


if __name__ == "__main__":
    sys.exit(import_module("encyclopedia.cli").main(["build", *sys.argv[1:]]))
