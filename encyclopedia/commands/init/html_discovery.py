"""Find the directories of built HTML in a project's repositories, and the URLs at which they are published."""

import posixpath
import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import quote

from msgspec import Struct
lazy from selectolax.lexbor import LexborHTMLParser

from encyclopedia.commands.init.suggestion_context import SuggestionContext
from encyclopedia.model.provenance import infer_repository_url
from encyclopedia.read.file_system import FileSystem, SourceReadError, iterate_path_prefixes, read_text_or_empty
from encyclopedia.read.git.repository import Repository

_PAGES_BRANCH = "gh-pages"
# The output directories of the book formats, which git usually ignores.
_OUTPUT_DIRECTORIES = ("_book", "_build/html", "_site", "book", "html")
_HOST_NAME = re.compile(r"[a-z\d-]+(?:\.[a-z\d-]+)+", re.IGNORECASE)
_GITHUB_REPOSITORY = re.compile(r"https://github\.com/([\w-]+)/([\w.-]+)")


class HtmlSite(Struct, frozen=True):
    """The directory `path` of `file_system`, which is `repo` at `revision`. `url` ends in a slash, or is unknown."""

    repo: str
    revision: str
    file_system: FileSystem
    path: str
    url: str = ""

    @property
    def setting_value(self) -> str:
        """The directory as the [html] table names it."""
        return posixpath.join(self.repo, self.path).rstrip("/") + (f"@{self.revision}" if self.revision else "")

    def list_page_names(self, subdirectory: str = "") -> set[str]:
        """Return the names, without the suffix, of the pages that are directly in `subdirectory`."""
        names = self.file_system.list_directory(posixpath.join(self.path, subdirectory).rstrip("/"))
        return {name.removesuffix(".html") for name in names if name.endswith(".html")}

    def read_page(self, name: str) -> str:
        """Return the HTML of the page `name`, or "" if it cannot be read."""
        return read_text_or_empty(self.file_system, posixpath.join(self.path, f"{name}.html"))

    def read_title(self) -> str:
        """Return the title of the index page, or ""."""
        title = LexborHTMLParser(self.read_page("index")).css_first("head > title")
        return " ".join(title.text().split()) if title else ""


def find_html_sites(context: SuggestionContext) -> list[HtmlSite]:
    """Return each directory that has HTML pages, those with a known URL first."""
    sites: list[HtmlSite] = []
    for repository in context.list_repositories():
        with suppress(SourceReadError):
            sites += _list_worktree_sites(context, repository)
            sites += _list_submodule_sites(context, repository)
            sites += _list_branch_sites(repository)
    return sorted((site for site in sites if site.list_page_names()), key=lambda site: not site.url)


def get_remote_url(repository: Repository) -> str:
    """Return the web address of the remote of `repository`, or ""."""
    return infer_repository_url(repository.git.origin_url) if repository.git else ""


def _list_worktree_sites(context: SuggestionContext, repository: Repository) -> Iterator[HtmlSite]:
    file_system = repository.file_system
    directories = [posixpath.dirname(path) for path in context.list_paths(repository) if path.endswith(".html")]
    for directory in dict.fromkeys([*directories, *filter(file_system.is_directory, _OUTPUT_DIRECTORIES)]):
        yield HtmlSite(repository.name, "", file_system, directory, _find_published_url(file_system, directory))


def _list_submodule_sites(context: SuggestionContext, repository: Repository) -> Iterator[HtmlSite]:
    """Yield the branches of other declared repositories that the website in `repository` includes as submodules."""
    if repository.git is None or ".gitmodules" not in repository.file_system.list_directory(""):
        return
    output = repository.git.run_command("config", "--null", "--file", ".gitmodules", "--list")
    values = dict(item.partition("\n")[::2] for item in output.split("\0"))
    for section in (key.removesuffix(".path") for key in values if key.endswith(".path")):
        url = _find_published_url(repository.file_system, values[f"{section}.path"])
        remote_url, branch = infer_repository_url(values.get(f"{section}.url", "")), values.get(f"{section}.branch")
        for other in context.list_repositories() if url and remote_url and branch else ():
            other_url = get_remote_url(other)
            # A clone of a local mirror has no web address, so its name identifies it.
            if other_url == remote_url if other_url else other.name == remote_url.rpartition("/")[2]:
                yield from _open_branch(other, str(branch), url)


def _list_branch_sites(repository: Repository) -> Iterator[HtmlSite]:
    match = _GITHUB_REPOSITORY.fullmatch(get_remote_url(repository))
    host = f"{match[1].lower()}.github.io" if match else ""
    url = f"https://{host}/" + f"{match[2]}/" * (match[2].lower() != host) if match else ""
    return _open_branch(repository, _PAGES_BRANCH, url)


def _open_branch(repository: Repository, branch: str, default_url: str) -> Iterator[HtmlSite]:
    for revision in (f"origin/{branch}", branch):
        if file_system := repository.open_revision(revision):
            url = _find_published_url(file_system, "") or default_url
            yield HtmlSite(repository.name, revision, file_system, "", url)
            return


def _find_published_url(file_system: FileSystem, directory: str) -> str:
    """Return the URL of `directory`, from the CNAME file of GitHub Pages in it or above it, or ""."""
    for ancestor in ("", *iterate_path_prefixes(directory)):
        host = read_text_or_empty(file_system, posixpath.join(ancestor, "CNAME")).strip()
        if _HOST_NAME.fullmatch(host):
            return f"https://{host}/{quote(directory.removeprefix(ancestor).lstrip('/'))}".rstrip("/") + "/"
    return ""
