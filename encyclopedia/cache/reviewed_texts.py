"""Reviewed texts that may never be committed. `status` compares them with the current text.

Unlike the rest of the cache directory, they cannot be recomputed, so they are never evicted.
"""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from msgspec import MsgspecError, msgpack

from encyclopedia.cache import CACHE_DIRECTORY
from encyclopedia.cache.directory import prepare_cache_directory

_FILE = Path(CACHE_DIRECTORY, "reviewed")


def store_reviewed_texts(root: Path, texts: Iterable[str]) -> None:
    """Add `texts` to the reviewed texts of the project in `root`, if its cache directory is writable."""
    with suppress(OSError):
        if prepare_cache_directory(root / CACHE_DIRECTORY):
            # These texts cannot be recomputed, so the file is replaced atomically.
            temporary_file = root / _FILE.with_suffix(".new")
            temporary_file.unlink(missing_ok=True)
            temporary_file.write_bytes(msgpack.encode(sorted({*load_reviewed_texts(root), *texts})))
            temporary_file.replace(root / _FILE)


def load_reviewed_texts(root: Path) -> list[str]:
    """Return the reviewed texts of the project in `root`, or none if their file is missing or corrupt."""
    with suppress(OSError, ValueError, MsgspecError):
        return msgpack.decode((root / _FILE).read_bytes(), type=list[str])
    return []
