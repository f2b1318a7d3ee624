"""Resolve the slot of a bibliographic citation."""

from encyclopedia.check.bibliography import create_citation_view
from encyclopedia.check.lookups import ProjectLookups
from encyclopedia.check.resolution_context import ResolutionContext
from encyclopedia.check.slot_locations import locate_slot
from encyclopedia.diagnostics import Problem
from encyclopedia.model.markup import (
    BibliographicCitation,
    InertSlot,
    Slot,
    SlotValue,
)
from encyclopedia.model.records import MarkupSource


def resolve_bibliographic_citation(
    lookups: ProjectLookups,
    citation: BibliographicCitation,
    slot: Slot,
    source: MarkupSource,
    context: ResolutionContext,
) -> SlotValue:
    """Return the view of `citation`, and record it and its problems in `context`."""
    book_index, is_quoted = context.source_page.get_book_index(), source.quoted_from is not None
    results = [
        lookups.find_bibliography_item(cited.key, book_index, is_quoted, citation.form == "bare")
        for cited in citation.keys
    ]
    context.links.unavailable_bibliography_keys.extend(
        cited.key
        for cited, result in zip(citation.keys, results, strict=True)
        if result is None and lookups.is_bibliography_item_unavailable(cited.key, book_index, is_quoted)
    )
    for result in () if context.embed_stack else results:
        # One note for each page says that the project has no bibliography.
        if isinstance(result, Problem) and (
            result.code != "no-bibliography" or all(problem.code != result.code for problem in context.problems)
        ):
            context.problems.append(result.replace_location(locate_slot(slot, source)))
    if view := create_citation_view(citation, results, lookups.shared_inputs.has_bibliography):
        context.links.bibliographic_citations.append(view)
    return view or InertSlot()
