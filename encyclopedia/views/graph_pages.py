"""The site-wide graph of prerequisites: an overview, and a page for each chapter."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import batched
from math import ceil
from typing import NamedTuple

from msgspec.structs import replace

from encyclopedia.limits import get_limits
from encyclopedia.markdown.anchors import assign_list_addresses
from encyclopedia.model.graph_algorithms import reduce_edges, sort_components
from encyclopedia.model.list_views import GraphView, GroupView, ItemView, PageListRow
from encyclopedia.model.markup import PageLink
from encyclopedia.model.prerequisites import PrerequisiteGraph, TextPosition
from encyclopedia.model.project import EntrySource
from encyclopedia.model.stage_results import ReadResult
from encyclopedia.model.views import PageHead, PageView
from encyclopedia.model.words import format_word
from encyclopedia.views.components import format_chapter_name, format_chapter_title
from encyclopedia.views.entry_states import format_state_counts
from encyclopedia.views.lists import build_child_breadcrumbs, create_special_page_view, paginate_view
from encyclopedia.views.page_graph import PageGraph

MAX_LINKS_PER_ENTRY = 20


class ChapterHeading(NamedTuple):
    """A chapter's English `name`, from which addresses derive, and its `title` in the site's words."""

    name: str
    title: str


def get_chapter_heading(sources: ReadResult, position: TextPosition) -> ChapterHeading:
    """Return the heading of the chapter at `position`, after the title of its book if there are several books."""
    book = sources.books[position.book_index]
    prefix, chapter = f"{book.title}, " * (len(sources.books) > 1), book.chapters[position.chapter_index]
    return ChapterHeading(prefix + format_chapter_name(chapter), prefix + format_chapter_title(chapter))


class GraphPages:
    """Divides `graph` into pages. `rows` has the link and state of each node.

    `links_by_node` has the page that draws each node, and `links_by_chapter` the first page of each chapter.
    """

    def __init__(self, sources: ReadResult, graph: PrerequisiteGraph, rows: Sequence[PageListRow]) -> None:
        self._graph, self._rows = graph, rows
        self._max_nodes = get_limits().max_graph_nodes
        self._nodes_by_link: dict[PageLink, tuple[int, ...]] = {}
        self.links_by_chapter: dict[ChapterHeading, PageLink] = {}
        self.links_by_node = dict.fromkeys(
            range(len(rows)), PageLink("special/graph", format_word("graph.overview_link"))
        )
        if len(rows) <= self._max_nodes:
            return
        parts: dict[str, tuple[ChapterHeading, str, tuple[int, ...]]] = {}
        for heading, nodes in _group_nodes_by_chapter(sources, graph).items():
            part_count = ceil(len(nodes) / self._max_nodes)
            for number, part in enumerate(batched(nodes, ceil(len(nodes) / part_count), strict=False), 1):
                if part_count > 1:
                    title = format_word("graph.part", title=heading.title, number=number)
                    parts[f"{heading.name}, part {number}"] = heading, title, part
                else:
                    parts[heading.name] = heading, heading.title, part
        addresses = assign_list_addresses("graph", parts)
        for name, (heading, title, part) in parts.items():
            address = addresses[name]
            self._nodes_by_link[PageLink(address, title)] = part
            self.links_by_chapter.setdefault(heading, PageLink(address, title))
            self.links_by_node |= dict.fromkeys(part, PageLink(address, format_word("graph.chapter_link", title=title)))

    def build_views(self, page_graph: PageGraph) -> Iterator[PageView]:
        """Yield the overview, which is empty if no entry has a prerequisite, and then the page of each chapter."""
        if not self._rows:
            yield create_special_page_view("graph", page_graph, format_word("graph.empty"))
            return
        overview = create_special_page_view("graph", page_graph, format_word("graph.intro"))
        if not self._nodes_by_link:
            yield replace(overview, groups=(self._build_group(format_word("graph.of_all"), range(len(self._rows))),))
            return
        yield from paginate_view(overview, [self._build_overview_group()])
        crumbs = build_child_breadcrumbs(overview.head)
        links = list(self._nodes_by_link)
        for link, previous_link, next_link in zip(links, [None, *links], [*links[1:], None], strict=False):
            head = PageHead(link.address, link.title, crumbs=crumbs, previous=previous_link, next=next_link)
            group = self._build_group(format_word("graph.of_chapter", title=link.title), self._nodes_by_link[link])
            intro = format_word("graph.chapter_intro")
            yield PageView(head, "list", intro=intro, groups=(group,))

    def _build_group(self, title: str, nodes: Sequence[int]) -> GroupView:
        """Return the graph of `nodes`, and a list of them with their direct prerequisites."""
        items = []
        for node in nodes:
            row, required_nodes = self._rows[node], self._graph.prerequisites[node]
            links = tuple([self._rows[other].link for other in required_nodes[-MAX_LINKS_PER_ENTRY:]])
            omitted_count = len(required_nodes) - len(links)
            remark = format_word("graph.more", count=omitted_count) if omitted_count else ""
            items.append(ItemView("node", verdict=row.note, tone=row.tone, remark=remark, page=row.link, pages=links))
        edges = reduce_edges(nodes, {node: set(self._graph.prerequisites[node]) for node in nodes})
        return GroupView(items=tuple(items), graph=GraphView(title, tuple([self._rows[node] for node in nodes]), edges))

    def _build_overview_group(self) -> GroupView:
        """Return the list of pages and, unless they are too many, the graph of their dependencies."""
        parts = list(self._nodes_by_link.items())
        rows, graph_rows = [], []
        for link, nodes in parts:
            counts = Counter([self._rows[node].note for node in nodes])
            states = format_state_counts(counts.most_common())
            size = format_word("list.entry_count", count=len(nodes))
            rows.append(PageListRow(link, format_word("graph.summary", entries=size, states=states)))
            failing_count = sum(self._rows[node].tone == "bad" for node in nodes)
            graph_rows.append(
                PageListRow(link, "", format_word("graph.failing", count=failing_count, total=len(nodes)), "bad")
                if failing_count
                else PageListRow(link, "", size)
            )
        if len(parts) > min(self._max_nodes, get_limits().max_rows_per_page):
            return GroupView(rows=tuple(rows))
        part_indexes = {node: index for index, (_, nodes) in enumerate(parts) for node in nodes}
        required_parts = {
            index: {part_indexes[other] for node in nodes for other in self._graph.prerequisites[node]}
            for index, (_, nodes) in enumerate(parts)
        }
        order = [
            index for component in sort_components(list(map(sorted, required_parts.values()))) for index in component
        ]
        graph = GraphView(
            format_word("graph.of_chapters"),
            tuple([graph_rows[index] for index in order]),
            reduce_edges(order, required_parts),
        )
        return GroupView(rows=tuple(rows), graph=graph)


def _find_position(sources: ReadResult, entry_id: str) -> TextPosition | None:
    """Return where the book defines `entry_id`, or else the start of the first chapter that uses its terms."""
    position, source = sources.get_entry_node(entry_id).position, sources.project.pages[entry_id]
    assert isinstance(source, EntrySource)
    if not position and source.book_index is not None and (usages := sources.term_usages.get(entry_id)):
        return TextPosition(source.book_index, usages[0].chapter_index, 0, "", 0)
    return position


def _group_nodes_by_chapter(sources: ReadResult, graph: PrerequisiteGraph) -> dict[ChapterHeading, list[int]]:
    """Group the nodes by chapter, in book order. The nodes that belong to no chapter come last."""
    positions = [_find_position(sources, entry_id) for entry_id in graph.entry_ids]
    nodes_by_heading: dict[ChapterHeading, list[int]] = defaultdict(list)
    for position, node in sorted((position, node) for node, position in enumerate(positions) if position):
        nodes_by_heading[get_chapter_heading(sources, position)].append(node)
    if other_nodes := [node for node, position in enumerate(positions) if not position]:
        name, key = ("Other entries", "graph.other_entries") if nodes_by_heading else ("Entries", "list.entries")
        nodes_by_heading[ChapterHeading(name, format_word(key))] += other_nodes
    return {heading: sorted(nodes) for heading, nodes in nodes_by_heading.items()}
