"""Plot an entry as a graph with its related pages and its backlinks. Only a project's own templates use it."""

from collections.abc import Callable
from functools import cache
from html import escape

from encyclopedia.model.markup import PageLink
from encyclopedia.model.views import SectionView
from encyclopedia.model.words import format_word
from encyclopedia.render.plots.svg import render_svg_element, truncate_and_escape_label

MIN_NEIGHBORS, MAX_NEIGHBORS = 3, 12
_CENTER_X, _NODE_DISTANCE, _ROW_HEIGHT = 320, 128, 28


def render_neighbor_graph(title: str, related: SectionView, build_url: Callable[[PageLink], str]) -> str:
    """Return SVG for up to `MAX_NEIGHBORS` pages of `related`, or an empty string if there are too few to plot."""
    pages: dict[str, tuple[PageLink, str]] = {}
    for group in related.groups:
        for row in group.rows[:MAX_NEIGHBORS]:
            pages.setdefault(row.link.address, (row.link, "inward" if group.title else "named"))
    neighbors = list(pages.values())[:MAX_NEIGHBORS]
    if len(neighbors) < MIN_NEIGHBORS:
        return ""
    height, center_prefix, node_prefixes = _compute_layout(len(neighbors))
    nodes = [
        f'<a href="{escape(build_url(link))}" class="internal {css_class}">'
        f"{node_prefix}{truncate_and_escape_label(link.title, 25)}</text></a>"
        for (link, css_class), node_prefix in zip(neighbors, node_prefixes, strict=True)
    ]
    shapes = f"{center_prefix}{truncate_and_escape_label(title, 20)}</text>{''.join(nodes)}"
    return render_svg_element(
        "graph", 2 * _CENTER_X, height, format_word("plot.neighbours", title=title), shapes, "group"
    )


@cache
def _compute_layout(neighbor_count: int) -> tuple[int, str, list[str]]:
    """Return the height, the SVG of the edges and center node, and the SVG of each neighbor node.

    Each node's SVG ends with the start tag of its label.
    """
    left_count = (neighbor_count + 1) // 2
    height = max(left_count * _ROW_HEIGHT, 84)
    center_y, edges, node_prefixes = height // 2, [], []
    for direction, side_count in ((-1, left_count), (1, neighbor_count - left_count)):
        x, control_x = _CENTER_X + direction * _NODE_DISTANCE, _CENTER_X + direction * _NODE_DISTANCE * 3 // 4
        midpoint_x = _CENTER_X + direction * _NODE_DISTANCE // 2
        alignment = "end" if direction < 0 else "start"
        for index in range(side_count):
            y = center_y + (2 * index + 1 - side_count) * _ROW_HEIGHT // 2
            edges.append(f"M{_CENTER_X} {center_y}C{control_x} {center_y} {midpoint_x} {y} {x} {y}")
            node_prefixes.append(
                f'<circle cx="{x}" cy="{y}" r="4"/><text class="{alignment}" x="{x + direction * 11}" y="{y + 4}">'
            )
    center_node = (
        f'<rect x="{_CENTER_X - 72}" y="{center_y - 14}" width="144" height="28" rx="14"/>'
        f'<text class="name" x="{_CENTER_X}" y="{center_y + 4}">'
    )
    return height, f'<path d="{"".join(edges)}"/>{center_node}', node_prefixes
