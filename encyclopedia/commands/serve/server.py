"""The state of the preview server: the site's files, their versions, and the pages that are subscribed to events."""

import os
import re
import sys
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from html import escape
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from socketserver import ThreadingTCPServer
from zlib import crc32

from encyclopedia.model.address import ROOT_FILES, TERM_SCRIPT_PATH

LOOPBACK_ADDRESS = "127.0.0.1"
# These cannot collide with site files, whose names never start with a dot.
SCRIPT_PATH, EVENTS_PATH = "/.preview/script.js", "/.preview/events"
_PROVISIONAL_TIMEOUT_SECONDS = 0.3
# Files that no other page embeds, so that changing one does not reload other pages.
_PAGE_OR_INDEX = re.compile(
    "|".join([r".*\.(html|md)|special/search/.*", *map(re.escape, (*ROOT_FILES, TERM_SCRIPT_PATH))])
)
_CONTENT_PAGE = re.compile(r"(?!special/).*\.html")
_MAX_ADDED_PAGES = 10
# The parts of a page that can change without a reload.
_REPLACEABLE_CONTENT = re.compile(
    rb"<main\b.*</main>|<title>[^<]*</title>|<meta (?:name=.description|property=.og:)[^>]*>\n?", re.DOTALL
)
THEME_PREFIX, _SEARCH_PREFIX = "special/static/", "special/search/"
_PLACEHOLDER_PAGE = b'<!doctype html><html lang="en"><meta charset="utf-8"><title>Not built</title><body></body></html>'


class PreviewServer(ThreadingTCPServer):
    """Serves `paths` from `directory`. Hold `build_lock` to change either, so that no request sees a partial site."""

    daemon_threads = True
    request_queue_size = 64
    # On Windows, SO_REUSEADDR would let two programs bind the same port.
    allow_reuse_address = sys.platform != "win32"

    def __init__(self, directory: Path, port: int, handler_class: type[BaseHTTPRequestHandler]) -> None:
        super().__init__((LOOPBACK_ADDRESS, port), handler_class)
        self.directory, self.site_url = directory.resolve(), ""
        self.paths: set[str] = set()
        self.build_lock = threading.Lock()
        self.update_condition = threading.Condition()
        self.build_report: dict[str, object] = {}
        self.update_count = 0
        # For each page that a build removed, the pages that the same build added.
        self._added_pages_by_removed_page: dict[str, list[str]] = {}
        # The site path of each page that is subscribed to events.
        self.subscribed_paths: list[str] = []
        self.theme_version = self.search_version = self._files_version = os.urandom(8).hex()
        self._provisional_pages: dict[str, bytes] = {}
        self._provisional_page_displayed = threading.Event()

    @property
    def url(self) -> str:
        """The URL of the home page."""
        return f"http://{LOOPBACK_ADDRESS}:{self.server_address[1]}/"

    def update_paths(self, written_paths: Sequence[str], deleted_paths: Sequence[str]) -> None:
        """Record the files that a build changed, and renew the versions that depend on them."""
        if removed_pages := [path for path in deleted_paths if path.endswith(".html")]:
            added_pages = sorted(filter(_CONTENT_PAGE.fullmatch, set(written_paths) - self.paths))
            self._added_pages_by_removed_page |= dict.fromkeys(removed_pages, added_pages)
        self.paths.update(written_paths)
        self.paths.difference_update(deleted_paths)
        if not all(_PAGE_OR_INDEX.fullmatch(path) for path in (*written_paths, *deleted_paths)):
            self._files_version = os.urandom(8).hex()
        if any(path.startswith(THEME_PREFIX) for path in (*written_paths, *deleted_paths)):
            self.theme_version = self._files_version
        if any(path.startswith(_SEARCH_PREFIX) for path in (*written_paths, *deleted_paths)):
            self.search_version = os.urandom(8).hex()

    def find_added_pages(self, path: str) -> list[str] | None:
        """Return pages added by the build that removed the page at `path`, or None unless a build removed it."""
        candidates = _list_path_candidates(path)
        with self.build_lock:
            if self.paths.isdisjoint(candidates):
                for candidate in candidates:
                    if (added_pages := self._added_pages_by_removed_page.get(candidate)) is not None:
                        return [page for page in added_pages if page in self.paths][:_MAX_ADDED_PAGES]
        return None

    def serve_provisional_pages(self, html_by_path: Mapping[str, bytes]) -> None:
        """Serve the changed pages of `html_by_path` until the next build ends.

        If one is open in a browser, wait briefly until it is displayed, so that the build does not compete for CPU.
        """
        self._provisional_page_displayed.clear()
        pages = {path: html for path, html in html_by_path.items() if html != self._read_site_file(path)}
        self._provisional_pages, is_subscribed = pages, not pages.keys().isdisjoint(self.subscribed_paths)
        self._notify_subscribers()
        if is_subscribed:
            self._provisional_page_displayed.wait(_PROVISIONAL_TIMEOUT_SECONDS)

    def broadcast_build_report(self, *, failed: bool, summary: str, text: str) -> None:
        """Send a build's outcome to all subscribed pages. Each updates itself if its version changed."""
        self._provisional_pages, self.build_report = {}, {"failed": failed, "summary": summary, "text": text}
        self._notify_subscribers()

    def _notify_subscribers(self) -> None:
        with self.update_condition:
            self.update_count += 1
            self.update_condition.notify_all()

    def resolve_request_path(self, path: str) -> tuple[str, bytes]:
        """Return the site path and content for `path`, or "" and the 404 page. As on GitHub Pages, .html is implied."""
        with self.build_lock:
            site_path = next((candidate for candidate in _list_path_candidates(path) if candidate in self.paths), "")
            if (data := self._read_site_file(site_path)) is not None:
                return site_path, data
            # The 404 page is served at any depth, and its links point to the published site, so rebase them.
            data = (self._read_site_file("404.html") or _PLACEHOLDER_PAGE).replace(
                b"<head>", b'<head><base href="/">', 1
            )
        return "", data.replace(f'="{escape(self.site_url)}'.encode(), b'="/') if self.site_url else data

    def _read_site_file(self, path: str) -> bytes | None:
        file = self.directory / path
        with suppress(OSError):
            if path in self.paths and Path(os.path.realpath(file)) == file:
                return self._provisional_pages.get(path) or file.read_bytes()
        return None

    def compute_page_version(self, html: bytes) -> str:
        """Return a version that changes with `html` or with any file that it may embed.

        The part before the dot excludes the content that can be replaced without a reload.
        """
        return f"{self._files_version}-{crc32(_REPLACEABLE_CONTENT.sub(b'', html))}.{crc32(html)}-{len(html)}"

    @contextmanager
    def register_subscriber(self, address: str) -> Iterator[None]:
        """Track a subscription to the page at `address`. A page resubscribes once its new content is displayed."""
        path = self.resolve_request_path(address)[0]
        self.subscribed_paths.append(path)
        if path in self._provisional_pages:
            self._provisional_page_displayed.set()
        try:
            yield
        finally:
            self.subscribed_paths.remove(path)

    def inject_preview_script(self, html: bytes) -> bytes:
        """Return `html` with the preview script appended and with versioned URLs for the theme's files.

        Versioned URLs can be cached indefinitely, so a reload does not request them again.
        """
        head, head_end_tag, body = html.partition(b"</head>")
        head = (
            head.replace(THEME_PREFIX.encode(), f"special/static~{self.theme_version}/".encode())
            if head_end_tag
            else head
        )
        versions = f'data-version="{self.compute_page_version(html)}" data-search-version="{self.search_version}"'
        script = f'<script src="{SCRIPT_PATH}?{self.theme_version}" {versions} async></script>'
        return head + head_end_tag + body + script.encode()

    def handle_error(self, request: object, client_address: object) -> None:
        """Ignore OSError, which means that the client disconnected during a response, and re-raise anything else."""
        error = sys.exception()
        if error is not None and not isinstance(error, OSError):
            raise error


def _list_path_candidates(path: str) -> tuple[str, ...]:
    return (path + "index.html",) if path.endswith("/") or not path else (path, f"{path}.html")
