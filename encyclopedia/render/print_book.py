"""Render the printed book, its bookmarks and its running heads."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

from encyclopedia.model.markup import PageLink
from encyclopedia.model.print_views import Bookmark, Pagination, PrintBook
from encyclopedia.model.views import PageHead, View
from encyclopedia.model.words import format_word
from encyclopedia.render import print_page
from encyclopedia.render.pages import RenderContext
from encyclopedia.render.print_page import PrintFragment, format_print_id
from encyclopedia.render.static_words import escape_css_string
from encyclopedia.views.site_plan import SitePlan

_MAX_RUNNING_HEAD_LENGTH = 76


def render_print_page(
    plan: SitePlan, context: RenderContext, book: PrintBook, fragments: Mapping[str, PrintFragment]
) -> Iterator[bytes]:
    """Render `book` with `fragments`, by address."""
    division_fragments = [[fragments[link.address] for link in division.pages] for division in book.divisions]
    return print_page.assemble_print_page(render_print_frame(plan, context, book), division_fragments)


def render_print_frame(plan: SitePlan, context: RenderContext, book: PrintBook | None) -> bytes:
    """Render `book` with placeholders for its pages. If `book` is None, render a notice that the site is too long."""
    divisions = book.divisions if book else ()
    return context.get_theme("html").render_html_document(
        "all",
        "../",
        head=PageHead("special/all", plan.site.title, plan.site.description),
        book=book or PrintBook(),
        contents=[(link, print_page.format_print_href(link.address)) for part in divisions for link in part.pages],
        whole=book is not None,
        date=plan.date,
        provenance=plan.views["special/provenance"],
    )


def build_bookmarks(book: PrintBook, views: Mapping[str, View]) -> list[Bookmark]:
    """Return the outline of `book`: each division, its pages, and their headings."""

    def build_page_bookmark(head: PageHead, title: str = "") -> Bookmark:
        headings: list[tuple[Bookmark, list[Bookmark]]] = []
        parent_level = 0
        for heading in head.contents:
            bookmark = Bookmark(heading.text, format_print_id(head.address, heading.id))
            if headings and heading.level > parent_level:
                headings[-1][1].append(bookmark)
            else:
                headings.append((bookmark, []))
                parent_level = heading.level
        children = tuple(Bookmark(parent.title, parent.target_id, tuple(minor)) for parent, minor in headings)
        return Bookmark(title or head.title, format_print_id(head.address), children)

    bookmarks = [Bookmark(format_word("print.contents"), "site:contents")]
    bookmarks += [build_page_bookmark(view.head) for view in book.prefaces]
    for division in book.divisions:
        page_bookmarks = tuple(build_page_bookmark(views[link.address].head, link.title) for link in division.pages)
        bookmarks.append(Bookmark(division.title, division.id, page_bookmarks))
    return bookmarks + [build_page_bookmark(view.head) for view in (*book.indexes, *book.appendices)]


def render_bookmark_links(bookmarks: Iterable[Bookmark]) -> str:
    """Return a hidden link to each of `bookmarks`, since a browser records the position only of a link's target."""
    return "".join(
        f'<a hidden href="{escape(print_page.format_id_href(bookmark.target_id))}"></a>' * bool(bookmark.target_id)
        + render_bookmark_links(bookmark.children)
        for bookmark in bookmarks
    )


def render_guide_words(book: PrintBook, pagination: Pagination) -> str:
    """Return a style element that defines the counter style `guide-words`, for use in a page margin.

    Its nth symbol names the first and last entry or article on page n. Chromium has no `string-set`.
    """
    pages: list[PageHead | PageLink] = [
        *(view.head for view in book.prefaces),
        *(link for division in book.divisions for link in division.pages),
        *(view.head for view in (*book.indexes, *book.appendices)),
    ]
    starts_by_page: dict[int, list[tuple[str, str]]] = defaultdict(list)
    for page in pages:
        page_id = format_print_id(page.address)
        starts_by_page[pagination.page_numbers.get(page_id, 0)].append((page_id, page.title))
    symbols, titles = [], [format_word("print.contents")]
    for page_number in range(1, pagination.page_count + 1):
        starts = starts_by_page[page_number]
        continued_titles = [] if starts and starts[0][0] in pagination.top_ids else titles[-1:]
        titles = continued_titles + [title for _, title in starts]
        symbols.append(f'"{escape_css_string(_format_title_range(titles))}"')
    return f"<style>@counter-style guide-words {{ system: fixed; symbols: {' '.join(symbols)} }}</style>"


def _format_title_range(titles: Sequence[str]) -> str:
    """Return the first and last of `titles`, shortened to fit on one line."""
    outer_titles = [*titles[:1], *titles[1:][-1:]]
    max_length = _MAX_RUNNING_HEAD_LENGTH // len(outer_titles)
    return " – ".join(
        title if len(title) <= max_length else f"{title[: max_length - 1].rstrip()}…" for title in outer_titles
    )
