"""A project directory with its cache and its lock."""

import threading
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from os import PathLike
from pathlib import Path

from encyclopedia import generate
from encyclopedia.cache.persistent_cache import PersistentCache
from encyclopedia.cache.process_pool import ProgressCallback, get_default_worker_count
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.read.stage import require_project, resolve_project_root
from encyclopedia.write.manifest import open_output_manifest

StrPath = str | PathLike[str]

# Parsers, compressors and templates are shared by the whole process, and are not thread-safe.
_THREAD_LOCK = threading.RLock()


class Workspace:
    """The project in the directory `project`.

    The paths in [repos] are relative to `sources`, by default the setting of that name. `jobs` is the number of
    worker processes, or 0 for one on each core.
    """

    def __init__(
        self,
        project: StrPath = ".",
        sources: StrPath | None = None,
        jobs: int = 0,
        progress: ProgressCallback | None = None,
    ) -> None:
        self.root = resolve_project_root(Path(project).resolve())
        self.sources_override = Path(sources).resolve() if sources else None
        require_project(self.root)
        self.cache = PersistentCache(self.root, jobs or get_default_worker_count(), progress)
        # Deallocating a large project is slow. This reference lets a command exit without doing so.
        self._last_project: CheckedProject | None = None

    @contextmanager
    def acquire_lock(self) -> Iterator[None]:
        """Exclude other commands and threads from the project, and save the cache if the block succeeds."""
        with _THREAD_LOCK, self.cache.acquire_lock():
            yield
            self.cache.save_changes()

    def load_project(self, revisions: Mapping[str, str] | None = None) -> CheckedProject:
        """Read and check the project. `revisions` maps a repository name to the revision at which to read it."""
        self._last_project = generate.load_checked_project(self.root, self.sources_override, self.cache, revisions)
        return self._last_project

    def build_site(
        self, out: StrPath | None = None, *, strict: bool = False, update_lock: bool = True
    ) -> generate.Built:
        """Check the project and write its site to `out`, by default site/."""
        output_directory = Path(out) if out else self.root / "site"
        with self.acquire_lock(), open_output_manifest(output_directory, self.cache) as manifest:
            result = generate.build_site(self.load_project(), manifest, strict=strict, update_lock=update_lock)
            self.cache.save_changes(prune=result.ok)
        return result
