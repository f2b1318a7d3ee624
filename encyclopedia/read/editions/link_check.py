"""Report the links into the books' built HTML whose page or anchor does not exist."""

from collections import defaultdict
from collections.abc import Iterator
from contextlib import closing
from functools import cache

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.model.book import SectionHeading
from encyclopedia.model.project import Article
from encyclopedia.model.stage_results import CheckResult, ReadResult
from encyclopedia.read.editions.html_index import HtmlDirectory

_HINT = "correct `links`, `online` or `online_page`, or rebuild the book's HTML"


def find_dead_book_links(sources: ReadResult, check_result: CheckResult) -> list[Problem]:
    """Return one problem for each missing page or anchor, located at the first page that links to it.

    A directory that has none of several linked pages gives one problem, at its line in [html].
    """
    index = sources.html_index
    assert index is not None
    page_ids_by_url: dict[str, dict[str, None]] = defaultdict(dict)
    for url, page_id in _list_links(sources, check_result):
        page_ids_by_url[url][page_id] = None
    # By directory URL, then by message, the ids of the pages that have the link.
    failures: dict[str, dict[str, dict[str, None]]] = defaultdict(lambda: defaultdict(dict))
    directory_urls_with_pages = set()

    @cache
    def locate_page_url(page_url: str) -> tuple[HtmlDirectory | None, str]:
        directory = index.find_directory(page_url)
        return directory, index.find_file(directory, page_url) if directory else ""

    with closing(index):
        for url, page_ids in page_ids_by_url.items():
            directory, path = locate_page_url(page_url := url.partition("#")[0])
            if directory is None:
                continue
            if not path:
                failures[directory.url][f"{directory.name} has no page for {page_url}"] |= page_ids
                continue
            directory_urls_with_pages.add(directory.url)
            if description := index.find_missing_fragment(directory, path, url):
                failures[directory.url][f"{page_url} has no {description}"] |= page_ids
    problems = []
    for directory_url, page_ids_by_message in failures.items():
        directory = index.find_directory(directory_url)
        assert directory is not None
        if directory_url not in directory_urls_with_pages and len(page_ids_by_message) > 1:
            others = format_count(len(page_ids_by_message) - 1, "other address", "other addresses")
            message = f"{next(iter(page_ids_by_message))}, or for the {others} that the site links there"
            problems.append(Problem("dead-book-link", message, directory.location, _HINT))
            continue
        for message, linking_ids in page_ids_by_message.items():
            linking_pages = list(filter(None, linking_ids))
            location = _locate_page(sources, linking_pages[0]) if linking_pages else directory.location
            suffix = f" ({len(linking_pages):,} pages link to it)" if len(linking_pages) > 1 else ""
            problems.append(Problem("dead-book-link", message + suffix, location, _HINT))
    return problems


def _list_links(sources: ReadResult, check_result: CheckResult) -> Iterator[tuple[str, str]]:
    """Yield each URL that the build derives from a setting, with the id of the page that has it, or "" for a list."""
    for page_id, result in check_result.summaries.items():
        yield from ((url, page_id) for url in result.summary.book_urls)
    urls_by_usage: dict[object, list[str]] = {}

    @cache
    def build_url(book_index: int, chapter_index: int, section: SectionHeading | None) -> str:
        return sources.books[book_index].build_section_url(chapter_index, section)

    for source in sources.project.entry_sources:
        if source.book_index is not None:
            for usage in sources.term_usages.get(source.entry.id, ()):
                if (key := (source.book_index, id(usage))) not in urls_by_usage:
                    sections = (None, *usage.sections)
                    urls_by_usage[key] = [build_url(source.book_index, usage.chapter_index, item) for item in sections]
                yield from ((url, source.entry.id) for url in urls_by_usage[key])
    for book in sources.books:
        yield from ((book.build_section_url(index), "") for index in range(len(book.chapters)))


def _locate_page(sources: ReadResult, page_id: str) -> SourceLocation:
    page = sources.project.pages[page_id]
    return SourceLocation(page.file) if isinstance(page, Article) else page.location.locate_child("id")
