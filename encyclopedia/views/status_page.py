"""The status page, which lists the pages under each cause of their state."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping
from itertools import groupby

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.markdown.anchors import create_slug
from encyclopedia.model.causes import Cause, group_by_cause
from encyclopedia.model.list_views import GroupView, PageListRow
from encyclopedia.model.record_words import translate_record_text
from encyclopedia.model.records import Tone
from encyclopedia.model.review import FAILING_STATES, STATE_LABELS, STATES_BY_SEVERITY, Reason, Status
from encyclopedia.model.views import PageView
from encyclopedia.model.words import format_word
from encyclopedia.views.components import build_review_view
from encyclopedia.views.lists import add_tally, create_special_page_view, paginate_view
from encyclopedia.views.page_graph import PageGraph

# A page is listed under one of these states only if it has no more severe one.
_REVIEW_STATES = ("unreviewed", "dated", "ok")


class PageStatusData(Struct, frozen=True, array_like=True, gc=False):
    """What the status page displays of one page: its most severe `state`, and its `reasons` without their remedies."""

    state: str
    reasons: tuple[Reason, ...]


def collect_status_data(status: Status) -> PageStatusData:
    """Return what the status page displays of `status`."""
    if status.state in ("unreviewed", "ok"):
        message = build_review_view(status).words if status.state == "ok" else ""
        return PageStatusData(status.state, (Reason(status.state, message, ""),))
    reasons = [
        reason for reason in status.reasons if reason.state == status.state or reason.state not in _REVIEW_STATES
    ]
    return PageStatusData(status.state, tuple([replace(reason, remedy="") for reason in reasons]))


def build_status_views(pages: Mapping[str, PageStatusData], graph: PageGraph) -> list[PageView]:
    """Return the status page and its continuations. `pages` has the listed pages that are tracked, by address."""
    causes = group_by_cause((address, page.reasons) for address, page in pages.items())
    groups_by_state = {
        state: list(_build_state_groups(state, state_causes, graph))
        for state, state_causes in groupby(causes, lambda cause: cause.state)
    }
    page_counts = Counter(page.state for page in pages.values())
    if failing_count := sum(page_counts[state] for state in FAILING_STATES):
        intro = f"{format_word('report.status.failing', count=failing_count)} {format_word('report.status.intro')}"
    else:
        intro = format_word("report.status.intro" if pages else "report.status.empty")
    groups = [group for state_groups in groups_by_state.values() for group in state_groups]
    views = list(paginate_view(create_special_page_view("status", graph, intro), groups))
    tally = [(groups_by_state[state][0], page_counts[state]) for state in STATES_BY_SEVERITY if page_counts[state]]
    return add_tally(views, tally)


def _build_state_groups(state: str, causes: Iterable[Cause], graph: PageGraph) -> Iterator[GroupView]:
    """Yield a group for each of `causes`, of which the first has the heading of `state`."""
    ranks_by_note: dict[str, list[int]] = defaultdict(list)
    for cause in causes:
        for address, reason in cause.reasons_by_page.items():
            ranks_by_note[cause.description or reason.message].append(graph.rank_by_address[address])
    tone: Tone = "bad" if state in FAILING_STATES else "" if state in ("unreviewed", "ok") else "doubtful"
    group_id = f"list:{create_slug(STATE_LABELS[state])}"
    ordered_notes = sorted(ranks_by_note, key=lambda note: (-len(ranks_by_note[note]), note))
    for index, note in enumerate(ordered_notes):
        rows = tuple(
            [PageListRow(graph.get_distinct_link(graph.addresses[rank])) for rank in sorted(ranks_by_note[note])]
        )
        title = "" if index else format_word(f"page_state.{state}")
        yield GroupView(title, rows=rows, id=group_id, note=translate_record_text(note), tone=tone, layout="index")
