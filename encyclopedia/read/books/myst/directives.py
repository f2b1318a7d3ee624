"""Rewrite MyST's directives to common nodes."""

import csv
import re
from textwrap import dedent
from typing import TYPE_CHECKING

from msgspec.structs import replace

from encyclopedia.markdown.fences import get_listing_language
from encyclopedia.read.books.markdown_book.config import get_boolean, get_mapping, get_string, get_strings
from encyclopedia.read.books.markdown_book.nodes import Node, NodeKind, iterate_nodes
from encyclopedia.read.books.markdown_book.notebook import HIDDEN_CELL_TAGS
from encyclopedia.read.books.myst.directive_syntax import Directive

if TYPE_CHECKING:
    from encyclopedia.read.books.myst.document import MystDocument

_CALLOUTS = {"admonition", "note", "seealso", "hint", "tip", "important"}
_CALLOUTS |= {"attention", "caution", "danger", "error", "warning"}
_TITLED_GROUPS = {"aside", "margin", "sidebar", "topic", "dropdown", "toggle", "rubric", "centered"}
_TITLED_GROUPS |= {"card", "grid-item-card", "tab-item"}
_GROUPS = {"container", "div", "grid", "grid-item", "tab-set", "hlist", "compound"}
_GROUPS |= {"versionadded", "versionchanged", "deprecated"}
_QUOTES = {"epigraph", "highlights", "pull-quote", "blockquote"}
_CODE = {"code", "code-block", "sourcecode"}
# These have no text of their own, or none that is published.
_INVISIBLE = {"index", "show-index", "todo", "comment", "meta", "nb-exec-table", "bibliography", "footbibliography"}
_INVISIBLE |= {"toctree", "tableofcontents", "toc", "contents"}
_OMISSIONS = dict.fromkeys(("mermaid", "graphviz", "graph", "digraph", "tikz", "uml", "plantuml"), "diagram")
_OMISSIONS |= {"image": "figure"}
_OMISSIONS |= dict.fromkeys(("literalinclude", "include"), "code") | dict.fromkeys(("youtube", "video"), "video")
_OMISSIONS |= dict.fromkeys(("iframe", "embed", "glue", "glue:", "glue:any", "glue:math"), "content")
_FIGURES = ("figure", "figure-md", "glue:figure")
_TABLES = ("table", "list-table", "csv-table")
# The directives whose body is not Markdown.
LITERAL_DIRECTIVES = frozenset((*_CODE, *_OMISSIONS, "code-cell", "math", "raw", "eval-rst"))

_KIND_TITLES = {"figure": "Figure", "table": "Table", "code": "Listing"}
_INVISIBLE_RST = re.compile(
    r"\s*\.\. (?:index|only|raw|toctree|bibliography|meta|role|contents)::.*(?:\n(?:[ \t].*)?)*"
)
_DEFINITION_MARKER = re.compile(r"(?m)^ {0,3}[:~] ")


class DirectiveRewriter:
    """Rewrites the directives of `document`."""

    def __init__(self, document: MystDocument) -> None:
        self._document = document

    def rewrite_directive(self, directive: Directive) -> Node:
        """Return the node for `directive`, with its label."""
        node = self._select_node(directive)
        if (label := directive.get_label()) and node.kind != "hidden":
            node.anchors_by_label = {label: self._document.get_label_anchor(label, node.kind)} | node.anchors_by_label
        return node

    def _select_node(self, directive: Directive) -> Node:
        name, argument, options = directive.name, directive.argument, directive.options
        if name in _INVISIBLE or "hidden" in options or "hidden" in get_string(options, "class").split():
            return self._create_node(directive, "hidden", has_body=name.endswith("-start"))
        if name.startswith("prf:") or name.removesuffix("-start") in ("proof", "exercise", "solution"):
            return self._rewrite_statement(directive)
        if name in _CALLOUTS:
            return self._create_node(
                directive, "callout", argument, "note" if name in ("admonition", "seealso") else name
            )
        if name in _TITLED_GROUPS or name in _GROUPS:
            return self._create_node(directive, "group", argument if name in _TITLED_GROUPS else "")
        if name in _QUOTES:
            return self._create_node(directive, "quote")
        if name in _CODE:
            language = get_listing_language(argument)
            code = Node("code", directive.node.line, directive.node.end_line, directive.body.lstrip("\n"), language)
            caption = get_string(options, "caption")
            return self._create_float(directive, "code", caption, [code]) if caption else code
        if name == "mermaid" and not argument:
            return Node("mermaid", directive.node.line, directive.node.end_line, directive.body)
        if name in _OMISSIONS:
            return self._create_node(directive, "omission", name=_OMISSIONS[name], has_body=False)
        if name in _FIGURES:
            return self._rewrite_figure(directive)
        if name in _TABLES:
            return self._rewrite_table(directive)
        return self._rewrite_other(directive)

    def _rewrite_other(self, directive: Directive) -> Node:
        line, end_line, argument = directive.node.line, directive.node.end_line, directive.argument
        match directive.name:
            case "math":
                is_enumerated = get_boolean(directive.options, "enumerated", default=True)
                node = Node("equation", line, end_line, f"{argument}\n{directive.body}")
                self._document.label_display(node, directive.get_label(), is_environment=False)
                return node if is_enumerated else replace(node, counter="")
            case "code-cell":
                return self._rewrite_code_cell(directive)
            case "glossary":
                return Node("glossary", line, end_line, children=self._parse_glossary(directive))
            case "only" if re.search(r"(?<!not )\bhtml\b|^not (?!html)", argument):
                return self._create_node(directive, "group")
            case "only" | "ifconfig":
                # Sphinx numbers the content before it removes it.
                return replace(self._create_node(directive, "hidden"), counter="counted")
            case "raw":
                return Node("hidden", line, end_line, directive.body if argument == "html" else "")
            case "eval-rst" if _INVISIBLE_RST.sub("", directive.body).strip():
                return Node("unread", line, end_line, "this block is reStructuredText")
            case "eval-rst":
                return Node("hidden", line, end_line)
        return self._create_node(directive, "unconverted", name=f"the directive {{{directive.name}}}")

    def _create_node(
        self, directive: Directive, kind: NodeKind, text: str = "", name: str = "", *, has_body: bool = True
    ) -> Node:
        children = self._document.parse_body(directive.body, directive.body_line) if has_body else []
        return Node(kind, directive.node.line, directive.node.end_line, text, name, children)

    def _create_float(self, directive: Directive, counter: str, caption: str, children: list[Node]) -> Node:
        document, node = self._document, directive.node
        is_numbered = get_boolean(directive.options, "enumerated", default=True) and bool(
            caption or directive.get_label() or not document.is_sphinx
        )
        kind_title = document.get_kind_title(counter) or _KIND_TITLES[counter]
        kind = "table" if counter == "table" else "figure"
        counter = counter if is_numbered else ""
        return Node("float", node.line, node.end_line, caption, kind, children, counter=counter, kind_title=kind_title)

    def _rewrite_statement(self, directive: Directive) -> Node:
        document, options = self._document, directive.options
        kind = directive.name.removeprefix("prf:").removesuffix("-start")
        if kind == "solution" and get_boolean(document.settings, "hide_solutions"):
            return self._create_node(directive, "hidden", has_body=False)
        title = (
            f"{{prf:ref}}`{directive.argument}`" if kind == "solution" and directive.argument else directive.argument
        )
        node = self._create_node(directive, "statement", title, kind)
        node.kind_title = kind.capitalize()
        is_numbered = get_boolean(options, "enumerated", default=kind not in ("proof", "solution"))
        if is_numbered and not get_boolean(options, "nonumber", default="nonumber" in options):
            shared_kind = get_string(document.settings, "prf_realtyp_to_countertyp", kind)
            node.counter = kind if kind == "exercise" else f"proof:{shared_kind or kind}"
        return node

    def _rewrite_figure(self, directive: Directive) -> Node:
        children = self._document.parse_body(directive.body, directive.body_line)
        for child in iterate_nodes(children):
            child.counter = "" if child.kind == "float" else child.counter
        caption = next(
            (node for node in children if node.kind == "paragraph" and node.text[:2] not in ("![", "<i")), None
        )
        children = [node for node in children if node is not caption]
        if directive.name == "figure-md":
            directive.options.setdefault("name", directive.argument)
        elif directive.argument:
            children.insert(0, Node("omission", directive.node.line, directive.node.line, name="figure"))
        return self._create_float(directive, "figure", caption.text if caption else "", children)

    def _rewrite_table(self, directive: Directive) -> Node:
        line, end_line = directive.node.line, directive.node.end_line
        if directive.name == "csv-table":
            lines = filter(str.strip, [get_string(directive.options, "header"), *directive.body.split("\n")])
            records = csv.reader((text[: csv.field_size_limit()] for text in lines), skipinitialspace=True)
            try:
                rows = [[Node("paragraph", line, line, cell) for cell in record] for record in records]
            except csv.Error:
                return Node("unread", line, end_line, "this table is not valid CSV")
        else:
            children = self._document.parse_body(directive.body, directive.body_line)
            if directive.name == "table" or not children or children[0].kind != "list":
                return self._create_float(directive, "table", directive.argument, children)
            rows = [
                [replace(cell, kind="group", name="") for cells in item.children for cell in cells.children]
                for item in children[0].children
            ]
        table = Node("table", line, end_line, children=[Node("row", line, line, children=cells) for cells in rows])
        return self._create_float(directive, "table", directive.argument, [table])

    def _rewrite_code_cell(self, directive: Directive) -> Node:
        """Return a link to the book in place of an executable cell, whose code is never shown."""
        options, node = directive.options, directive.node
        tags = re.findall(r"[\w-]+", " ".join(get_strings(options, "tags")))
        if HIDDEN_CELL_TAGS.intersection(tags):
            return Node("hidden", node.line, node.end_line)
        options |= dict(re.findall(r"(?m)^#\| *(label|caption): *(.*\S)", directive.body))
        figure = get_mapping(options, "mystnb", "figure") or get_mapping(options, "render", "figure")
        if figure or (not self._document.is_sphinx and get_string(options, "caption")):
            options |= figure
            if "remove-output" not in tags:
                omission = Node("omission", node.line, node.end_line, name="figure")
                return self._create_float(directive, "figure", get_string(options, "caption"), [omission])
        return Node("omission", node.line, node.end_line, name="code")

    def _parse_glossary(self, directive: Directive) -> list[Node]:
        """Return the definitions in a glossary, which is a definition list or has each definition indented."""
        document = self._document
        if _DEFINITION_MARKER.search(directive.body):
            nodes = document.parse_body(directive.body, directive.body_line)
        else:
            nodes, body = [], dedent(directive.body)
            for match in re.finditer(r"(?m)((?:^\S.*\n)+)((?:[ \t].*\n|\n)*)", f"{body}\n"):
                headwords = [text for text in match[1].splitlines() if not text.startswith(("%", ".. "))]
                if headwords := [text.partition(" : ")[0].strip() for text in headwords]:
                    line = directive.body_line + body.count("\n", 0, match.start())
                    children = document.parse_body(dedent(match[2]), line + match[1].count("\n"))
                    end_line = children[-1].end_line if children else line
                    aliases = tuple(headwords[1:])
                    nodes.append(Node("definition", line, end_line, headwords[0], children=children, aliases=aliases))
        for node in nodes:
            if node.kind == "definition":
                headwords = [document.get_anchor_text(replace(node, text=text)) for text in (node.text, *node.aliases)]
                node.anchors_by_label = {f"term-{word}": document.get_term_anchor(word) for word in headwords}
        return nodes
