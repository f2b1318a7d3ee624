"""Find the commits that changed files, in one cached walk of a repository's history.

The walk follows first parents, so a change that was merged from a branch belongs to its merge commit. The commits then
form one chain, and the newest of several contains the changes of all the others.
"""

import glob
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import cache

from msgspec import Struct

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.limits import get_limits
from encyclopedia.model.history import Commit
from encyclopedia.read.file_system import iterate_path_prefixes, list_pattern_components
from encyclopedia.read.git.client import GitClient

# No path starts with this prefix, which marks a selector as a glob pattern.
PATTERN_PREFIX = "/"
_DIFF_TREE_ARGUMENTS = ("diff-tree", "--stdin", "--always", "--root", "-r", "-z", "--raw", "--no-renames", "--relative")


class FileChange(Struct, frozen=True, array_like=True, gc=False):
    """A commit that added, modified or deleted the file `path`, which is empty if the clone cannot tell.

    Bytes of `path` that are not UTF-8 are replaced, so that the change can be cached.
    """

    commit: Commit
    path: str


# The changes, newest first, by selector. A selector is a file, a directory, or `PATTERN_PREFIX` and a glob pattern.
type ChangeLog = dict[str, list[FileChange]]
# Commits, newest first, each with the id of its first parent.
type _CommitChain = list[tuple[Commit, str]]


class _CachedLog(Struct, frozen=True, array_like=True):
    head: Commit
    changes: dict[str, list[FileChange]]


def read_change_log(
    git: GitClient, head_id: str, selectors: Collection[str], cache_name: str, cache: FunctionCache, *, is_full: bool
) -> ChangeLog:
    """Return the changes of `selectors` up to `head_id`: all of them if `is_full`, and otherwise only the newest.

    Git is asked only about the commits and selectors that are new since the log was cached under `cache_name`.
    """
    cache_key = "change log", cache_name, git.path_prefix, sorted(git.shallow_commits)
    cached_changes, new_commits = _select_cached_changes(
        git, head_id, selectors, cache.get_value(cache_key, _CachedLog)
    )
    new_selectors = [selector for selector in selectors if selector not in cached_changes]
    if not (new_commits or new_selectors):
        return cached_changes
    all_commits = _list_commits(git, head_id, None) or [] if new_selectors else []
    if not (new_commits or all_commits):
        return {selector: [] for selector in selectors}

    head, max_count = (all_commits or new_commits)[0][0], None if is_full else 1
    extended_changes = _prepend_changes(git, new_commits, cached_changes, max_count)
    added_changes = _prepend_changes(git, all_commits, {selector: [] for selector in new_selectors}, max_count)
    if extended_changes is None or added_changes is None:
        # The clone lacks older trees, so only HEAD is known to contain the files.
        boundary = Commit(head.position, head.id, head.time, is_boundary=True)
        return {selector: [FileChange(boundary, "")] for selector in selectors}
    changes = extended_changes | added_changes
    cache.set_value(cache_key, _CachedLog(head, changes))
    return changes


def _select_cached_changes(
    git: GitClient, head_id: str, selectors: Iterable[str], cached: _CachedLog | None
) -> tuple[ChangeLog, _CommitChain]:
    """Return the part of `cached` that covers `selectors`, and the commits since. Both are empty if HEAD diverged."""
    if cached is None or (new_commits := _list_commits(git, head_id, cached.head)) is None:
        return {}, []
    return {selector: cached.changes[selector] for selector in selectors if selector in cached.changes}, new_commits


def _prepend_changes(
    git: GitClient, commits: _CommitChain, older_changes: ChangeLog, max_count: int | None
) -> ChangeLog | None:
    """Return up to `max_count` changes for each selector of `older_changes`, starting with those in `commits`.

    The result is None if git cannot compare `commits` with their parents.
    """
    if not (commits and older_changes):
        return older_changes
    if (new_changes := _find_changes(git, commits, list(older_changes))) is None:
        return None
    return {selector: (new_changes[selector] + changes)[:max_count] for selector, changes in older_changes.items()}


def _list_commits(git: GitClient, head_id: str, base: Commit | None) -> _CommitChain | None:
    """Return the commits after `base`, up to `head_id`.

    The result is None if `base` is not on the first-parent chain of `head_id`.
    """
    if base and base.id == head_id:
        return []
    revisions = f"{base.id}..{head_id}" if base else head_id
    output = git.run_command("rev-list", "--first-parent", "--timestamp", "--parents", revisions, "--")
    rows = [[*line.split(), ""][:3] for line in output.splitlines()]
    if base and not (rows and rows[-1][2] == base.id):
        return None
    head_position = len(rows) + (base.position if base else 0)
    return [
        (Commit(head_position - index, commit_id, int(time), commit_id in git.shallow_commits), parent_id)
        for index, (time, commit_id, parent_id) in enumerate(rows)
    ]


def _find_changes(git: GitClient, commits: _CommitChain, selectors: list[str]) -> ChangeLog | None:
    """Return the changes of `selectors` in `commits`, or None if git cannot compare them with their parents."""
    paths = {selector for selector in selectors if not selector.startswith(PATTERN_PREFIX)}
    patterns = [
        (selector, re.compile(glob.translate(selector.removeprefix(PATTERN_PREFIX), recursive=True, seps="/")))
        for selector in selectors
        if selector not in paths
    ]

    @cache
    def match_selectors(path: str) -> list[str]:
        matching_paths = paths.intersection(iterate_path_prefixes(path))
        return [*matching_paths, *(selector for selector, regex in patterns if regex.match(path))]

    stdin = "".join([f"{commit.id} {parent_id}".rstrip() + "\n" for commit, parent_id in commits]).encode()
    output = git.run_command(*_DIFF_TREE_ARGUMENTS, "--", *_select_pathspecs(selectors), stdin=stdin)
    if not output:
        return None
    commits_by_id = {commit.id: commit for commit, _ in commits}
    changes: ChangeLog = defaultdict(list)
    for commit_id, path in _parse_raw_diff(output):
        for selector in match_selectors(path):
            changes[selector].append(FileChange(commits_by_id[commit_id], path.encode(errors="replace").decode()))
    return changes


def _parse_raw_diff(output: str) -> Iterator[tuple[str, str]]:
    """Yield the commit id and the path of each change in the `output` of `git diff-tree`."""
    fields, commit_id = iter(output.split("\0")), ""
    for field in fields:
        if field.startswith(":"):
            yield commit_id, next(fields)
        else:
            commit_id = field


def _select_pathspecs(selectors: Iterable[str]) -> Collection[str]:
    """Return a few paths that together contain all `selectors`."""
    paths = {
        split_pattern(selector.removeprefix(PATTERN_PREFIX))[0] or "." if selector[0] == PATTERN_PREFIX else selector
        for selector in selectors
    }
    top_level_paths = {path.partition("/")[0] for path in paths}
    fitting = (option for option in (paths, top_level_paths) if len(option) <= get_limits().max_git_pathspecs)
    return next(fitting, ["."])


def split_pattern(pattern: str) -> tuple[str, str]:
    """Split the glob `pattern` into its leading path without wildcards and the rest. Either may be empty."""
    parts = list_pattern_components(pattern)
    literal_count = next((index for index, part in enumerate(parts) if glob.has_magic(part)), len(parts))
    return "/".join(parts[:literal_count]), "/".join(parts[literal_count:])
