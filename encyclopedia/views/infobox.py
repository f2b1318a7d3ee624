"""Build the infobox, which summarizes an entry at the top of its page."""

from collections import Counter
from collections.abc import Callable, Mapping

from msgspec.structs import replace

from encyclopedia.model.citation import Reference, format_ranges
from encyclopedia.model.list_views import GroupView, ItemView
from encyclopedia.model.markup import Anchor, CitationView, PageLink, ResolvedMarkup
from encyclopedia.model.page_titles import get_section_title
from encyclopedia.model.project import PROJECT_REPO
from encyclopedia.model.records import Record, ResolvedEntry, Tone
from encyclopedia.model.sections import INFOBOX_SECTIONS, SectionId
from encyclopedia.model.stage_results import CheckedEntry, CheckedRecord
from encyclopedia.model.views import BookView, Infobox, InfoboxRow
from encyclopedia.model.words import format_word
from encyclopedia.views.components import MAX_SHORT_TEXT_LENGTH, build_record_item
from encyclopedia.views.prerequisites import PrerequisiteContext
from encyclopedia.views.sections import RecordsBySection, create_section_link, describe_unnamed_rows

# The locations that a page uses, by repository and path.
CitationsByFile = dict[tuple[str, str], dict[Reference, CitationView]]

# The tone with which the infobox counts the ledger rows of each state.
_ROW_TONES: dict[str, Tone] = {"supporting": "", "qualified": "", "unclassified": "doubtful"}
# The word in `entry.claims` that counts the failures with each verdict.
_FAILURE_WORDS = {
    "Refuted claim": "refuted",
    "Claim not upheld": "not_upheld",
    "Mixed result": "mixed",
    "failed": "not_invariant",
}
# The sections in which a failed record is a fault of the page. Each has a word in `entry.alerts`.
_CHECKED_SECTIONS = (SectionId.EQUATION, SectionId.MEASUREMENTS, SectionId.IDENTITIES, SectionId.MACHINE_CHECKED)
_INVALID_CITATION_STATES = ("gone", "changed", "broken", "unavailable")


def _group_citations_by_file(checked_entry: CheckedEntry) -> CitationsByFile:
    """Group the entry's citations, then its records' origins, by file. Records under See also are not evidence."""
    files: CitationsByFile = {}
    origins = [
        (checked_record.record.origin, checked_record.source)
        for checked_record in checked_entry.checked_records
        if checked_record.record.origin
        and checked_record.source
        and checked_record.record.section != SectionId.SEE_ALSO
    ]
    for reference, view in (*checked_entry.citations, *origins):
        files.setdefault((reference.repo, reference.path), {}).setdefault(reference, view)
    return files


def get_field_markup(records: RecordsBySection, section: SectionId) -> ResolvedMarkup | None:
    """Return the markup of the first record in `section`, or None if it has no records."""
    return records[section][0].texts[0] if section in records else None


def build_infobox(
    checked_entry: CheckedEntry,
    records: RecordsBySection,
    groups: Mapping[SectionId, tuple[GroupView, ...]],
    anchors: dict[SectionId, Anchor],
    book: BookView | None,
    prerequisites: PrerequisiteContext,
) -> Infobox:
    """Return the infobox of `checked_entry`. `groups` and `anchors` belong to its body sections."""
    resolved_entry = checked_entry.resolved_entry
    ledger_counts = _count_ledger_rows(records[SectionId.LEDGER]) if SectionId.LEDGER in records else ()
    conditions = records.get(SectionId.CONDITIONS, [])
    are_conditions_short = (
        sum([len(checked_record.record.markup_sources[0].text) for checked_record in conditions])
        <= MAX_SHORT_TEXT_LENGTH
    )
    url = checked_entry.build_online_url()
    entry_id = resolved_entry.entry_source.entry.id
    failure_counts = Counter(
        [
            checked_record.record.verdict
            for key in (SectionId.FAILURES, SectionId.INVARIANCE)
            for checked_record in records.get(key, ())
        ]
    )
    explicit_views: set[object] = {
        slot_value
        for checked_record in records.get(SectionId.EVIDENCE, ())
        for slot_value in checked_record.texts[0].slot_values
    }
    evidence = _build_evidence(_group_citations_by_file(checked_entry), explicit_views)
    unnamed_rows = describe_unnamed_rows(records, only_failures=False) if SectionId.SEE_ALSO in records else ""
    return Infobox(
        get_field_markup(records, SectionId.DEFINITION),
        replace(book, url=url) if book and url else book,
        ledger_counts,
        None if ledger_counts else get_field_markup(records, SectionId.STANDING),
        failure_counts["Correction"],
        groups[SectionId.EQUATION][0].items[0] if SectionId.EQUATION in groups else None,
        tuple([checked_record.texts[0] for checked_record in conditions]) if are_conditions_short else (),
        len(conditions),
        tuple(
            [
                InfoboxRow(key, get_section_title(key), tuple(map(build_record_item, records.get(key, ()))))
                for key in INFOBOX_SECTIONS
            ]
        ),
        evidence,
        tuple(sorted(resolved_entry.unavailable_sections)),
        _build_alerts(entry_id, records, anchors, evidence, explicit_views),
        tuple(
            [
                format_word(f"entry.claims.{word}", count=failure_counts[verdict])
                for verdict, word in _FAILURE_WORDS.items()
                if verdict in failure_counts
            ]
        ),
        create_section_link(entry_id, anchors[SectionId.SEE_ALSO], unnamed_rows) if unnamed_rows else None,
        *_describe_book_definition(records),
        prerequisites.summary,
        prerequisites.faults,
        _link_unread_sections(resolved_entry, anchors, evidence),
    )


def _describe_book_definition(records: RecordsBySection) -> tuple[ItemView | None, str]:
    """Return the `statement` and `definition_title` of the infobox. Only a definition is headed as one."""
    definitions = records.get(SectionId.DEFINITION)
    if not definitions or (record := definitions[0].record).kind not in ("statement", "passage"):
        return None, format_word("entry.definition")
    key = "entry.definition" if record.state == "definition" else "entry.statement"
    return build_record_item(definitions[0]), format_word("entry.passage" if record.kind == "passage" else key)


def _count_ledger_rows(rows: list[CheckedRecord]) -> tuple[tuple[str, Tone], ...]:
    counts = Counter([row.record.state for row in rows])
    return tuple(
        [
            (format_word(f"entry.claims.{state}", count=counts[state]), tone)
            for state, tone in _ROW_TONES.items()
            if state in counts
        ]
    )


def _build_evidence(files: CitationsByFile, explicit_views: set[object]) -> tuple[CitationView, ...]:
    """Return one citation for each of `files`, with line numbers if only one location in the file is used.

    An invalid or failed citation is listed separately, so that its state is visible. `explicit_views` are the citations
    of the `evidence` key. They appear nowhere else on the page, so only they keep their quotations.
    """
    evidence = []
    for (repo, path), views in files.items():
        if len(views) == 1:
            (view,) = views.values()
            evidence.append(replace(view, quote="") if view.quote and view not in explicit_views else view)
            continue
        separate_views = {
            reference: view
            for reference, view in views.items()
            if view.state in _INVALID_CITATION_STATES or view.failure or (reference.commit and view in explicit_views)
        }
        merged_views = {reference: view for reference, view in views.items() if reference not in separate_views}
        if merged_explicit_views := {
            reference: view for reference, view in merged_views.items() if view in explicit_views
        }:
            lines = format_ranges(
                tuple(line_range for reference in merged_explicit_views for line_range in reference.ranges)
            )
            quote = "\n".join(view.quote for view in merged_explicit_views.values() if view.quote)
            label = f"{repo}/{path}:{lines}".removesuffix(":")
            evidence.append(replace(next(iter(merged_explicit_views.values())), label=label, quote=quote))
        elif merged_views:
            view, label = next(iter(merged_views.values())), f"{repo}/{path}".removeprefix(f"{PROJECT_REPO}/")
            evidence.append(replace(view, label=label, url=view.url.partition("#")[0], quote=""))
        evidence += separate_views.values()
    return tuple(evidence)


def _build_alerts(
    entry_id: str,
    records: RecordsBySection,
    anchors: dict[SectionId, Anchor],
    evidence: tuple[CitationView, ...],
    explicit_views: set[object],
) -> tuple[PageLink, ...]:
    """Return a link for each kind of check that the page fails. `explicit_views` are those of the `evidence` key."""

    def count_records(key: SectionId, predicate: Callable[[Record], bool]) -> int:
        return sum([predicate(checked_record.record) for checked_record in records[key]]) if key in records else 0

    incomplete_count = count_records(
        SectionId.LEDGER, lambda row: any(theorem.state == "incomplete" for theorem in row.references)
    )
    unsupported_count = count_records(SectionId.INVARIANCE, lambda claim: claim.state == "unsupported")
    stale_count = sum([view.state in ("changed", "gone", "broken") for view in evidence])
    failed_count = sum([isinstance(view, CitationView) and bool(view.failure) for view in explicit_views])
    counts = [
        *((key.value, key, count_records(key, lambda record: record.tone == "bad")) for key in _CHECKED_SECTIONS),
        ("incomplete_ledger_proof", SectionId.LEDGER, incomplete_count),
        ("unsupported", SectionId.FAILURES, unsupported_count),
        ("stale_citation", SectionId.STATUS, stale_count),
        ("failed_evidence", SectionId.STATUS, failed_count),
    ]
    return tuple(
        [
            create_section_link(entry_id, anchors[key], format_word(f"entry.alerts.{word}", count=count))
            for word, key, count in counts
            if count
        ]
    )


def _link_unread_sections(
    resolved_entry: ResolvedEntry, anchors: dict[SectionId, Anchor], evidence: tuple[CitationView, ...]
) -> tuple[PageLink, ...]:
    """Return links to the sections whose records could not be read, and to the evidence if a cited file could not."""
    entry_id, unavailable_keys = resolved_entry.entry_source.entry.id, resolved_entry.unavailable_sections
    links = [
        create_section_link(entry_id, anchor, get_section_title(key))
        for key, anchor in anchors.items()
        if key in unavailable_keys
    ]
    if any(view.state == "unavailable" for view in evidence):
        links.append(create_section_link(entry_id, anchors[SectionId.STATUS], format_word("entry.evidence")))
    return tuple(links)
