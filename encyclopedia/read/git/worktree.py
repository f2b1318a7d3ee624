"""Find the working tree that contains a directory, without running git."""

import os
from pathlib import Path


def find_worktree_root(directory: str | Path) -> Path | None:
    """Return the root of the working tree that contains the absolute `directory`, which need not exist, or None."""
    path = os.fspath(directory)
    # In a linked worktree or a submodule, .git is a file. Git skips a .git directory that has no HEAD.
    while not (os.path.isfile(git_path := os.path.join(path, ".git")) or os.path.lexists(f"{git_path}/HEAD")):
        if (parent := os.path.dirname(path)) == path:
            return None
        path = parent
    return Path(path)
