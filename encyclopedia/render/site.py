"""The render stage: render and stage each file of the site that is out of date in the output directory."""

import os
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import chain
from pathlib import Path

from encyclopedia.cache.function_cache import compute_hash
from encyclopedia.cache.keyed_results import KeyedResults
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.views import View, get_output_paths, has_markdown
from encyclopedia.model.words import activate_catalog
from encyclopedia.render.pages import PageArtifacts, RenderContext, render_pages
from encyclopedia.render.site_files import SiteFile, build_site_files, create_render_context
from encyclopedia.views.site_plan import SitePlan

# Takes a path and a hash of all that the file depends on, and returns whether the file must be staged.
RegisterFile = Callable[[str, bytes], bool]
# Takes a path and the chunks of its content. It must be picklable, since worker processes call it.
StageFile = Callable[[str, Iterable[bytes]], None]

# Rendering a page costs about as much as compiling this much input.
_PAGE_JOB_BYTES = 3000
_COPY_CHUNK_BYTES = 1 << 20


def render_site(project: CheckedProject, plan: SitePlan, register_file: RegisterFile, stage_file: StageFile) -> None:
    """Register every file of `plan`, and stage those that are out of date. A template failure raises an error."""
    context = create_render_context(plan, project.templates)
    context_hash = compute_hash(context)
    page_keys = {address: context_hash + view_hash for address, view_hash in plan.view_hashes.items()}
    stale_addresses = {
        address: None
        for address, key in page_keys.items()
        for path in get_output_paths(address, address not in plan.html_only_addresses)
        if register_file(path, key)
    }
    artifacts = KeyedResults(
        project.cache,
        render_and_stage_pages,
        (context, stage_file),
        page_keys,
        plan.views.get_values,
        job_size=_PAGE_JOB_BYTES,
        progress_label="Writing pages",
    )
    if stale_addresses:
        # Forked workers then inherit Jinja's modules, which this process needs too, for the print page.
        context.get_theme("html")
    artifacts.compute_results(list(stale_addresses))
    site_files = build_site_files(plan, context, artifacts.get_results, page_keys, project.cache)
    with activate_catalog(project.words):
        for file in chain(site_files, _list_copied_files(project)):
            if register_file(file.path, compute_hash((context_hash, file.inputs))):
                stage_file(file.path, file.render_chunks())


def render_and_stage_pages(context: RenderContext, stage_file: StageFile, views: Sequence[View]) -> list[PageArtifacts]:
    """Stage the HTML and Markdown files of `views`, and return each page's contribution to the site-wide files."""
    rendered_pages = render_pages(views, context)
    for view, (contents, _) in zip(views, rendered_pages, strict=True):
        for path, content in zip(get_output_paths(view.head.address, has_markdown(view)), contents, strict=True):
            stage_file(path, [content])
    return [artifacts for _, artifacts in rendered_pages]


def _list_copied_files(project: CheckedProject) -> Iterator[SiteFile]:
    static_files = {f"special/{name}": data for name, data in project.static_files.items()}
    for path, source in {**static_files, **project.attachments}.items():
        if isinstance(source, bytes):
            yield SiteFile(path, source, partial(list, (source,)))
        else:
            stat = source.stat()
            inputs = os.fsencode(source), stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns
            yield SiteFile(path, inputs, partial(_read_chunks, source))


def _read_chunks(path: Path) -> Iterator[bytes]:
    with path.open("rb") as file:
        yield from iter(partial(file.read, _COPY_CHUNK_BYTES), b"")
