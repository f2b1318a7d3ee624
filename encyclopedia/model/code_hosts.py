"""The URL formats of code hosts."""

import os
import re
from functools import lru_cache
from typing import Literal
from urllib.parse import quote, urlsplit

from msgspec import Struct

HostKind = Literal["github", "gitlab", "gitea", "forgejo", "bitbucket", "bitbucket-server", "sourcehut"]

_RENDERED_SUFFIX = re.compile(r"\.(?:md|markdown|mdx|rmd|qmd|csv|tsv|rst|org|adoc|svg|ipynb)\Z", re.IGNORECASE)
# Bitbucket Data Center serves the clone URL /scm/KEY/NAME at /projects/KEY/repos/NAME.
_BITBUCKET_CLONE_PATH = re.compile(r"(?:/scm|(?<=\w))/([^/]+)/([^/]+)\Z")


class _UrlFormat(Struct, frozen=True):
    """Format strings for one kind of host. `source_query` selects the source view of a file that the host renders."""

    root_path: str
    file_path: str
    source_query: str
    line_fragment: str
    range_fragment: str
    commit_path: str = "commit"


_GITEA_FORMAT = _UrlFormat("src/commit/{commit}", "src/commit/{commit}/{path}", "?display=source", "L{}", "L{}-L{}")
_URL_FORMATS: dict[HostKind, _UrlFormat] = {
    "github": _UrlFormat("blob/{commit}", "blob/{commit}/{path}", "?plain=1", "L{}", "L{}-L{}"),
    "gitlab": _UrlFormat("-/blob/{commit}", "-/blob/{commit}/{path}", "?plain=1", "L{}", "L{}-{}", "-/commit"),
    "gitea": _GITEA_FORMAT,
    "forgejo": _GITEA_FORMAT,
    "bitbucket": _UrlFormat("src/{commit}", "src/{commit}/{path}", "", "lines-{}", "lines-{}:{}", "commits"),
    "bitbucket-server": _UrlFormat("browse?at={commit}", "browse/{path}?at={commit}", "", "{}", "{}-{}", "commits"),
    "sourcehut": _UrlFormat("tree/{commit}", "tree/{commit}/item/{path}", "?view-source", "L{}", "L{}-{}"),
}
# The first of these substrings that a host name contains determines its kind.
_KINDS_BY_HOST_SUBSTRING: dict[str, HostKind] = {
    "gitlab": "gitlab",
    "codeberg": "forgejo",
    "forgejo": "forgejo",
    "gitea": "gitea",
    "bitbucket.org": "bitbucket",
    "bitbucket": "bitbucket-server",
    "git.sr.ht": "sourcehut",
}


def build_host_url(url: str, kind: HostKind | None, commit: str, path: str, lines: tuple[int, int] | None) -> str:
    """Return the URL of `lines` of `path` at `commit`, in the repository whose web address is `url`.

    `path` is "." for the root directory. If `kind` is None, it is inferred from the host name.
    """
    file_url, url_format = _build_file_url(url, kind, commit, path)
    if lines is None:
        return file_url
    query = url_format.source_query if _RENDERED_SUFFIX.search(path) else ""
    fragment = url_format.line_fragment if lines[0] == lines[1] else url_format.range_fragment
    return f"{file_url}{query}#{fragment.format(*lines)}"


def build_commit_url(url: str, kind: HostKind | None, commit: str) -> str:
    """Return the URL of the page that shows the changes of `commit`."""
    url, url_format = _resolve_host(url, kind)
    return f"{url}/{url_format.commit_path}/{commit}"


def _resolve_host(url: str, kind: HostKind | None) -> tuple[str, _UrlFormat]:
    """Return the address under which the host serves the repository at `url`, and the host's format."""
    host = urlsplit(url).hostname or ""
    kind = kind or next((kind for name, kind in _KINDS_BY_HOST_SUBSTRING.items() if name in host), "github")
    if kind == "bitbucket-server" and "/repos/" not in url:
        url = _BITBUCKET_CLONE_PATH.sub(r"/projects/\1/repos/\2", url)
    return url, _URL_FORMATS[kind]


@lru_cache(maxsize=4096)
def _build_file_url(url: str, kind: HostKind | None, commit: str, path: str) -> tuple[str, _UrlFormat]:
    url, url_format = _resolve_host(url, kind)
    template = url_format.root_path if path == "." else url_format.file_path
    return f"{url}/{template.format(commit=commit, path=quote(os.fsencode(path.removesuffix('/.'))))}", url_format
