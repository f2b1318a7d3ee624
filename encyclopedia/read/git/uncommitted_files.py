"""Find the files on disk that differ from HEAD of the git repository that contains each of them."""

import os
from collections import defaultdict
from collections.abc import Iterable
from functools import cache
from pathlib import Path

from encyclopedia.git_program import GitTreeEntries, parse_tree_listing
from encyclopedia.model.address import normalize_nfc
from encyclopedia.read.git.client import GitClient
from encyclopedia.read.git.worktree import find_worktree_root

_SYMLINK_MODE = "120000"


def find_uncommitted_files(files: Iterable[Path], directories: Iterable[Path]) -> tuple[dict[Path, str], list[Path]]:
    """Return the kind of change of each of `files` that differs from HEAD, and the `files` that are outside git.

    The changes include committed files under `directories` that were deleted. Contents are compared, so the result
    includes files that git ignores or assumes to be unchanged.
    """
    find_cached_root = cache(find_worktree_root)

    @cache
    def resolve_path(directory: Path) -> Path:
        return Path(os.path.realpath(directory))

    @cache
    def read_head_entries(root: Path) -> GitTreeEntries:
        entries = parse_tree_listing(_read_git_output(root, "ls-tree", "-r", "-z", "HEAD"))
        # macOS may list a name in decomposed form (NFD) where git stores it composed (NFC).
        return {normalize_nfc(path): entry for path, entry in entries.items()}

    candidates = {resolve_path(file.parent) / file.name for file in files}
    candidates |= {resolve_path(file) for file in candidates if file.is_symlink()}
    for directory in map(resolve_path, directories):
        if root := find_cached_root(directory):
            committed_files = (root / path for path in read_head_entries(root))
            deleted_files = (
                file for file in committed_files if file.is_relative_to(directory) and not os.path.lexists(file)
            )
            candidates.update(
                file for file in deleted_files if not any(part[0] == "." for part in file.relative_to(directory).parts)
            )
    changes: dict[Path, str] = {}
    files_outside_git = []
    blob_ids_by_root: dict[Path, dict[Path, str]] = defaultdict(dict)
    for file in sorted(candidates):
        root, exists = find_cached_root(file.parent), os.path.lexists(file)
        if root is None:
            files_outside_git += [file] * exists
            continue
        mode, blob_id = read_head_entries(root).get(normalize_nfc(file.relative_to(root).as_posix()), ("", ""))
        if exists != bool(blob_id):
            changes[file] = "not in git" if exists else "deleted"
        elif file.is_symlink():
            target = os.readlink(file).replace(os.sep, "/")
            if mode != _SYMLINK_MODE or _read_git_output(root, "cat-file", "blob", blob_id) != target:
                changes[file] = "changed"
        elif exists:
            blob_ids_by_root[root][file] = blob_id
    for root, blob_ids in blob_ids_by_root.items():
        # A file is unchanged if its bytes match either before or after git's filters (line endings, LFS).
        for options in (("--no-filters",), ()):
            stdin = b"".join(_quote_stdin_path(file.relative_to(root).as_posix()) for file in blob_ids)
            disk_blob_ids = _read_git_output(root, "hash-object", *options, "--stdin-paths", stdin=stdin).split()
            unchanged_files = {
                file
                for file, disk_blob_id in zip(blob_ids, disk_blob_ids, strict=False)
                if blob_ids[file] == disk_blob_id
            }
            blob_ids = {file: blob_id for file, blob_id in blob_ids.items() if file not in unchanged_files}
        changes |= dict.fromkeys(blob_ids, "changed")
    return changes, files_outside_git


def _read_git_output(root: Path, *arguments: str, stdin: bytes = b"") -> str:
    return GitClient(root, str(root), "").run_command(*arguments, stdin=stdin)


def _quote_stdin_path(path: str) -> bytes:
    """Return a line for `--stdin-paths`. Git matches attributes against `path`, so it must be relative to the root."""
    return os.fsencode('"' + path.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n") + '"\n')
