"""Repair moved references, and accept changed text."""

import functools
from collections import defaultdict
from collections.abc import Collection, Sequence

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.check.citations import suggest_remedy
from encyclopedia.commands.state_files import require_valid_lock
from encyclopedia.commands.workspace import Workspace
from encyclopedia.diagnostics import Refusal, SourceLocation
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.citation import (
    CitationKey,
    CitationOccurrence,
    CitationResolution,
    Lock,
    Pin,
    PinsByPage,
    format_ranges,
    hash_as_commented,
    hash_text,
)
from encyclopedia.read.citations.lock_update import compute_updated_lock
from encyclopedia.read.citations.tracking import CitationTracker
from encyclopedia.read.stage import reopen_repositories
from encyclopedia.write.references import replace_source_file, rewrite_references
from encyclopedia.write.state_files import write_lock


class PinResult(Struct, frozen=True):
    """One message for each citation that was updated, and one for each that was skipped. `notes` concern all."""

    applied_messages: list[str]
    skipped_messages: list[str]
    notes: list[str] = []


def is_acceptance_required(resolution: CitationResolution) -> bool:
    """Return whether `resolution` has new text or an uncertain new location, which only a person may accept."""
    return resolution.state == "changed" or (resolution.state == "moved" and bool(resolution.uncertainty_reason))


def repair_citations(workspace: Workspace, accept: Sequence[str] = ()) -> PinResult:
    """Rewrite each moved reference. For the pages named in `accept`, also pin changed text as it is now."""
    checked_project = workspace.load_project()
    require_valid_lock(checked_project)
    return repair_project_citations(checked_project, {checked_project.resolve_page_id(name) for name in accept})


def repair_project_citations(checked_project: CheckedProject, accepted_ids: Collection[str]) -> PinResult:
    """Do `repair_citations` for a loaded project. Raise Refusal if a cited text differs from what was loaded."""
    lock, read_result = require_valid_lock(checked_project), checked_project.read_result
    resolutions = read_result.citation_resolutions
    # Pages that share one occurrence cite the same reference, so no other page can affect the result.
    drifted_references = {key.reference for key, resolution in resolutions.items() if resolution.state != "ok"}
    page_ids = dict.fromkeys(key.page_id for key in resolutions if key.reference in drifted_references)
    occurrences_by_key: dict[CitationKey, list[CitationOccurrence]] = defaultdict(list)
    for resolved_page in read_result.resolved_pages.get_values(list(page_ids)):
        for occurrence in resolved_page.citation_occurrences:
            occurrences_by_key[occurrence.citation_key].append(occurrence)
    result = PinResult([], [])
    selected = {}
    for key, resolution in read_result.citation_resolutions.items():
        is_editable = any(occurrence.is_editable for occurrence in occurrences_by_key[key])
        is_certain_move = resolution.state == "moved" and not resolution.uncertainty_reason
        if (is_certain_move and is_editable) or (is_acceptance_required(resolution) and key.page_id in accepted_ids):
            selected[key] = resolution
        elif resolution.state in ("changed", "gone") or (resolution.state == "moved" and not key.as_of_commit):
            result.skipped_messages.append(
                f"{key.page_id}: {_format_skip_reason(resolution, occurrences_by_key[key][0])}"
            )
    editable_keys = {key for key in selected if any(occurrence.is_editable for occurrence in occurrences_by_key[key])}
    rewritten_keys = _exclude_conflicting_keys(editable_keys, occurrences_by_key, checked_project, result)
    pins = compute_retained_pins(checked_project, lock)
    _replace_unreachable_commits(checked_project, pins, result)
    new_pins = _create_repaired_pins(checked_project, selected)
    for key, resolution in selected.items():
        # If the reference is not rewritten, its pin records the location of the accepted text.
        if key not in rewritten_keys or not all(occurrence.is_editable for occurrence in occurrences_by_key[key]):
            if key.page_id in accepted_ids:
                path = "" if resolution.path == key.reference.path else resolution.path
                pins[key.page_id][key.lock_key] = replace(new_pins[key], path=path)
        else:
            del pins[key.page_id][key.lock_key]
        if key in rewritten_keys or key.page_id in accepted_ids:
            move_suffix = (
                f" is now {resolution.current_reference}" if resolution.current_reference != key.reference else ""
            )
            result.applied_messages.append(
                f"{key.page_id}: {key.reference}{move_suffix}" + ", accepted" * (resolution.state == "changed")
            )
    for key in rewritten_keys:
        pins[key.page_id][str(selected[key].current_reference)] = new_pins[key]
    changes = [
        (occurrence, selected[key].current_reference)
        for key in rewritten_keys
        for occurrence in occurrences_by_key[key]
        if occurrence.is_editable
    ]
    files = rewrite_references(checked_project.root, changes, read_result)
    _write_pins_and_files(checked_project, lock, pins, files, [occurrence for occurrence, _ in changes])
    return result


def compute_retained_pins(checked_project: CheckedProject, lock: Lock) -> PinsByPage:
    """Return the pins that a build would store. If there are errors, which may hide citations, no pin is dropped."""
    pins = compute_updated_lock(checked_project.read_result, checked_project.cache).pins
    if checked_project.get_errors():
        pins = {page_id: lock.pins.get(page_id, {}) | pins.get(page_id, {}) for page_id in (*lock.pins, *pins)}
    return pins


def _format_skip_reason(resolution: CitationResolution, occurrence: CitationOccurrence) -> str:
    state = {"gone": "was deleted", "changed": "changed"}.get(
        resolution.state, f"moved to {resolution.current_reference}"
    )
    reason = f" ({resolution.uncertainty_reason})" if resolution.uncertainty_reason else ""
    return f"{resolution.reference} {state}{reason}; {suggest_remedy(occurrence, resolution)}"


def _exclude_conflicting_keys(
    candidates: set[CitationKey],
    occurrences_by_key: dict[CitationKey, list[CitationOccurrence]],
    checked_project: CheckedProject,
    result: PinResult,
) -> list[CitationKey]:
    """Return the `candidates` that can be rewritten without overwriting another citation's pin or changing its target.

    The others are removed from `candidates` and reported in `result`.
    """
    resolutions = checked_project.read_result.citation_resolutions
    keys_by_location: dict[SourceLocation, set[CitationKey]] = defaultdict(set)
    for key, occurrences in occurrences_by_key.items():
        for occurrence in occurrences:
            keys_by_location[occurrence.location].add(key)

    def describe_conflict(key: CitationKey) -> str:
        new_reference = resolutions[key].current_reference
        target_key = CitationKey(key.page_id, new_reference)
        is_target_rewritten = target_key in candidates and all(
            occurrence.is_editable for occurrence in occurrences_by_key[target_key]
        )
        if (
            target_key in resolutions
            and target_key != key
            and not is_target_rewritten
            and resolutions[target_key].state != "ok"
        ):
            return f"moved to {new_reference}, which the page cites for other text; settle that citation first"
        # A volume's `standing` text is shared by many pages, and a rewritten reference would get a new pin on each of
        # them.
        sharing_keys = (
            other_key
            for occurrence in occurrences_by_key[key]
            if occurrence.is_editable
            for other_key in keys_by_location[occurrence.location]
        )
        blocking_ids = {
            other_key.page_id
            for other_key in sharing_keys
            if other_key not in candidates or resolutions[other_key].current_reference != new_reference
        }
        if blocking_ids and new_reference != key.reference:
            return (
                f"is written once for other pages too; accept it for {', '.join(sorted(blocking_ids))} in the same run"
            )
        return ""

    while conflicts := {key: reason for key in resolutions if key in candidates and (reason := describe_conflict(key))}:
        candidates.difference_update(conflicts)
        result.skipped_messages.extend(f"{key.page_id}: {key.reference} {reason}" for key, reason in conflicts.items())
    return [key for key in resolutions if key in candidates]


def _replace_unreachable_commits(checked_project: CheckedProject, pins: PinsByPage, result: PinResult) -> None:
    """Move to the current commit each pin whose text is unchanged but whose commit a rebase or squash dropped."""
    sources = checked_project.read_result
    candidates = [
        (key, resolution, pin)
        for key, resolution in sources.citation_resolutions.items()
        if resolution.state == "ok" and not key.reference.commit and (pin := resolution.pin)
        if pin.commit not in ("", sources.provenance[key.reference.repo].commit)
    ]
    with reopen_repositories(sources, {key.reference.repo for key, _, _ in candidates}) as repos:

        @functools.cache
        def is_unreachable(name: str, commit: str) -> bool:
            repository = repos.by_name[name]
            return bool(
                repository
                and repository.git
                and repository.head_commit
                and repository.git.is_unreachable(commit, repository.head_commit)
            )

        for key, resolution, pin in candidates:
            reference, provenance = key.reference, sources.provenance[key.reference.repo]
            if (
                provenance.commit
                and not provenance.get_no_commit_reason(resolution.path)
                and is_unreachable(reference.repo, pin.commit)
            ):
                lines = format_ranges(resolution.ranges)
                pins[key.page_id][key.lock_key] = replace(pin, commit=provenance.commit, lines=lines, path="")
                result.applied_messages.append(
                    f"{key.page_id}: {reference} is the same at {provenance.commit[:7]}, and is pinned there"
                )


def _create_repaired_pins(
    checked_project: CheckedProject, selected: dict[CitationKey, CitationResolution]
) -> dict[CitationKey, Pin]:
    pins = {}
    with reopen_repositories(checked_project.read_result, {key.reference.repo for key in selected}) as repos:
        tracker = CitationTracker(repos, checked_project.cache)
        for key, resolution in selected.items():
            pin = tracker.create_pin(resolution.current_reference, "")
            provenance = checked_project.read_result.provenance[resolution.reference.repo]
            if resolution.content_hash not in (pin.hash, hash_as_commented(pin.hash)):
                raise Refusal(f"{resolution.current_reference} changed while `pin` was running", "run it again")
            pins[key] = replace(
                pin, commit="" if provenance.get_no_commit_reason(resolution.path) else provenance.commit, repaired=True
            )
    return pins


def _write_pins_and_files(
    checked_project: CheckedProject,
    lock: Lock,
    pins: PinsByPage,
    files: dict[str, bytes],
    changed_occurrences: list[CitationOccurrence],
) -> None:
    """Write the rewritten source `files` and the lock, so that an interruption at any point loses no pin.

    The lock is first written with a `pending` table, which maps the hash of each rewritten file to its new pins.
    """
    if files:
        pending: dict[str, dict[str, PinsByPage]] = {file: {hash_text(data): {}} for file, data in files.items()}
        for occurrence in changed_occurrences:
            file, key = occurrence.location.file, occurrence.citation_key
            if file in files:
                new_key = str(checked_project.read_result.citation_resolutions[key].current_reference)
                (page_pins,) = pending[file].values()
                page_pins.setdefault(key.page_id, {})[new_key] = pins[key.page_id][new_key]
        # Pin new citations first. Otherwise, after an interruption, they would inherit the pins of rewritten
        # references.
        pending_lock = replace(lock, pins=compute_retained_pins(checked_project, lock), pending=pending)
        write_lock(checked_project.root, lock, pending_lock, checked_project.cache)
        for file, data in files.items():
            replace_source_file(checked_project.root, file, data)
        lock = pending_lock
    nonempty_pins = {page_id: page_pins for page_id, page_pins in pins.items() if page_pins}
    write_lock(checked_project.root, lock, Lock(lock.version, nonempty_pins, lock.verified), checked_project.cache)
