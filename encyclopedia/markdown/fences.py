"""Find fenced code blocks in Markdown without parsing it, and recognize the languages of diagrams.

This is for code that scans raw text. It does not track list or quote nesting, as the parser does. Review hashes use a
separate pattern in check/reviews/canonical.py, which is frozen so that no change here can invalidate a stored review.
"""

import re
from collections.abc import Iterator, Sequence
from functools import cache

FENCE_MARKERS = ("```", "~~~")
MERMAID = "mermaid"
KROKI_PREFIX = "kroki-"
_OTHER_LANGUAGES = """actdiag blockdiag bob bpmn c4plantuml chart d2 desmos-graph ditaa dot drawio excalidraw
flowchart functionplot goat graphviz markmap mscgen nomnoml nwdiag pikchr plantuml puml seqdiag smiles structurizr
svgbob tikz tikz-cd tikzcd uml vega vega-lite vegalite wavedrom"""
_DIAGRAM_LANGUAGES = frozenset((MERMAID, *_OTHER_LANGUAGES.split()))
_INFO_STRING = re.compile(r"(?:```|~~~)[`~]*+(.++)")
_LANGUAGE = re.compile(r"[\s{.]*+([^\s,{}]*+)")


def get_diagram_language(info: str) -> str:
    """Return the diagram language that the fence's `info` string names, or "". `{dot}` and `{.dot}` are `dot`."""
    language = match[1].lower() if (match := _LANGUAGE.match(info)) else ""
    return language if language.removeprefix(KROKI_PREFIX) in _DIAGRAM_LANGUAGES else ""


def get_listing_language(language: str) -> str:
    """Return the info string for a listing in `language`, which keeps its comments even if it is a diagram."""
    return "" if get_diagram_language(language) else language


def may_have_diagram(text: str) -> bool:
    """Return whether a diagram language follows a fence marker in `text`. If not, `text` has no fenced diagram."""
    return any(marker in text for marker in FENCE_MARKERS) and any(
        map(get_diagram_language, _INFO_STRING.findall(text))
    )


def build_fence_pattern(*, in_quotes: bool = False, require_closed: bool = False) -> str:
    """Return a regular expression, for use with `re.M`, that matches a fenced block from the start of its first line.

    With `in_quotes`, a fence may follow `>` markers. A block with no closing fence runs to the end of the text, or
    does not match if `require_closed` is true.
    """
    indent = r"[ \t>]*+" if in_quotes else r"[^\S\n]*+"
    opening = rf"^{indent}(?P<fence>(?P<backticks>`{{3,}}+)(?=[^`\n]*+$)|~{{3,}}+).*+"
    closing = rf"\n{indent}(?P=fence)(?(backticks)`*+|~*+)[^\S\n]*+$"
    return rf"{opening}(?:\n.*+)*?" + (closing if require_closed else rf"(?:{closing}|\Z)")


def find_fenced_blocks(text: str, *, require_closed: bool = False) -> Iterator[tuple[int, int]]:
    """Yield the span of each fenced block of `text` outside quotes, without its final newline."""
    # Searching for the markers is much faster than trying the pattern at every offset.
    marker_offsets, offset = dict.fromkeys(FENCE_MARKERS, -1), 0
    while marker_offsets := {
        marker: next_offset
        for marker, last_offset in marker_offsets.items()
        if (next_offset := last_offset if last_offset >= offset else text.find(marker, offset)) >= 0
    }:
        marker_offset = min(marker_offsets.values())
        if match := _compile_fence_pattern(require_closed).match(text, text.rfind("\n", 0, marker_offset) + 1):
            yield match.span()
        offset = text.find("\n", match.end() if match else marker_offset) + 1 or len(text)


@cache
def _compile_fence_pattern(require_closed: bool) -> re.Pattern[str]:
    return re.compile(build_fence_pattern(require_closed=require_closed), re.M)


def find_fenced_line_indexes(lines: Sequence[str]) -> set[int]:
    """Return the indexes of the `lines` that belong to a fenced block outside quotes, including its fences."""
    text = "\n".join(lines)
    indexes: set[int] = set()
    last_index = offset = 0
    for start, end in find_fenced_blocks(text):
        first_index = last_index + text.count("\n", offset, start)
        last_index, offset = first_index + text.count("\n", start, end), end
        indexes.update(range(first_index, last_index + 1))
    return indexes
