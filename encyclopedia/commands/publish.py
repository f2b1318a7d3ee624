"""Build the committed project, and publish it to a remote branch or a directory."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import closing, contextmanager
from pathlib import Path
lazy from hashlib import file_digest

from msgspec import Struct

from encyclopedia import generate
from encyclopedia.commands.inputs import find_filtered_repositories, format_message_with_items, require_committed_inputs
from encyclopedia.commands.workspace import Workspace
from encyclopedia.diagnostics import Refusal
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.model.address import fold_name, is_reserved_address
from encyclopedia.model.baseline import Diagnostics
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.project import ENTRIES_FILE, LOCK_FILE, MANIFEST_FILE, PROJECT_REPO
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.git.client import GitClient
from encyclopedia.read.git.process import find_git_executable
from encyclopedia.write.branch import RemoteBranch
from encyclopedia.write.manifest import open_output_manifest
from encyclopedia.write.site import OutputDirectory, parse_manifest
from encyclopedia.write.starter_files import create_missing_files
from encyclopedia.write.temporary_directory import create_temporary_directory

# Without this file, GitHub Pages runs Jekyll, which renders the .md pages again and drops names that start with _.
_NO_JEKYLL = ".nojekyll"


class BuildFailedError(Exception):
    """The build failed. `args[0]` is its diagnostics."""


class PublishChanges(Struct, frozen=True):
    """The files that publishing adds, changes and deletes, and the commit that it created, if any."""

    added_paths: list[str]
    changed_paths: list[str]
    deleted_paths: list[str]
    commit: str = ""

    def __bool__(self) -> bool:
        return bool(self.added_paths or self.changed_paths or self.deleted_paths)


class Release(Struct, frozen=True):
    """A clean build of committed sources, in a temporary directory. `git` is the project's repository."""

    workspace: Workspace
    checked_project: CheckedProject
    git: GitClient
    head_commit: str
    site_directory: Path
    paths: list[str]
    diagnostics: Diagnostics
    warnings: list[str]


ChangesCallback = Callable[[PublishChanges], None]


def build_without_lock_update(
    workspace: Workspace, checked_project: CheckedProject, output_directory: Path, *, strict: bool = False
) -> generate.Built:
    """Write the site to `output_directory` without updating the lock file. Raise BuildFailedError on failure."""
    with open_output_manifest(output_directory, workspace.cache) as manifest:
        build_result = generate.build_site(checked_project, manifest, strict=strict, update_lock=False)
    if not build_result.ok:
        raise BuildFailedError(build_result.diagnostics)
    return build_result


@contextmanager
def prepare_release(workspace: Workspace, *, strict: bool = False) -> Iterator[Release]:
    """Build the site and yield it. Raise on build errors, unpinned citations or uncommitted inputs."""
    git, head_commit = _resolve_project_head(workspace.root)
    with create_temporary_directory({}) as temporary_directory:
        with workspace.acquire_lock():
            checked_project = working_project = workspace.load_project()
            filtered_repos = find_filtered_repositories(workspace, working_project.read_result)
            if revisions := dict.fromkeys(filtered_repos.keys() - {PROJECT_REPO}, "HEAD"):
                checked_project = workspace.load_project(revisions)
            build_result = build_without_lock_update(
                workspace, checked_project, temporary_directory / "site", strict=strict
            )
            pins = checked_project.read_result.lock.pins if checked_project.read_result.lock else {}
            resolutions = checked_project.read_result.citation_resolutions
            pinnable_keys = (key for key, resolution in resolutions.items() if resolution.pin)
            if unpinned := sorted(
                f"{key.page_id}: {key.reference}"
                for key in pinnable_keys
                if key.lock_key not in pins.get(key.page_id, ())
            ):
                hint = f"run `encyclopedia build`, then commit {LOCK_FILE}"
                message = f"{format_count(len(unpinned), 'citation')} must be pinned first"
                raise Refusal(format_message_with_items(message, unpinned), hint)
            warnings = require_committed_inputs(workspace, working_project, filtered_repos)
        paths = parse_manifest((build_result.out / MANIFEST_FILE).read_bytes())
        yield Release(
            workspace, checked_project, git, head_commit, build_result.out, paths, build_result.diagnostics, warnings
        )


def publish_to_branch(
    release: Release, remote: str, branch_name: str, report_changes: ChangesCallback, *, dry_run: bool = False
) -> PublishChanges:
    """Commit the site on top of `branch_name` of `remote`, and push. `report_changes` is called before any change."""
    git = release.git
    branch = RemoteBranch(git.directory, remote, branch_name, find_git_executable())
    current_ref = git.run_command("symbolic-ref", "--quiet", "HEAD").strip()
    if branch.ref == current_ref or git.run_command("ls-tree", "--name-only", branch.ref, "--", ENTRIES_FILE):
        raise _create_source_branch_refusal(branch_name)
    tip, is_default = branch.query_remote_tip()
    old_files = branch.fetch_tree(tip) if tip else {}
    manifest_paths = (
        set(parse_manifest(branch.read_blob(old_files[MANIFEST_FILE][1]))) if MANIFEST_FILE in old_files else set()
    )
    if git.path_prefix + ENTRIES_FILE in old_files.keys() - manifest_paths or (
        tip and git.run_command("merge-base", tip, release.head_commit).strip() == tip
    ):
        raise _create_source_branch_refusal(branch_name)
    # A host makes the first pushed branch its default, so a default branch with our manifest is allowed.
    if is_default and not manifest_paths:
        raise Refusal(f"{branch_name} is the default branch of {remote}", "publish to another, such as gh-pages")
    create_missing_files(release.site_directory, {_NO_JEKYLL: ""})
    new_files = branch.hash_files(
        release.site_directory, [*release.paths, MANIFEST_FILE, *[_NO_JEKYLL] * (_NO_JEKYLL not in old_files)]
    )
    changes = _compute_changes(old_files, new_files, manifest_paths, f"the branch {branch_name}")
    report_changes(changes)
    if dry_run or not changes:
        return changes
    branch.hash_files(release.site_directory, [*changes.added_paths, *changes.changed_paths], write_objects=True)
    foreign_files = {path: file for path, file in old_files.items() if path not in manifest_paths}
    commit = branch.create_commit(
        foreign_files | new_files, tip, _format_commit_message(release), release.site_directory.parent / "index"
    )
    branch.push_commit(commit, tip)
    return PublishChanges(changes.added_paths, changes.changed_paths, changes.deleted_paths, commit)


def publish_to_directory(
    release: Release, directory: Path, report_changes: ChangesCallback, *, dry_run: bool = False
) -> PublishChanges:
    """Update `directory` to match the site. `report_changes` is called before any change."""
    workspace = release.workspace
    with workspace.acquire_lock():
        with open_output_manifest(directory, workspace.cache) as manifest:
            target = OutputDirectory(manifest, release.checked_project.list_input_directories())
        create_missing_files(release.site_directory, {_NO_JEKYLL: ""})
        paths = [*release.paths, MANIFEST_FILE, *[_NO_JEKYLL] * (not os.path.lexists(directory / _NO_JEKYLL))]
        existing_paths = (path for path in {*paths, *target.manifest_paths} if os.path.lexists(directory / path))
        old_files = {path: _hash_file(directory / path) for path in existing_paths}
        changes = _compute_changes(
            old_files,
            {path: _hash_file(release.site_directory / path) for path in paths},
            target.manifest_paths,
            str(directory),
        )
        report_changes(changes)
        if changes and not dry_run:
            build_without_lock_update(workspace, release.checked_project, directory)
            create_missing_files(target.directory, {_NO_JEKYLL: ""})
    return changes


def list_deleted_pages(changes: PublishChanges) -> list[str]:
    """Return the deleted HTML pages that readers may have linked to."""
    return [path for path in changes.deleted_paths if path.endswith(".html") and not is_reserved_address(path)]


def _resolve_project_head(root: Path) -> tuple[GitClient, str]:
    """Return the git client and HEAD commit of `root`. Raise Refusal if there is no commit."""
    try:
        git = GitClient.discover_repository(root)
    except SourceReadError as error:
        raise Refusal(error.problem.message, error.problem.hint) from None
    if git is not None:
        with closing(git):
            if head := git.resolve_commit("HEAD"):
                return git, head
    hint = "commit it with git; `encyclopedia build --out DIR` writes a site without that"
    raise Refusal("only committed work is published, and this project has no commit", hint)


def _create_source_branch_refusal(branch_name: str) -> Refusal:
    return Refusal(f"the branch {branch_name} contains the sources", "publish to another, such as gh-pages")


def _hash_file(file: Path) -> bytes:
    if file.is_symlink() or not file.is_file():
        return b""
    with file.open("rb") as stream:
        return file_digest(stream, "sha256").digest()


def _compute_changes(
    old_files: Mapping[str, object], new_files: Mapping[str, object], manifest_paths: Collection[str], destination: str
) -> PublishChanges:
    """Compare `old_files` with `new_files`, which map paths to content hashes.

    Only `manifest_paths`, which an earlier publish wrote, may be replaced or deleted. Raise Refusal if any other file
    at `destination` conflicts with a new file or directory.
    """
    folded_manifest_paths = {fold_name(path) for path in (*manifest_paths, MANIFEST_FILE)}
    new_directories = {parent.as_posix() for path in new_files for parent in Path(path).parents}
    foreign_paths = sorted(path for path in old_files if fold_name(path) not in folded_manifest_paths)
    if conflicts := [
        path
        for path in foreign_paths
        if path in new_files
        or path in new_directories
        or any(parent.as_posix() in new_files for parent in Path(path).parents)
    ]:
        file_count = format_count(len(conflicts), "file")
        message = f"{destination} contains {file_count} at paths that the site needs, which encyclopedia did not write"
        raise Refusal(format_message_with_items(message, conflicts), "remove them there, or publish somewhere else")
    return PublishChanges(
        sorted(path for path in new_files if path not in old_files),
        sorted(path for path in new_files if path in old_files and old_files[path] != new_files[path]),
        sorted(path for path in manifest_paths if path in old_files and path not in new_files),
    )


def _format_commit_message(release: Release) -> str:
    repositories = release.checked_project.read_result.provenance.items()
    lines = [
        f"{' '.join(name.split())}: {provenance.commit or provenance.git_state}"
        for name, provenance in repositories
        if name != PROJECT_REPO and (provenance.commit or provenance.git_state != "git")
    ]
    return "\n".join([f"Publish {release.head_commit[:12]}", "", f"Source: {release.head_commit}", *lines, ""])
