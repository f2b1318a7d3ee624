"""Compute the line diff of texts with git."""

import re
from collections.abc import Sequence
from pathlib import Path
lazy import tempfile

from encyclopedia.read.git.process import PLAIN_DIFF_OPTIONS, run_git

# First old line, count of old lines, first new line, count of new lines. Lines count from 1, and an empty side
# gives the line that follows it.
Hunk = tuple[int, int, int, int]

_DIFF_HEADER = re.compile(rb"^(?:diff --git \S+/(\d+) |@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@)", re.MULTILINE)


def compute_diff_hunks(pairs: Sequence[tuple[list[str], list[str]]]) -> list[list[Hunk]]:
    """Return the hunks of git's diff for each pair of old and new lines, using one process for all `pairs`."""
    hunks: list[list[Hunk]] = [[] for _ in pairs]
    if not pairs:
        return hunks
    with tempfile.TemporaryDirectory() as temporary_directory:
        for side, name in enumerate(("old", "new")):
            Path(temporary_directory, name).mkdir()
            for index, pair in enumerate(pairs):
                Path(temporary_directory, name, str(index)).write_bytes("\n".join([*pair[side], ""]).encode())
        options = ("--no-index", "--text", "--histogram", "--indent-heuristic", "--no-renames", "-U0")
        result = run_git(
            temporary_directory,
            "diff",
            *options,
            "--inter-hunk-context=0",
            *PLAIN_DIFF_OPTIONS,
            "old",
            "new",
            use_config=False,
        )
    current_hunks: list[Hunk] = []
    for match in _DIFF_HEADER.finditer(result.stdout):
        if match[1]:
            current_hunks = hunks[int(match[1])]
        else:
            old_start, removed_count, new_start, added_count = (int(number or 1) for number in match.groups()[1:])
            current_hunks.append(
                (old_start + (removed_count == 0), removed_count, new_start + (added_count == 0), added_count)
            )
    return hunks
