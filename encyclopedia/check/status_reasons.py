"""List the reasons why a page needs attention, each with its remedy."""

import re
from collections.abc import Iterator, Mapping

from encyclopedia.check.citations import suggest_remedy
from encyclopedia.check.lookups import ProjectLookups
from encyclopedia.check.reviews.state import format_names
from encyclopedia.diagnostics.formats import format_count
from encyclopedia.model.citation import CitationKey, CitationOccurrence, CitationResolution
from encyclopedia.model.review import Reason, TheoremStatus
from encyclopedia.model.sections import SECTIONS, SectionId
from encyclopedia.model.stage_results import CheckedEntry, CheckedPage

UNAVAILABLE_RECORDS_PREFIX = "Records are not available for: "

# Maps a citation's state to the page's state and a description.
_CITATION_STATES = {
    "gone": ("gone", "was deleted"),
    "changed": ("drifted", "changed"),
    "moved": ("moved", "moved"),
    "unavailable": ("unavailable", "is not available"),
    "broken": ("unavailable", "cannot be read"),
}


def describe_missing_repository(name: str) -> str:
    """Return the cause that all pages share which need the absent repository `name`."""
    return f"The repository {name} is not available."


def suggest_unavailable_remedy(page: CheckedPage) -> str:
    """Return the action that makes the unavailable records of `page` readable."""
    if isinstance(page, CheckedEntry) and page.resolved_entry.has_unknown_selector:
        return "correct the selector that `encyclopedia check` reports"
    if page.links.unavailable_bibliography_keys:
        return "clone the book, or correct the bibliography that `encyclopedia check` reports"
    return "clone the repository"


def create_error_reason(description: str) -> Reason:
    """Return the reason for a page that has `description`, such as "a wrong example"."""
    return Reason("error", f"It has {description}.", "run `encyclopedia check`")


def list_citation_reasons(
    occurrences: list[CitationOccurrence], resolutions: Mapping[CitationKey, CitationResolution]
) -> Iterator[Reason]:
    """Yield a reason for each distinct citation in `occurrences` that is no longer as it was pinned."""
    for occurrence in {occurrence.citation_key: occurrence for occurrence in reversed(occurrences)}.values():
        resolution = resolutions[occurrence.citation_key]
        if resolution.state in _CITATION_STATES and not (
            resolution.state == "moved" and occurrence.citation_key.as_of_commit
        ):
            state, description = _CITATION_STATES[resolution.state]
            message = f"{resolution.reference} {description}" + f" to {resolution.current_reference}" * (
                resolution.state == "moved"
            )
            message += f" ({resolution.uncertainty_reason})." if resolution.uncertainty_reason else "."
            is_repo_missing = resolution.state == "unavailable" and not resolution.error
            cause = describe_missing_repository(resolution.reference.repo) if is_repo_missing else message
            yield Reason(state, message, suggest_remedy(occurrence, resolution), (cause,))


def list_record_reasons(page: CheckedEntry, theorems: list[TheoremStatus], lookups: ProjectLookups) -> Iterator[Reason]:
    """Yield the reasons that the unsupported claims, `theorems` and unavailable sections of `page` give."""
    for checked_record in page.checked_records:
        record = checked_record.record
        if record.state in ("not-found", "unsupported") and record.section != SectionId.SEE_ALSO:
            cause = f"{record.annotation} The claim is at {record.origin}." if record.origin else record.annotation
            yield Reason("unsupported", record.annotation, "correct the claim or its citation", (cause,))
    ledger_theorems = [
        theorem
        for checked_record in page.checked_records
        if checked_record.record.section == SectionId.LEDGER and checked_record.record.tone != "bad"
        for theorem in checked_record.record.references
    ]
    incomplete_names = [theorem.name for theorem in theorems if theorem.state == "incomplete"]
    incomplete_names += [theorem.label for theorem in ledger_theorems if theorem.state == "incomplete"]
    if incomplete_names := list(dict.fromkeys(incomplete_names)):
        yield Reason(
            "incomplete",
            f"Not proved: {format_names(incomplete_names)}.",
            "finish the proof, then run `encyclopedia verify`",
            tuple([f"Not proved: {name}." for name in incomplete_names]),
        )
    if unverified := [theorem for theorem in theorems if theorem.state in ("found", "external")]:
        noun = "theorem" if all(theorem.kind == "theorem" for theorem in unverified) else "declaration"
        message = f"{format_count(len(unverified), noun)} not checked by Lean."
        yield Reason("unverified", message, "run `encyclopedia verify`")
    if page.resolved_entry.unavailable_sections:
        section_titles = format_names(sorted(SECTIONS[key].title for key in page.resolved_entry.unavailable_sections))
        message = f"{UNAVAILABLE_RECORDS_PREFIX}{section_titles}."
        causes = tuple(map(describe_missing_repository, _list_missing_repositories(page, lookups)))
        remedy = "clone the repository" if causes else suggest_unavailable_remedy(page)
        yield Reason("unavailable", " ".join([message, *causes]), remedy, causes or (message,))


def _list_missing_repositories(page: CheckedEntry, lookups: ProjectLookups) -> list[str]:
    """Return the absent repositories among those that the selectors of `page` read."""
    entry, book = page.resolved_entry.entry_source.entry, page.resolved_entry.book
    names = {
        *(selector.repo for selector in (*entry.cells, *entry.errata)),
        *(selector.repo for selector in entry.results),
        *(re.split(r"[:/\\]", path)[0] for path in entry.lean),
        *([book.repo] if book else []),
    }
    return sorted(name for name in names if lookups.is_repository_missing(name))
