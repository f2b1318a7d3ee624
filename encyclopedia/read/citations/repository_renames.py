"""Match the pins of a name that `[repos]` no longer declares to the same repository under its new name."""

from collections import defaultdict
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from encyclopedia.model.citation import CitationKey, Pin, PinsByPage, Reference, parse_pin_key, parse_ranges
from encyclopedia.model.project import ENTRIES_FILE
from encyclopedia.model.settings import Repo
from encyclopedia.read.citations.cited_file import CitedFile
from encyclopedia.read.citations.lock_history import LockHistory
from encyclopedia.read.file_system import FileSystem, SourceReadError, decode_text
from encyclopedia.read.git.commit_file_system import CommitFileSystem
from encyclopedia.read.git.repository import Repository, RepositoryRegistry
from encyclopedia.read.git.worktree import find_worktree_root
from encyclopedia.read.toml import parse_toml

# The number of versions of entries.toml that are searched for a former declaration.
_VERSION_LIMIT = 20


def find_former_keys(
    unpinned_keys: Iterable[CitationKey],
    stored_pins: PinsByPage,
    repositories: RepositoryRegistry,
    sources_directory: Path,
    history: LockHistory,
) -> dict[CitationKey, CitationKey]:
    """Map new keys to the keys in `stored_pins` that cite the lines of `unpinned_keys` under a former repository name.

    A new key has the page of its former key, and is not in `stored_pins`.
    """
    former_pins: dict[str, dict[CitationKey, Pin]] = defaultdict(dict)
    for page_id, page_pins in stored_pins.items():
        for lock_key, pin in page_pins.items():
            if lock_key.partition("/")[0] not in repositories.by_name and (key := parse_pin_key(page_id, lock_key)):
                former_pins[key.reference.repo][key] = pin
    repositories_by_key: dict[str, set[Repository]] = defaultdict(set)
    for key in unpinned_keys if former_pins else ():
        if repository := repositories.by_name.get(key.reference.repo):
            repositories_by_key[key.lock_key.partition("/")[2]].add(repository)
    former_keys = {}
    for former_name, pins in former_pins.items():
        former_repository = _FormerRepository(former_name, pins, sources_directory, history)
        for former_key, pin in pins.items():
            for repository in repositories_by_key.get(former_key.lock_key.partition("/")[2], ()):
                new_key = former_key.replace_repository(repository.name)
                is_pinned = new_key.lock_key in stored_pins[new_key.page_id]
                if not is_pinned and former_repository.is_same_repository(repository, former_key.reference, pin):
                    former_keys[new_key] = former_key
    return former_keys


class _FormerRepository:
    """What the lock and the project's git history record about an undeclared repository name."""

    def __init__(self, name: str, pins: dict[CitationKey, Pin], sources_directory: Path, history: LockHistory) -> None:
        self._name, self._pins, self._sources_directory, self._history = name, pins, sources_directory, history
        self._files: dict[tuple[FileSystem, str], CitedFile | None] = {}
        self._has_match_by_name: dict[str, bool] = {}

    def is_same_repository(self, repository: Repository, reference: Reference, pin: Pin) -> bool:
        """Return whether `pin`, the pin of `reference`, was created in `repository`."""
        if self._directory == repository.directory.resolve():
            return True
        # Two subdirectories of one worktree share their commits, so a commit does not distinguish them.
        remaining_directory = self._directory if self._directory and self._directory.is_dir() else None
        if remaining_directory and (
            repository.git is None or find_worktree_root(remaining_directory) == Path(repository.git.worktree_root)
        ):
            return False
        if repository.open_revision(pin.commit):
            return self._matches_pin(repository, reference, pin)
        if repository.name not in self._has_match_by_name:
            self._has_match_by_name[repository.name] = any(
                self._matches_pin(repository, key.reference, other_pin)
                for key, other_pin in self._pins.items()
                if remaining_directory is None or repository.open_revision(other_pin.commit)
            )
        return self._has_match_by_name[repository.name]

    @cached_property
    def _directory(self) -> Path | None:
        """The directory in the newest committed declaration of this name, or None if there is none."""
        git, heads = self._history.git, self._history.head_commits
        if git is None or not heads:
            return None
        options = ("--no-follow", "--format=%H", f"-{_VERSION_LIMIT}")
        for commit in git.run_command("log", *options, *heads, "--", ENTRIES_FILE).split():
            with suppress(SourceReadError):
                text = decode_text(CommitFileSystem(git, commit).read_bytes(ENTRIES_FILE) or b"", ENTRIES_FILE)
                declarations = (parse_toml(text, []) or {}).get("repos")
                declaration = declarations.get(self._name) if isinstance(declarations, dict) else None
                path = declaration.get("path", "") if isinstance(declaration, dict) else declaration
                if isinstance(path, str) and "\0" not in path:
                    return Repo(path=path).resolve_directory(self._name, self._sources_directory).resolve()
        return None

    def _matches_pin(self, repository: Repository, reference: Reference, pin: Pin) -> bool:
        """Return whether `repository` has the text of `pin` at its commit or, without that history, in its files."""
        commit_file_system = repository.open_revision(pin.commit)
        if pin.commit and not commit_file_system and repository.git and not repository.git.shallow_commits:
            return False  # A complete history lacks the commit.
        ranges = parse_ranges(pin.lines)
        with suppress(SourceReadError):
            if file := self._read_file(commit_file_system or repository.file_system, pin.path or reference.path):
                if commit_file_system or not ranges:
                    return file.contains_ranges(ranges) and file.hash_ranges(ranges) == pin.hash
                return all(
                    file.find_occurrences_by_hash(text_hash, last - first + 1)
                    for (first, last), text_hash in zip(ranges, pin.hash.split(","), strict=False)
                )
        return False

    def _read_file(self, file_system: FileSystem, path: str) -> CitedFile | None:
        # `Repository.read_bytes` would add `path`, which no page may cite, to the provenance.
        if (file_system, path) not in self._files:
            data = file_system.read_bytes(path)
            self._files[file_system, path] = None if data is None else CitedFile(data, path)
        return self._files[file_system, path]
