"""The commits at which files and entries changed."""

from collections.abc import Iterable
from typing import Literal

from msgspec import Struct

ChangeKind = Literal["added", "edited", "article", "figure", "settings"]


class Commit(Struct, frozen=True, order=True, array_like=True, gc=False):
    """A commit on the first-parent chain of HEAD. `position` counts from 1 at the oldest, so a newer commit is greater.

    `is_boundary` means that the clone lacks what is needed to compare the commit with its parent.
    """

    position: int
    id: str
    time: int
    is_boundary: bool = False


class EntryChange(Struct, frozen=True, array_like=True, gc=False):
    """A commit that changed an entry. The kind "settings" is a change to the settings of the entry's volume."""

    commit: Commit
    kind: ChangeKind


class ProjectHistory(Struct, frozen=True):
    """When the project's own files changed.

    `shared_commit` last changed what all entries depend on, which is the settings and the macros.
    `changes_by_entry` lists the changes of each entry, newest first. `commits_by_file` has the last change of each note
    and attachment that an entry may embed.
    """

    shared_commit: Commit | None = None
    changes_by_entry: dict[str, list[EntryChange]] = {}
    commits_by_file: dict[str, Commit] = {}


def get_newest_commit(commits: Iterable[Commit | None]) -> Commit | None:
    """Return the newest of `commits`, which must be on one chain, or None if there is none."""
    return max(filter(None, commits), default=None)
