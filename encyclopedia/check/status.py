"""Compute the status of each page from its review, citations, theorems and examples."""

from collections.abc import Iterator, Mapping

from encyclopedia.check.entries import exclude_see_also
from encyclopedia.check.reviews.facts import FactReader
from encyclopedia.check.reviews.state import get_review_state
from encyclopedia.check.status_reasons import (
    create_error_reason,
    list_citation_reasons,
    list_record_reasons,
    suggest_unavailable_remedy,
)
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.address import fold_name
from encyclopedia.model.citation import CitationKey, CitationOccurrence, CitationResolution, format_ranges
from encyclopedia.model.project import REVIEWS_FILE
from encyclopedia.model.review import (
    STATES_BY_SEVERITY,
    CitationStatus,
    ExampleStatus,
    IdentityStatus,
    LedgerStatus,
    MeasurementStatus,
    Reason,
    Review,
    Status,
    TheoremStatus,
)
from encyclopedia.model.sections import SectionId
from encyclopedia.model.stage_results import CheckedEntry, CheckedPage, ReadResult
lazy from encyclopedia.check.reviews.prerequisite_facts import COVERED_SECTIONS, PageLookup, list_prerequisites


def are_sources_available(
    page: CheckedPage,
    occurrences: list[CitationOccurrence],
    resolutions: Mapping[CitationKey, CitationResolution],
    get_page: PageLookup,
) -> bool:
    """Return whether every record that a review of `page` covers is available, including those of its prerequisites."""
    if page.links.unavailable_bibliography_keys:
        return False
    if isinstance(page, CheckedEntry) and (
        page.resolved_entry.unavailable_sections
        or any(
            not prerequisite.unavailable_sections.isdisjoint(COVERED_SECTIONS)
            for prerequisite in list_prerequisites(page.resolved_entry, get_page)
        )
    ):
        return False
    return all(resolutions[occurrence.citation_key].state != "unavailable" for occurrence in occurrences)


def compute_page_status(
    page: CheckedPage,
    occurrences: list[CitationOccurrence],
    review: Review | None,
    fact_reader: FactReader,
    problems: list[Problem],
) -> Status:
    """Return the status of `page`, disregarding its errors. An outdated review is added to `problems`."""
    resolutions = fact_reader.lookups.citation_resolutions
    if isinstance(page, CheckedEntry):
        entry_source = page.resolved_entry.entry_source
        page_id = entry_source.entry.id
        title = entry_source.entry.title
        untracked_date = entry_source.entry.reviewed
        location = entry_source.location
    else:
        page_id = page.article.address
        title = page.article.title
        untracked_date = ""
        location = SourceLocation(page.article.file)
    state, reason = get_review_state(
        page_id, review, fact_reader.read_facts(page) if review else None, untracked_date, occurrences, resolutions
    )
    if isinstance(page, CheckedEntry):
        occurrences = exclude_see_also(occurrences, page.resolved_entry)
    if state == "suspect" and not (
        are_sources_available(page, occurrences, resolutions, fact_reader.lookups.get_resolved_page)
    ):
        reason = Reason(
            "suspect",
            "Its review cannot be confirmed: some records are not available.",
            suggest_unavailable_remedy(page),
        )
    if reason and state in ("changed", "suspect"):
        problem_location = location.locate_child("id") if location.key_path else location
        problems.append(
            Problem(
                f"review-{state}", reason.message[0].lower() + reason.message[1:-1], problem_location, reason.remedy
            )
        )
    reasons = [*list_citation_reasons(occurrences, resolutions), *([reason] if reason else [])]
    ledger: list[LedgerStatus] = []
    measurements: list[MeasurementStatus] = []
    identities: list[IdentityStatus] = []
    theorems, examples = [], [ExampleStatus(example.worked.state) for example in page.links.examples]
    if isinstance(page, CheckedEntry):
        records = [
            checked_record.record
            for checked_record in page.checked_records
            if checked_record.record.section != SectionId.SEE_ALSO
        ]
        theorems = [
            TheoremStatus(record.label, record.verdict, record.declaration_kind, record.is_name_inferred)
            for record in records
            if record.kind == "theorem"
        ]
        ledger = [LedgerStatus(record.label, record.state) for record in records if record.kind == "ledger"]
        measurements = [
            MeasurementStatus(record.state) for record in records if record.kind in ("measurement", "sources")
        ]
        identities = [IdentityStatus(record.state) for record in records if record.kind == "identity"]
        examples[:0] = [
            ExampleStatus(checked_record.example.worked.state)
            for checked_record in page.checked_records
            if checked_record.example
        ]
        reasons += list_record_reasons(page, theorems, fact_reader.lookups)
    if any(example.state == "wrong" for example in examples):
        reasons.append(create_error_reason("a wrong example"))
    if any(identity.state == "wrong" for identity in identities):
        reasons.append(create_error_reason("a wrong identity"))
    reasons.sort(key=lambda status_reason: STATES_BY_SEVERITY.index(status_reason.state))
    page_resolutions = (
        resolutions[citation_key]
        for citation_key in dict.fromkeys(occurrence.citation_key for occurrence in occurrences)
    )
    return Status(
        page_id,
        title,
        reasons[0].state if reasons else "ok",
        state,
        review.by if review else "",
        review.date if review else untracked_date,
        tuple(
            [
                CitationStatus(
                    str(resolution.reference), resolution.state, format_ranges(resolution.ranges), resolution.path
                )
                for resolution in page_resolutions
            ]
        ),
        tuple(theorems),
        tuple(examples),
        tuple(reasons),
        tuple(ledger),
        tuple(measurements),
        tuple(identities),
    )


def find_orphan_reviews(read_result: ReadResult) -> Iterator[Problem]:
    """Yield a problem for each review whose page no longer exists."""
    reviews = read_result.reviews.review if read_result.reviews and read_result.is_complete else {}
    for page_id in reviews.keys() - read_result.project.pages.keys():
        if fold_name(page_id) not in read_result.project.private_addresses:
            location = SourceLocation(REVIEWS_FILE, ("review", page_id, "by"))
            hint = "rename its table if the page was renamed, or delete it"
            yield Problem("orphan", f'"{page_id}" was reviewed, but is no page now', location, hint)
