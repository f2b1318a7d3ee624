"""Render the pages that are open in a browser as soon as the project is checked, before the site is rebuilt."""

from collections.abc import Iterable

from encyclopedia.cache.dependencies import DependencyTracker
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.words import activate_catalog
from encyclopedia.read.source_date_epoch import read_source_date_epoch
from encyclopedia.render.pages import render_html_page
from encyclopedia.render.site_files import create_render_context
from encyclopedia.views.content_pages import ContentViewBuilder
from encyclopedia.views.site_plan import SitePlan


class PagePreviewRenderer:
    """Renders pages of a later version of `checked_project`, with the navigation that `plan` gave its site."""

    def __init__(self, checked_project: CheckedProject, plan: SitePlan) -> None:
        self._site_inputs = _get_site_inputs(checked_project)
        self._render_context = create_render_context(plan, checked_project.templates)

    def render_pages(self, checked_project: CheckedProject, paths: Iterable[str]) -> dict[str, bytes]:
        """Return the HTML by path of the entries and articles among the output `paths`.

        The result is empty if `checked_project` cannot be built, or if its settings or its theme have changed.
        """
        sources, check_result = checked_project.read_result, checked_project.check_result
        page_ids = {path.removesuffix(".html") for path in paths} & check_result.summaries.keys()
        is_buildable = sources.is_complete and not checked_project.get_errors()
        if not (page_ids and is_buildable) or _get_site_inputs(checked_project) != self._site_inputs:
            return {}
        with activate_catalog(checked_project.words):
            tracker = DependencyTracker(checked_project.cache)
            builder = ContentViewBuilder(sources, check_result, read_source_date_epoch(), tracker)
            views = {page_id: builder.build_view(page_id, []) for page_id in page_ids}
        return {f"{page_id}.html": render_html_page(view, self._render_context) for page_id, view in views.items()}


def _get_site_inputs(checked_project: CheckedProject) -> object:
    project = checked_project.read_result.project
    return project.site, project.macros, checked_project.templates, checked_project.static_files, checked_project.words
