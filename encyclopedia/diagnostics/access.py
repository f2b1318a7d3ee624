"""Distinguish a missing path from one that the operating system denies access to."""

import os
from contextlib import suppress


def require_access(path: str | os.PathLike[str]) -> None:
    """Raise the `OSError` that prevents access to `path`, which `exists`, `is_file` and `is_dir` report as False."""
    with suppress(FileNotFoundError, NotADirectoryError, ValueError):
        os.stat(path)
