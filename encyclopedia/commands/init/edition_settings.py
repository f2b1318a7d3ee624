"""Match each book to its built HTML, and suggest `online` or `links`, and its line in [html]."""

import posixpath
import re
from urllib.parse import unquote

from encyclopedia.commands.init.book_settings import LocatedBook
from encyclopedia.commands.init.html_discovery import HtmlSite
from encyclopedia.commands.init.link_derivation import (
    derive_lean_rules,
    derive_text_rules,
    find_common_directory,
    get_stem,
    match_pages,
)
from encyclopedia.commands.init.suggestion_context import SuggestionContext
from encyclopedia.diagnostics import SourceLocation
from encyclopedia.model.project import PROJECT_REPO
from encyclopedia.model.settings import BookSettings, Volume
from encyclopedia.read.books.book_index import BookIndex
from encyclopedia.read.books.chapter import get_suffix
from encyclopedia.read.editions.html_page import parse_html_page

_TEXT_SUFFIXES = (".md", ".html")


def suggest_edition_settings(context: SuggestionContext, books: list[LocatedBook], sites: list[HtmlSite]) -> list[str]:
    """Suggest the settings for the online edition of each of `books`. Return the repositories that become private."""
    names, unused_sites = [], list(sites)
    # An absent book is matched by file names alone, so it chooses among the sites that the others leave.
    for settings, location in sorted(books, key=lambda item: context.repos.by_name.get(item[0].repo) is None):
        other_repos = {other.repo for other, _ in books} - {settings.repo}
        candidates = [site for site in unused_sites if site.repo not in other_repos]
        book_index = context.index_book(settings)
        if book_index.book.online_url_template or book_index.book.link_rules or settings.online:
            site = _suggest_html_directory(context, book_index, candidates)
        elif site := _suggest_edition(context, book_index, location, candidates):
            names.append(settings.repo)
        if site:
            unused_sites.remove(site)
    return names


def _suggest_html_directory(
    context: SuggestionContext, book_index: BookIndex, sites: list[HtmlSite]
) -> HtmlSite | None:
    """Suggest the line in [html] for a book whose URLs are known, and return its site."""
    urls = [
        book_index.book.build_section_url(index).partition("#")[0] for index in range(len(book_index.book.chapters))
    ]
    prefix = find_common_directory(filter(None, urls))
    if not re.match(r"https?://[^/]+/", prefix) or prefix.startswith(tuple(context.project.html_directories)):
        return None
    pages = {index: unquote(url.removeprefix(prefix)).removesuffix(".html") for index, url in enumerate(urls) if url}
    for site in sites:
        if site.url in ("", prefix) and _has_chapter_headings(book_index, site, pages):
            context.add_setting("html", prefix, site.setting_value)
            return site
    return None


def _suggest_edition(
    context: SuggestionContext, book_index: BookIndex, location: SourceLocation, sites: list[HtmlSite]
) -> HtmlSite | None:
    """Suggest how to link a book that has no URLs to the one of `sites` that has its pages, and return that site."""
    settings, cited_paths = book_index.settings, list(context.cited_paths[book_index.settings.repo])
    chapter_paths = list(dict.fromkeys(chapter.path for chapter in book_index.book.chapters))
    paths = chapter_paths or [path for path in cited_paths if path.endswith(_TEXT_SUFFIXES)]
    lean_paths, sites = [path for path in cited_paths if path.endswith(".lean")], [site for site in sites if site.url]
    if paths:
        site = _select_site(book_index, paths, sites)
    else:
        site = next((site for site in sites if derive_lean_rules(lean_paths, site)), None)
    if site is None:
        return None
    pages, rules = match_pages(paths, site.list_page_names()), derive_lean_rules(lean_paths, site)
    reason = f"{site.setting_value} has pages with the names of its cited files."
    if chapter_paths:
        reason = f"{site.setting_value} has pages for {len(pages):,} of its {len(paths):,} chapters."
    if not (settings.title or isinstance(settings, Volume) or settings.source) and (title := site.read_title()):
        context.add_setting(location, "title", title, "This is the title of its online edition.")
    if chapter_paths and all(pages.get(path) == get_stem(path) for path in paths):
        context.add_setting(location, "online", f"{site.url}{{stem}}.html", reason)
        reason = "Its Lean files have pages in the online edition."
    else:
        rules = derive_text_rules(_list_sibling_paths(context, settings, paths), site) | rules
    if rules and settings.repo == PROJECT_REPO:
        context.messages.append(f"To link {site.url}, declare the book under [repos], and run init again.")
    elif rules:
        context.update_repo(settings.repo, reason, links=rules)
    if not site.url.startswith(tuple(context.project.html_directories)):
        context.add_setting("html", site.url, site.setting_value)
    return site


def _select_site(book_index: BookIndex, paths: list[str], sites: list[HtmlSite]) -> HtmlSite | None:
    """Return the site with the best matches for `paths`. It must have half of them, and the chapters' headings."""
    matches = [(site, match_pages(paths, site.list_page_names())) for site in sites]
    matches.sort(key=lambda match: (-sum(page == get_stem(path) for path, page in match[1].items()), -len(match[1])))
    chapters = book_index.book.chapters
    for site, pages in matches:
        chapter_pages = {index: pages[chapter.path] for index, chapter in enumerate(chapters) if chapter.path in pages}
        if 2 * len(pages) >= len(paths) and (not chapters or _has_chapter_headings(book_index, site, chapter_pages)):
            return site
    return None


def _has_chapter_headings(book_index: BookIndex, site: HtmlSite, pages: dict[int, str]) -> bool:
    """Return whether a sample of `pages`, which are by chapter index, has most of its chapters' headings."""
    heading_matches = []
    for index, name in list(pages.items())[:: max(len(pages) // 3, 1)]:
        page, chapter = parse_html_page(site.read_page(name).encode()), book_index.parsed_chapters[index]
        titles = [chapter.heading, *(heading.title for heading in chapter.section_headings)]
        heading_matches += [page.has_heading(title) for title in titles if title]
    return 2 * sum(heading_matches) > len(heading_matches)


def _list_sibling_paths(context: SuggestionContext, settings: BookSettings, paths: list[str]) -> list[str]:
    """Return `paths`, and the other known files that have the directory and suffix of one of them."""
    repository = context.repos.by_name.get(settings.repo)
    known_paths = [*(context.list_paths(repository) if repository else ()), *context.cited_paths[settings.repo]]
    keys = {(posixpath.dirname(path), get_suffix(path)) for path in paths}
    return [
        path for path in dict.fromkeys((*paths, *known_paths)) if (posixpath.dirname(path), get_suffix(path)) in keys
    ]
