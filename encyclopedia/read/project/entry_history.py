"""Find the commits that changed each entry: its values in the TOML files, its article and its figure."""

import glob
import posixpath
from collections import defaultdict

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.model.history import ChangeKind, Commit, EntryChange, ProjectHistory, get_newest_commit
from encyclopedia.model.project import Project
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.git.client import GitClient
from encyclopedia.read.git.commit_file_system import CommitFileSystem
from encyclopedia.read.git.repository_history import RepositoryHistory
from encyclopedia.read.project.entry_diff import ALL_ENTRIES, find_changed_entries
from encyclopedia.read.project.files import ProjectFiles

# By commit id and changed paths, the result of `find_changed_entries`.
_ChangesByCommit = dict[str, dict[str, ChangeKind]]


def list_figure_patterns(project: Project) -> list[str]:
    """Return the glob patterns of the files that can be an entry's figure."""
    prefix = glob.escape(project.site.figures_prefix)
    return [f"{prefix}*.[sS][vV][gG]", f"{prefix}*.[pP][nN][gG]"]


def read_project_history(
    project: Project, files: ProjectFiles, git: GitClient, history: RepositoryHistory, cache: FunctionCache
) -> ProjectHistory:
    """Return the history of the entries of `project`, from the full `history` of its directory."""
    changes_by_entry = _read_toml_changes(project, files, git, history, cache)
    file_changes: list[tuple[str, EntryChange]] = [
        (posixpath.splitext(posixpath.basename(change.path))[0], EntryChange(change.commit, "figure"))
        for change in history.list_changes(patterns=list_figure_patterns(project))
    ]
    for source in project.entry_sources:
        if source.article:
            changes = history.list_changes([source.article.file])
            file_changes += ((source.entry.id, EntryChange(change.commit, "article")) for change in changes)
        if source.figure:
            changes = history.list_changes([source.figure.file])
            file_changes += ((source.entry.id, EntryChange(change.commit, "figure")) for change in changes)
    for entry_id, change in file_changes:
        changes_by_entry[entry_id].append(change)
    for entry_id in {entry_id for entry_id, _ in file_changes}:
        # Each commit is listed once, with its first kind.
        changes_by_commit = {change.commit: change for change in reversed(changes_by_entry[entry_id])}
        changes_by_entry[entry_id] = [changes_by_commit[commit] for commit in sorted(changes_by_commit, reverse=True)]
    settings_commits = [change.commit for change in changes_by_entry.pop(ALL_ENTRIES, [])]
    embeddable_files = [note.file for note in project.articles] + [item.file for item in project.attachments]
    return ProjectHistory(
        get_newest_commit([*settings_commits, history.find_newest_commit([project.preamble_file])]),
        dict(changes_by_entry),
        {file: commit for file in embeddable_files if (commit := history.find_newest_commit([file]))},
    )


def _read_toml_changes(
    project: Project, files: ProjectFiles, git: GitClient, history: RepositoryHistory, cache: FunctionCache
) -> defaultdict[str, list[EntryChange]]:
    """Return by entry id the changes to its values, newest first. Each commit is compared with its parent only once."""
    paths_by_commit: dict[Commit, set[str]] = defaultdict(set)
    for change in history.list_changes(files.toml_texts, files.searched_patterns):
        paths_by_commit[change.commit].add(change.path)
    cache_key = "entry changes", git.path_prefix, project.site.registries
    cached_changes = cache.get_value(cache_key, _ChangesByCommit) or {}
    current_changes: _ChangesByCommit = {}
    changes_by_entry: defaultdict[str, list[EntryChange]] = defaultdict(list)
    for commit in sorted(paths_by_commit, reverse=True):
        paths = sorted(paths_by_commit[commit])
        key = ascii((commit.id, commit.is_boundary, paths))
        if (kinds := cached_changes.get(key)) is None:
            kinds = _compare_with_parent(commit, paths, project, files, git)
        if kinds is None:
            # The clone lacks a version of a file, so any entry may have changed here, and earlier changes are unknown.
            unknown_change = EntryChange(Commit(commit.position, commit.id, commit.time, is_boundary=True), "edited")
            for source in project.entry_sources:
                changes_by_entry[source.entry.id].append(unknown_change)
            break
        current_changes[key] = kinds
        changes_by_kind = {kind: EntryChange(commit, kind) for kind in set(kinds.values())}
        for entry_id, kind in kinds.items():
            changes_by_entry[entry_id].append(changes_by_kind[kind])
    if current_changes.keys() != cached_changes.keys():
        cache.set_value(cache_key, current_changes)
    return changes_by_entry


def _compare_with_parent(
    commit: Commit, paths: list[str], project: Project, files: ProjectFiles, git: GitClient
) -> dict[str, ChangeKind] | None:
    """Return the entries that `commit` changed in `paths`, or None if the clone lacks a version of one of them."""
    parent_id = git.resolve_commit(f"{commit.id}^")
    old, new = CommitFileSystem(git, parent_id) if parent_id else None, CommitFileSystem(git, commit.id)
    try:
        return find_changed_entries(old, new, paths, files.entry_offsets, project) if all(paths) else None
    except SourceReadError:
        return None
