"""The temporary directory in which a site's files are staged until all are rendered."""

import os
import shutil
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

from msgspec import Struct
from xxhash import xxh3_128_hexdigest

from encyclopedia.diagnostics import Refusal

_DIRECTORY_NAME = ".encyclopedia-staging"
_BUFFER_BYTES = 1 << 16


class StagingDirectory(Struct, frozen=True):
    """A hidden directory inside the output directory.

    If `is_new_site`, the output directory does not exist yet. `directory` is then beside it, and is renamed to it.
    """

    directory: str
    is_new_site: bool

    def get_staged_path(self, path: str) -> str:
        """Return where the site file `path` is staged."""
        return f"{self.directory}/{path if self.is_new_site else xxh3_128_hexdigest(path.encode())}"

    def stage_file(self, path: str, chunks: Iterable[bytes]) -> None:
        """Write `chunks` as the staged content of `path`. Worker processes call this too."""
        staged_path = self.get_staged_path(path)
        try:
            if self.is_new_site and "/" in path and not os.path.isdir(parent := os.path.dirname(staged_path)):
                os.makedirs(parent, exist_ok=True)
            with open(staged_path, "wb", buffering=_BUFFER_BYTES) as file:
                file.writelines(chunks)
        except FileExistsError, IsADirectoryError, NotADirectoryError:
            raise create_path_conflict_error(path) from None


def create_path_conflict_error(path: str) -> Refusal:
    """Return the error for a site that needs one path as both a file and a directory."""
    return Refusal(f"{path} needs one name to be both a file and a directory of the site", "rename one of them")


@contextmanager
def create_staging_directory(output_directory: Path) -> Iterator[StagingDirectory]:
    """Yield a staging directory for `output_directory`, and remove it on exit, also after an error."""
    nested_root = output_directory / _DIRECTORY_NAME
    sibling_root = (
        output_directory.parent / f"{_DIRECTORY_NAME}-{xxh3_128_hexdigest(os.fsencode(output_directory.name))[:8]}"
    )
    for leftover in (nested_root, sibling_root):
        if leftover.is_symlink():
            leftover.unlink()
        shutil.rmtree(leftover, ignore_errors=True)
    staging_root = nested_root if output_directory.exists() else sibling_root
    (staging_root / "site").mkdir(parents=True)
    try:
        # A killed build leaves this directory behind until the next build.
        (staging_root / ".gitignore").write_bytes(b"*\n")
        yield StagingDirectory(str(staging_root / "site"), staging_root == sibling_root)
    finally:
        shutil.rmtree(staging_root, ignore_errors=True)
