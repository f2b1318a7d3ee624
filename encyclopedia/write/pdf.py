"""Printing of one page of a site to PDF with a headless browser."""

import os
import re
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from encyclopedia.diagnostics import Refusal
from encyclopedia.model.project import MANIFEST_FILE
from encyclopedia.write.atomic import replace_file

_BROWSER_FLAGS = (
    "--headless",
    "--disable-gpu",
    "--no-first-run",
    "--no-pdf-header-footer",
    # Media queries on the width must give the same results while the page is measured and while it is printed.
    "--window-size=680,960",
    # Printing needs no network, and the page must not reveal to any server that it is being printed.
    "--disable-quic",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND",
    # Even when headless, the browser would spend time preparing the popups of its address bar.
    "--disable-features=WebUIOmniboxPopup,WebUIOmniboxAimPopup",
    # A new profile would otherwise ask for the system's keychain.
    "--use-mock-keychain",
    "--password-store=basic",
)
_MEDIA_PRELUDE = re.compile(rb"@media\b[^{;]*")
_MEDIA_TYPE = re.compile(rb"\b(?:(print)|screen)\b(?!-)")


@contextmanager
def create_print_directory(output_path: Path) -> Iterator[Path]:
    """Yield a temporary directory beside `output_path`, since a snap-packaged browser cannot access the system's."""
    if output_path.exists():
        with output_path.open("rb") as file:
            if file.read(5) not in (b"%PDF-", b""):
                raise Refusal(f"{output_path} is not a PDF, so it is not replaced", "choose another file with --out")
    output_path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        prefix="encyclopedia-pdf-", dir=output_path.parent, ignore_cleanup_errors=True
    ) as directory:
        # These files make git and `serve` ignore the directory.
        Path(directory, ".gitignore").write_bytes(b"*\n")
        Path(directory, MANIFEST_FILE).touch()
        yield Path(directory).resolve()


def enable_print_styles(static_directory: Path) -> None:
    """Make the style sheets in `static_directory` apply their print rules on screen, where a script can measure."""

    def replace_media_types(prelude: re.Match[bytes]) -> bytes:
        # The media type `speech` matches nothing.
        return _MEDIA_TYPE.sub(lambda match: b"all" if match[1] else b"speech", prelude[0])

    for path in static_directory.rglob("*.css"):
        path.write_bytes(_MEDIA_PRELUDE.sub(replace_media_types, path.read_bytes()))


def print_page_to_pdf(
    browser: str, page: Path, html: str, temporary_directory: Path, timeout: int, *, is_tagged: bool
) -> bytes:
    """Write `html` to the file `page`, and return the PDF that `browser` prints within `timeout` seconds."""
    page.write_bytes(html.encode())
    pdf_path = temporary_directory / "printed.pdf"
    pdf_path.unlink(missing_ok=True)
    # Chromium does not start as root with its sandbox.
    is_root = hasattr(os, "geteuid") and os.geteuid() == 0
    path_arguments = (f"--user-data-dir={temporary_directory / 'profile'}", f"--print-to-pdf={pdf_path}", page.as_uri())
    optional_flags = [*["--no-sandbox"] * is_root, *["--disable-pdf-tagging"] * (not is_tagged)]
    command = [browser, *_BROWSER_FLAGS, *optional_flags, *path_arguments]
    # The log is a file, because the browser's child processes would keep a pipe open.
    with open(temporary_directory / "log", "wb") as log:
        try:
            exit_status = subprocess.run(
                command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, timeout=timeout
            ).returncode
        except subprocess.TimeoutExpired:
            raise Refusal(f"the browser did not finish in {timeout:,} s", "allow more with --timeout") from None
    data = pdf_path.read_bytes() if pdf_path.is_file() else b""
    if not (data.startswith(b"%PDF-") and b"%%EOF" in data[-32:]):
        log_tail = (temporary_directory / "log").read_text(encoding="utf-8", errors="replace").strip().splitlines()[-3:]
        message = "\n    ".join([f"{browser} printed no PDF (exit status {exit_status})", *log_tail])
        raise Refusal(message, "name a recent Chromium or Chrome with --browser")
    return data


def write_pdf(output_path: Path, data: bytes) -> None:
    """Write `data` to `output_path`, or to its target if it is a symbolic link."""
    replace_file(Path(os.path.realpath(output_path)), data)
