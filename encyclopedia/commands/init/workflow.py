"""Render the GitHub Pages workflow of a project."""

import json
import os
import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from encyclopedia.cache.persistent_cache import PersistentCache
from encyclopedia.model.project import PROJECT_REPO, Project
from encyclopedia.model.provenance import convert_remote_to_url, infer_repository_url
from encyclopedia.read.file_system import DiskFileSystem, SourceReadError
from encyclopedia.read.git.client import GitClient
from encyclopedia.read.git.worktree import find_worktree_root
from encyclopedia.read.privacy.private_books import list_private_repo_names
from encyclopedia.read.project.files import ProjectFiles
from encyclopedia.read.project.layout_detection import get_install_url
from encyclopedia.read.project.loader import read_entry_files
from encyclopedia.read.project.pages_detection import find_pages_deployment
from encyclopedia.write.starter_files import render_starter_file

WORKFLOW_FILE = ".github/workflows/encyclopedia.yml"

_GITHUB_REPOSITORY = re.compile(r"https://github\.com/([\w-]+/[\w.-]+)")
# A runner can write to the two directories above its workspace. These characters need no quoting in YAML or a shell.
_CHECKOUT_DESTINATION = re.compile(r"(?:\.\./){1,2}\w[\w./-]*")


def render_workflow(root: Path, project_root: Path, warnings: list[str]) -> str:
    """Return the workflow, to be written under `root`, of the project in `project_root`. Caveats go to `warnings`."""
    worktree_root = find_worktree_root(root) or root
    triggers = "[push, workflow_dispatch]"
    with suppress(SourceReadError):
        if evidence := find_pages_deployment(worktree_root):
            triggers = "workflow_dispatch"
            warnings.append(
                f"This repository seems to publish a site already (see {evidence}), so {WORKFLOW_FILE} runs only when "
                "you start it. It would replace that site."
            )
    if root != worktree_root:
        warnings.append(f"GitHub reads workflows only at the top of the repository: move {WORKFLOW_FILE} there.")
    project_path = project_root.relative_to(worktree_root).as_posix()
    # Escape ${{ in the directory name, which GitHub would evaluate as an expression.
    quoted_path = json.dumps(project_path.replace("${{", "${{ '${{' }}"), ensure_ascii=not project_path.isprintable())
    return render_starter_file(
        "pages.yml",
        events=triggers,
        checkouts=_render_checkout_steps(project_root, worktree_root, warnings),
        source=json.dumps(get_install_url()),
        project=quoted_path,
    )


def _render_checkout_steps(project_root: Path, worktree_root: Path, warnings: list[str]) -> str:
    """Return the steps that check out the repositories outside `worktree_root`, and warn of those that get none.

    A private book gets none, because the workflow would publish the name of its remote.
    """
    files = ProjectFiles(DiskFileSystem(project_root), [])
    project = read_entry_files(files, PersistentCache(project_root)).settings
    checkouts = {
        name: None if is_absolute else _find_checkout(directory, project.repos[name][0].url, worktree_root)
        for name, directory, is_absolute in _iterate_repo_directories(project, project_root)
        if not directory.is_relative_to(worktree_root)
    }
    private_checkouts = {checkouts.get(name) for name in list_private_repo_names(project)}
    if names := [name for name, checkout in checkouts.items() if checkout in (None, *private_checkouts)]:
        warnings.append(f"{WORKFLOW_FILE} does not check out {', '.join(names)}: add the steps in its comment.")
    return "".join(
        render_starter_file("checkout.yml", repository=checkout[0], destination=checkout[1])
        for checkout in dict.fromkeys(checkouts.values())
        if checkout and checkout not in private_checkouts
    )


def _iterate_repo_directories(project: Project, project_root: Path) -> Iterator[tuple[str, Path, bool]]:
    """Yield the name and directory of each repository that a build reads, and whether its setting is absolute."""
    sources_directory = project.site.resolve_sources_directory(project_root)
    for name, (repo, _) in project.repos.items():
        if name != PROJECT_REPO and not repo.external:
            is_absolute = any(os.path.isabs(os.path.expanduser(path)) for path in (project.site.sources, repo.path))
            yield name, Path(os.path.normpath(repo.resolve_directory(name, sources_directory))), is_absolute


def _find_checkout(directory: Path, configured_url: str, worktree_root: Path) -> tuple[str, str] | None:
    """Return the GitHub name of the clone that has `directory` and its path from `worktree_root`, or None."""
    with suppress(SourceReadError):
        git = GitClient.discover_repository(directory) if os.path.isdir(directory) else None
        if git and (clone_root := find_worktree_root(directory)):
            url = convert_remote_to_url(configured_url) or infer_repository_url(git.origin_url)
            destination = Path(os.path.relpath(clone_root, worktree_root)).as_posix()
            if (match := _GITHUB_REPOSITORY.fullmatch(url)) and _CHECKOUT_DESTINATION.fullmatch(destination):
                return match[1], destination
    return None
