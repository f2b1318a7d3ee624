"""Render events in the project's Markdown dialect."""

import re
from collections.abc import Sequence
from urllib.parse import quote

from msgspec import Struct

from encyclopedia.diagnostics import Problem
from encyclopedia.markdown.escaping import escape_markdown, format_code_fence, format_code_span
from encyclopedia.markdown.fences import get_listing_language
from encyclopedia.markdown.spans import is_hyphenated_number, match_formula
from encyclopedia.read.books.latex.events import (
    AssignedNumber,
    Break,
    Citation,
    Code,
    End,
    Event,
    Formula,
    Item,
    Omission,
    Reference,
    Separator,
    Start,
    Unconverted,
)
from encyclopedia.read.books.latex.plain_text import render_inline_text
from encyclopedia.read.books.placeholders import format_number, format_omission, format_reference, replace_placeholders
from encyclopedia.tex.lexer import has_trailing_backslash

# Deeper elements are flattened, which also bounds the recursion.
MAX_ELEMENT_DEPTH = 24

_EMPHASIS_DELIMITERS = {"em": "*", "strong": "**"}
_BLOCK_KINDS = {"list", "quote", "table", "proof"}
_ORDINAL_LABEL = re.compile(r"\(?(\d{1,9})\\?[.)]")
_ABSOLUTE_URL = re.compile(r"(?:https?|ftp)://|mailto:", re.I)
# An escaped bracket could pair with a later one as a display, and `#` and `@` can start a tag and a citation.
_DIALECT_SYNTAX = re.compile(r"&#91;|\\.|[#@]|\^\Z")
_DIALECT_ESCAPES = {"\\[": "&#91;", "#": "\\#", "@": "\\@", "^": "\\^"}


class _Element(Struct):
    start: Start
    children: list[_Node]
    has_blocks: bool = False


type _Node = Event | _Element


def render_markup(events: Sequence[Event]) -> tuple[str, tuple[Problem, ...]]:
    """Return `events` as block markup without any proof, and the problems of what it could not represent."""
    renderer = _Renderer()
    markup = "\n\n".join(renderer.render_blocks(_build_tree(events)))
    return markup, tuple(renderer.problems)


def render_inline_markup(events: Sequence[Event]) -> tuple[str, tuple[Problem, ...]]:
    """Return `events` as one line of inline markup, and the problems of what it could not represent."""
    renderer = _Renderer()
    markup = renderer.render_line(_build_tree(events))
    return markup, tuple(renderer.problems)


def _build_tree(events: Sequence[Event]) -> list[_Node]:
    """Nest `events` by their elements, and merge adjacent strings. Unmatched starts and ends are tolerated."""
    root = _Element(Start("quote"), [])
    stack = [root]
    for event in events:
        children = stack[-1].children
        if isinstance(event, str):
            if children and type(children[-1]) is str and type(event) is str:
                children[-1] += event
            else:
                children.append(event)
        elif isinstance(event, End):
            if len(stack) > 1:
                stack.pop()
        elif isinstance(event, Start) and len(stack) > MAX_ELEMENT_DEPTH and event.kind != "proof":
            stack.append(stack[-1])
        else:
            node = _Element(event, []) if isinstance(event, Start) else event
            children.append(node)
            if _is_block(node):
                for element in reversed(stack):
                    if element.start.kind == "footnote":
                        break
                    element.has_blocks = True
            if isinstance(node, _Element):
                stack.append(_Element(node.start, []) if node.start.kind == "proof" else node)
    return root.children


def _is_block(node: _Node) -> bool:
    if isinstance(node, _Element):
        return node.start.kind in _BLOCK_KINDS or node.has_blocks
    if isinstance(node, Formula):
        return node.is_display
    return node.is_block if isinstance(node, Code | Omission) else isinstance(node, Break | Item)


class _Renderer:
    def __init__(self) -> None:
        self.problems: dict[Problem, None] = {}
        self._list_depth = 0

    def render_blocks(self, nodes: Sequence[_Node], styles: tuple[Start, ...] = ()) -> list[str]:
        """Return the blocks of `nodes`. `styles` are the inline elements around them, which apply to each paragraph."""
        blocks: list[str] = []
        paragraph: list[_Node] = []
        for node in (*nodes, Item([])):
            if not _is_block(node):
                paragraph.append(node)
                continue
            for style in reversed(styles):
                paragraph = [_Element(style, paragraph)]
            blocks.append(self.render_line(paragraph))
            paragraph = []
            match node:
                case Formula():
                    blocks.append(f"$$\n{normalize_tex(node.tex)}\n$$")
                case Code():
                    blocks.append(format_code_fence(node.text, get_listing_language(node.language)))
                case Omission():
                    blocks.append(format_omission(node.description))
                case Item():
                    paragraph = [*_build_tree(node.label), " "]
                case _Element(Start("list")):
                    blocks += self._render_list(node.children)
                case _Element(Start("table")):
                    blocks.append(self._render_table(node.children))
                case _Element(Start("quote")):
                    lines = "\n\n".join(self.render_blocks(node.children)).splitlines()
                    blocks.append("\n".join(f"> {line}".rstrip() for line in lines))
                case _Element():
                    blocks += self.render_blocks(node.children, (*styles, node.start))
        return [block for block in blocks if block]

    def render_line(self, nodes: Sequence[_Node]) -> str:
        """Return `nodes` as one line."""
        return self._render_inline(nodes).strip().removeprefix("<br>").removesuffix("<br>").strip()

    def _render_inline(self, nodes: Sequence[_Node]) -> str:
        parts: list[str] = []
        for index, node in enumerate(nodes):
            previous_character = parts[-1][-1] if parts else ""
            if isinstance(node, Formula):
                following = nodes[index + 1] if index + 1 < len(nodes) else ""
                part = _format_formula(
                    node.tex, previous_character, following[:1] if isinstance(following, str) else "0"
                )
            elif isinstance(node, _Element):
                part = self._render_element(node, previous_character)
            else:
                part = self._render_leaf(node)
            if previous_character == " ":
                part = part.lstrip(" ")
            elif previous_character == "`" == part[:1]:
                part = " " + part
            if part:
                parts.append(part)
        return "".join(parts)

    def _render_leaf(self, node: Event) -> str:
        match node:
            case AssignedNumber():
                return format_number(_escape_text(node), node.counter)
            case str():
                return _escape_text(node)
            case Code():
                return format_code_span(node.text)
            case Reference():
                return format_reference(node.label, node.style)
            case Omission():
                return format_omission(node.description)
            case Citation():
                note = self.render_line(_build_tree(node.note)).replace("\\]", "&#93;")
                command = "\\citet" if node.is_textual else "\\cite"
                return f"{command}{f'[{note}]' if note else ''}{{{','.join(node.keys)}}}"
            case Unconverted():
                self.problems[node.problem] = None
                return format_code_span(node.source)
            case Separator("line"):
                return "<br>"
            case Item():
                return f" {self.render_line(_build_tree(node.label))} "
        return " "

    def _render_element(self, element: _Element, previous_character: str) -> str:
        kind, target = element.start.kind, element.start.target
        content = self._render_inline(element.children)
        text = content.strip()
        if not text:
            return content
        if kind == "footnote":
            return f"^[{text}]"
        if kind == "code" and all(isinstance(child, str) for child in element.children):
            text = format_code_span(render_inline_text([child for child in element.children if isinstance(child, str)]))
        elif kind == "reference":
            text = format_reference(target, "title", text)
        elif kind == "link":
            if _ABSOLUTE_URL.match(target):
                text = f"[{text}]({quote(target, safe='%/:?#@!&+,;=~')})"
        elif kind in _EMPHASIS_DELIMITERS and text[0].isalnum() and text[-1].isalnum() and previous_character != "*":
            text = _EMPHASIS_DELIMITERS[kind] + text + _EMPHASIS_DELIMITERS[kind]
        elif kind not in _BLOCK_KINDS:
            # Next to punctuation, Markdown's delimiters depend on the surrounding characters.
            text = f"<{kind}>{text}</{kind}>"
        return f"{' ' * content.startswith(' ')}{text}{' ' * content.endswith(' ')}"

    def _render_list(self, nodes: Sequence[_Node]) -> list[str]:
        """Return a Markdown list, or paragraphs for an outermost list whose labels Markdown cannot generate."""
        leading_nodes: list[_Node] = []
        items: list[tuple[str, list[_Node]]] = []
        for node in nodes:
            if isinstance(node, Item):
                label = self.render_line(_build_tree(node.label))
                items.append((format_number(label) if node.is_assigned else label, []))
            else:
                (items[-1][1] if items else leading_nodes).append(node)
        blocks = self.render_blocks(leading_nodes)
        ordinals = [int(match[1]) for label, _ in items if (match := _ORDINAL_LABEL.fullmatch(label))]
        is_ordered = bool(ordinals) and ordinals == list(range(ordinals[0], ordinals[0] + len(items)))
        is_flat = not is_ordered and not self._list_depth and all(label for label, _ in items)
        rendered_items = []
        self._list_depth += 1
        for index, (label, children) in enumerate(items):
            body = "\n\n".join(self.render_blocks(children))
            if label and not is_ordered:
                starts_with_block = re.match(r"\$\$|```|- |\d+\. |[>|]", body)
                body = f"{label}{'\n\n' if starts_with_block else ' '}{body}".rstrip()
            marker = "" if is_flat else f"{ordinals[index]}. " if is_ordered else "- "
            rendered_items.append(marker + re.sub(r"\n(?=.)", "\n" + " " * len(marker), body))
        self._list_depth -= 1
        is_loose = is_flat or any("\n" in item for item in rendered_items)
        return [*blocks, ("\n\n" if is_loose else "\n").join(rendered_items)]

    def _render_table(self, nodes: Sequence[_Node]) -> str:
        cells_by_row: list[list[list[_Node]]] = [[[]]]
        for node in nodes:
            if not isinstance(node, Separator):
                cells_by_row[-1][-1].append(node)
            elif node.kind == "cell":
                cells_by_row[-1].append([])
            else:
                cells_by_row.append([[]])
        rows = [row for cells in cells_by_row if any(row := [self.render_line(cell) for cell in cells])]
        if not rows:
            return ""
        column_count = max(map(len, rows))
        rows.insert(1, ["---"] * column_count)
        rows[0] += [""] * (column_count - len(rows[0]))
        return "\n".join(f"| {' | '.join(row)} |" for row in rows)


def _escape_text(text: str) -> str:
    """Escape `text`, and reduce the whitespace at each end to one space."""
    escaped = escape_markdown(text)
    if not escaped:
        return " " if text else ""
    escaped = _DIALECT_SYNTAX.sub(lambda match: _DIALECT_ESCAPES.get(match[0], match[0]), escaped)
    return f"{' ' * text[0].isspace()}{escaped}{' ' * text[-1].isspace()}"


def normalize_tex(tex: str) -> str:
    """Return `tex` on one line, with single spaces."""
    tex = " ".join(tex.split())
    return tex + " {}" if has_trailing_backslash(tex) else tex


def _format_formula(tex: str, previous_character: str, next_character: str) -> str:
    """Return the inline formula `tex` between delimiters that the dialect recognizes between these characters."""
    if not (tex := normalize_tex(tex)):
        return ""
    final_tex = replace_placeholders(tex, lambda *_: r"\text{1}")
    allows_dollars = previous_character != "$" and not is_hyphenated_number(final_tex)
    for opener, closer in (("$", "$"), ("\\(", "\\)")) if allows_dollars else (("\\(", "\\)"),):
        text = f"{opener}{final_tex}{closer}{next_character}"
        if (span := match_formula(text, 0, len(text))) and span.end == len(text) - len(next_character):
            return f"{opener}{tex}{closer}"
    return f"\\({{{tex}}}\\)"
