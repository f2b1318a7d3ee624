"""Determine the state of a measurement: found, not-found or unchecked."""

from collections.abc import Mapping

from msgspec.structs import replace

from encyclopedia.check.references import ReferenceResolver
from encyclopedia.check.resolution_context import ResolutionContext
from encyclopedia.diagnostics import Problem, SourceLocation, locate_offset
from encyclopedia.model.citation import describe_failures
from encyclopedia.model.records import MarkupSource, Record, Tone
from encyclopedia.model.sections import SectionId
lazy from encyclopedia.check.measurement_sources import resolve_sources
lazy from encyclopedia.check.metric_catalog.terminology import NEGATIVE_TERM_PREFIXES
lazy from encyclopedia.check.numbers.source_matching import NumberMatch, match_numbers
lazy from encyclopedia.markdown.comments import strip_comments


def check_measurement(record: Record, resolver: ReferenceResolver, context: ResolutionContext) -> Record:
    """Return `record` with its state and verdict. Each number that is not found is added to `context.problems`."""
    claim, source = record.markup_sources
    citations = {
        occurrence.citation_key.reference: resolver.lookups.citation_resolutions[occurrence.citation_key]
        for occurrence in context.source_page.citation_occurrences
        if (occurrence.location.file, occurrence.location.key_path) == (source.location.file, source.location.key_path)
        and (source.location.key_path or occurrence.location.line == source.location.line)
    }
    excerpts, unread_reasons, failures = resolve_sources(
        strip_comments(source.text), source.mode == "citation", citations, resolver.cache
    )
    matches = resolver.cache.call(match_numbers, strip_comments(claim.text), excerpts, NEGATIVE_TERM_PREFIXES)
    source_note = f" The source holds {describe_failures(failures)}." if failures else ""
    if set(matches.values()) == {"found"}:
        tone: Tone = "" if failures else "good"
        return replace(record, state="found", verdict="numbers in source", tone=tone, annotation=source_note.lstrip())
    scopes = {excerpt.scope for excerpt in excerpts}
    absent_numbers = _select_numbers(matches, "absent")
    if absent_numbers and excerpts and not unread_reasons:
        if record.section != SectionId.SEE_ALSO:
            location = " or ".join(str(resolution.current_reference) for resolution in citations.values())
            location = f"the named rows of {location}" if "rows" in scopes else location
            hint = "correct the claim or its source; the digits, sign, scale and unit must all agree"
            context.problems.extend(
                Problem("number-not-in-source", f"{number} is not in {location}", _locate_number(number, claim), hint)
                for number in absent_numbers
            )
        scope = "source" if "file" in scopes else "lines"
        remark = f"Not found in the cited {scope}: {', '.join(absent_numbers)}.{source_note}"
        return replace(record, state="not-found", verdict="not in source", tone="bad", annotation=remark)
    if not matches:
        remark = "The claim has no number to check."
    elif unread_reasons or not excerpts:
        remark = " ".join(dict.fromkeys(unread_reasons)) or "No source is cited."
    elif "file" in scopes:
        numbers = ", ".join(_select_numbers(matches, "inexact", "ambiguous"))
        remark = f"A whole file is cited, with no lines or row, so it cannot confirm: {numbers}."
    else:
        remark = _explain_matches(matches)
    remark += source_note
    return replace(record, state="unchecked", verdict="not checked", tone="doubtful", annotation=remark)


def _select_numbers(matches: Mapping[str, NumberMatch], *kinds: NumberMatch) -> list[str]:
    return [number for number, match in matches.items() if match in kinds]


def _explain_matches(matches: Mapping[str, NumberMatch]) -> str:
    sentences = []
    if inexact := _select_numbers(matches, "inexact"):
        sentences.append(
            f"The cited lines have no certain match in sign, scale and precision for: {', '.join(inexact)}."
        )
    if ambiguous := _select_numbers(matches, "ambiguous"):
        sentences.append(f"Not matched, but possibly an approximation, a count or a label: {', '.join(ambiguous)}.")
    return " ".join(sentences)


def _locate_number(number: str, claim: MarkupSource) -> SourceLocation:
    if not claim.location.key_path or number not in claim.text:
        return claim.location
    position = locate_offset(claim.text, claim.text.index(number))
    return claim.location.locate_position(position.line, position.column, len(number))
