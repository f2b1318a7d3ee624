"""Compare a file of the working tree with its committed version."""

import hashlib

from encyclopedia.limits import get_limits
from encyclopedia.read.git.commit_file_system import CommitFileSystem

_MAX_LFS_POINTER_BYTES = 200


def is_committed(head: CommitFileSystem, path: str, data: bytes) -> bool:
    """Return whether `data` is the content of `path` at `head`.

    Git may check a file out with other line endings than it stores, pass it through a smudge filter, or store only
    an LFS pointer to it.
    """
    blob_id = head.get_blob_id(path)
    if blob_id is None or _matches_blob_id(data, blob_id):
        return blob_id is not None
    if path in head.git.filtered_paths and head.git.read_filtered_blob(blob_id, path) == data:
        return True
    if (
        len(data) > get_limits().blob_size_query_threshold
        and (size := head.git.get_object_size(blob_id.hex())) > _MAX_LFS_POINTER_BYTES
    ):
        carriage_return_count = size - len(data) + (data.count(b"\r\n") if b"\r" in data else 0)
        # The stored size must be that of the text with all lines ending in LF, or all in CRLF.
        if carriage_return_count < 0 or (carriage_return_count and carriage_return_count != data.count(b"\n")):
            return False
    lf_data = data.replace(b"\r\n", b"\n")
    if _matches_blob_id(lf_data, blob_id) or _matches_blob_id(lf_data.replace(b"\n", b"\r\n"), blob_id):
        return True
    # A pointer has one canonical form, so the stored blob, which may be large, need not be read.
    digest = hashlib.sha256(data).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize {len(data)}\n"
    return _matches_blob_id(pointer.encode(), blob_id)


def _matches_blob_id(data: bytes, blob_id: bytes) -> bool:
    """Return whether `data` is the content of `blob_id`, without reading the blob."""
    hasher = hashlib.new("sha1" if len(blob_id) == 20 else "sha256", b"blob %d\0" % len(data), usedforsecurity=False)
    hasher.update(data)
    return hasher.digest() == blob_id
