"""The progress of a Lean blueprint by chapter, and the entries that are ready to prove."""

from collections import Counter, defaultdict
from collections.abc import Mapping

from encyclopedia.model.list_views import GroupView, ItemView, PageListRow
from encyclopedia.model.markup import PageLink
from encyclopedia.model.prerequisites import EntryNode
from encyclopedia.model.stage_results import CheckResult, ReadResult
from encyclopedia.model.words import format_word
from encyclopedia.views.entry_states import PROOF_TONES, format_state, format_state_counts
from encyclopedia.views.graph_pages import ChapterHeading, get_chapter_heading


def build_progress_groups(
    sources: ReadResult, check_result: CheckResult, chapter_links: Mapping[ChapterHeading, PageLink]
) -> list[GroupView]:
    """Return the groups for the theorems page, or none without a blueprint."""
    entries = sorted(
        (node.position, entry_id, node)
        for entry_id, result in sources.summaries.items()
        if (node := result.summary.node) and node.blueprint and node.position
    )
    if not entries:
        return []
    nodes_by_chapter: dict[ChapterHeading, list[EntryNode]] = defaultdict(list)
    ready_rows = []
    for position, entry_id, node in entries:
        heading = get_chapter_heading(sources, position)
        nodes_by_chapter[heading].append(node)
        if _is_ready(entry_id, sources, check_result):
            state, tone = format_state(node.proof_state), PROOF_TONES[node.proof_state]
            ready_rows.append(PageListRow(check_result.link_targets[entry_id].link, heading.title, state, tone))
    items = [_build_progress_item(format_word("list.all_chapters"), [node for _, _, node in entries], None)] * (
        len(nodes_by_chapter) > 1
    )
    for heading, nodes in nodes_by_chapter.items():
        link = chapter_links.get(heading)
        items.append(_build_progress_item(heading.title, nodes, link and PageLink(link.address, heading.title)))
    ready_group = GroupView(
        format_word("progress.ready"),
        rows=tuple(ready_rows),
        id="list:ready-to-prove",
        note=format_word("progress.ready_note"),
    )
    if not ready_rows:
        remark = format_word("progress.none_ready")
        ready_group = GroupView(ready_group.title, (ItemView("pointer", remark=remark),), id=ready_group.id)
    return [
        GroupView(format_word("progress.title"), tuple(items), id="list:progress", note=format_word("progress.note")),
        ready_group,
    ]


def _build_progress_item(title: str, nodes: list[EntryNode], link: PageLink | None) -> ItemView:
    state_counts = Counter([node.proof_state for node in nodes])
    counts = tuple(
        [(format_state(state), state_counts[state], tone) for state, tone in PROOF_TONES.items() if state_counts[state]]
    )
    states = format_state_counts((label, count) for label, count, _ in counts)
    marked_count = sum(map(_is_marked_complete, nodes))
    size = format_word("list.entry_count", count=len(nodes))
    remark = format_word("progress.summary", entries=size, states=states, count=marked_count)
    return ItemView("progress", title, remark=remark, page=link, counts=counts)


def _is_marked_complete(node: EntryNode) -> bool:
    return bool(node.blueprint and node.blueprint.is_marked_complete)


def _has_known_gap(node: EntryNode) -> bool:
    return node.proof_state == "incomplete" or (
        node.proof_state in ("partial", "undeclared") and not _is_marked_complete(node)
    )


def _may_have_gap(node: EntryNode) -> bool:
    return _has_known_gap(node) or (node.proof_state == "unavailable" and not _is_marked_complete(node))


def _is_ready(entry_id: str, sources: ReadResult, check_result: CheckResult) -> bool:
    node, graph = sources.get_entry_node(entry_id), check_result.prerequisite_graph
    if not _has_known_gap(node) or (node.blueprint and node.blueprint.is_blocked):
        return False
    required_ids = graph.list_neighbor_ids(entry_id)[0] if entry_id in graph.nodes_by_id else ()
    return all(
        check_result.link_targets[required_id].is_listed and not _may_have_gap(sources.get_entry_node(required_id))
        for required_id in required_ids
    )
