"""The changes of a repository's files and glob patterns, through symbolic links."""

import glob
import posixpath
from collections.abc import Iterable

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.model.history import Commit, get_newest_commit
from encyclopedia.read.file_system import is_utf8
from encyclopedia.read.git.change_log import PATTERN_PREFIX, FileChange, read_change_log, split_pattern
from encyclopedia.read.git.commit_file_system import CommitFileSystem


class RepositoryHistory:
    """The history up to `head` of `paths`, and of the files that match `patterns`, including deleted ones.

    `symlink_chains` has the chain of each of `paths` that traverses a symbolic link. For `cache_name` and `is_full`,
    see `read_change_log`.
    """

    def __init__(
        self,
        head: CommitFileSystem,
        paths: Iterable[str],
        symlink_chains: dict[str, list[str]],
        patterns: Iterable[str],
        cache_name: str,
        cache: FunctionCache,
        *,
        is_full: bool,
    ) -> None:
        selectors_by_name = {path: symlink_chains.get(path) or [path] for path in paths}
        selectors_by_name |= {
            PATTERN_PREFIX + pattern: _list_pattern_selectors(head, pattern) for pattern in dict.fromkeys(patterns)
        }
        self._selectors_by_name = {
            name: [selector for selector in selectors if _is_inside_root(selector) and is_utf8(selector)]
            for name, selectors in selectors_by_name.items()
        }
        selectors = {selector: None for selectors in self._selectors_by_name.values() for selector in selectors}
        self._log = read_change_log(head.git, head.commit_id, selectors, cache_name, cache, is_full=is_full)

    def list_changes(self, paths: Iterable[str] = (), patterns: Iterable[str] = ()) -> list[FileChange]:
        """Return the changes of `paths` and `patterns`, in no particular order."""
        return [
            change
            for name in (*paths, *(PATTERN_PREFIX + pattern for pattern in patterns))
            for selector in self._selectors_by_name.get(name, ())
            for change in self._log[selector]
        ]

    def find_newest_commit(self, paths: Iterable[str] = (), patterns: Iterable[str] = ()) -> Commit | None:
        """Return the newest commit that changed any of `paths` and `patterns`, or None if none was committed."""
        return get_newest_commit([change.commit for change in self.list_changes(paths, patterns)])


def _list_pattern_selectors(head: CommitFileSystem, pattern: str) -> list[str]:
    """Return the selector of `pattern`, and the symbolic links that lead to its matches."""
    directory, wildcard_part = split_pattern(pattern)
    *links, target = head.resolve_symlink_chain(directory) if directory else [""]
    resolved_pattern = posixpath.normpath(posixpath.join(glob.escape(target), wildcard_part))
    # A file name can contain the characters of a wildcard, and then matches itself.
    literal_path = posixpath.normpath(posixpath.join(target, wildcard_part))
    return [*links, literal_path, *[PATTERN_PREFIX + resolved_pattern] * bool(wildcard_part)]


def _is_inside_root(selector: str) -> bool:
    return selector.removeprefix(PATTERN_PREFIX).partition("/")[0] not in ("", "..")
