"""Render the blocks that contain no other blocks: paragraphs, tables, code and raw HTML."""

import re
from functools import lru_cache
from html import escape

from markdown_it.common.utils import unescapeAll
from markdown_it.token import Token
lazy from pygments.lexer import Lexer
lazy from pygments.lexers import find_lexer_class, get_all_lexers
lazy from pygments.token import STANDARD_TYPES

from encyclopedia.markdown import escaping
from encyclopedia.markdown.compiled_body import ContainerKind, RenderedFragment, SlotOptions, format_slot_placeholder
from encyclopedia.markdown.document import DocumentState
from encyclopedia.markdown.fast_paths import is_plain_inline_text, match_single_link
from encyclopedia.markdown.fences import get_diagram_language
from encyclopedia.markdown.html_sanitizer import MULTI_BLOCK_ELEMENTS
from encyclopedia.markdown.inline_renderer import InlineRenderer, OpenElement
from encyclopedia.markdown.inline_tokens import render_inline_tokens
from encyclopedia.markdown.links import HTML_BLOCK_GUARD
from encyclopedia.markdown.math_tokens import DISPLAY_SEPARATOR
from encyclopedia.markdown.rules.table import TableTokenRow
from encyclopedia.markdown.source_map import InlineSource
from encyclopedia.markdown.spans import INLINE_SYNTAX_PATTERN, FormulaSpan, scan_verbatim_spans
lazy from encyclopedia.markdown.diagrams.blocks import render_diagram
lazy from encyclopedia.markdown.diagrams.comments import remove_diagram_comments

MAX_HIGHLIGHTED_LENGTH = 50_000
MAX_HIGHLIGHTED_LINE_LENGTH = 1_000

_CODE_TITLE = re.compile(r'(?<!\S)title="([^"]+)"')
_HARD_BREAK = re.compile(r"(?<!\\)\\\n|  \n")
_SOFT_BREAK = re.compile(r"(?<!\$\$|  )(?<!\\)(?<!<br>)\n(?!\$\$)")
_TAG_ONLY_LINE = re.compile(r"(?:\A|(?<=\d\x00)|(?<=\n\x00))(?=\s*+</?[a-z][^<>]*+>(?:[ \t]|\x00[^\x00]*+\x00)*+\n)")
_BLOCK_START = re.compile(
    r"^ *(?:(\d{1,9})(?=[.)](?:[ \t]|$))|(?=(?:[-+*]|#{1,6})(?:[ \t]|$)|>|[-=_*][-=_* ]*$|~~~|\[[^\]\n]+\]:))", re.M
)


def render_inline_line(
    document: DocumentState,
    inline_source: InlineSource,
    container_kind: ContainerKind = "line",
    *,
    in_cell: bool = False,
) -> RenderedFragment:
    """Render `inline_source` so that its Markdown and plain text are a single line."""
    fragment = _try_render_simple_inline(document, inline_source, in_cell)
    if fragment is None:
        renderer = InlineRenderer(document, inline_source, container_kind, in_cell=in_cell)
        render_inline_tokens(renderer)
        fragment = renderer.finish_fragment()
    if "\n" not in inline_source.text:
        return fragment
    html, markdown, plain = fragment
    return html, _HARD_BREAK.sub("<br>", markdown).replace("\n", " "), plain.replace("\n", " ")


def render_paragraph(
    document: DocumentState, inline_source: InlineSource, *, is_wrapped: bool, is_nested: bool, tag_attributes: str = ""
) -> RenderedFragment:
    """Render a paragraph. If `is_wrapped`, its HTML is a `<p>` with `tag_attributes`, or a `<div>` if it has blocks."""
    tag = "p"
    if document.line_breaks and "\n" in inline_source.text:
        inline_source = _insert_hard_breaks(inline_source)
    if fragment := _try_render_simple_inline(document, inline_source, False):
        html, markdown, plain = fragment
    else:
        renderer = InlineRenderer(document, inline_source, "paragraph" if is_wrapped else "flow")
        renderer.is_nested, first_slot = is_nested, len(document.slot_options)
        render_inline_tokens(renderer)
        html, markdown, plain = renderer.finish_fragment()
        if renderer.has_blocks:
            tag = "div"
            for options in document.slot_options[first_slot:]:
                options.container_kind = "flow" if options.container_kind == "paragraph" else options.container_kind
    if DISPLAY_SEPARATOR in markdown:
        parts = markdown.split(DISPLAY_SEPARATOR)
        parts[::2] = [_escape_block_starts(part.strip(" \t\n")) for part in parts[::2]]
        markdown = ("\n" if is_nested else "\n\n").join(filter(None, parts))
    elif "\n" in markdown or (not fragment and markdown[:1] != inline_source.text[:1]):
        markdown = _escape_block_starts(markdown)
    if is_wrapped and (html or tag_attributes):
        html = f"<{tag}{tag_attributes}>{html}</{tag}>"
    return html, markdown, plain.replace("\n", " ").strip()


def _try_render_simple_inline(
    document: DocumentState, inline_source: InlineSource, in_cell: bool
) -> RenderedFragment | None:
    """Render plain text or a single link without the inline parser. Return None for anything else."""
    text = inline_source.text
    if is_plain_inline_text(text):
        return text, text, text
    link = match_single_link(text)
    if not link:
        return None
    kind, target, label = link
    options = SlotOptions(kind, (label, label, label), target, in_cell=in_cell)
    placeholder = format_slot_placeholder(document.add_slot(options, target, "", inline_source.start, len(text)))
    return placeholder, placeholder, label


def _insert_hard_breaks(inline_source: InlineSource) -> InlineSource:
    """Append two spaces to each line, except inside math or code and next to a display."""
    masked = list(inline_source.text)
    for _, start, end in scan_verbatim_spans(inline_source.text, 0, len(inline_source.text)):
        masked[start:end] = inline_source.text[start:end].replace("\n", " ")
    break_offsets = {match.start() for match in _SOFT_BREAK.finditer("".join(masked))}
    lines, shifts, old_offset, new_offset = [], [], 0, 0
    for line in inline_source.text.split("\n"):
        lines.append(line + "  " if old_offset + len(line) in break_offsets else line)
        shifts.append((new_offset, inline_source.get_document_offset(old_offset) - new_offset))
        old_offset, new_offset = old_offset + len(line) + 1, new_offset + len(lines[-1]) + 1
    return InlineSource("\n".join(lines), inline_source.start, shifts)


def _escape_block_starts(markdown: str) -> str:
    """Escape each line of `markdown` that would start a block now that its indent or preceding text is removed."""
    markdown = _BLOCK_START.sub(lambda match: f"{match[1] or ''}\\", markdown.lstrip(" \t"))
    return _TAG_ONLY_LINE.sub(HTML_BLOCK_GUARD, markdown) if "<" in markdown else markdown


def render_table(document: DocumentState, rows: list[TableTokenRow], alignments: list[str]) -> RenderedFragment:
    styles = [f' style="text-align:{alignment}"' if alignment else "" for alignment in alignments]
    column_count, has_alignment = len(alignments), any(alignments)
    html, markdown, plain = [], [], []
    for row in rows:
        cells = row.cells
        if len(cells) != column_count:
            cells = _fit_row_to_header(document, row, column_count)
        html_cells = markdown_cells = plain_cells = cells
        if INLINE_SYNTAX_PATTERN.search(row.text) or cells is not row.cells:
            html_cells, markdown_cells, plain_cells = _render_cells(document, row, cells)
        if row is rows[0]:
            # An empty header cell labels nothing, so it is not a `<th>`.
            tags = ["th" if cell else "td" for cell in html_cells]
            header_cells = zip(tags, styles, html_cells, strict=True)
            html.append("".join(f"<{tag}{style}>{cell}</{tag}>" for tag, style, cell in header_cells))
        elif has_alignment:
            html.append("".join(f"<td{style}>{cell}</td>" for style, cell in zip(styles, html_cells, strict=False)))
        else:
            html.append(f"<td>{'</td><td>'.join(html_cells)}</td>")
        markdown.append(f"| {' | '.join(markdown_cells)} |")
        plain.append(" · ".join(filter(None, plain_cells)))
    delimiters = {"": "---", "left": ":--", "center": ":-:", "right": "--:"}
    markdown.insert(1, f"| {' | '.join([delimiters[alignment] for alignment in alignments])} |")
    body = "<tbody>\n<tr>" + "</tr>\n<tr>".join(html[1:]) + "</tr>\n</tbody>" if html[1:] else ""
    table_html = (
        f'<div class="table-scroll" tabindex="0"><table>\n<thead><tr>{html[0]}</tr></thead>\n{body}</table></div>'
    )
    return table_html, "\n".join(markdown), "\n".join(filter(None, plain))


def _fit_row_to_header(document: DocumentState, row: TableTokenRow, column_count: int) -> list[str]:
    """Pad a short `row` to `column_count` cells. Merge the extra cells of a long one into its last, and report them."""
    cells = row.cells
    if not any(cells[column_count:]):
        # The padding is limited, or a short row in a very wide table would be far larger than its source.
        return cells[:column_count] + [""] * min(column_count - len(cells), 64)
    cell_offsets = _find_cell_offsets(row, cells)
    message = f"this row has {len(cells)} cells, and its header has {column_count}"
    hint = r"the rest is shown in the last cell; write \| for a pipe within a cell"
    end = cell_offsets[-1] + len(cells[-1])
    document.source.report_problem(
        "table-cells", message, row.start + cell_offsets[column_count], end - cell_offsets[column_count], hint
    )
    return [*cells[: column_count - 1], row.text[cell_offsets[column_count - 1] : end].strip()]


def _find_cell_offsets(row: TableTokenRow, cells: list[str]) -> list[int]:
    cell_offsets, offset = [], 0
    for cell in cells:
        offset = row.text.find(cell, offset)
        cell_offsets.append(offset)
        offset += len(cell)
    return cell_offsets


def _render_cells(
    document: DocumentState, row: TableTokenRow, cells: list[str]
) -> tuple[list[str], list[str], list[str]]:
    html_cells, markdown_cells, plain_cells = cells.copy(), cells.copy(), cells.copy()
    for column, (cell, start) in enumerate(zip(cells, _find_cell_offsets(row, cells), strict=True)):
        if INLINE_SYNTAX_PATTERN.search(cell):
            inline_source = InlineSource(cell, row.start + start)
            html_cells[column], markdown_cells[column], plain_cells[column] = render_inline_line(
                document, inline_source, "cell", in_cell=True
            )
        if "|" in markdown_cells[column]:
            markdown_cells[column] = escaping.escape_table_cell(markdown_cells[column])
    return html_cells, markdown_cells, plain_cells


def render_code_block(document: DocumentState, token: Token, *, is_nested: bool) -> RenderedFragment:
    text = token.content
    language = next(iter(unescapeAll(token.info).split()), "").replace("`", "")
    if language == "example":
        slot = document.add_slot(
            SlotOptions("example", ("", "", "")),
            text,
            "",
            token.meta["inline_source"].start,
            len(text.partition("\n")[0]),
        )
        return (
            format_slot_placeholder(slot),
            format_slot_placeholder(slot, indented=True),
            format_slot_placeholder(slot),
        )
    if language == "math" and text.strip():
        return document.render_display_formula(
            token.meta["inline_source"], FormulaSpan(0, len(text), len(text), True), is_nested=is_nested
        )
    diagram = None
    if diagram_language := get_diagram_language(token.info):
        text, language = remove_diagram_comments(text, diagram_language), diagram_language
        diagram = render_diagram(document, token, diagram_language)
    html, plain = diagram or _render_code(text, language)
    markdown = escaping.format_code_fence(text, language)
    if title_match := _CODE_TITLE.search(token.info):
        title = title_match[1]
        html = f'<p class="code-title"><code>{escape(title, quote=False)}</code></p>\n{html}'
        markdown, plain = f"{escaping.format_code_span(title)}\n\n{markdown}", f"{title}\n{plain}"
    return html, markdown, plain


def _render_code(text: str, language: str) -> tuple[str, str]:
    """Return the code `text` as HTML and plain text."""
    class_attribute = f' class="language-{escape(language)}"' if language else ""
    html = f'<pre class="highlight" tabindex="0"><code{class_attribute}>{_highlight_code(text, language)}</code></pre>'
    return html, " ".join(text.split())


def _highlight_code(text: str, language: str) -> str:
    # Some of Pygments' regular expressions take more than linear time.
    is_within_limits = (
        len(text) <= MAX_HIGHLIGHTED_LENGTH and max(map(len, text.split("\n"))) <= MAX_HIGHLIGHTED_LINE_LENGTH
    )
    lexer = _find_lexer(language.lower()) if is_within_limits and language not in ("", "text", "txt", "plain") else None
    if lexer is None:
        return escape(text, quote=False)
    parts = []
    for token_type, value in lexer.get_tokens(text):
        while token_type not in STANDARD_TYPES:
            assert token_type.parent is not None
            token_type = token_type.parent
        css_class, html = STANDARD_TYPES[token_type], escape(value, quote=False)
        parts.append(html if css_class in ("", "w", "err") else f'<span class="{css_class}">{html}</span>')
    return "".join(parts)


@lru_cache(maxsize=256)
def _find_lexer(language: str) -> Lexer | None:
    # Looking up an unknown name would load plugins, and the output would depend on what is installed.
    name = next((name for name, aliases, _, _ in get_all_lexers(plugins=False) if language in aliases), None)
    return lexer(stripnl=False) if name and (lexer := find_lexer_class(name)) else None


def render_html_block(
    document: DocumentState, inline_source: InlineSource, open_elements: list[OpenElement]
) -> RenderedFragment:
    """Render a raw HTML block. Elements that can contain blocks stay open after it, in `open_elements`."""
    renderer = InlineRenderer(document, inline_source, "flow")
    renderer.in_html, renderer.open_elements = True, open_elements
    render_inline_tokens(renderer)
    keep_open_count = next(
        (depth for depth, element in enumerate(open_elements) if element.name not in MULTI_BLOCK_ELEMENTS), None
    )
    html, markdown, plain = renderer.finish_fragment(len(open_elements) if keep_open_count is None else keep_open_count)
    # A blank line would end the HTML block, and the rest would be parsed as Markdown.
    markdown = re.sub(r"\n(?=[ \t]*\n)", "&#10;" if "<pre" in markdown else "", markdown.strip())
    return html, markdown, " ".join(plain.split())
