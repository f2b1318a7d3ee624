"""The cache directory, and the lock file in it that gives one command exclusive access to a project."""

import sys
import time
from collections.abc import Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, suppress
from pathlib import Path

lazy import filelock

from encyclopedia.cache.process_pool import ProgressCallback
from encyclopedia.diagnostics import Refusal

if sys.platform != "win32":
    import fcntl

LOCK_TIMEOUT_SECONDS = 600
_PROGRESS_INTERVAL_SECONDS = 0.1


def contains_symlink(directory: Path) -> bool:
    """Return whether `directory` or a child of it is a symlink, which could redirect a write out of the project."""
    children = list(directory.iterdir()) if directory.is_dir() else []
    return any(path.is_symlink() for path in (directory, *children))


def prepare_cache_directory(directory: Path) -> bool:
    """Create `directory` with its .gitignore. Return False if it is not safe to write there."""
    if contains_symlink(directory):
        return False
    directory.mkdir(exist_ok=True)
    if not (directory / ".gitignore").exists():
        (directory / ".gitignore").write_bytes(b"*\n")
    return True


@contextmanager
def acquire_project_lock(
    directory: Path, progress: ProgressCallback | None = None, timeout: float = LOCK_TIMEOUT_SECONDS
) -> Iterator[None]:
    """Hold the lock in the cache `directory`, waiting up to `timeout` seconds for it.

    The operating system releases the lock of a process that is killed.
    """
    path = directory / "lock"
    with ExitStack() as stack:
        # A project that cannot be written to has no other writer either, so it needs no lock.
        with suppress(OSError):
            if prepare_cache_directory(directory) and not _try_uncontended_lock(path, stack):
                stack.enter_context(_wait_for_lock(path, progress, timeout))
        yield


def _try_uncontended_lock(path: Path, stack: ExitStack) -> bool:
    """Lock `path` until `stack` exits, if that needs no waiting, and return whether it did.

    `filelock` takes the same `flock`, but importing it would noticeably slow a rebuild of a small project.
    """
    if sys.platform != "win32":
        with suppress(OSError):
            file = stack.enter_context(path.open("ab"))
            fcntl.flock(file, fcntl.LOCK_EX | fcntl.LOCK_NB)
            # Closing the file would not release the lock while a forked process still has the descriptor.
            stack.callback(fcntl.flock, file, fcntl.LOCK_UN)
            return True
    return False


def _wait_for_lock(path: Path, progress: ProgressCallback | None, timeout: float) -> AbstractContextManager[object]:
    lock, deadline = filelock.FileLock(path), time.monotonic() + timeout
    while time.monotonic() < deadline:
        with suppress(filelock.Timeout):
            return lock.acquire(timeout=_PROGRESS_INTERVAL_SECONDS)
        if progress:
            progress("Waiting for another command", 0, 0)
    message = f"timed out after {timeout} s waiting for the project lock {path}"
    raise Refusal(message, "wait for the other command to finish, or stop it")
