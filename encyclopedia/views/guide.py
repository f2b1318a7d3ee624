"""The page "How to read an entry", which explains only the sections and labels that the site's entries show."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from msgspec import Struct, msgpack
from msgspec.structs import replace

from encyclopedia.model.list_views import GroupView, ItemView
from encyclopedia.model.page_titles import describe_section, get_section_title
from encyclopedia.model.records import Record, Tone
from encyclopedia.model.sections import BODY_SECTIONS, SectionId
from encyclopedia.model.stage_results import CheckedEntry, CheckedPage
from encyclopedia.model.views import ContentsHeading, EntryView, PageView, View
from encyclopedia.model.words import format_word, get_active_catalog
from encyclopedia.views.lists import create_special_page_view
from encyclopedia.views.page_graph import PageGraph
from encyclopedia.views.sections import group_records_by_section

# The number of differently worded labels that are shown for one state.
MAX_SAMPLE_LABELS = 3

_EXAMPLE_TONES: dict[str, Tone] = {"checked": "good", "wrong": "bad"}


class _Topic(Struct, frozen=True, array_like=True, order=True, gc=False):
    """A part of an entry's page, or a `state` within it with its label. `guide.{part}.{state}` is its explanation."""

    part: str
    state: str = ""
    label: str = ""
    tone: Tone = ""


_decode_topics = msgpack.Decoder(list[_Topic]).decode


def encode_guide_topics(view: View, page: CheckedPage) -> bytes:
    """Return the parts and states that an entry's `view` shows, encoded so that equal sets are decoded only once."""
    if isinstance(view, EntryView) and isinstance(page, CheckedEntry):
        return msgpack.encode(sorted(set(_iterate_topics(view, page))))
    return b""


def _iterate_topics(view: EntryView, checked_entry: CheckedEntry) -> Iterator[_Topic]:
    infobox = view.infobox
    yield _Topic("lead")
    if infobox.alerts or infobox.unread_sections or view.review.tone == "bad":
        yield _Topic("lead", "caution")
    if infobox.ledger or infobox.failures or infobox.corrections:
        yield _Topic("lead", "claims")
    if infobox.prerequisites:
        yield _Topic("lead", "requires")
    if infobox.prior_art:
        yield _Topic("lead", "prior-art")
    for example in (*view.examples, *checked_entry.links.examples):
        state = example.worked.state
        yield _Topic("example")
        yield _Topic(
            "example", state, format_word(f"guide.example_label.{state}"), _EXAMPLE_TONES.get(state, "doubtful")
        )
    for section in view.sections:
        if not section.is_hidden:
            yield _Topic(section.key)
            if section.absence:
                yield _Topic("absence")
                yield _Topic("absence", section.absence.replace(" ", "-"))
    for key, checked_records in group_records_by_section(checked_entry).items():
        for checked_record in checked_records if key in BODY_SECTIONS else ():
            if (record := checked_record.record).verdict:
                yield _Topic(key, _get_state_name(record), record.verdict, record.tone)
    yield _Topic(SectionId.STATUS, view.review.state, view.review.state, view.review.tone)
    for citation in infobox.evidence:
        yield _Topic("citation")
        if citation.state in ("changed", "gone"):
            yield _Topic("citation", "changed")
        if citation.no_link_reason and not citation.url:
            yield _Topic("citation", "unlinked")


def _get_state_name(record: Record) -> str:
    """Return the state of `record` in the guide, which is finer than `record.state` for some verdicts."""
    if record.kind == "invariance" and record.verdict.startswith("stated as"):
        return "stated"
    if record.verdict == "Claim not upheld":
        return "not-upheld"
    return record.state or record.kind


def build_guide_view(encoded_topics: Iterable[bytes], graph: PageGraph) -> PageView:
    """Return the guide for the entries whose topics are `encoded_topics`. It has no groups if there are none."""
    topics_by_part: dict[str, list[_Topic]] = defaultdict(list)
    for topic in sorted({topic for data in set(encoded_topics) if data for topic in _decode_topics(data)}):
        topics_by_part[topic.part].append(topic)
    groups = tuple(
        [
            _build_group(part, topics_by_part[part])
            for part in ("lead", "example", *BODY_SECTIONS, "citation", "absence")
            if part in topics_by_part
        ]
    )
    view = create_special_page_view("guide", graph, format_word("guide.intro" if groups else "guide.no_entries"))
    contents = tuple([ContentsHeading(2, group.title, group.id) for group in groups])
    return replace(view, head=replace(view.head, contents=contents), groups=groups)


def _build_group(part: str, topics: list[_Topic]) -> GroupView:
    """Return the explanation of `part`, with an item for each state in `topics`, in the order of the catalog."""
    prefix = f"guide.{part}."
    words = {key.removeprefix(prefix): key for key in get_active_catalog().defaults if key.startswith(prefix)}
    items = []
    for state, key in words.items():
        if samples := [topic for topic in topics if topic.state == state]:
            labels = [ItemView("label", verdict=topic.label, tone=topic.tone) for topic in samples if topic.label]
            items.append(ItemView("explanation", remark=format_word(key), references=tuple(labels[:MAX_SAMPLE_LABELS])))
    note = format_word(words["note"]) if "note" in words else ""
    if part not in BODY_SECTIONS:
        return GroupView(format_word(words["title"]), tuple(items), id=f"guide:{part}", note=note)
    note = f"{describe_section(SectionId(part))} {note}".strip()
    return GroupView(get_section_title(SectionId(part)), tuple(items), id=f"guide:{part}", note=note)
