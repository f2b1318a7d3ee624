"""Plot a graph of prerequisites in layers, with each prerequisite above what requires it."""

import re
from collections.abc import Callable
from functools import lru_cache
from html import escape
from itertools import accumulate
from operator import add

from encyclopedia.model.list_views import GraphView
from encyclopedia.model.markup import PageLink
from encyclopedia.model.words import format_word
from encyclopedia.render.plots.layered_layout import compute_layout
from encyclopedia.render.plots.svg import measure_label, render_svg_element, truncate_and_escape_label

_BOX_WIDTH, _BOX_MARGIN, _BOX_PADDING = 118, 4, 5
_LINE_HEIGHT, _ARROW_LENGTH = 14, 6
_MIN_LAYER_GAP, _MAX_LAYER_GAP, _GAP_PER_SEGMENT = 24, 72, 4
_MAX_LINE_WIDTH, _MAX_LINE_COUNT = 17, 4
# Layers of three nodes fit a phone. A graph with more nodes than this has layers of four, and scrolls there.
_MAX_NARROW_NODE_COUNT = 16
_WORD = re.compile(r"[^\s–-]*[–-]|[^\s–-]+|\s")
# A word that is too long for a line breaks before a capital, after punctuation, or in another script anywhere.
_WORD_PIECE = re.compile(r"[A-Z]?[a-z\dß-ÿ]{1,14}[,:;.]?|.[,:;.]?")


def render_prerequisite_graph(graph: GraphView, build_url: Callable[[PageLink], str]) -> str:
    """Return the SVG of `graph`. Each node is a link, whose name gives its state and its prerequisites."""
    node_count = len(graph.nodes)
    max_layer_size = 3 if node_count <= _MAX_NARROW_NODE_COUNT else 4
    layout = compute_layout(node_count, graph.edges, max_layer_size, _BOX_WIDTH + 2 * _BOX_MARGIN)
    titles = [_wrap_title(row.link.title) for row in graph.nodes]
    heights = [
        (max(len(titles[vertex]) for vertex in layer if vertex < node_count) + 1) * _LINE_HEIGHT + 2 * _BOX_PADDING
        for layer in layout.layers
    ]
    # More edges need more room to be told apart.
    segment_counts = [sum(upper in layer for upper, _ in layout.segments) for layer in layout.layers[:-1]]
    gaps = [min(_MIN_LAYER_GAP + _GAP_PER_SEGMENT * count, _MAX_LAYER_GAP) for count in segment_counts]
    layer_tops = list(accumulate(map(add, heights, gaps), initial=2))
    extents = {
        vertex: (top, top + height)
        for layer, top, height in zip(layout.layers, layer_tops, heights, strict=True)
        for vertex in layer
    }
    lines, arrows = [], {}
    for upper, lower in layout.segments:
        start_x, start_y, end_x = layout.centers[upper], extents[upper][1], layout.centers[lower]
        top, bottom = extents[lower]
        is_lane = lower >= node_count
        end_y = top if is_lane else top - _ARROW_LENGTH
        middle_y = (start_y + end_y) // 2
        lines.append(
            f"M{start_x} {start_y}C{start_x} {middle_y} {end_x} {middle_y} {end_x} {end_y}" + f"V{bottom}" * is_lane
        )
        if not is_lane:
            arrows[lower] = f"M{end_x} {top}l-4 -{_ARROW_LENGTH + 1}h8z"
    shapes = [
        f'<path class="edges" d="{"".join(lines)}"/><path class="arrows" d="{"".join(arrows.values())}"/>'
    ] * bool(lines)
    for node, row in enumerate(graph.nodes):
        required_titles = "; ".join([graph.nodes[upper].link.title for upper, lower in graph.edges if lower == node])
        key = "plot.node_with_prerequisites" if required_titles else "plot.node"
        name = format_word(key, title=row.link.title, state=row.note, prerequisites=required_titles)
        current = ' aria-current="page"' * (row.link.address == graph.current_address)
        box = _render_box(titles[node], row.note, layout.centers[node], *extents[node])
        shapes.append(
            f'<a href="{escape(build_url(row.link))}" class="internal {row.tone}"{current}>'
            f"<title>{escape(name)}</title>{box}</a>"
        )
    height = layer_tops[-1] + heights[-1] + 2
    svg = render_svg_element("layers", layout.width, height, graph.title, "".join(shapes), "group")
    return f'<div class="graph-scroll" style="--graph-width: {layout.width}px">{svg}</div>'


def _render_box(title_lines: list[str], state: str, x: int, top: int, bottom: int) -> str:
    baseline = (top + bottom - (len(title_lines) + 1) * _LINE_HEIGHT) // 2 + 11
    shapes = [f'<rect x="{x - _BOX_WIDTH // 2}" y="{top}" width="{_BOX_WIDTH}" height="{bottom - top}" rx="4"/>']
    for line in title_lines:
        shapes.append(f'<text x="{x}" y="{baseline}">{line} </text>')
        baseline += _LINE_HEIGHT
    return f'{"".join(shapes)}<text class="node-state" x="{x}" y="{baseline}">{escape(state)}</text>'


@lru_cache(maxsize=4096)
def _wrap_title(title: str) -> list[str]:
    """Return the escaped lines of `title`. The last one ends in an ellipsis if there are too many."""
    lines = [""]
    for word in _WORD.findall(title):
        for piece in [word] if measure_label(word.strip()) <= _MAX_LINE_WIDTH else _WORD_PIECE.findall(word):
            if measure_label((lines[-1] + piece).strip()) > _MAX_LINE_WIDTH:
                lines.append("")
            lines[-1] += piece
    lines[_MAX_LINE_COUNT - 1 :] = filter(None, ["".join(lines[_MAX_LINE_COUNT - 1 :])])
    return [truncate_and_escape_label(line.strip(), _MAX_LINE_WIDTH) for line in lines]
