"""Render each view to its output files, and to the artifacts from which the site-wide files are built."""

from collections.abc import Sequence
from functools import lru_cache

from msgspec import Struct

from encyclopedia.diagnostics import Problem, TemplateRenderError
from encyclopedia.model.views import EntryView, PageView, RedirectView, SiteView, View, has_markdown
from encyclopedia.model.words import activate_catalog
from encyclopedia.render.catalog import encode_entry_json
from encyclopedia.render.markdown_layout import normalize_blank_lines
from encyclopedia.render.print_page import PrintFragment, extract_print_fragment
from encyclopedia.render.search.record import SearchRecord, build_search_record
lazy from encyclopedia.render.theme import Theme


class RenderContext(Struct, frozen=True):
    """The inputs that all pages share. `is_print_enabled` says whether to extract fragments for the print page."""

    site: SiteView
    templates: tuple[tuple[str, str], ...]
    is_print_enabled: bool = True

    def get_theme(self, output_format: str) -> Theme:
        """Return the cached theme for `output_format`, "html" or "markdown"."""
        return _create_theme(self, output_format)


class PageArtifacts(Struct, frozen=True, array_like=True, gc=False):
    """A listed page's contributions to the print page, entries.json and the search index."""

    print_fragment: PrintFragment | None = None
    entry_json: bytes = b""
    search_record: SearchRecord | None = None


def render_pages(views: Sequence[View], context: RenderContext) -> list[tuple[list[bytes], PageArtifacts]]:
    """Return, for each of `views`, the contents of its files (HTML, then Markdown if it has any) and its artifacts.

    Each step runs for all pages before the next starts, for better CPU cache locality.
    """
    files = [[render_html_page(view, context)] for view in views]
    for view, page_files in zip(views, files, strict=True):
        if has_markdown(view):
            page_files.append(_render_markdown_page(view, context))
    with activate_catalog(context.site.words):
        return [
            (page_files, _build_page_artifacts(view, page_files[0], context))
            for view, page_files in zip(views, files, strict=True)
        ]


def render_html_page(view: View, context: RenderContext) -> bytes:
    """Return the HTML file of `view`."""
    template, root_path = _select_template(view, context)
    return context.get_theme("html").render_html_document(template, root_path, page=view, head=view.head)


def _render_markdown_page(view: View, context: RenderContext) -> bytes:
    template, root_path = _select_template(view, context)
    markdown = context.get_theme("markdown").render_template(template, root_path, page=view, head=view.head)
    return normalize_blank_lines(markdown).encode()


def _select_template(view: View, context: RenderContext) -> tuple[str, str]:
    """Return the name of the template for `view`, and the path from its page to the site root."""
    template = "entry" if isinstance(view, EntryView) else "page" if isinstance(view, PageView) else "redirect"
    address = view.head.address
    # The 404 page is served at any depth, so its links need the site's absolute URL.
    return template, context.site.url if address == "404" else "../" * address.count("/")


def _build_page_artifacts(view: View, html: bytes, context: RenderContext) -> PageArtifacts:
    if not view.head.listed or isinstance(view, RedirectView):
        return PageArtifacts()
    entry_json = encode_entry_json(view) if isinstance(view, EntryView) else b""
    return PageArtifacts(
        extract_print_fragment(html, view.head) if context.is_print_enabled else None,
        entry_json,
        build_search_record(view, context.site),
    )


def find_template_problems(context: RenderContext, template_names: list[str]) -> list[Problem]:
    """Return the syntax errors in the templates `template_names`."""
    problems = []
    for name in template_names:
        try:
            context.get_theme(name.partition("/")[0]).compile_template(name)
        except TemplateRenderError as error:
            problems.append(error.problem)
    return problems


@lru_cache(maxsize=4)
def _create_theme(context: RenderContext, output_format: str) -> Theme:
    return Theme(dict(context.templates), context.site, output_format)
