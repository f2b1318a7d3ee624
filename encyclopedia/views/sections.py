"""Arrange the checked records of an entry into the groups of each section."""

from collections import defaultdict
from collections.abc import Mapping

from msgspec.structs import replace

from encyclopedia.model.list_views import GroupView, ItemView
from encyclopedia.model.markup import Anchor, PageLink
from encyclopedia.model.page_titles import get_section_title
from encyclopedia.model.record_words import translate_record_text
from encyclopedia.model.records import Record
from encyclopedia.model.sections import SectionId
from encyclopedia.model.stage_results import CheckedEntry, CheckedRecord
from encyclopedia.model.words import format_word
from encyclopedia.views.components import build_record_item

RecordsBySection = Mapping[SectionId, list[CheckedRecord]]

# The catalog key of the heading of each invariance verdict, in page order.
_CLAIM_HEADINGS = {
    "survived": "invariance.survived",
    "stated as proved": "invariance.stated_as_proved",
    "stated as survived": "invariance.stated_as_survived",
    "stated as boundary": "invariance.stated_as_boundary",
    "failed": "invariance.failed",
    "unsupported": "invariance.unsupported",
    "predicted": "invariance.predicted",
}
_TONES_BY_SEVERITY = ("bad", "doubtful", "", "good")
_VISIBLE_MEASUREMENT_COUNT = 3
_MIN_FOLDED_MEASUREMENT_COUNT = 3


def group_records_by_section(checked_entry: CheckedEntry) -> RecordsBySection:
    """Group the entry's records by section. Failed ledger rows move to the failures, and no erratum is repeated."""
    sections: dict[SectionId, list[CheckedRecord]] = {}
    for checked_record in checked_entry.checked_records:
        record = checked_record.record
        is_failed_row = record.section == SectionId.LEDGER and record.tone == "bad"
        sections.setdefault(SectionId.FAILURES if is_failed_row else record.section, []).append(checked_record)
    if failures := sections.get(SectionId.FAILURES):
        sections[SectionId.FAILURES] = [
            checked_record
            for index, checked_record in enumerate(failures)
            if not _is_repeated(index, checked_record.record, failures)
        ]
    return sections


def _is_repeated(index: int, record: Record, failures: list[CheckedRecord]) -> bool:
    """Return whether `record` is an erratum whose lines are within a longer one, or equal an earlier failure's."""
    if record.kind != "errata" or record.origin is None:
        return False
    ((first, last),) = record.origin.ranges
    for other_index, other in enumerate(failures):
        origin = other.record.origin
        if origin and (origin.repo, origin.path) == (record.origin.repo, record.origin.path):
            ((other_first, other_last),) = origin.ranges
            if other_first <= first and last <= other_last and (origin != record.origin or other_index < index):
                return True
    return False


def create_section_link(entry_id: str, anchor: Anchor, label: str) -> PageLink:
    """Return a link to the section at `anchor`, on the page of `entry_id`."""
    return PageLink(entry_id, label, anchor.id, anchor.markdown_id)


def describe_unnamed_rows(records: RecordsBySection, *, only_failures: bool) -> str:
    """Return a sentence that counts the ledger rows under See also and their failures, or "" if there are none."""
    rows = [
        checked_record.record
        for checked_record in records.get(SectionId.SEE_ALSO, ())
        if checked_record.record.kind == "ledger"
    ]
    failed_count = sum(row.tone == "bad" for row in rows)
    row_count = failed_count if only_failures else len(rows)
    if not row_count:
        return ""
    if failed_count == row_count:
        return format_word("entry.claims.unnamed_failed", count=row_count)
    if failed_count:
        return format_word("entry.claims.unnamed_some_failed", count=row_count, failed_count=failed_count)
    return format_word("entry.claims.unnamed", count=row_count)


def build_section_groups(
    entry_id: str, records: RecordsBySection, anchors: dict[SectionId, Anchor]
) -> dict[SectionId, tuple[GroupView, ...]]:
    """Return the groups of each section that has records, or a pointer to records elsewhere on the page."""
    items = {
        key: list(map(build_record_item, checked_records)) for key, checked_records in records.items() if key in anchors
    }

    def link_section(key: SectionId) -> PageLink:
        return create_section_link(
            entry_id, anchors[key], format_word("entry.see_section", section=get_section_title(key))
        )

    def add_pointer(section: SectionId, sentence: str, target: SectionId) -> None:
        if sentence:
            pointer = ItemView("pointer", remark=f"{sentence}.", page=link_section(target))
            items.setdefault(section, []).append(pointer)

    failed_row_count = sum(item.kind == "ledger" for item in items.get(SectionId.FAILURES, ()))
    claims = items.pop(SectionId.INVARIANCE, [])
    # A failed claim is given in full once, with the failures. Its own section names it and points there.
    for index, claim in enumerate(claims):
        if claim.tone == "bad":
            items.setdefault(SectionId.FAILURES, []).append(claim)
            claims[index] = replace(claim, details=(), remark="", page=link_section(SectionId.FAILURES))
    if failed_row_count:
        add_pointer(
            SectionId.LEDGER,
            format_word("entry.claims.failed", count=failed_row_count),
            SectionId.FAILURES,
        )
    if SectionId.SEE_ALSO in records:
        add_pointer(SectionId.LEDGER, describe_unnamed_rows(records, only_failures=False), SectionId.SEE_ALSO)
        add_pointer(SectionId.FAILURES, describe_unnamed_rows(records, only_failures=True), SectionId.SEE_ALSO)

    theorems = items.pop(SectionId.MACHINE_CHECKED, None)
    groups: dict[SectionId, tuple[GroupView, ...]] = {
        key: (GroupView("", tuple(members)),) for key, members in items.items()
    }
    if measurements := items.get(SectionId.MEASUREMENTS):
        groups[SectionId.MEASUREMENTS] = _fold_measurements(measurements)
    if theorems:
        groups[SectionId.MACHINE_CHECKED] = _group_theorems(theorems)
    if claims:
        by_verdict = {
            heading: [claim for claim in claims if claim.verdict == verdict]
            for verdict, heading in _CLAIM_HEADINGS.items()
        }
        groups[SectionId.INVARIANCE] = tuple(
            GroupView(
                format_word(heading),
                tuple(members),
                tone=min((claim.tone for claim in members), key=_TONES_BY_SEVERITY.index),
            )
            for heading, members in by_verdict.items()
            if members
        )
    return groups


def _fold_measurements(measurements: list[ItemView]) -> tuple[GroupView, ...]:
    """Split a long list of `measurements` into a visible and a folded group. A failed one is always visible."""
    visible_items: list[ItemView] = []
    folded_items: list[ItemView] = []
    for index, item in enumerate(measurements):
        (visible_items if index < _VISIBLE_MEASUREMENT_COUNT or item.tone == "bad" else folded_items).append(item)
    if len(folded_items) < _MIN_FOLDED_MEASUREMENT_COUNT:
        return (GroupView(items=tuple(measurements)),)
    return GroupView(items=tuple(visible_items)), GroupView(items=tuple(folded_items), layout="folded")


def _group_theorems(theorems: list[ItemView]) -> tuple[GroupView, ...]:
    """Group `theorems` by remark, so that each remark is shown once. Incomplete theorems come first."""
    by_remark: dict[str, list[ItemView]] = defaultdict(list)
    for theorem in sorted(theorems, key=lambda item: _TONES_BY_SEVERITY.index(item.tone)):
        by_remark[theorem.remark].append(theorem)
    return tuple(
        GroupView("", tuple(members))
        if len(members) == 1
        else GroupView(
            "",
            tuple(replace(item, remark="") for item in members),
            note=format_word("entry.shared_remark", remark=translate_record_text(remark)),
        )
        for remark, members in by_remark.items()
    )
