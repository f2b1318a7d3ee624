"""Answer the HTTP requests of a preview, on the loopback interface: the site's files, and an event for each build."""

import errno
import json
import mimetypes
import os
import re
from http.server import BaseHTTPRequestHandler
from pathlib import Path
from urllib.parse import quote, unquote

from encyclopedia.commands.serve.server import EVENTS_PATH, LOOPBACK_ADDRESS, SCRIPT_PATH, THEME_PREFIX, PreviewServer
from encyclopedia.diagnostics import Refusal
from encyclopedia.model.address import TERM_SCRIPT_PATH

DEFAULT_PORT = 8000

_MAX_PORT_ATTEMPTS = 20
_ALLOWED_HOSTS = (LOOPBACK_ADDRESS, "localhost")
_KEEPALIVE_SECONDS = 15
_VERSIONED_THEME_PREFIX = re.compile(r"special/static~\w+/")
_IMMUTABLE_HEADERS = {"Cache-Control": "max-age=31536000, immutable"}
# Use Python's built-in table: the system's can be wrong, and on Windows often maps .js to text/plain.
_MIME_TYPES = mimetypes.MimeTypes().types_map[True] | {
    ".js": "text/javascript",
    ".md": "text/plain",
    ".webp": "image/webp",
    ".woff2": "font/woff2",
}


def create_server(directory: Path, port: int | None) -> PreviewServer:
    """Return a server bound to `port` or, if it is None, to the first free port from `DEFAULT_PORT`."""
    for candidate_port in range(DEFAULT_PORT, DEFAULT_PORT + _MAX_PORT_ATTEMPTS) if port is None else [port]:
        try:
            return PreviewServer(directory, candidate_port, _PreviewRequestHandler)
        except OSError as error:
            if error.errno not in (errno.EADDRINUSE, errno.EACCES):
                raise
    raise Refusal(
        f"port {port or DEFAULT_PORT} is taken or not allowed", "choose another with --port, or --port 0 for any"
    )


def _read_preview_script() -> bytes:
    """Return the client's source files as one script, in a block that keeps their declarations out of global scope."""
    sources = (Path(__file__).with_name(name).read_bytes() for name in ("view_state.js", "preview.js"))
    return b'"use strict";\n{\n' + b"\n".join(sources) + b"}\n"


class _PreviewRequestHandler(BaseHTTPRequestHandler):
    server: PreviewServer
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def do_GET(self) -> None:
        path = unquote(self.path.partition("?")[0])
        # Guard against DNS rebinding, which would let another site read the drafts.
        host, _, port = self.headers.get("Host", "").lower().partition(":")
        if host not in _ALLOWED_HOSTS or (port and not port.isdigit()):
            self._send_body(403, ".txt", b"This preview answers only to 127.0.0.1 and localhost.\n")
        elif path == SCRIPT_PATH:
            self._send_body(200, ".js", _read_preview_script(), **_IMMUTABLE_HEADERS)
        elif path == EVENTS_PATH:
            self._stream_events(unquote(self.path.partition("?")[2]).removeprefix("/"))
        else:
            self._send_file(path.removeprefix("/"))

    do_HEAD = do_GET

    def _send_file(self, path: str) -> None:
        server = self.server
        path, is_versioned = _VERSIONED_THEME_PREFIX.subn(THEME_PREFIX, path)
        site_path, data = server.resolve_request_path(path)
        suffix = os.path.splitext(site_path or "404.html")[1].lower()
        if not site_path and f"{path}/index.html" in server.paths:
            self._send_body(302, ".txt", b"", Location=f"/{quote(path)}/")
        elif site_path == TERM_SCRIPT_PATH and self.headers.get("Sec-Fetch-Site") == "same-site":
            # A preview of the book includes this script from another port of the same host. The policy "same-site"
            # cannot allow that, because Chromium applies it only to hosts with a registrable domain.
            headers = {"Cross-Origin-Resource-Policy": "cross-origin", "Vary": "Sec-Fetch-Site"}
            self._send_body(200, suffix, data, **headers)
        else:
            body = server.inject_preview_script(data) if suffix == ".html" else data
            self._send_body(
                200 if site_path else 404, suffix, body, **(_IMMUTABLE_HEADERS if is_versioned and site_path else {})
            )

    def _send_body(self, status: int, suffix: str, body: bytes, **headers: str) -> None:
        content_type = _MIME_TYPES.get(suffix, "application/octet-stream")
        self._send_headers(
            status,
            content_type + "; charset=utf-8" * content_type.startswith("text/"),
            {"Content-Length": str(len(body)), **headers},
        )
        if self.command != "HEAD":
            self.wfile.write(body)

    def _send_headers(self, status: int, content_type: str, headers: dict[str, str]) -> None:
        self.send_response(status)
        default_headers = {
            "Content-Type": content_type,
            "Cache-Control": "no-cache",
            "X-Content-Type-Options": "nosniff",
            # The search index consists of scripts, which any other origin could otherwise load.
            "Cross-Origin-Resource-Policy": "same-origin",
        }
        for name, value in (default_headers | headers).items():
            self.send_header(name, value)
        self.end_headers()

    def _stream_events(self, path: str) -> None:
        """Send the last build report and the version of the page at `path` as a server-sent event after each update."""
        self._send_headers(200, "text/event-stream", {"Connection": "close"})
        server, last_update_count = self.server, -1
        with server.register_subscriber(path):
            while self.command == "GET":
                with server.update_condition:
                    has_update = server.update_count != last_update_count or server.update_condition.wait(
                        _KEEPALIVE_SECONDS
                    )
                    last_update_count = server.update_count
                if has_update:
                    state = {
                        "version": server.compute_page_version(server.resolve_request_path(path)[1]),
                        "searchVersion": server.search_version,
                        "addedPages": server.find_added_pages(path),
                        **server.build_report,
                    }
                    self.wfile.write(f"data: {json.dumps(state)}\n\n".encode())
                else:
                    self.wfile.write(b":\n\n")

    def log_message(self, format: str, *args: object) -> None:
        """Suppress request logging."""
