"""The pins in earlier commits of the project's lock."""

from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from pathlib import Path

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.model.citation import Pin, PinsByPage
from encyclopedia.model.project import FORMAT_VERSION, LOCK_FILE
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.git.client import GitClient
from encyclopedia.read.git.commit_file_system import CommitFileSystem
from encyclopedia.read.state_files import parse_lock, read_lock

# The number of commits of the lock that are searched.
_COMMIT_LIMIT = 100


class LockHistory:
    """The git history of the lock, empty outside git. Git starts on first use, and the caller must call `close`."""

    def __init__(self, root: Path, cache: FunctionCache) -> None:
        self._root, self._cache = root, cache
        self._pins_by_commit: dict[str, PinsByPage] = {}

    @cached_property
    def git(self) -> GitClient | None:
        """The project's git repository."""
        with suppress(SourceReadError):
            return GitClient.discover_repository(self._root)
        return None

    @cached_property
    def head_commits(self) -> list[str]:
        """HEAD, then the other commit of a merge, rebase or cherry-pick that is in progress."""
        git = self.git
        names = ("HEAD", "MERGE_HEAD", "REBASE_HEAD", "CHERRY_PICK_HEAD")
        return [commit for name in names if (commit := git.resolve_commit(name))] if git else []

    def get_pins(self, commit: str) -> PinsByPage:
        """Return the pins at `commit`. A missing or invalid lock has none."""
        if commit not in self._pins_by_commit:
            lock = read_lock(CommitFileSystem(self.git, commit), self._cache, []) if self.git else None
            self._pins_by_commit[commit] = lock.pins if lock else {}
        return self._pins_by_commit[commit]

    def get_head_pins(self) -> PinsByPage:
        """Return the pins at HEAD."""
        return self.get_pins(self.head_commits[0]) if self.head_commits else {}

    def find_versions(self, lock_key: str) -> list[tuple[str, str, Pin]]:
        """Return (commit, page id, pin) for the first and last version of each pin with `lock_key`, newest first."""
        versions = []
        for commit, line in self._changed_lines.get(lock_key, ()):
            lock, _ = parse_lock(f"version = {FORMAT_VERSION}\n{line}\n")
            versions += [
                (commit, page_id, page_pins[lock_key])
                for page_id, page_pins in (lock.pins if lock else {}).items()
                if lock_key in page_pins
            ]
        return versions

    @cached_property
    def _changed_lines(self) -> dict[str, list[tuple[str, str]]]:
        """The lock's added and removed lines as (commit, line), by the lock key of their pin."""
        if self.git is None or not self.head_commits:
            return {}
        cache_key = "lock history", self.git.path_prefix, self.head_commits, sorted(self.git.shallow_commits)
        lines_by_key = self._cache.get_value(cache_key, dict[str, list[tuple[str, str]]])
        if lines_by_key is None:
            lines_by_key = defaultdict(list)
            for commit, line in self.git.get_changed_lines(LOCK_FILE, _COMMIT_LIMIT, *self.head_commits):
                if line.startswith("pins.") and (text := line.rstrip().encode(errors="replace").decode()):
                    lines_by_key[text.partition('" = {')[0].rpartition('."')[2]].append((commit, text))
            self._cache.set_value(cache_key, lines_by_key := dict(lines_by_key))
        return lines_by_key

    def close(self) -> None:
        """Stop the git process, if it was started."""
        if git := vars(self).get("git"):
            git.close()
