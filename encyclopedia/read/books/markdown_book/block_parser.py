"""Parse the blocks of a text to a tree of nodes, with markdown-it. Inline syntax is left as it is written."""

import re
from bisect import bisect_left
from collections.abc import Iterator
from typing import Any

from markdown_it import MarkdownIt
from markdown_it.rules_block import StateBlock
from markdown_it.token import Token
from mdit_py_plugins.deflist import deflist_plugin
from mdit_py_plugins.footnote import footnote_plugin

from encyclopedia.markdown.rules.paragraph import find_paragraph_end
from encyclopedia.markdown.rules.tokens import get_unindented_line
from encyclopedia.markdown.spans import DISPLAY_OPENER, match_display_formula, match_formula
from encyclopedia.read.books.markdown_book.nodes import Node, NodeKind

MAX_NESTING = 40
INTERRUPTED_RULES = ["paragraph", "reference", "blockquote", "list"]
# A line for a preprocessor, such as `r[expr.loop]`, whose argument is a label.
MARKER_LINE = re.compile(r"[a-z]{1,12}\[([\w.:-]+)\]")

_DISPLAY_OR_LITERAL = re.compile(rf"{DISPLAY_OPENER.pattern}|\\.|(?<!`)(`++).{{1,1000}}?\1")
_BLOCK_START = re.compile(r"#{1,6} |```|~~~|:::")
_CONTAINER_KINDS: dict[str, NodeKind] = {
    "blockquote_open": "quote",
    "bullet_list_open": "list",
    "ordered_list_open": "list",
    "list_item_open": "item",
    "table_open": "table",
    "tr_open": "row",
    "div_open": "div",
}
_LEAF_KINDS: dict[str, NodeKind] = {
    "fence": "code",
    "colon_fence": "code",
    "code_block": "code",
    "html_block": "html",
    "hr": "rule",
    "marker": "marker",
    "myst_target": "marker",
}


def create_block_parser() -> MarkdownIt:
    """Return a parser of CommonMark's blocks, tables, footnotes and definition lists, to which a format adds rules."""
    parser = MarkdownIt("commonmark", {"maxNesting": MAX_NESTING}).enable("table").disable("lheading")
    parser.use(deflist_plugin).use(footnote_plugin, inline=False, move_to_end=False)
    parser.block.ruler.at("paragraph", _parse_paragraph)
    return parser


def add_marker_rule(parser: MarkdownIt, pattern: re.Pattern[str], *, interrupts: bool) -> None:
    """Make each line that matches `pattern` a "marker" node whose text is the pattern's first group."""

    def parse_marker(state: StateBlock, line: int, _end_line: int, silent: bool) -> bool:
        match = None if state.is_code_block(line) else pattern.fullmatch(get_unindented_line(state, line).rstrip())
        if match and not silent:
            token = state.push("marker", "", 0)
            token.content, token.map, state.line = match[1], [line, line + 1], line + 1
        return match is not None

    parser.block.ruler.before("table", "marker", parse_marker, {"alt": INTERRUPTED_RULES if interrupts else []})


def _parse_paragraph(state: StateBlock, start_line: int, end_line: int, _silent: bool) -> bool:
    """Parse a paragraph or a setext heading. Unlike in CommonMark, block syntax in a display formula ends neither."""
    terminators = state.md.block.ruler.getRules("paragraph")
    line, level = find_paragraph_end(state, start_line, end_line, _find_display_end_line, {}, terminators)
    state.line = line + bool(level)
    name, tag = ("heading", f"h{level}") if level else ("paragraph", "p")
    state.push(f"{name}_open", tag, 1).map = [start_line, state.line]
    state.push("inline", "", 0).content = state.getLines(start_line, line, state.blkIndent, False).strip()
    state.push(f"{name}_close", tag, -1)
    return True


def _find_display_end_line(state: StateBlock, line: int, end_line: int) -> int:
    """Return the index of the line that closes the displays that `line` opens, or `line` if it opens none.

    The dialect's own rule guesses from a display's content, which here may be words or an inline code expression.
    """
    source, limit = state.src, state.eMarks[max(line, end_line - 1)]
    line_start = offset = state.bMarks[line] + state.tShift[line]
    while opener := _DISPLAY_OR_LITERAL.search(source, offset, state.eMarks[line]):
        offset = opener.end()
        if opener[0] == "\\[":
            formula = match_formula(source, opener.start(), limit)
        else:
            formula = match_display_formula(source, opener, limit) if DISPLAY_OPENER.match(opener[0]) else None
        if not formula:
            continue
        last_line = bisect_left(state.eMarks, formula.end, line)
        texts = [get_unindented_line(state, index) for index in range(line + 1, last_line + 1)]
        # Only a display that starts or ends its first line may have blank lines.
        opens_block = opener.start() == line_start or not source[offset : state.eMarks[line]].strip()
        if not any(map(_BLOCK_START.match, texts)) and (opens_block or all(texts)):
            line, offset = last_line, formula.end
    return line


def parse_nodes(parser: MarkdownIt, text: str, first_line: int, env: dict[str, Any]) -> list[Node]:
    """Return the blocks of `text`, whose first line has the index `first_line`.

    Link definitions are added to `env["references"]`. A footnote's definition is a "hidden" node named `^label`, and
    the content of a block at the depth `MAX_NESTING` is an "unread" node.
    """
    tokens: list[Token] = []
    parser.block.parse(text, parser, env, tokens)
    return _build_nodes(iter(tokens), first_line, first_line)


def _build_nodes(tokens: Iterator[Token], first_line: int, line: int) -> list[Node]:
    """Consume `tokens` up to the end of the current container, which starts at `line`, and return its children."""
    nodes: list[Node] = []
    for token in tokens:
        if token.nesting < 0:
            break
        line, end_line = (first_line + token.map[0], first_line + token.map[1] - 1) if token.map else (line, line)
        end_line = max(line, end_line)
        if not token.nesting:
            if kind := _LEAF_KINDS.get(token.type):
                nodes.append(Node(kind, line, end_line, token.content, token.info.strip()))
            continue
        if token.type in ("paragraph_open", "heading_open", "th_open", "td_open", "dt_open"):
            text, _closing_token = next(tokens).content, next(tokens)
            if token.type == "heading_open":
                nodes.append(Node("heading", line, end_line, text, level=int(token.tag[1])))
            elif token.type == "dt_open":
                nodes.append(Node("definition", line, line, text))
            else:
                # The column's alignment is the name of a cell.
                nodes.append(Node("paragraph", line, end_line, text, str(token.attrs.get("style", ""))))
            continue
        children = _build_nodes(tokens, first_line, line)
        if token.level + 1 >= MAX_NESTING:
            children = [Node("unread", line, end_line, f"this block is nested more than {MAX_NESTING} deep")]
        if children and token.type != "div_open":
            end_line = children[-1].end_line
        if token.type == "dd_open":
            nodes[-1].children += children
            nodes[-1].end_line = end_line
        elif token.type == "footnote_reference_open":
            nodes.append(Node("hidden", line, end_line, name=f"^{token.meta['label']}", children=children))
        elif kind := _CONTAINER_KINDS.get(token.type):
            name = token.info + token.markup if kind == "item" else token.info
            nodes.append(Node(kind, line, end_line, name=name, children=children))
        else:
            nodes += children
    return nodes
