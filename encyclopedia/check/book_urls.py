"""Collect the URLs that the check of one page derived from the book and repository settings."""

from collections.abc import Iterable, Iterator

from encyclopedia.model.markup import CitationView, ResolvedMarkup, WebLink
from encyclopedia.model.stage_results import CheckedArticle, CheckedPage, CheckedRecord


def list_book_urls(page: CheckedPage, prefixes: tuple[str, ...]) -> list[str]:
    """Return the distinct URLs of `page` that start with one of `prefixes`, except those under "Used in"."""
    if isinstance(page, CheckedArticle):
        urls = list(_list_markup_urls([page.text]))
    else:
        urls = [page.build_online_url(), *_list_record_urls(page.checked_records)]
        urls += _list_markup_urls([page.article] if page.article else [])
    return [url for url in dict.fromkeys(urls) if url.startswith(prefixes)]


def _list_record_urls(checked_records: Iterable[CheckedRecord]) -> Iterator[str]:
    for checked_record in checked_records:
        yield checked_record.record.url
        if checked_record.source:
            yield checked_record.source.url
        yield from _list_markup_urls(checked_record.texts)
        yield from _list_record_urls(checked_record.references)


def _list_markup_urls(texts: Iterable[ResolvedMarkup]) -> Iterator[str]:
    for value in (value for text in texts for value in text.iterate_nested_values()):
        if isinstance(value, CitationView | WebLink):
            yield value.url
