"""Pin citations to the text that their lines had at an earlier commit, for `pin --at`."""

from collections.abc import Sequence
from contextlib import closing

from msgspec.structs import replace

from encyclopedia.commands.pin import PinResult, compute_retained_pins
from encyclopedia.commands.revisions import describe_dated_commits, is_date_argument, resolve_revisions
from encyclopedia.commands.state_files import require_valid_lock
from encyclopedia.commands.workspace import Workspace
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.citation import (
    PinsByPage,
)
from encyclopedia.model.project import PROJECT_REPO
from encyclopedia.model.settings import Repo
from encyclopedia.read.citations.tracking import CitationTracker
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.git.repository import Repository
from encyclopedia.read.stage import reopen_repositories
from encyclopedia.read.state_files import read_lock
from encyclopedia.write.state_files import write_lock


def pin_citations_at_revisions(workspace: Workspace, revisions: Sequence[str], names: Sequence[str] = ()) -> PinResult:
    """Pin citations to the content of their lines at `revisions`.

    This applies to the pages in `names` or, if it is empty, to every citation that has no committed pin.
    """
    checked_project = workspace.load_project()
    lock, page_ids = require_valid_lock(checked_project), {checked_project.resolve_page_id(name) for name in names}
    pins = compute_retained_pins(checked_project, lock)
    committed_pins = _read_committed_pins(checked_project)
    result = PinResult([], [])
    resolutions = checked_project.read_result.citation_resolutions
    active_keys = {(key.page_id, key.lock_key) for key in resolutions}
    # A pin still counts as committed when another page, or a new name of its repository, inherits it.
    inherited_pins = {
        (lock_key.partition("/")[2], pin)
        for page_id, page_pins in committed_pins.items()
        for lock_key, pin in page_pins.items()
        if (page_id, lock_key) not in active_keys
    }
    with reopen_repositories(checked_project.read_result) as repos:
        commits = resolve_revisions(revisions, repos, {key.reference.repo for key in resolutions})
        tracker = CitationTracker(repos, checked_project.cache)
        if any(map(is_date_argument, revisions)):
            cited_repos = {key.reference.repo for key in resolutions if not page_ids or key.page_id in page_ids}
            result.notes.extend(describe_dated_commits(revisions, commits, repos, cited_repos))
        for key, resolution in resolutions.items():
            reference, page_id = key.reference, key.page_id
            if (
                reference.commit
                or key.as_of_commit
                or reference.repo not in commits
                or (page_ids and page_id not in page_ids)
            ):
                continue
            if resolution.state == "ok" and resolution.pin is None:
                continue  # A directory has no pin.
            if resolution.pin and resolution.pin.repaired:
                result.skipped_messages.append(
                    f"{page_id}: {reference} was repaired by `pin`, so its lines are not the old ones"
                )
            elif not page_ids and (
                key.lock_key in committed_pins.get(page_id, ())
                or (key.lock_key.partition("/")[2], resolution.pin) in inherited_pins
            ):
                result.skipped_messages.append(
                    f"{page_id}: {reference} has a committed pin; name the page to replace it"
                )
            else:
                try:
                    pins.setdefault(page_id, {})[key.lock_key] = tracker.create_pin(reference, commits[reference.repo])
                    result.applied_messages.append(
                        f"{page_id}: {reference} is pinned as of {commits[reference.repo][:7]}"
                    )
                except SourceReadError as error:
                    commit = commits[reference.repo]
                    result.skipped_messages.append(f"{page_id}: {error.problem.message.replace(commit, commit[:7])}")
    write_lock(checked_project.root, lock, replace(lock, pins=pins), workspace.cache)
    return result


def _read_committed_pins(checked_project: CheckedProject) -> PinsByPage:
    try:
        with closing(Repository(PROJECT_REPO, checked_project.root, Repo(rev="HEAD"))) as head_repository:
            lock = read_lock(head_repository.file_system, checked_project.cache, [])
    except SourceReadError:
        return {}
    return lock.pins if lock else {}
