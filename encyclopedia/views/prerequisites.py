"""What an entry's page shows of its prerequisites and dependents. Each part has a bounded size."""

from collections.abc import Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.cache.function_cache import compute_hash
from encyclopedia.limits import get_limits
from encyclopedia.model.graph_algorithms import collect_reachable_nodes, reduce_edges
from encyclopedia.model.list_views import GraphView, GroupView, ItemView, PageListRow
from encyclopedia.model.markup import PageLink
from encyclopedia.model.stage_results import CheckResult, ReadResult
from encyclopedia.model.words import format_word
from encyclopedia.views.entry_states import build_state_row, has_incomplete_proof
from encyclopedia.views.graph_pages import GraphPages

MAX_GRAPH_NODES = 10
MAX_INFOBOX_LINKS = 8
MAX_NAMED_FAULTS = 5
# A list that is longer than the first number shows only the second number of rows until it is unfolded.
MAX_UNFOLDED_ROWS, FOLDED_LIST_ROWS = 12, 8


class PrerequisiteContext(Struct, frozen=True):
    """The groups of the sections Prerequisites and Required by, and the infobox's `summary` and `faults`."""

    prerequisite_groups: tuple[GroupView, ...] = ()
    dependent_groups: tuple[GroupView, ...] = ()
    summary: ItemView | None = None
    faults: tuple[ItemView, ...] = ()


class PrerequisiteViewBuilder:
    """Builds the `PrerequisiteContext` of each entry, and the site-wide graph pages."""

    def __init__(self, sources: ReadResult, check_result: CheckResult) -> None:
        self._graph = graph = check_result.prerequisite_graph
        statuses = check_result.statuses.get_values(graph.entry_ids)
        self._rows = rows = [build_state_row(entry_id, sources, check_result) for entry_id in graph.entry_ids]
        self._hashes = [
            compute_hash((row, [graph.entry_ids[node] for node in required_nodes]))
            for row, required_nodes in zip(rows, graph.prerequisites, strict=True)
        ]
        self.graph_pages = GraphPages(sources, graph, rows)
        self._limit = get_limits().max_listed_prerequisites

        def collect_nodes(nodes: range | set[int], limit: int) -> list[list[int]]:
            # One more for the node itself, and one more to detect truncation.
            return collect_reachable_nodes(graph.prerequisites, graph.components, nodes, limit + 2)

        self._reachable_nodes = collect_nodes(range(len(rows)), self._limit)
        retired_nodes = {
            node for node, entry_id in enumerate(graph.entry_ids) if not check_result.link_targets[entry_id].is_listed
        }
        incomplete_nodes = {node for node, status in enumerate(statuses) if has_incomplete_proof(status)}
        self._faults = [
            (keys, collect_nodes(nodes, MAX_NAMED_FAULTS))
            for keys, nodes in (
                (("graph.rests_on_retired_entry", "graph.rests_on_retired_entries"), retired_nodes),
                (("graph.rests_on_incomplete_proof", "graph.rests_on_incomplete_proofs"), incomplete_nodes),
            )
            if nodes
        ]

    def get_cache_key(self, entry_id: str) -> object:
        """Return a cheap key that changes whenever other entries change the context of `entry_id`."""
        if (node := self._graph.nodes_by_id.get(entry_id)) is None:
            return None
        required_nodes, dependents = self._graph.prerequisites[node], self._graph.dependents[node]
        return (
            b"".join(map(self._hashes.__getitem__, self._reachable_nodes[node])),
            b"".join(map(self._hashes.__getitem__, required_nodes[-self._limit :])),
            [self._rows[dependent].link for dependent in dependents[: self._limit]],
            len(dependents),
            self._build_faults(node),
            self.graph_pages.links_by_node.get(node),
        )

    def build_context(self, entry_id: str) -> PrerequisiteContext:
        """Return what the page of `entry_id` shows of the graph."""
        if (node := self._graph.nodes_by_id.get(entry_id)) is None:
            return PrerequisiteContext()
        required_nodes, graph_link = self._graph.prerequisites[node], self.graph_pages.links_by_node.get(node)
        dependent_groups = self._build_dependent_groups(node, None if required_nodes else graph_link)
        if not required_nodes:
            return PrerequisiteContext((), dependent_groups)
        listed_nodes, is_truncated = self._list_prerequisites(node)
        rows = tuple(map(self._rows.__getitem__, self._move_nearest_last(node, listed_nodes)))
        note = format_word("graph.prerequisite_count", count=len(rows)) if len(rows) > 1 else ""
        if is_truncated:
            note = format_word("graph.nearest_count", count=len(rows))
        graph = self._build_graph(node, listed_nodes)
        group = GroupView(
            rows=rows, more=graph_link, note=note, layout="ordered", graph=graph, folded_count=_count_folded_rows(rows)
        )
        links = tuple([self._rows[other].link for other in required_nodes[-MAX_INFOBOX_LINKS:]])
        omitted_count = len(required_nodes) - len(links)
        summary = ItemView(
            "prerequisites", remark=format_word("graph.more", count=omitted_count) if omitted_count else "", pages=links
        )
        return PrerequisiteContext((group,), dependent_groups, summary, self._build_faults(node))

    def _list_prerequisites(self, node: int) -> tuple[list[int], bool]:
        """Return the direct and the nearest other prerequisites in ascending order, and whether there are more."""
        reachable = set(self._reachable_nodes[node]) - {node}
        if len(reachable) <= self._limit:
            return sorted(reachable), False
        direct_nodes = self._graph.prerequisites[node][-self._limit :]
        indirect_nodes = sorted(reachable.difference(direct_nodes), reverse=True)[: self._limit - len(direct_nodes)]
        return sorted(direct_nodes + indirect_nodes), True

    def _move_nearest_last(self, node: int, listed_nodes: list[int]) -> list[int]:
        """Return `listed_nodes` with the direct prerequisites that none of the others needs at the end."""
        direct_nodes = self._prerequisite_sets[node].intersection(listed_nodes)
        needed_nodes: set[int] = set()
        for direct_node in direct_nodes:
            needed_nodes |= set(self._reachable_nodes[direct_node]) - {direct_node}
        # For a node that is too far back to be in `_reachable_nodes`, it is unknown what needs it.
        nearest_nodes = direct_nodes.intersection(self._reachable_nodes[node]) - needed_nodes
        return sorted(listed_nodes, key=nearest_nodes.__contains__)

    @cached_property
    def _prerequisite_sets(self) -> dict[int, set[int]]:
        return dict(enumerate(map(set, self._graph.prerequisites)))

    def _build_graph(self, node: int, listed_nodes: list[int]) -> GraphView:
        """Return the graph of `node` and its nearest prerequisites, which are chosen breadth first."""
        nodes, candidates = [node], set(listed_nodes)
        for dependent in nodes:
            if len(nodes) < MAX_GRAPH_NODES:
                matched_nodes = candidates & self._prerequisite_sets[dependent]
                nodes += sorted(matched_nodes, reverse=True)[: MAX_GRAPH_NODES - len(nodes)]
                candidates -= matched_nodes
        # In a cycle, a prerequisite may have a higher number.
        nodes = [*sorted(nodes[1:]), node]
        rows = tuple(map(self._rows.__getitem__, nodes))
        key = "graph.of_entry" if len(nodes) > len(listed_nodes) else "graph.of_nearest"
        title = format_word(key, title=rows[-1].link.title, count=len(nodes) - 1)
        return GraphView(title, rows, reduce_edges(nodes, self._prerequisite_sets), rows[-1].link.address)

    def _build_dependent_groups(self, node: int, graph_link: PageLink | None) -> tuple[GroupView, ...]:
        dependents = self._graph.dependents[node]
        rows = tuple([PageListRow(self._rows[dependent].link) for dependent in dependents[: self._limit]])
        note = (
            format_word("graph.first_dependents", shown_count=len(rows), count=len(dependents))
            if len(rows) < len(dependents)
            else ""
        )
        return (GroupView(rows=rows, more=graph_link, note=note, layout="index"),) if rows else ()

    def _build_faults(self, node: int) -> tuple[ItemView, ...]:
        """Return an item for the retired entries and one for the incomplete proofs that `node` reaches, if any."""
        items = []
        for (singular_key, plural_key), reachable_nodes in self._faults:
            if nodes := [other for other in reversed(reachable_nodes[node]) if other != node]:
                links = tuple([self._rows[other].link for other in nodes[:MAX_NAMED_FAULTS]])
                item = ItemView(
                    "fault", format_word(plural_key if nodes[1:] else singular_key), tone="bad", pages=links
                )
                items.append(replace(item, remark=format_word("graph.others")) if len(links) < len(nodes) else item)
        return tuple(items)


def _count_folded_rows(rows: Sequence[PageListRow]) -> int:
    return len(rows) - FOLDED_LIST_ROWS if len(rows) > MAX_UNFOLDED_ROWS else 0
