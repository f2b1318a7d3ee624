"""Parts of views that several kinds of page share."""

import re
from datetime import UTC, datetime
from functools import lru_cache

from msgspec.structs import replace

from encyclopedia.model.list_views import ItemView
from encyclopedia.model.markup import Anchor, PageLink
from encyclopedia.model.project import PROJECT_REPO, Note
from encyclopedia.model.provenance import Provenance
from encyclopedia.model.record_words import translate_record_text
from encyclopedia.model.records import Chapter
from encyclopedia.model.review import Status
from encyclopedia.model.stage_results import CheckedRecord
from encyclopedia.model.views import ContentsHeading, PageHead, ReviewView
from encyclopedia.model.words import format_word
from encyclopedia.views.page_graph import NavigationContext

# A text up to this length may appear twice on a page, as the conditions do in the infobox.
MAX_SHORT_TEXT_LENGTH = 200

_NON_ID_CHARACTERS = re.compile(r"[^\w.-]+")


def build_review_view(status: Status) -> ReviewView:
    """Return the review state of `status`, with a sentence that describes it."""
    name, date = status.reviewed_by, status.reviewed_on
    match status.review:
        case "current" if caveats := [reason.message for reason in status.reasons if reason.state == "dated"]:
            caveat = translate_record_text(caveats[0])
            return ReviewView(
                "current", "doubtful", format_word("review.with_caveat", name=name, date=date, caveat=caveat)
            )
        case "current":
            return ReviewView("current", "", format_word("review.current", name=name, date=date))
        case "changed":
            return ReviewView("changed", "bad", format_word("review.changed", name=name, date=date))
        case "suspect" if any(reason.state == "unavailable" for reason in status.reasons):
            return ReviewView("suspect", "bad", format_word("review.record_unreadable", name=name, date=date))
        case "suspect":
            return ReviewView("suspect", "bad", format_word("review.record_changed", name=name, date=date))
        case "dated":
            return ReviewView("dated", "doubtful", format_word("review.dated", date=date))
    return ReviewView("unreviewed", "", format_word("review.unreviewed"))


def build_table_of_contents(anchors: tuple[Anchor, ...]) -> tuple[ContentsHeading, ...]:
    """Return the headings of levels 1 to 3 in `anchors`. Level 1 is listed as level 2."""
    return tuple(
        [
            ContentsHeading(max(anchor.level, 2), anchor.text, anchor.id)
            for anchor in anchors
            if anchor.id and 0 < anchor.level <= 3
        ]
    )


def build_page_head(
    address: str,
    title: str,
    summary: str,
    note: Note | None,
    navigation: NavigationContext,
    aliases: tuple[str, ...] = (),
) -> PageHead:
    """Return the head of a listed entry or article."""
    names, paths = split_aliases(note) if note else ((), ())
    contents = build_table_of_contents(note.markup.anchors) if note else ()
    return PageHead(
        address,
        title,
        summary,
        True,
        navigation.breadcrumbs,
        contents,
        navigation.tags,
        aliases + names,
        navigation.previous_page,
        navigation.next_page,
        navigation.unprinted_addresses,
        paths,
    )


def split_aliases(note: Note) -> tuple[tuple[str, ...], tuple[str, ...]]:
    """Split the aliases of `note` into names and former paths. "I/O" and "TCP/IP" are names."""
    aliases = [alias for alias, _ in note.aliases]
    paths = tuple([alias for alias in aliases if "/" in alias and not alias.isupper()])
    return tuple([alias for alias in aliases if alias not in paths]), paths


def format_chapter_name(chapter: Chapter) -> str:
    """Return a name such as "Chapter 3: Thresholds". Addresses derive from it, so it does not use the catalog."""
    return f"{chapter.label}: {chapter.title}" if chapter.title else chapter.label


def format_chapter_label(chapter: Chapter) -> str:
    """Return a label such as "Chapter 3" in the site's words. An unnumbered chapter's label is its own heading."""
    return translate_record_text(chapter.label, "chapter") if chapter.number else chapter.label


def format_chapter_title(chapter: Chapter) -> str:
    """Return the name of `chapter` in the site's words."""
    label = format_chapter_label(chapter)
    return format_word("list.chapter_title", chapter=label, title=chapter.title) if chapter.title else label


def _create_ledger_row_link(key: str, label: str) -> PageLink:
    """Return a link to the row `key` of the ledger page. Its id has no colon, unlike the page's other ids."""
    row_id = _NON_ID_CHARACTERS.sub("-", key).strip("-") or "row"
    return PageLink("special/ledger", label, row_id)


def format_repository_name(repository: Provenance) -> str:
    """Return the name of `repository`, or the site's words for the project itself."""
    return format_word("entry.this_encyclopedia") if repository.name == PROJECT_REPO else repository.name


def build_record_item(checked_record: CheckedRecord) -> ItemView:
    """Return the view of `checked_record`."""
    record, texts = checked_record.record, checked_record.displayed_texts
    if record.kind == "field":
        return ItemView("field", text=texts[0], is_searchable=record.is_searchable)
    if record.column_count:
        table = tuple(texts[start : start + record.column_count] for start in range(0, len(texts), record.column_count))
        return ItemView(record.kind, source=checked_record.source, table=table)
    return ItemView(
        record.kind,
        record.label,
        record.verdict,
        record.tone,
        texts[0] if texts else None,
        record.tex,
        record.annotation,
        tuple([(source.role, text) for source, text in zip(record.markup_sources[1:], texts[1:], strict=False)]),
        checked_record.source,
        page=_create_ledger_row_link(record.label, format_word("report.ledger.full_claim"))
        if checked_record.full_claim
        else None,
        label_link=_create_ledger_row_link(record.label, record.label) if record.kind == "ledger" else None,
        quote=record.quote,
        grids=record.grids,
        declaration_kind="" if record.declaration_kind == "theorem" else record.declaration_kind,
        references=tuple(
            [replace(build_record_item(theorem), quote="", remark="") for theorem in checked_record.references]
        ),
    )


@lru_cache(maxsize=64)
def format_commit_date(timestamp: int) -> str:
    """Return the UTC date of `timestamp`, or "" if there is no commit."""
    return datetime.fromtimestamp(timestamp, UTC).date().isoformat() if timestamp > 0 else ""
