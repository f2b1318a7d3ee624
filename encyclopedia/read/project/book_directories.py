"""Keep a new project from adopting those directories of a book that have the names of a project's."""

import re
from itertools import count
from pathlib import Path

from encyclopedia.model.builtin_theme import WORDS_FILE
from encyclopedia.model.project import MANIFEST_FILE
from encyclopedia.read.file_system import DiskFileSystem, read_text_or_empty

_ENTRIES_PATTERNS = ("entries/*.toml", "volumes/*.toml")
_ENTRIES_TABLE = re.compile(r"^\s*\[+\s*(?:entry|volume|examples)\s*\]", re.MULTILINE)
# No setting moves these, unlike the notes and the figures.
_FIXED_PATHS = ("templates/html", "templates/markdown", "templates/static", WORDS_FILE, "examples.toml", "reviews.toml")


def list_conflicting_paths(root: Path) -> list[str]:
    """Return the existing paths that a new project at `root` would read or write as its own, whatever its settings."""
    if not root.is_dir():
        return []
    file_system = DiskFileSystem(root)
    toml_paths = [path for pattern in _ENTRIES_PATTERNS for path in file_system.find_files(pattern)]
    paths = [path for path in toml_paths if not _ENTRIES_TABLE.search(read_text_or_empty(file_system, path))]
    if len(paths) == len(toml_paths):
        # Beside entries files, these paths belong to the same project.
        paths += [path for path in _FIXED_PATHS if (root / path).exists()]
    return paths + ["site"] * has_foreign_site_directory(root)


def has_foreign_site_directory(root: Path) -> bool:
    """Return whether `root` has a `site` that a build did not write, and so cannot write to."""
    site = root / "site"
    return site.is_file() or (any(site.glob("[!.]*")) and not (site / MANIFEST_FILE).exists())


def choose_unused_name(root: Path, name: str) -> str:
    """Return `name`, with a numeric suffix if `root` already has a file or directory of that name."""
    candidates = (f"{name}-{number}" if number > 1 else name for number in count(1))
    return next(candidate for candidate in candidates if not (root / candidate).exists(follow_symlinks=False))
