"""Atomic replacement of files."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from itertools import batched
from pathlib import Path
lazy from concurrent.futures import ThreadPoolExecutor

from encyclopedia.diagnostics import Refusal
from encyclopedia.limits import get_limits

_THREAD_COUNT = 8


def replace_file(path: Path, data: bytes, staging_directory: str | Path | None = None) -> None:
    """Replace the content of `path` with `data`, keeping its permissions.

    The data is first written beside `path`, or in `staging_directory`, which must be on the same file system.
    """
    temporary_path = Path(staging_directory or path.parent, f".{path.name}.encyclopedia-new")
    temporary_path.unlink(missing_ok=True)
    try:
        with open(temporary_path, "xb") as file:
            file.write(data)
            if staging_directory is None:
                file.flush()
                os.fsync(file.fileno())
        with suppress(FileNotFoundError):
            shutil.copymode(path, temporary_path)
        move_file(temporary_path, path)
    finally:
        temporary_path.unlink(missing_ok=True)


def move_files(moves: Sequence[tuple[str, str]]) -> None:
    """Rename each source in `moves` to its destination, in threads, since freeing a replaced file blocks on I/O."""

    def move_batch(batch: Sequence[tuple[str, str]]) -> None:
        for source, destination in batch:
            move_file(source, destination)

    batch_size = get_limits().file_moves_per_batch
    if len(moves) <= batch_size:
        move_batch(moves)
        return
    with ThreadPoolExecutor(_THREAD_COUNT) as pool:
        # After an exception or Ctrl-C, `map` cancels the batches that have not started.
        list(pool.map(move_batch, batched(moves, batch_size, strict=False)))


def move_file(source: str | Path, destination: str | Path) -> None:
    """Rename `source` to `destination`. On Windows, this fails while another program has `destination` open."""
    try:
        os.replace(source, destination)
    except PermissionError as error:
        # `source` may have inherited a read-only mode, which would prevent its deletion on Windows.
        os.chmod(source, 0o600)
        hint = "close any program that has it open, and see that it is not read-only"
        raise Refusal(f"cannot replace {destination}: {error.strerror}", hint) from None
