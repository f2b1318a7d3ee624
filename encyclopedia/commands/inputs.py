"""List the input files of a site, and check that they are committed."""

import os
from collections.abc import Iterator, Mapping
from pathlib import Path

from encyclopedia.commands.workspace import Workspace
from encyclopedia.diagnostics import Refusal
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.generate import read_sources
from encyclopedia.model.baseline import BASELINE_FILE
from encyclopedia.model.builtin_theme import WORDS_FILE
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.project import LOCK_FILE, PROJECT_REPO, REVIEWS_FILE
from encyclopedia.model.provenance import Provenance
from encyclopedia.model.stage_results import ReadResult
from encyclopedia.read.file_system import format_relative_path
from encyclopedia.read.git.client import GitClient
from encyclopedia.read.git.uncommitted_files import find_uncommitted_files

_MAX_LISTED_ITEMS = 10


def get_repository_directories(workspace: Workspace, read_result: ReadResult) -> dict[str, Path]:
    """Return the configured directory by name of each repository that is not external, even if it is absent."""
    directories = {
        name: repo.resolve_directory(name, read_result.sources_directory).resolve()
        for name, (repo, _) in read_result.project.repos.items()
        if not repo.external
    }
    return directories | {PROJECT_REPO: workspace.root}


def collect_input_files(workspace: Workspace, read_result: ReadResult) -> set[Path]:
    """Return the TOML files, published notes, bibliographies, records, lock and reviews that a build reads from disk.

    Files of a repository with a `rev` setting are excluded, since they are read from git objects.
    """
    project, directories = read_result.project, get_repository_directories(workspace, read_result)
    project_paths = (
        *read_result.toml_texts,
        *read_result.bibliography.project_paths,
        *filter(None, [project.preamble_file]),
        LOCK_FILE,
        REVIEWS_FILE,
        BASELINE_FILE,
        *(article.file for article in project.list_all_articles()),
    )
    fixed_revision_repos = {name for name, (repo, _) in project.repos.items() if repo.rev}
    worktree_repos = (
        (name, provenance) for name, provenance in read_result.provenance.items() if name not in fixed_revision_repos
    )
    record_files = (
        directories[name] / path
        for name, provenance in worktree_repos
        for path in (*provenance.committed_by_path, *provenance.support_committed_by_path)
    )
    return {*(workspace.root / path for path in project_paths), *record_files}


def find_filtered_repositories(workspace: Workspace, read_result: ReadResult) -> dict[str, str]:
    """Return by repository name a file that differs from HEAD and has a filter, such as nbstripout.

    If the clean filter removes the difference, git has nothing to commit.
    """
    directories, paths_by_repo = get_repository_directories(workspace, read_result), {}
    for name, provenance in read_result.provenance.items():
        committed_by_path = provenance.committed_by_path | provenance.support_committed_by_path
        paths = {path for path, is_committed in committed_by_path.items() if not is_committed}
        if (
            paths
            and provenance.git_state == "git"
            and (paths := paths & GitClient(directories[name], "", "").filtered_paths)
        ):
            paths_by_repo[name] = min(paths)
    return paths_by_repo


def require_committed_inputs(
    workspace: Workspace, checked_project: CheckedProject, filtered_repos: Mapping[str, str]
) -> list[str]:
    """Raise Refusal unless the site can be reproduced from commits. Return warnings about what git cannot verify.

    `filtered_repos`, from `find_filtered_repositories`, are published from HEAD and not from disk. The project
    itself is not, because its attachments are read only from disk.
    """
    root, read_result = workspace.root, checked_project.read_result
    directories = get_repository_directories(workspace, read_result)
    git_repos = [name for name, provenance in read_result.provenance.items() if provenance.git_state == "git"]
    fixed_revision_repos = {name for name, (repo, _) in read_result.project.repos.items() if repo.rev}
    # A file that was deleted or turned into a draft is an input only of the committed project.
    revisions = {name: "HEAD" for name in (PROJECT_REPO, *git_repos) if name not in fixed_revision_repos}
    committed_result = read_sources(root, workspace.sources_override, workspace.cache, [], revisions)
    theme_names = (*checked_project.templates, *checked_project.static_files)
    theme_files = (root / WORDS_FILE, *(root / "templates" / name for name in theme_names))
    files = {
        *collect_input_files(workspace, read_result),
        *collect_input_files(workspace, committed_result),
        *filter(os.path.lexists, theme_files),
    }
    files.update(root / attachment.file for attachment in checked_project.check_result.attachments)
    past_attachments = (root / attachment.file for attachment in committed_result.project.attachments)
    files.update(path for path in past_attachments if not os.path.lexists(path))
    notes_directory = (root / read_result.project.site.notes).resolve()
    are_notes_external = not notes_directory.is_relative_to(root) or (
        notes_directory != root and (notes_directory / ".git").exists()
    )
    scanned_directories = [root / "templates" / part for part in ("html", "markdown", "static")]
    if are_notes_external:
        scanned_directories.append(notes_directory)
    uncommitted, unversioned = find_uncommitted_files(files, scanned_directories)
    # Pages mark a file in a submodule as uncommitted, although the submodule's own HEAD has it.
    marked_uncommitted = (
        directories[name] / path
        for name in git_repos
        if name not in filtered_repos
        for path, is_committed in read_result.provenance[name].committed_by_path.items()
        if not is_committed
    )
    if uncommitted := uncommitted or dict.fromkeys(marked_uncommitted, "changed"):
        lines = sorted(f"{format_relative_path(file, root)} ({state})" for file, state in uncommitted.items())
        hint = "commit the changes, or undo them; a file that git ignores needs `git add --force`"
        message = f"{format_count(len(uncommitted), 'input')} of the site must be committed first"
        raise Refusal(format_message_with_items(message, lines), hint)
    if PROJECT_REPO in filtered_repos:
        path = filtered_repos[PROJECT_REPO]
        message = f"git's clean filter changes {path} on commit, so no commit has the text that would be published"
        raise Refusal(message, f"remove the text that the filter strips from {path}, or unset its `filter` attribute")
    warnings = [
        f"{read_result.provenance[name].display_name} was read from HEAD, because a git filter changes {path} on commit"
        for name, path in filtered_repos.items()
    ]
    if unversioned:
        example = format_relative_path(unversioned[0], root)
        warnings.append(f"no commit contains {format_count(len(unversioned), 'input')} outside git, such as {example}")
    for name in git_repos:
        warnings += _iterate_clone_warnings(
            directories[name], read_result.provenance[name], name in fixed_revision_repos
        )
    return warnings


def _iterate_clone_warnings(directory: Path, provenance: Provenance, has_fixed_revision: bool) -> Iterator[str]:
    """Yield a warning if the clone in `directory` is shallow, and one if the commit of `provenance` is not pushed."""
    git, name, commit = GitClient.discover_repository(directory), provenance.display_name, provenance.commit
    assert git is not None
    if git.shallow_commits:
        yield f"the clone of {name} is shallow, so dates may be too late: run git fetch --unshallow"
    has_commit_links = provenance.url and commit and not has_fixed_revision
    if has_commit_links and not git.run_command("for-each-ref", "--count=1", f"--contains={commit}", "refs/remotes"):
        yield f"links to commit {commit[:7]} of {name} will be broken until you push it"


def format_message_with_items(message: str, items: list[str]) -> str:
    """Return `message` followed by the first `_MAX_LISTED_ITEMS` of `items`, one per indented line."""
    overflow = [f"and {len(items) - _MAX_LISTED_ITEMS:,} more"] * (len(items) > _MAX_LISTED_ITEMS)
    return "\n    ".join([f"{message}:", *items[:_MAX_LISTED_ITEMS], *overflow])
