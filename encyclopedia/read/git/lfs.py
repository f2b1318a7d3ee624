"""Detect Git LFS pointers, which a clone holds in place of content that it has not fetched."""

import re

from encyclopedia.read.file_system import SourceReadError

# The limit in the Git LFS specification.
MAX_POINTER_BYTES = 1024

_LFS_POINTER = re.compile(
    rb"version https?://(?:git-lfs|hawser|git-media)\S+\r?\n(?:ext-\S+ \S+\r?\n)*"
    rb"oid sha256:[0-9a-f]{64}\r?\nsize \d+\s*"
)


def reject_lfs_pointer(data: bytes, name: str) -> None:
    """Raise `SourceReadError` if `data`, the content of the file `name`, is a pointer."""
    if _LFS_POINTER.fullmatch(data):
        hint = "run `git lfs pull`; an LFS file is read only from the working tree, and not at a revision"
        raise SourceReadError("missing-repo", f"{name} is only a Git LFS pointer", hint)
