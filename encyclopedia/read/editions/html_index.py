"""Look up URLs in the local directories that the [html] table maps them to. Nothing is fetched."""

import posixpath
from collections.abc import Sequence
from urllib.parse import unquote

from msgspec import Struct

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.book import SectionHeading
from encyclopedia.model.project import ENTRIES_FILE, Project
from encyclopedia.read.editions.html_page import HtmlPage, assign_heading_anchors, parse_html_page
from encyclopedia.read.file_system import FileSystem, SourceReadError
from encyclopedia.read.git.commit_file_system import CommitFileSystem
from encyclopedia.read.git.repository import RepositoryRegistry

_HTML_SUFFIXES = (".html", ".htm", ".xhtml")
_TEXT_FRAGMENT_PREFIX = ":~:text="


class HtmlDirectory(Struct, frozen=True):
    """The files that are published under `url`. `name` is the setting's value, and `location` is where it is set."""

    url: str
    name: str
    location: SourceLocation
    file_system: FileSystem
    path: str


class HtmlIndex:
    """The built HTML of `project`. Its files are not records, so they are not part of any provenance."""

    def __init__(
        self, project: Project, repos: RepositoryRegistry, cache: FunctionCache, problems: list[Problem]
    ) -> None:
        self._repos, self._cache, self._problems = repos, cache, problems
        self._pages: dict[tuple[str, str], HtmlPage | None] = {}
        # An unreadable directory maps to None, so that its URLs are not looked up in an enclosing directory.
        self._directories_by_url: dict[str, HtmlDirectory | None] = {}
        for key, name in sorted(project.html_directories.items(), key=lambda item: -len(item[0].rstrip("/"))):
            url, location = key.rstrip("/") + "/", SourceLocation(ENTRIES_FILE, ("html", key))
            self._directories_by_url[url] = None
            try:
                self._directories_by_url[url] = self._open_directory(project, url, name, location)
            except SourceReadError as error:
                problems.append(error.problem.replace_location(location))

    def _open_directory(self, project: Project, url: str, name: str, location: SourceLocation) -> HtmlDirectory | None:
        repo_path, _, revision = name.strip().replace("\\", "/").partition("@")
        repo_name, _, path = repo_path.partition("/")
        path = posixpath.normpath(path)
        if (repository := self._repos.get_repository(repo_name)) is None:
            if project.repos[repo_name][0].external:
                raise SourceReadError("bad-value", f'the repository "{repo_name}" is external, so it is not read')
            return None
        file_system = repository.open_revision(revision) if revision else repository.file_system
        if file_system is None:
            message = f'the repository "{repo_name}" has no revision "{revision}", so links to {url} are not checked'
            raise SourceReadError("unread-html", message, "fetch it, or correct the revision")
        path = "" if path == "." else path
        if not (file_system.is_directory(path or ".") and file_system.list_directory(path)):
            message = f"{name} is absent or empty, so links to {url} are not checked"
            raise SourceReadError("unread-html", message, "build the book's HTML, or correct the path")
        return HtmlDirectory(url, name, location, file_system, path)

    def find_directory(self, url: str) -> HtmlDirectory | None:
        """Return the directory with the longest URL that contains `url`, or None if there is no readable one."""
        return next((item for prefix, item in self._directories_by_url.items() if url.startswith(prefix)), None)

    def find_file(self, directory: HtmlDirectory, url: str) -> str:
        """Return the path of the file in `directory` that a static host serves for `url`, or "" if there is none."""
        relative_path = unquote(url.removeprefix(directory.url).partition("#")[0].partition("?")[0])
        path = posixpath.join(directory.path, relative_path)
        for candidate in (path, f"{path}.html", posixpath.join(path, "index.html")):
            parent, _, name = candidate.rpartition("/")
            try:
                directory.file_system.validate_path(candidate)
                if directory.file_system.list_directory(parent).get(name) is False:
                    return candidate
            except SourceReadError:
                break
        return ""

    def find_missing_fragment(self, directory: HtmlDirectory, path: str, url: str) -> str:
        """Return a description of the fragment of `url` if the page at `path` lacks it, and otherwise ""."""
        fragment = url.partition("#")[2]
        if fragment.lower() in ("", "top") or (page := self._read_page(directory, path)) is None:
            return ""
        if fragment.startswith(_TEXT_FRAGMENT_PREFIX):
            title = unquote(fragment.removeprefix(_TEXT_FRAGMENT_PREFIX))
            return "" if page.has_heading(title) else f'heading "{title}"'
        return "" if fragment in page.anchors or unquote(fragment) in page.anchors else f'anchor "{unquote(fragment)}"'

    def assign_anchors(self, url: str, headings: Sequence[SectionHeading]) -> tuple[SectionHeading, ...]:
        """Return `headings`, in which each unknown anchor is taken from the page at `url` if it has that heading."""
        directory = self.find_directory(url)
        path = self.find_file(directory, url) if directory else ""
        if not (directory and path and (page := self._read_page(directory, path))):
            return tuple(headings)
        return self._cache.call(assign_heading_anchors, headings, page.headings)

    def _read_page(self, directory: HtmlDirectory, path: str) -> HtmlPage | None:
        """Return the page at `path`, or None if it is not HTML or cannot be read."""
        key, file_system = (directory.url, path), directory.file_system
        if key not in self._pages and path.lower().endswith(_HTML_SUFFIXES):
            self._pages[key] = None
            try:
                if isinstance(file_system, CommitFileSystem):
                    # A blob is immutable, so a cached page is not read again.
                    cache_key = "html page", file_system.get_blob_id(file_system.resolve_symlinks(path))
                    if (page := self._cache.get_value(cache_key, HtmlPage)) is None:
                        self._cache.set_value(cache_key, page := parse_html_page(file_system.read_bytes(path) or b""))
                    self._pages[key] = page
                else:
                    self._pages[key] = self._cache.call(parse_html_page, file_system.read_bytes(path) or b"")
            except SourceReadError as error:
                self._problems.append(Problem("unread-html", error.problem.message, directory.location))
        return self._pages.get(key)

    def close(self) -> None:
        """Stop the git processes that lookups started after the read stage."""
        self._repos.close()
