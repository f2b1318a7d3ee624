"""Check the records of one entry, and resolve their markup."""

from msgspec.structs import replace

from encyclopedia.check.invariance_claims import check_invariance_claim
from encyclopedia.check.lookups import ProjectLookups
from encyclopedia.check.measurements import check_measurement
from encyclopedia.check.references import ReferenceResolver
from encyclopedia.check.resolution_context import ResolutionContext
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.markdown.citation_labels import list_cited_items
from encyclopedia.model.citation import CitationOccurrence
from encyclopedia.model.markup import ExampleView
from encyclopedia.model.records import ResolvedEntry, Tone
from encyclopedia.model.sections import SectionId
from encyclopedia.model.stage_results import CheckedEntry, CheckedRecord, LinkTarget
lazy from encyclopedia.check.identities.records import check_identity_record

_EQUATION_VERDICTS: dict[str, tuple[str, Tone]] = {
    "checked": ("checked", "good"),
    "partly-checked": ("partly checked", "doubtful"),
    "unchecked": ("not checked", "doubtful"),
    "wrong": ("wrong", "bad"),
}


def check_entry(resolved_entry: ResolvedEntry, resolver: ReferenceResolver, context: ResolutionContext) -> CheckedEntry:
    """Check the records of `resolved_entry`, and resolve every reference on its page."""
    entry_source, problems = resolved_entry.entry_source, context.problems
    entry = entry_source.entry
    checked_records = []
    equation_checks = iter(resolver.computed_checks.check_equations(resolved_entry))
    for record in resolved_entry.records:
        texts = tuple([resolver.resolve_markup(markup_source, context) for markup_source in record.markup_sources])
        origin_view = resolver.citation_views.build_origin_view(record.origin) if record.origin else None
        if origin_view and record.url:
            origin_view = replace(origin_view, url=record.url)
        example = None
        if record.example:
            result, new_problems = resolver.computed_checks.check_entry_example(record.example, resolved_entry)
            problems += (problem.resolve_location(record.location) for problem in new_problems)
            example = ExampleView(texts[0], result)
        elif record.tex or record.kind == "identity":
            for problem in resolver.computed_checks.check_display_tex(record.tex):
                problems.append(
                    problem.resolve_location(record.location)
                    if record.location.key_path
                    else replace(problem, location=record.location)
                )
            if record.kind == "identity":
                record = check_identity_record(record, resolved_entry, resolver.computed_checks, problems)
            else:
                equation_check = next(equation_checks)
                verdict, tone = _EQUATION_VERDICTS[equation_check.state]
                record = replace(
                    record, state=equation_check.state, verdict=verdict, tone=tone, annotation=equation_check.detail
                )
        elif record.invariance:
            record = check_invariance_claim(record, record.invariance, texts, resolver, problems)
        elif record.kind in ("measurement", "sources"):
            record = check_measurement(record, resolver, context)
        references = [
            CheckedRecord(theorem, (), resolver.citation_views.build_origin_view(theorem.origin))
            for theorem in record.references
            if theorem.origin
        ]
        checked_records.append(CheckedRecord(record, texts, origin_view, example, tuple(references)))
    related_targets = (
        resolve_related_pages(entry.related, entry_source.location.locate_child("related"), resolver.lookups, problems)
        if entry.related
        else ()
    )
    if entry.retired:
        return CheckedEntry(resolved_entry, tuple(checked_records), (), None, related_targets, context.links)
    symbol_checks, new_problems = resolver.computed_checks.check_symbols(resolved_entry)
    if new_problems:
        equation_hints = [
            f"{record.label.lower()} is at {record.origin}"
            for record in resolved_entry.records
            if record.kind == "equation" and record.origin
        ]
        new_problems = tuple(
            replace(problem, hint="; ".join(filter(None, (problem.hint, *equation_hints)))) for problem in new_problems
        )
        problems += (problem.resolve_location(entry_source.location) for problem in new_problems)
    article = resolver.resolve_article(entry_source.article, context) if entry_source.article else None
    citation_keys = [
        occurrence.citation_key
        for occurrence in exclude_see_also(context.source_page.citation_occurrences, resolved_entry)
    ]
    citations = tuple(
        [
            (resolver.lookups.citation_resolutions[citation_key].current_reference, view)
            for citation_key in citation_keys
            if (view := resolver.citation_views.build_citation_view(citation_key))
        ]
    )
    cited_files = _list_cited_files(context, resolver.lookups)
    return CheckedEntry(
        resolved_entry,
        tuple(checked_records),
        symbol_checks,
        article,
        related_targets,
        context.links,
        citations,
        cited_files,
    )


def exclude_see_also(occurrences: list[CitationOccurrence], resolved_entry: ResolvedEntry) -> list[CitationOccurrence]:
    """Return the `occurrences` that are not in a record under See also."""
    see_also_lines = {
        (source.location.file, source.location.line)
        for record in resolved_entry.records
        if record.section == SectionId.SEE_ALSO
        for source in record.markup_sources
    }
    return [
        occurrence
        for occurrence in occurrences
        if occurrence.is_editable or (occurrence.location.file, occurrence.location.line) not in see_also_lines
    ]


def _list_cited_files(context: ResolutionContext, lookups: ProjectLookups) -> tuple[tuple[str, str], ...]:
    """List the files that a page cites, and those that its embedded pages cite or quote."""
    references = [
        lookups.citation_resolutions[occurrence.citation_key].current_reference
        for occurrence in context.source_page.citation_occurrences
    ]
    for embedded_page in filter(None, map(lookups.get_resolved_page, context.links.embedded_addresses)):
        references += (
            lookups.citation_resolutions[occurrence.citation_key].current_reference
            for occurrence in embedded_page.list_embeddable_occurrences()
        )
        if (
            embedded_page.resolved_entry
            and (lead := embedded_page.resolved_entry.get_lead_markup())
            and lead.quoted_from
        ):
            references.append(lead.quoted_from)
    files = [(reference.repo, reference.path) for reference in references]
    files += (file for item in list_cited_items(context.links.bibliographic_citations) for file in item.files)
    return tuple(dict.fromkeys(files))


def resolve_related_pages(
    names: tuple[str, ...], location: SourceLocation, lookups: ProjectLookups, problems: list[Problem]
) -> tuple[LinkTarget, ...]:
    """Return the pages that `names` refer to. An unknown name is added to `problems`, at its index under `location`."""
    targets = {}
    for index, name in enumerate(names):
        if target := lookups.get_target(name):
            targets[name] = target
        elif not isinstance(result := lookups.find_page(name, "", False), Problem):
            targets[result.link.address] = lookups.get_target(result.link.address) or result
        elif lookups.shared_inputs.is_complete:
            problems.append(Problem("unknown-related", result.message, location.locate_child(index), result.hint))
    return tuple(targets.values())
