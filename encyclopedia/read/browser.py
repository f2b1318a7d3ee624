"""Find the user's Chromium or Chrome."""

import os
import shutil
from collections.abc import Iterator
from pathlib import Path

from encyclopedia.diagnostics import Refusal
from encyclopedia.read.executables import find_executable

BROWSER_ENVIRONMENT_VARIABLE = "ENCYCLOPEDIA_BROWSER"

_EXECUTABLE_NAMES = (
    "chromium",
    "chromium-browser",
    "google-chrome",
    "google-chrome-stable",
    "chrome",
    "microsoft-edge",
)
_MACOS_APPLICATIONS = ("Google Chrome", "Chromium", "Microsoft Edge")
_WINDOWS_PATHS = (
    "Google/Chrome/Application/chrome.exe",
    "Chromium/Application/chrome.exe",
    "Microsoft/Edge/Application/msedge.exe",
)
_MANUAL_PRINT_HINT = "or build the site, open special/all.html in a browser, and print it to PDF"


def find_browser(configured_browser: str = "") -> str:
    """Return the executable that `configured_browser` or the environment names, or else the first one installed."""
    configured_browser = os.path.expanduser(configured_browser or os.environ.get(BROWSER_ENVIRONMENT_VARIABLE, ""))
    if not configured_browser:
        candidates: list[str | Path] = [*map(find_executable, _EXECUTABLE_NAMES), *_iterate_install_paths()]
    elif configured_browser.rstrip("/").endswith(".app"):
        candidates = [Path(configured_browser, "Contents", "MacOS", Path(configured_browser).stem).absolute()]
    else:
        candidates = [
            Path(configured_browser).absolute()
            if os.path.dirname(configured_browser)
            else find_executable(configured_browser)
        ]
    for candidate in filter(None, candidates):
        if executable := shutil.which(str(candidate)):
            return executable
    message = (
        f"{configured_browser} is not a program"
        if configured_browser
        else "printing needs Chromium or Chrome, and none was found"
    )
    raise Refusal(message, f"name one with --browser or {BROWSER_ENVIRONMENT_VARIABLE}, {_MANUAL_PRINT_HINT}")


def _iterate_install_paths() -> Iterator[Path]:
    for directory in ("/Applications", os.path.expanduser("~/Applications")):
        yield from (Path(directory, f"{name}.app", "Contents", "MacOS", name) for name in _MACOS_APPLICATIONS)
    program_directories = [
        os.environ[name] for name in ("PROGRAMFILES", "PROGRAMFILES(X86)", "LOCALAPPDATA") if os.environ.get(name)
    ]
    yield from (Path(directory, path) for path in _WINDOWS_PATHS for directory in program_directories)
