"""Print the encyclopedia, or a part of it, to a PDF."""

import re
from collections.abc import Callable
from contextlib import ExitStack
from pathlib import Path

from msgspec import Struct

from encyclopedia import generate
from encyclopedia.commands.publish import build_without_lock_update
from encyclopedia.commands.workspace import Workspace
from encyclopedia.diagnostics import Refusal
from encyclopedia.model.baseline import Diagnostics
from encyclopedia.model.print_views import Pagination, PrintBook
from encyclopedia.model.words import activate_catalog
from encyclopedia.render.pages import RenderContext, render_html_page
from encyclopedia.render.print_book import build_bookmarks, render_bookmark_links, render_guide_words, render_print_page
from encyclopedia.render.print_links import (
    PageNumberSlot,
    PrintDocument,
    estimate_page_numbers,
    fill_page_numbers,
    resolve_print_links,
)
from encyclopedia.render.print_page import PRINT_PAGE_PATH, extract_print_fragment
from encyclopedia.views.print_book import build_print_book
from encyclopedia.views.print_selection import PageFilter, select_pages
from encyclopedia.views.site_plan import SitePlan
from encyclopedia.write.pdf import create_print_directory, enable_print_styles, print_page_to_pdf, write_pdf
from encyclopedia.write.pdf_document import finalize_pdf, read_pagination

_MAX_PRINT_PASSES = 6
_CHARACTERS_PER_PAGE = 3300
# If the estimates reserve too many digits for more than this fraction of the targets, the draft is repeated.
_MAX_PADDED_FRACTION = 0.15
# A draft has the layout of the book, and takes half the time because nothing is painted or tagged.
_DRAFT_STYLE = "<style>* { visibility: hidden !important }</style>"
# Text has `>` escaped, so the lookahead succeeds only inside a tag.
_LAZY_LOADING_ATTRIBUTE = re.compile(r' loading="lazy"(?=[^<>]*>)')
_REMOTE_IMAGE = re.compile(r'<img\b[^<>]*\ssrc="(?:https?:)?//')


class PdfResult(Struct, frozen=True):
    """The diagnostics of the build, the extent of the PDF, and the number of remote images that it omits."""

    diagnostics: Diagnostics
    entry_count: int
    article_count: int
    page_count: int
    remote_image_count: int


def print_book(
    workspace: Workspace,
    page_filter: PageFilter,
    browser: str,
    output_path: Path,
    timeout: int,
    on_print_start: Callable[[], None],
) -> PdfResult:
    """Build the site, and print the pages that match `page_filter`. `on_print_start` runs before the browser."""
    with create_print_directory(output_path) as temporary_directory, ExitStack() as stack:
        with workspace.acquire_lock():
            project = workspace.load_project()
            build_result = build_without_lock_update(workspace, project, temporary_directory / "site")
            plan = generate.plan_site(project)
        stack.enter_context(activate_catalog(plan.site.words))
        book = build_print_book(project, plan, select_pages(project, plan, page_filter))
        bookmarks = build_bookmarks(book, plan.views)
        front_html, body_html = _render_book_html(
            plan, RenderContext(plan.site, tuple(project.templates.items())), book
        )
        document = [*resolve_print_links(front_html, body_html, plan.site.url), render_bookmark_links(bookmarks)]
        enable_print_styles(build_result.out / "special/static")
        on_print_start()

        def print_html(html: str, is_draft: bool) -> bytes:
            page_path = build_result.out / PRINT_PAGE_PATH
            return print_page_to_pdf(browser, page_path, html, temporary_directory, timeout, is_tagged=not is_draft)

        data, page_count = _print_with_page_numbers(print_html, document, book)
        title = f"{plan.site.title} ({'; '.join(book.selection)})" if book.selection else plan.site.title
        write_pdf(output_path, finalize_pdf(data, bookmarks, title, plan.date))
    remote_image_count = len(_REMOTE_IMAGE.findall(body_html))
    return PdfResult(build_result.diagnostics, book.entry_count, book.article_count, page_count, remote_image_count)


def _render_book_html(plan: SitePlan, context: RenderContext, book: PrintBook) -> tuple[str, str]:
    """Return the HTML of `book` before its first page and from there on, with details open and no lazy images."""
    views = [plan.views[link.address] for division in book.divisions for link in division.pages]
    fragments = {
        view.head.address: extract_print_fragment(render_html_page(view, context), view.head) for view in views
    }
    front_html, *chunks = (
        _LAZY_LOADING_ATTRIBUTE.sub("", re.sub(r"<details\b", "<details open", chunk.decode()))
        for chunk in render_print_page(plan, context, book, fragments)
    )
    style, script = (Path(__file__).with_name(f"pdf_layout.{suffix}").read_text("utf-8") for suffix in ("css", "js"))
    head_html = f"<style>{style}</style><script>{script}</script></head>"
    return front_html.replace("</head>", head_html, 1), "".join(chunks)


def _print_with_page_numbers(
    print_html: Callable[[str, bool], bytes], document: PrintDocument, book: PrintBook
) -> tuple[bytes, int]:
    """Return the PDF of `document` and its page count. `print_html` takes the HTML, and whether it is a draft.

    A browser cannot look up the page of a link's target, so the numbers are read from one pass and used in the next.
    A PDF is returned only if the numbers in it are those that were read from it.
    """
    referenced_ids = {
        part.target_id for part in document if isinstance(part, PageNumberSlot) and not part.is_in_contents
    }

    def count_digits(pagination: Pagination) -> dict[str, int]:
        return {target_id: len(str(pagination.page_numbers.get(target_id, ""))) for target_id in referenced_ids}

    pagination = Pagination(estimate_page_numbers(document, _CHARACTERS_PER_PAGE))
    digit_counts = count_digits(pagination)
    is_draft = True
    for pass_index in range(_MAX_PRINT_PASSES):
        style = _DRAFT_STYLE if is_draft else render_guide_words(book, pagination)
        data = print_html(fill_page_numbers(document, pagination.page_numbers, digit_counts) + style, is_draft)
        printed_numbers, pagination = pagination.page_numbers, read_pagination(data)
        if not is_draft and pagination.page_numbers == printed_numbers:
            return data, pagination.page_count
        required_counts = count_digits(pagination)
        excess_counts = [digit_counts[target_id] - count for target_id, count in required_counts.items()]
        is_overestimated = sum(map(bool, excess_counts)) > _MAX_PADDED_FRACTION * len(excess_counts)
        is_draft = min(excess_counts, default=0) < 0 or (is_overestimated and pass_index == 0)
        if is_draft:
            # After the estimates are replaced, a width only grows, so that no number can alternate between two pages.
            digit_counts = {
                target_id: max(count, digit_counts[target_id]) if pass_index else count
                for target_id, count in required_counts.items()
            }
    raise Refusal(
        f"the page numbers did not converge in {_MAX_PRINT_PASSES} passes", "check the print rules of your templates"
    )
