"""Write a tree of blocks as markup."""

import re
from collections.abc import Callable, Iterable
from textwrap import indent

from encyclopedia.markdown.escaping import escape_table_cell, format_code_fence
from encyclopedia.markdown.fences import MERMAID, get_diagram_language
from encyclopedia.read.books.markdown_book.nodes import Node
from encyclopedia.read.books.markdown_book.values import UNREAD_MARK
from encyclopedia.read.books.placeholders import format_diagram, format_omission
lazy from encyclopedia.markdown.diagrams.comments import remove_diagram_comments

_DELIMITERS_BY_STYLE = {"text-align:left": ":--", "text-align:center": ":-:", "text-align:right": "--:"}


class BlockWriter:
    """Writes blocks as markup.

    `convert_text(text, line)` converts inline text, and `convert_node` an "equation", "unconverted" or "unread" node.
    """

    def __init__(self, convert_text: Callable[[str, int], str], convert_node: Callable[[Node], str]) -> None:
        self._convert_text, self._convert_node = convert_text, convert_node

    def write_nodes(self, nodes: Iterable[Node]) -> str:
        """Return the markup for `nodes`."""
        return "\n\n".join(filter(None, map(self._write_node, nodes)))

    def _write_text(self, node: Node) -> str:
        markup = self._convert_text(node.text, node.line)
        return "\n".join(filter(None, (line.lstrip() for line in markup.split("\n")))).strip()

    def _write_node(self, node: Node) -> str:
        match node.kind:
            case "paragraph" | "html":
                return self._write_text(node)
            case "heading" | "definition" | "group" | "glossary" | "div":
                title = self._write_text(node)
                return "\n\n".join(filter(None, (title and f"**{title}**", self.write_nodes(node.children))))
            case "code":
                return _write_code(node)
            case "mermaid":
                source = remove_diagram_comments(node.text.replace(UNREAD_MARK, "…"), MERMAID).strip("\n")
                return format_diagram(format_code_fence(source + "\n", MERMAID))
            case "quote":
                return _quote_lines(self.write_nodes(node.children))
            case "callout" | "statement":
                title = " ".join(self._write_text(node).split())
                if node.kind == "statement":
                    title = f"{node.kind_title} ({title})" if title else node.kind_title
                header = f"[!{node.name if node.kind == 'callout' else 'note'}] {title}".rstrip()
                return _quote_lines(f"{header}\n{self.write_nodes(node.children)}".rstrip())
            case "list":
                items = [self._write_item(item) for item in node.children]
                return ("\n\n" if any("\n\n" in item for item in items) else "\n").join(items)
            case "table":
                return self._write_table(node)
            case "float":
                return "\n\n".join(filter(None, (self.write_nodes(node.children), self._write_text(node))))
            case "omission":
                return format_omission(node.name)
            case "rule":
                return "***"
            case "equation" | "unconverted" | "unread":
                return self._convert_node(node)
        return ""

    def _write_item(self, item: Node) -> str:
        padding = " " * (len(item.name) + 1)
        return f"{item.name} {indent(self.write_nodes(item.children), padding).lstrip(' ')}"

    def _write_table(self, table: Node) -> str:
        rows = [[escape_table_cell(self.write_nodes([cell])) for cell in row.children] for row in table.children]
        if not rows:
            return ""
        rows.insert(1, [_DELIMITERS_BY_STYLE.get(cell.name, "---") for cell in table.children[0].children])
        return "\n".join(f"| {' | '.join(cells)} |" for cells in rows)


def _write_code(node: Node) -> str:
    text = node.text.replace(UNREAD_MARK, "…")
    if diagram_language := get_diagram_language(node.name):
        # The renderer would remove the comments too, but a review covers this text.
        return format_code_fence(remove_diagram_comments(text, diagram_language), diagram_language)
    language = re.match(r"[\w+#-]*", node.name)
    return format_code_fence(text, language[0] if language else "")


def _quote_lines(markup: str) -> str:
    return "\n".join(f"> {line}" if line else ">" for line in markup.split("\n")) if markup else ""
