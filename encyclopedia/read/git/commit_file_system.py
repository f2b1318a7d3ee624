"""Read the files of a commit through the `FileSystem` interface."""

import os
import posixpath
from collections import Counter

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.read.file_system import FileSystem, SourceReadError, is_utf8, iterate_path_prefixes
from encyclopedia.read.git.client import GitClient, TreeEntry

_MAX_SYMLINK_DEPTH = 8
_MAX_SYMLINK_BYTES = 4096
_READS_BEFORE_LISTING = 10
_DIRECTORY_MODE, _SYMLINK_MODE, _SUBMODULE_MODE = b"40000", b"120000", b"160000"


class CommitFileSystem(FileSystem):
    """A directory at a commit. Trees are memoized, because git reads an entire tree for each path lookup.

    With `cache`, they are also reused between runs, and `commit` must be a full id.
    """

    def __init__(self, git: GitClient, commit: str, cache: FunctionCache | None = None) -> None:
        self.git, self.commit_id, self._cache = git, commit, cache
        self._trees: dict[str, dict[str, TreeEntry]] = {}
        self._directory_listings: dict[str, dict[str, bool]] = {}
        self._read_counts: Counter[str] = Counter()

    def read_tree(self, directory: str) -> dict[str, TreeEntry]:
        """Return the entries of `directory` by file name."""
        if directory not in self._trees:
            if directory:
                entry = self._get_tree_entry(directory)
                self._trees[directory] = (
                    self._load_tree(entry[1].hex()) if entry and entry[0] == _DIRECTORY_MODE else {}
                )
            else:
                self._trees[directory] = self._load_tree(f"{self.commit_id}:{self.git.path_prefix}")
        return self._trees[directory]

    def _load_tree(self, object_name: str) -> dict[str, TreeEntry]:
        key = "git tree", object_name
        if self._cache and (entries := self._cache.get_value(key, dict[str, TreeEntry])):
            return entries
        entries = self.git.read_tree(object_name)
        # A missing tree may be fetched later.
        if self._cache and entries and is_utf8("".join(entries)):
            self._cache.set_value(key, entries)
        return entries

    def _get_tree_entry(self, path: str) -> TreeEntry | None:
        directory, _, name = path.rpartition("/")
        return self.read_tree(directory).get(name)

    def list_directory(self, directory: str) -> dict[str, bool]:
        if directory not in self._directory_listings:
            self._directory_listings[directory] = {
                name: mode == _DIRECTORY_MODE
                or (mode == _SYMLINK_MODE and self._is_acyclic_directory_link(posixpath.join(directory, name)))
                for name, (mode, _) in self.read_tree(self.resolve_symlinks(directory)).items()
            }
        return self._directory_listings[directory]

    def _is_acyclic_directory_link(self, link: str) -> bool:
        """Return whether `link` resolves to a directory that does not contain any directory on its own path."""
        *ancestors, target = (self.resolve_symlink_chain(prefix)[-1] for prefix in iterate_path_prefixes(link))
        entry = self._get_tree_entry(target)
        return bool(entry and entry[0] == _DIRECTORY_MODE) and not any(
            target in iterate_path_prefixes(ancestor) for ancestor in ancestors
        )

    def get_blob_id(self, path: str) -> bytes | None:
        """Return the blob id of `path`, or None if it is not a file or a symbolic link."""
        entry = self._get_tree_entry(path)
        return entry[1] if entry and entry[0].startswith((b"10", _SYMLINK_MODE)) else None

    def read_blob(self, path: str) -> bytes | None:
        """Return the stored content of the file or symbolic link at `path`, or None if there is none."""
        directory = path.rpartition("/")[0]
        self._read_counts[directory] += 1
        # Listing a directory is faster than lookups by path only if many of its files are read.
        blob_id = self.get_blob_id(path) if self._read_counts[directory] > _READS_BEFORE_LISTING else None
        return self.git.read_blob(blob_id.hex() if blob_id else f"{self.commit_id}:{self.git.path_prefix}{path}", path)

    def _is_symlink(self, path: str) -> bool:
        entry = self._get_tree_entry(path)
        return entry is not None and entry[0] == _SYMLINK_MODE

    def is_in_submodule(self, path: str) -> bool:
        """Return whether `path` is in a submodule, of which a commit stores only the commit id."""
        return any(
            entry and entry[0] == _SUBMODULE_MODE for entry in map(self._get_tree_entry, iterate_path_prefixes(path))
        )

    def resolve_symlink_chain(self, path: str) -> list[str]:
        """Return each symbolic link that `path` traverses, then the final path, which may be outside the root."""
        links: list[str] = []
        while len(links) < _MAX_SYMLINK_DEPTH and (
            link := next(filter(self._is_symlink, iterate_path_prefixes(path)), None)
        ):
            links.append(link)
            target = posixpath.join(posixpath.dirname(link), os.fsdecode(self.read_blob(link) or b""))
            path = posixpath.normpath(target + path[len(link) :])
        return [*links, path]

    def resolve_symlinks(self, path: str) -> str:
        self.validate_path(path := self.resolve_symlink_chain(path)[-1])
        return path

    def _read_validated_path(self, path: str) -> bytes | None:
        data = self.read_blob(path)
        # The content rules out a symbolic link for most files, which avoids listing their directories.
        if data is not None and (len(data) > _MAX_SYMLINK_BYTES or b"\n" in data or not self._is_symlink(path)):
            return self._apply_filters(path, data)
        target = self.resolve_symlinks(path)
        if self._is_symlink(target):
            return None
        if target != path and (data := self.read_blob(target)) is not None:
            return self._apply_filters(target, data)
        if self.get_blob_id(target) or self._lacks_root_tree():
            message = f"this clone lacks the content of {path} at {self.commit_id[:7]}"
            raise SourceReadError("missing-repo", message, self.git.suggest_fetch())
        return None

    def _lacks_root_tree(self) -> bool:
        """Return whether the root cannot be read from a partial clone, as opposed to being absent from the commit."""
        if self.read_tree("") or not self.git.is_partial_clone:
            return False
        path = self.git.path_prefix.removesuffix("/")
        while path:
            path, _, name = path.rpartition("/")
            if entries := self.git.read_tree(f"{self.commit_id}:{path}"):
                return name in entries
        return True

    def _apply_filters(self, path: str, data: bytes) -> bytes:
        """Return `data`, the stored content of `path`, as a checkout would write it."""
        blob_id = self.get_blob_id(path) if path in self.git.filtered_paths else None
        filtered_data = self.git.read_filtered_blob(blob_id, path) if blob_id else None
        return data if filtered_data is None else filtered_data
