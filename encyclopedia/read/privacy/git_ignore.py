"""Find the files in the notes directory that git ignores."""

import functools
import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from glob import escape
from pathlib import Path

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.git_program import GitProgram
from encyclopedia.model.address import normalize_nfc
from encyclopedia.read.file_system import DiskFileSystem, SourceReadError, iterate_path_prefixes, read_file
from encyclopedia.read.git.process import extract_git_remedy, find_git_executable
from encyclopedia.read.git.worktree import find_worktree_root
from encyclopedia.read.privacy.ignore_patterns import is_exclusion, match_gitignore

# A file name that only a pattern for a whole directory matches.
_PROBE_NAME = "\x01"
_UNREADABLE_EXCLUDES = re.compile(rb"unable to access '.*(?:\.gitignore|exclude)'")


def find_git_ignored_paths(
    file_system: DiskFileSystem, prefix: str, paths: Sequence[str], cache: FunctionCache
) -> set[str]:
    """Return the `paths` of `file_system` that git ignores. They are under `prefix`, which is the notes directory.

    A path is ignored if its file is, or a symbolic link or nested repository that it passes through. Outside a
    repository, or if git ignores the whole directory, the .gitignore files in `file_system` apply instead, without the
    patterns that cover the whole directory.
    """
    directory = os.path.realpath(os.path.join(file_system.root, prefix))
    find_cached_root = functools.cache(find_worktree_root)
    queries: dict[Path | None, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for path, (parent, name) in _iterate_directory_entries(file_system, prefix, paths):
        queries[find_cached_root(parent)][os.path.join(parent, name)].append(path)
    ignored_paths: set[str] = set()
    for worktree_root, paths_by_entry in queries.items():
        probe = [os.path.join(directory, _PROBE_NAME)] if worktree_root == find_cached_root(directory) else []
        matched_paths = _check_ignore(str(worktree_root), [*paths_by_entry, *probe]) if worktree_root else set()
        note_paths = {absolute_path for absolute_path in paths_by_entry if absolute_path.lower().endswith(".md")}
        if not worktree_root or (probe and matched_paths.issuperset([*probe, *note_paths])):
            matched_paths = _match_ignore_files(file_system.root, directory, list(paths_by_entry), cache)
        ignored_paths.update(path for absolute_path in matched_paths for path in paths_by_entry.get(absolute_path, ()))
    return ignored_paths


def is_directory_ignored(directory: Path) -> bool:
    """Return whether git ignores a new file of any name in `directory`."""
    absolute_path = os.path.realpath(directory)
    worktree_root = find_worktree_root(absolute_path)
    return bool(worktree_root and _check_ignore(str(worktree_root), [os.path.join(absolute_path, _PROBE_NAME)]))


def list_tracked_matches(directory: Path) -> list[str]:
    """Return the files under `directory` that git tracks although a .gitignore pattern matches them."""
    if not find_worktree_root(os.path.realpath(directory)):
        return []
    return _list_git_paths(
        str(directory), "ls-files", "-z", "--cached", "--ignored", "--exclude-per-directory=.gitignore"
    )


def _iterate_directory_entries(
    file_system: DiskFileSystem, prefix: str, paths: Sequence[str]
) -> Iterator[tuple[str, tuple[str, str]]]:
    """Yield each path with each directory entry, as a resolved parent and a name, whose exclusion excludes it."""

    @functools.cache
    def resolve_directory(directory: str) -> str:
        return os.path.realpath(os.path.join(file_system.root, directory))

    @functools.cache
    def list_boundaries(directory: str) -> list[tuple[str, str]]:
        notes_ancestors = (ancestor for ancestor in iterate_path_prefixes(directory) if len(ancestor) > len(prefix))
        boundaries = (
            ancestor.rpartition("/")
            for ancestor in notes_ancestors
            if file_system.is_symlink(ancestor) or ".git" in file_system.list_directory(ancestor)
        )
        return [(resolve_directory(parent), name) for parent, _, name in boundaries]

    for path in paths:
        parent, _, name = path.rpartition("/")
        entries = [*list_boundaries(parent), (resolve_directory(parent), name)]
        # A link that leaves the tree is rejected when it is read.
        if file_system.is_symlink(path) and Path(
            target := os.path.realpath(f"{file_system.root}/{path}")
        ).is_relative_to(file_system.root):
            entries.append(os.path.split(target))
        yield from ((path, entry) for entry in entries)


def _check_ignore(worktree_root: str, absolute_paths: Collection[str]) -> set[str]:
    """Return the untracked `absolute_paths` that match an exclude pattern of the repository at `worktree_root`."""
    prefix_length = len(os.path.join(worktree_root, ""))
    # The prefix stops git from parsing a leading colon as pathspec magic.
    absolute_by_relative_path = {
        "./" + absolute_path[prefix_length:].replace(os.sep, "/"): absolute_path for absolute_path in absolute_paths
    }
    # Without --no-index, git scans the whole index once for each path.
    matched_paths = _list_git_paths(
        worktree_root, "check-ignore", "--no-index", "-z", "--stdin", stdin="\0".join([*absolute_by_relative_path, ""])
    )
    tracked_paths = (
        set(map(normalize_nfc, _list_git_paths(worktree_root, "ls-files", "-z", "--cached")))
        if matched_paths
        else set()
    )
    return {absolute_by_relative_path[path] for path in matched_paths if normalize_nfc(path[2:]) not in tracked_paths}


def _list_git_paths(directory: str, *arguments: str, stdin: str = "") -> list[str]:
    """Return git's NUL-separated output. Raise on failure, because empty output would publish every note."""
    git = GitProgram(find_git_executable(), variables={"GIT_LITERAL_PATHSPECS": "0", "GIT_FLUSH": "0", "LC_ALL": "C"})
    result = git.run_command(directory, *arguments, stdin=os.fsencode(stdin))
    # check-ignore exits with 1 if no path matches, and only warns if it cannot read an exclude file.
    if result.returncode not in (0, 1) or _UNREADABLE_EXCLUDES.search(result.stderr):
        stderr = os.fsdecode(result.stderr)
        message = "cannot determine which notes git ignores: " + stderr.partition("\n")[0]
        raise SourceReadError("unreadable-file", message, extract_git_remedy(stderr))
    return os.fsdecode(result.stdout).split("\0")[:-1]


def _match_ignore_files(root: str, directory: str, absolute_paths: list[str], cache: FunctionCache) -> set[str]:
    """Return the `absolute_paths` that .gitignore files under `root` exclude, other than by excluding `directory`."""
    prefix_length = len(os.path.join(root, ""))
    paths = [absolute_path[prefix_length:].replace(os.sep, "/") for absolute_path in absolute_paths]
    parents = {
        ancestor for parent in {path.rpartition("/")[0] for path in paths} for ancestor in iterate_path_prefixes(parent)
    }
    patterns = [pattern for parent in sorted({"", *parents}) for pattern in _read_patterns(root, parent)]
    if not patterns:
        return set()
    prefix = f"{directory[prefix_length:].replace(os.sep, '/')}/".lstrip("/")
    return {absolute_paths[index] for index in cache.call(find_excluded_indexes, patterns, prefix, paths)}


def find_excluded_indexes(patterns: list[str], prefix: str, paths: list[str]) -> list[int]:
    """Return the indexes of the `paths` that `patterns` exclude, skipping patterns that cover all of `prefix`."""
    patterns = list(patterns)
    while True:
        directory_match, index = match_gitignore(patterns, [prefix or "/", prefix + _PROBE_NAME])
        if index is None or not is_exclusion(patterns, index):
            break
        # `*` followed by `!public.md` is an allowlist, even while no file has that name. `!.gitkeep` is not one.
        is_allowlist = any(
            pattern[0] == "!" and not re.search(r"[!/]\.[^/]*/?$", pattern) for pattern in patterns[index:]
        )
        if is_allowlist and not (prefix and is_exclusion(patterns, directory_match)):
            break
        del patterns[index]
    return [index for index, match in enumerate(match_gitignore(patterns, paths)) if is_exclusion(patterns, match)]


def _read_patterns(root: str, directory: str) -> Iterator[str]:
    """Yield the patterns in the .gitignore file of `directory`, rewritten to be relative to `root`."""
    name = f"{directory}/.gitignore".lstrip("/")
    text = (read_file(os.path.join(root, name), name) or b"").decode("utf-8-sig", "replace")
    for line in text.splitlines():
        negation, pattern = ("!", line[1:]) if line.startswith("!") else ("", line)
        if pattern.strip(" /") and not line.startswith("#"):
            is_anchored = "/" in pattern.rstrip(" ").removesuffix("/")
            base = f"/{escape(directory)}".rstrip("/")
            yield f"{negation}{base}/{pattern.removeprefix('/') if is_anchored else f'**/{pattern}'}"
