"""Temporary copies of in-memory files, for a program that reads only from disk."""

import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path


@contextmanager
def create_temporary_directory(files: Mapping[str, bytes]) -> Iterator[Path]:
    """Yield a temporary directory that contains `files`, which maps relative paths to contents."""
    with tempfile.TemporaryDirectory() as directory:
        for path, data in files.items():
            Path(directory, path).parent.mkdir(parents=True, exist_ok=True)
            Path(directory, path).write_bytes(data)
        yield Path(directory)
