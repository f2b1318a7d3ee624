"""Derive settings from the site that other software built from the same entries."""

import posixpath
import re
from collections.abc import Collection
from functools import cached_property

from encyclopedia.commands.init.html_discovery import HtmlSite
from encyclopedia.commands.init.suggestion_context import SuggestionContext
from encyclopedia.model.address import fold_name, is_portable_address, is_reserved_address
from encyclopedia.model.page_titles import SPECIAL_PAGES
from encyclopedia.model.project import PROJECT_REPO
from encyclopedia.model.settings import Site
from encyclopedia.read.file_system import DiskFileSystem

_REPOSITORY_LINK = re.compile(r"""href=["'](https://[\w.-]+/[\w./~-]+?)/(?:-/)?(?:blob|tree|src)/""")
_SPECIAL_PAGE_SYNONYMS = {
    "about": "guide",
    "lean": "theorems",
    "claims": "ledger",
    "references": "bibliography",
    "a-z": "letters",
}


class PreviousSite:
    """The copies, in the project or among `sites`, of a site that has a page for at least half of the entries."""

    def __init__(self, context: SuggestionContext, sites: list[HtmlSite]) -> None:
        self._context, file_system = context, DiskFileSystem(context.root)
        self._entry_ids = {source.entry.id for source in context.project.entry_sources}
        directories = sorted(name for name, is_directory in file_system.list_directory("").items() if is_directory)
        local_sites = [HtmlSite(PROJECT_REPO, "", file_system, name) for name in directories if name[0] != "."]
        self.copies = [site for site in (*local_sites, *sites) if self._is_copy(site)]

    def _is_copy(self, site: HtmlSite) -> bool:
        page_count = len(self._entry_ids & site.list_page_names())
        is_foreign = not site.file_system.is_output_directory(site.path)
        return is_foreign and page_count > 0 and 2 * page_count >= len(self._entry_ids)

    @cached_property
    def repository_urls(self) -> set[str]:
        """The repositories on code hosts into which the entries' pages link."""
        pages = (site.read_page(entry_id) for site in self.copies[:1] for entry_id in self._entry_ids)
        return {url for page in pages for url in _REPOSITORY_LINK.findall(page)}

    def find_repository_url(self, name: str) -> str:
        """Return the one linked repository whose address ends in `name`, or ""."""
        urls = [url for url in self.repository_urls if url.endswith(f"/{name}")]
        return urls[0] if len(urls) == 1 else ""

    def suggest_settings(self, concordance_path: str) -> None:
        """Suggest the site's title and URL, and a redirect for each page that a build would not write."""
        if not self.copies:
            return
        context, settings = self._context, self._context.project.site
        if settings.title == Site().title and (title := self.copies[0].read_title()) not in ("", settings.title):
            context.add_setting("site", "title", title, "This is the title of the previous site.")
        if not settings.url and (published := next((site for site in self.copies if site.url), None)):
            context.add_setting("site", "url", published.url, f"The previous site is in {published.setting_value}.")
        used_addresses = self._list_used_addresses()
        for name in sorted(self.copies[0].list_page_names()):
            if fold_name(name) not in used_addresses and is_portable_address(name) and not is_reserved_address(name):
                target = _find_special_page(name, concordance_path)
                reason = (
                    "" if target else f"No page replaces {name}.html. Name a better one, or write it as an article."
                )
                context.add_setting("redirects", name, target or "index", reason)

    def _list_used_addresses(self) -> Collection[str]:
        project = self._context.project
        names = ["index", *project.pages, *project.redirects]
        names += (alias for source in project.entry_sources for alias in source.entry.aliases)
        names += (alias for article in project.list_all_articles() for alias, _ in article.note.aliases)
        return {fold_name(name.strip("/ ").removesuffix(".html")) for name in names}


def _find_special_page(name: str, concordance_path: str) -> str:
    """Return the address of the generated page that `name` stands for, or ""."""
    name = fold_name(name)
    concordance_words = re.split(r"[\W_]+", fold_name(posixpath.basename(concordance_path)))
    name = "concordance" if name in concordance_words else _SPECIAL_PAGE_SYNONYMS.get(name, name)
    return next((address for address in (f"special/{name}", f"special/{name}s") if address in SPECIAL_PAGES), "")
