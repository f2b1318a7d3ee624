"""Render a provisional page for a note that was just saved, before the project is rebuilt."""

from functools import cached_property
from pathlib import Path

from msgspec.structs import replace

from encyclopedia.cache.dependencies import DependencyTracker
from encyclopedia.cache.lazy_mapping import LazyMapping
from encyclopedia.check.lookups import ProjectLookups
from encyclopedia.check.page_index import PageIndex
from encyclopedia.check.references import ReferenceResolver
from encyclopedia.check.resolution_context import ResolutionContext
from encyclopedia.generate import plan_site
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.markup import CompiledMarkup
from encyclopedia.model.project import Article
from encyclopedia.model.views import EntryView, PageView, View
from encyclopedia.read.file_system import read_file
from encyclopedia.read.project.notes import compile_note
from encyclopedia.read.project.review_files import ReviewFileReader
from encyclopedia.render.pages import RenderContext, render_html_page
from encyclopedia.render.site_files import create_render_context
from encyclopedia.views.components import build_table_of_contents


class NotePreviewRenderer:
    """Renders a note's new text into its page from the last build. The next build updates everything else."""

    def __init__(self, checked_project: CheckedProject) -> None:
        self._checked_project, self._cache = checked_project, checked_project.cache
        project, root = checked_project.read_result.project, checked_project.root
        articles = [(article, article.address) for article in project.articles]
        articles += [
            (source.article, source.entry.id)
            for source in project.entry_sources
            if source.article and not source.entry.retired
        ]
        self._articles_by_file: dict[Path, tuple[Article, str]] = {
            root / article.file: (article, page_id) for article, page_id in articles
        }

    @cached_property
    def _render_state(self) -> tuple[ReferenceResolver, RenderContext, LazyMapping[View]]:
        checked_project, cache = self._checked_project, self._cache
        sources, files = checked_project.read_result, ReviewFileReader(checked_project.root)
        lookups = ProjectLookups(sources, PageIndex(sources, cache, []), files, DependencyTracker(cache))
        plan = plan_site(checked_project)
        return ReferenceResolver(lookups, cache), create_render_context(plan, checked_project.templates), plan.views

    def warm_cache(self) -> bool:
        """Precompute the state that `render_note_page` needs. Return False if the project has no notes."""
        return bool(self._articles_by_file and self._render_state)

    def render_note_page(self, file: Path) -> tuple[str, bytes] | None:
        """Return the output path and HTML for the note `file`, or None if it is not a note or needs a full build."""
        if file not in self._articles_by_file or file.is_symlink() or (data := read_file(str(file), file.name)) is None:
            return None
        article, page_id = self._articles_by_file[file]
        project = self._checked_project.read_result.project
        note = self._cache.call(compile_note, data, project.macros, project.site.opt_in, project.site.line_breaks).note
        if note is None or not _collect_checked_targets(note.markup) <= _collect_checked_targets(article.note.markup):
            return None
        resolver, render_context, views = self._render_state
        view = views[page_id]
        resolved_page = self._checked_project.read_result.resolved_pages[page_id]
        resolution_context = ResolutionContext.create_for_page(page_id, resolved_page)
        resolved_markup = resolver.resolve_article(replace(article, note=note), resolution_context)
        head = replace(view.head, contents=build_table_of_contents(note.markup.anchors))
        assert isinstance(view, EntryView | PageView)
        view = replace(view, head=head, **{"article" if isinstance(view, EntryView) else "text": resolved_markup})
        return f"{page_id}.html", render_html_page(view, render_context)


def _collect_checked_targets(markup: CompiledMarkup) -> set[str]:
    """Return the examples and possible citations in `markup`, which cannot be checked from the note alone."""
    return {slot.target for slot in markup.slots if slot.kind in ("code", "example", "bibliography")}
