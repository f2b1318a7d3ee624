"""Watch for file system changes that could affect the site."""

import os
import re
from collections.abc import Callable, Iterator
from contextlib import closing, suppress
from pathlib import Path

import watchfiles
from msgspec import Struct

from encyclopedia.commands.inputs import collect_input_files, get_repository_directories
from encyclopedia.commands.workspace import Workspace
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.project import MANIFEST_FILE
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.git.client import GitClient

# One save produces several events, so a batch ends after this long without any.
_DEBOUNCE_MS = 5
_MAX_BATCH_MS = 500
# How often to check whether a missing directory has appeared.
_POLL_INTERVAL_MS = 250
_POLLS_BEFORE_IDLE = 2
# Files in a git directory that change on a commit, checkout, fetch or new remote, or that hold ignore rules.
_GIT_STATE_FILE = re.compile(
    r"(worktrees/[^/]+/)?(HEAD|index|info/exclude|packed-refs|config|shallow|refs/.*|reftable/tables\.list)(?<!\.lock)"
)
_IGNORED_NAME = re.compile(r".*(~|\.sw[a-p]|\.tmp|___jb_\w+___)|#.*#|4913|__pycache__|node_modules")
_SOURCE_SUFFIXES = (".md", ".toml", ".lean")


class WatchSet(Struct, frozen=True):
    """The directories to watch, their repositories' git directories, and the last build's project, if any."""

    workspace: Workspace
    directories: tuple[Path, ...]
    git_directories: tuple[Path, ...] = ()
    checked_project: CheckedProject | None = None

    def list_root_directories(self) -> list[Path]:
        """Return the watched directories that exist, excluding those nested in another."""
        existing = {directory for directory in (*self.directories, *self.git_directories) if directory.is_dir()}
        return sorted(directory for directory in existing if existing.isdisjoint(directory.parents))

    def stat_parent_ignore_files(self) -> list[tuple[Path, int]]:
        """Return each .gitignore file above the watched directories, with its modification time. These are polled."""
        modification_times = []
        for parent in sorted({parent for directory in self.list_root_directories() for parent in directory.parents}):
            with suppress(OSError):
                modification_times.append((parent, (parent / ".gitignore").stat().st_mtime_ns))
        return modification_times

    def is_relevant_change(self, change: watchfiles.Change, path: Path) -> bool:
        """Return whether `change` to `path` requires a rebuild."""
        ancestors = dict.fromkeys((path, *path.parents))
        for git_directory in self.git_directories:
            if git_directory in ancestors:
                return _GIT_STATE_FILE.fullmatch(path.relative_to(git_directory).as_posix()) is not None
        if path.name == ".git":
            return True
        directory = next((ancestor for ancestor in ancestors if ancestor in self.directories), None)
        if directory is None or _is_build_output(path, directory) or self.workspace.root / "site" in ancestors:
            return False
        parts = path.relative_to(directory).parts
        if path.name == ".gitignore" and not any(part[0] == "." for part in parts[:-1]):
            return True
        if not any(part[0] == "." or _IGNORED_NAME.fullmatch(part) for part in parts):
            # Any other modified file, such as a growing log, triggers a rebuild only if the last build read it.
            is_theme = self.workspace.root / "templates" in ancestors
            if change != watchfiles.Change.modified or path.suffix.lower() in _SOURCE_SUFFIXES or is_theme:
                return True
        return ".encyclopedia" not in parts and self._is_build_input(path)

    def _is_build_input(self, path: Path) -> bool:
        if self.checked_project is None:
            return False
        read_result = self.checked_project.read_result
        if read_result.html_index and path.suffix == ".html":
            return True
        files = collect_input_files(self.workspace, read_result) | {
            Path(attachment.disk_path) for attachment in read_result.project.attachments
        }
        return any(file.name == path.name and file.resolve() == path for file in files)


def compute_watch_set(workspace: Workspace, checked_project: CheckedProject, previous: WatchSet) -> WatchSet:
    """Return the watch set for `checked_project`, reusing the git directories of `previous` if they still apply."""
    read_result = checked_project.read_result
    notes_directory = (workspace.root / read_result.project.site.notes).resolve()
    directories = tuple(sorted({*get_repository_directories(workspace, read_result).values(), notes_directory}))
    # Querying git starts a process, and the result changes only with the directories or their git states.
    previous_provenance = previous.checked_project.read_result.provenance if previous.checked_project else {}
    are_git_states_equal = [(name, provenance.git_state) for name, provenance in previous_provenance.items()] == [
        (name, provenance.git_state) for name, provenance in read_result.provenance.items()
    ]
    git_directories = (
        previous.git_directories
        if are_git_states_equal and directories == previous.directories and previous.checked_project
        else _find_git_directories(directories)
    )
    return WatchSet(workspace, directories, git_directories, checked_project)


def watch_changes(get_watch_set: Callable[[], WatchSet], on_idle: Callable[[], object]) -> Iterator[list[Path]]:
    """Yield the changed files whenever a rebuild is needed.

    It also yields each time that watching starts or restarts, since a change may have been missed. `on_idle` is called
    once after each rebuild, when `_POLLS_BEFORE_IDLE` polls have found no change.
    """
    force_polling, idle_poll_count = None, 0
    while True:
        roots, ignore_file_times, is_first_batch = (
            get_watch_set().list_root_directories(),
            get_watch_set().stat_parent_ignore_files(),
            True,
        )
        events = watchfiles.watch(
            *roots,
            watch_filter=None,
            step=_DEBOUNCE_MS,
            debounce=_MAX_BATCH_MS,
            rust_timeout=_POLL_INTERVAL_MS,
            yield_on_timeout=True,
            force_polling=force_polling,
            ignore_permission_denied=True,
        )
        with closing(events):
            while (
                get_watch_set().list_root_directories() == roots
                and get_watch_set().stat_parent_ignore_files() == ignore_file_times
            ):
                try:
                    batch = next(events)
                except FileNotFoundError:
                    break
                except OSError, RuntimeError:
                    # The OS limit on watches is reached, or this file system sends no events.
                    force_polling = True
                    break
                changed_files = sorted(
                    {Path(path) for change, path in batch if get_watch_set().is_relevant_change(change, Path(path))}
                )
                if is_first_batch or changed_files:
                    yield changed_files
                    idle_poll_count = 0
                elif (idle_poll_count := idle_poll_count + 1) == _POLLS_BEFORE_IDLE:
                    on_idle()
                is_first_batch = False
                if any(Path(path) in roots and change == watchfiles.Change.deleted for change, path in batch):
                    break


def _is_build_output(path: Path, root: Path) -> bool:
    return any(
        os.path.exists(directory / MANIFEST_FILE) for directory in (path, *path.parents) if root in directory.parents
    )


def _find_git_directories(directories: tuple[Path, ...]) -> tuple[Path, ...]:
    git_directories = set()
    for directory in filter(Path.is_dir, directories):
        with suppress(SourceReadError):
            if git := GitClient.discover_repository(directory):
                git_directories.add(git.common_directory.resolve())
    return tuple(sorted(git_directories))
