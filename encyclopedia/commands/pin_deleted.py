"""Keep citing deleted text, by adding the pinned commit to its reference."""

from collections.abc import Sequence

from msgspec.structs import replace

from encyclopedia.commands.pin import PinResult, compute_retained_pins
from encyclopedia.commands.state_files import require_valid_lock
from encyclopedia.model.checked_project import CheckedProject
from encyclopedia.model.citation import CitationOccurrence, Pin, Reference, parse_ranges
from encyclopedia.write.references import replace_source_file, rewrite_references
from encyclopedia.write.state_files import write_lock

_COMMIT_LENGTH = 12


def find_retainable_citations(
    checked_project: CheckedProject, page_ids: Sequence[str]
) -> list[tuple[CitationOccurrence, Reference, Pin]]:
    """Return each editable occurrence in `page_ids` of deleted text that git has, with its new reference and pin."""
    sources, citations = checked_project.read_result, []
    for resolved_page in sources.resolved_pages.get_values(page_ids):
        for occurrence in resolved_page.citation_occurrences:
            resolution = sources.citation_resolutions[occurrence.citation_key]
            pin, reference = resolution.pin, resolution.reference
            if resolution.state == "gone" and occurrence.is_editable and pin and resolution.pinned_text is not None:
                path, commit = pin.path or reference.path, pin.commit[:_COMMIT_LENGTH]
                new_reference = Reference(reference.repo, path, parse_ranges(pin.lines), commit)
                citations.append(
                    (occurrence, new_reference, Pin(pin.hash, pin.lines, pin.commit, repeated=pin.repeated))
                )
    return citations


def retain_deleted_citations(checked_project: CheckedProject, page_ids: Sequence[str]) -> PinResult:
    """Rewrite the references that `find_retainable_citations` returns for `page_ids`, and pin them."""
    lock, citations = require_valid_lock(checked_project), find_retainable_citations(checked_project, page_ids)
    changes = [(occurrence, reference) for occurrence, reference, _ in citations]
    files = rewrite_references(checked_project.root, changes, checked_project.read_result)
    pins, messages = compute_retained_pins(checked_project, lock), dict[str, None]()
    for occurrence, reference, pin in citations:
        key = occurrence.citation_key
        pins[key.page_id] = pins[key.page_id] | {str(reference): pin}
        messages[f"{key.page_id}: {key.reference} is now {reference}"] = None
    # The lock has the pins of both references until the next build, so an interruption loses neither.
    write_lock(checked_project.root, lock, replace(lock, pins=pins), checked_project.cache)
    for file, data in files.items():
        replace_source_file(checked_project.root, file, data)
    return PinResult(list(messages), [])
