"""Resolve an entry to its records: those from its own keys, and those that its selectors match."""

from collections.abc import Container, Iterator
from functools import lru_cache

from msgspec.structs import replace

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.model.citation import parse_code_span_reference
from encyclopedia.model.entry import Entry
from encyclopedia.model.keys import KeySpec, get_key_specs
from encyclopedia.model.project import EntrySource, InvarianceClaim
from encyclopedia.model.records import MarkupSource, Record, ResolvedEntry
from encyclopedia.model.sections import SectionId
from encyclopedia.model.settings import Volume
from encyclopedia.read.records.book_selectors import BookSelector
from encyclopedia.read.records.lookups import SourceLookups
from encyclopedia.read.records.selectors import RecordSelector
from encyclopedia.read.records.source_index import BookMetadata
from encyclopedia.read.records.theorems import list_lean_selectors, select_theorems
from encyclopedia.tex.comments import extract_formula
lazy from encyclopedia.read.records.blueprint_selectors import BlueprintSelector

_CLAIM_DETAIL_ROLES = (
    ("transformation", "Under"),
    ("boundary", "Boundary"),
    ("witness", "Witness"),
    ("absorbed_by", "Absorbed by"),
    ("revision", "Revision"),
)

_UNKNOWN_SELECTOR_CODES = frozenset(
    (
        *("unknown-headword", "unknown-label", "unknown-equation", "unknown-ledger-row", "unknown-theorem"),
        *("ambiguous-theorem", "missing-file", "no-match"),
    )
)
# These describe a theorem that was selected. Any other problem of a Lean selector means that a record is missing.
_SELECTED_THEOREM_CODES = ("incomplete-theorem", "stale-verification")


def resolve_entry(
    entry_source: EntrySource,
    lookups: SourceLookups,
    repos: Container[str],
    cache: FunctionCache,
    problems: list[Problem],
) -> ResolvedEntry:
    """Return `entry_source` with its records. Their markup is not yet compiled."""
    problem_count = len(problems)
    entry, selector = entry_source.entry, RecordSelector(entry_source, lookups, cache, problems)
    if entry.retired:
        notice = _create_key_record(
            get_key_specs(Entry)["retired"], entry.retired, entry_source.location.locate_child("retired")
        )
        return ResolvedEntry(entry_source, None, (notice,))
    book_metadata, unavailable_sections = selector.book_metadata, selector.unavailable_sections
    is_searchable = not (entry.book_terms and lookups.has_invalid_terms(entry.id))
    if book_metadata and not (book_metadata.book.is_available and book_metadata.is_complete and is_searchable):
        unavailable_sections.add(SectionId.USED_IN)
    records = list(_create_entry_records(entry_source, book_metadata))
    records += [_create_claim_record(claim, repos, problems) for claim in entry_source.claims]
    if entry_source.has_unread_claims:
        unavailable_sections.add(SectionId.INVARIANCE)
    book_selector = BookSelector(entry_source, lookups, selector.choose_section, unavailable_sections, problems)
    records += book_selector.select_statements()
    if entry.equations:
        records += book_selector.select_equations()
    if entry.identity:
        records += _create_identity_records(entry_source, book_selector, unavailable_sections, problems)
    if entry.ledger:
        records += selector.select_ledger_rows()
    if entry.book_records:
        records += selector.select_sources_rows(repos)
    if entry.cells or entry.errata or entry.results:
        records += selector.select_file_records()
    theorems: list[Record] = []
    if entry.lean or entry.theorems:
        lean_problems: list[Problem] = []
        theorems, is_available = select_theorems(*list_lean_selectors(entry_source), lookups, lean_problems)
        records += theorems
        problems += lean_problems
        if not is_available or any(problem.code not in _SELECTED_THEOREM_CODES for problem in lean_problems):
            unavailable_sections.add(SectionId.MACHINE_CHECKED)
    uses, blueprint_state = [], None
    if book_metadata and book_metadata.is_blueprint and book_selector.statements:
        blueprint = BlueprintSelector(entry.id, book_metadata, lookups, unavailable_sections, problems)
        records += blueprint.select_records(book_selector.statements, theorems)
        uses, blueprint_state = blueprint.uses, blueprint.state
    book = book_metadata.book if book_metadata else None
    return ResolvedEntry(
        entry_source,
        book,
        tuple(records),
        frozenset(unavailable_sections),
        book_selector.defined_at,
        book_selector.text_position,
        tuple(uses),
        blueprint_state,
        any(problem.code in _UNKNOWN_SELECTOR_CODES for problem in problems[problem_count:]),
    )


def _create_entry_records(entry_source: EntrySource, book_metadata: BookMetadata | None) -> Iterator[Record]:
    """Yield the records that need no selector."""
    entry, location = entry_source.entry, entry_source.location
    yield from _create_key_records(entry_source, is_list=False)
    if (
        not entry.standing
        and book_metadata
        and isinstance(book_metadata.settings, Volume)
        and (standing := book_metadata.settings.standing)
    ):
        standing_source = MarkupSource(standing, book_metadata.location.locate_child("standing"))
        yield Record("field", SectionId.STANDING, (standing_source,), name="the volume's standing", content=standing)
    yield from _create_key_records(entry_source, is_list=True)
    if entry_source.caption and entry_source.figure:
        yield Record("field", SectionId.CAPTION, (MarkupSource(*entry_source.caption),))
    for example, table_location in entry_source.examples:
        yield Record(
            "example",
            SectionId.EXAMPLE,
            (MarkupSource(example.text, table_location.locate_child("text")),),
            location=table_location,
            example=example,
        )
    for index, measurement in enumerate(entry.measurement):
        table_location = location.locate_child("measurement", index)
        source = MarkupSource(measurement.source, table_location.locate_child("source"), "citation", "Source")
        yield Record(
            "measurement",
            SectionId.MEASUREMENTS,
            (MarkupSource(measurement.claim, table_location.locate_child("claim")), source),
        )


def _create_identity_records(
    entry_source: EntrySource,
    book_selector: BookSelector,
    unavailable_sections: set[SectionId],
    problems: list[Problem],
) -> Iterator[Record]:
    """Yield a record for each display of each identity, whether it is written in the entry or in the book."""
    for index, identity in enumerate(entry_source.entry.identity):
        location = entry_source.location.locate_child("identity", index)
        if not (identity.equation or identity.equations):
            problems.append(Problem("bad-identity", "an identity needs `equation` or `equations`", location))
        for text in identity.equation:
            tex, key_location = extract_formula(text), location.locate_child("equation")
            yield Record("identity", SectionId.IDENTITIES, tex=tex, location=key_location, identity_index=index)
        for name in identity.equations:
            if record := book_selector.select_equation(name, location.locate_child("equations")):
                review_name = f"identity in {record.name}"
                yield replace(
                    record, kind="identity", section=SectionId.IDENTITIES, name=review_name, identity_index=index
                )
            else:
                unavailable_sections.add(SectionId.IDENTITIES)


def _create_key_records(entry_source: EntrySource, *, is_list: bool) -> Iterator[Record]:
    """Yield a record for each string of the keys that have a section: the list keys, or the single-valued ones.

    The order of records is the order of a page's citations, in its infobox and in `status`.
    """
    for key, spec in _list_displayed_keys():
        value = getattr(entry_source.entry, key)
        if not value or isinstance(value, tuple) != is_list:
            continue
        if is_list:
            for index, text in enumerate(value):
                yield _create_key_record(spec, text, entry_source.location.locate_child(key, index))
        else:
            yield _create_key_record(spec, value, entry_source.location.locate_child(key))


@lru_cache(maxsize=1)
def _list_displayed_keys() -> list[tuple[str, KeySpec]]:
    return [(key, spec) for key, spec in get_key_specs(Entry).items() if spec.section]


def _create_key_record(spec: KeySpec, text: str, location: SourceLocation) -> Record:
    assert spec.section is not None
    if spec.format == "tex":
        return Record("equation", spec.section, tex=extract_formula(text), location=location)
    source = MarkupSource(text, location, "citation" if spec.format == "citation" else "field")
    return Record("field", spec.section, (source,), is_searchable=spec.is_searchable)


def _create_claim_record(claim: InvarianceClaim, repos: Container[str], problems: list[Problem]) -> Record:
    invariance, location = claim.invariance, claim.location
    sources = [MarkupSource(invariance.claim, location.locate_child("claim"), commit=claim.commit)]
    for key, role in _CLAIM_DETAIL_ROLES:
        text = getattr(invariance, key)
        if text and text != "none":
            sources.append(MarkupSource(text, location.locate_child(key), role=role, commit=claim.commit))
    if claim.is_from_registry:
        sources += _parse_registry_records(claim, repos, problems)
    elif invariance.record:
        sources.append(MarkupSource(invariance.record, location.locate_child("record"), "citation", "Record"))
    name, content = "", ""
    if claim.is_from_registry:
        # The path to a repository differs between machines, so stored reviews must not contain it.
        name = f"registry test in {claim.origin or location.file}"
        content = "\n".join(
            [str(invariance.outcome), *(source.text for source in sources if source.mode != "citation")]
        )
    return Record(
        "invariance",
        SectionId.INVARIANCE,
        tuple(sources),
        name=name,
        content=content,
        location=location,
        invariance=invariance,
        origin=claim.origin,
    )


def _parse_registry_records(
    claim: InvarianceClaim, repos: Container[str], problems: list[Problem]
) -> Iterator[MarkupSource]:
    """Yield each record that a registry's `claim` lists. One that is not a citation is displayed but not pinned."""
    location = claim.location.locate_child("record")
    for text in filter(None, map(str.strip, claim.invariance.record.split(";"))):
        reference = parse_code_span_reference(text.strip("`"), repos)
        if reference and ", " not in reference.path:
            yield MarkupSource(text, location, "citation", "Record", commit=claim.commit)
        else:
            message = f'"{text}" is not a citation of a declared repository, so it is not checked'
            problems.append(Problem("undeclared-citation", message, location, "write repo/path:lines"))
            yield MarkupSource(text, location, "inline", "Record", allows_citations=False)
