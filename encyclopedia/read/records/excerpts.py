"""Select table rows, paragraphs and sections of a file with a regular expression."""

from functools import lru_cache
from textwrap import dedent

from msgspec import Struct

from encyclopedia.markdown.escaping import format_code_fence
from encyclopedia.markdown.tables import TableRow, parse_table_rows
from encyclopedia.model.markup import Block
from encyclopedia.read.file_system import SourceReadError, split_lines
from encyclopedia.read.privacy.hidden_content import remove_hidden_content
from encyclopedia.read.privacy.markdown_lines import get_public_markdown_lines
from encyclopedia.read.privacy.public_text import find_unclosed_comment, get_joined_lines
from encyclopedia.read.records.erratum_context import ErratumContext
from encyclopedia.read.terms.patterns import BoundedRegex
from encyclopedia.read.terms.prefilter import TextIndex
lazy from encyclopedia.markdown.outline import parse_outline

# Many entries select from the same few files.
_PARSED_FILE_CACHE_SIZE = 16


class SelectedTable(Struct, frozen=True, array_like=True):
    """Rows of Markdown cells under their header, all of one width. A review hashes `review_text`."""

    header: tuple[str, ...]
    rows: tuple[tuple[str, ...], ...]
    line_numbers: tuple[int, ...]
    review_text: str


class Excerpt(Struct, frozen=True, array_like=True):
    """Lines of a file, as Markdown without comments.

    A review hashes `review_text`, which may include comments, and omits the context that `ErratumContext` adds.
    """

    text: str
    line: int
    end_line: int
    review_text: str


@lru_cache(_PARSED_FILE_CACHE_SIZE)
def _index_table_rows(text: str, path: str) -> tuple[list[str], list[TableRow], TextIndex, dict[int, TableRow]]:
    """Return the public lines, their table rows, an index of those rows, and the rows that reviews hash, by line."""
    # Cells are rendered as Markdown, so its comments count in every format.
    reviewed_lines, lines = get_public_markdown_lines(text), get_joined_lines(text, path)
    if lines != reviewed_lines and ("<!--" in text or "%%" in text):
        lines = get_public_markdown_lines("\n".join(lines) + "\n")
    rows = list(parse_table_rows(lines))
    reviewed_rows = rows if lines == reviewed_lines else parse_table_rows(reviewed_lines)
    return lines, rows, TextIndex(lines[row.line - 1] for row in rows), {row.line: row for row in reviewed_rows}


def select_table_rows(text: str, pattern_source: str, path: str) -> tuple[SelectedTable, ...]:
    """Return the table rows in `text` that match `pattern_source`, grouped by their table."""
    pattern, (lines, all_rows, text_index, reviewed_rows) = BoundedRegex(pattern_source), _index_table_rows(text, path)
    rows_by_header: dict[int, list[TableRow]] = {}
    for row in map(all_rows.__getitem__, text_index.find_candidates(pattern_source)):
        if pattern.has_match(lines[row.line - 1]):
            rows_by_header.setdefault(row.header_line, []).append(row)
    tables = []
    for rows in rows_by_header.values():
        header, *body = _pad_cells(rows)
        review_text = "\n".join(map(" | ".join, _pad_cells([reviewed_rows.get(row.line, row) for row in rows])))
        tables.append(SelectedTable(header, tuple(body), tuple(row.line for row in rows), review_text))
    if not tables:
        _reject_unclosed_comment(text, path)
    return tuple(tables)


def _pad_cells(rows: list[TableRow]) -> list[tuple[str, ...]]:
    """Return the header and the cells of `rows`, padded to one width."""
    table = [rows[0].header, *(row.cells for row in rows)]
    width = max(map(len, table))
    return [cells + ("",) * (width - len(cells)) for cells in table]


def _reject_unclosed_comment(text: str, path: str) -> None:
    """Raise `SourceReadError` if an unclosed comment may be why a selector matched nothing."""
    if line := find_unclosed_comment(text, path):
        message = f"nothing matches before the unclosed comment at {path}:{line}, and the rest is not searched"
        raise SourceReadError("no-match", message, "close the comment")


@lru_cache(_PARSED_FILE_CACHE_SIZE)
def _index_blocks(text: str, path: str, is_markdown: bool) -> tuple[list[str], list[str], list[Block], TextIndex]:
    """Return the public lines, the lines that a review hashes, their blocks, and an index of the public text."""
    lines = get_joined_lines(text, path)
    reviewed_lines = get_public_markdown_lines(text) if is_markdown else split_lines(text)
    if is_markdown:
        blocks = [block for block in parse_outline(text) if block.kind != "display"]
    else:
        blocks = _split_paragraphs(reviewed_lines)
    blocks = [block for block in blocks if any(map(str.strip, lines[block.line - 1 : block.end_line]))]
    lines, _ = remove_hidden_content(lines)
    return lines, reviewed_lines, blocks, TextIndex("\n".join(_list_search_texts(block, lines)) for block in blocks)


@lru_cache(_PARSED_FILE_CACHE_SIZE)
def _index_context(text: str, path: str, is_markdown: bool) -> tuple[dict[int, str], ErratumContext]:
    """Return the lines that a page may display, by line number, and their block structure."""
    public_lines = _index_blocks(text, path, is_markdown)[0]
    # A line that held only a comment is omitted, so that it does not split the paragraph.
    lines_by_number = {
        line_number: line
        for line_number, (line, original_line) in enumerate(zip(public_lines, split_lines(text), strict=False), 1)
        if line.strip() or not original_line.strip()
    }
    return lines_by_number, ErratumContext(lines_by_number)


def _list_search_texts(block: Block, lines: list[str]) -> list[str]:
    """Return the lines of `block`, and also their concatenation, because a phrase may wrap across lines."""
    block_lines = lines[block.line - 1 : block.end_line]
    return [*block_lines, " ".join(filter(None, map(str.strip, block_lines)))]


def select_errata(text: str, pattern_source: str, path: str) -> tuple[Excerpt, ...]:
    """Return each block that matches `pattern_source` with its context, or the whole section if its heading does."""
    is_markdown = path.lower().endswith((".md", ".markdown"))
    pattern = BoundedRegex(pattern_source)
    public_lines, reviewed_lines, blocks, text_index = _index_blocks(text, path, is_markdown)
    excerpts: list[Excerpt] = []
    reviewed_end_line = 0
    for index in text_index.find_candidates(pattern_source):
        block = blocks[index]
        if block.line <= reviewed_end_line or not any(map(pattern.has_match, _list_search_texts(block, public_lines))):
            continue
        start_line, header_indexes = block.line, range(0)
        end_line = _find_reviewed_end_line(blocks, index, reviewed_lines, is_markdown)
        if block.kind == "row":
            header_line = next(previous.line for previous in reversed(blocks[:index]) if previous.kind == "header")
            header_indexes = range(header_line - 1, header_line + 1)
        line_indexes = [*header_indexes, *range(start_line - 1, min(end_line, len(reviewed_lines)))]
        review_text = dedent("\n".join(reviewed_lines[line_index] for line_index in line_indexes))
        reviewed_end_line = end_line
        lines_by_number, context = _index_context(text, path, is_markdown)
        # Reviews hash one text per match, so a match inside the previous excerpt is returned too. Views omit it.
        previous_end_line = excerpts[-1].end_line if excerpts else 0
        if block.kind in ("paragraph", "code") and end_line > previous_end_line:
            context_start_line, end_line = context.extend_range(start_line, end_line)
            start_line = context_start_line if context_start_line > previous_end_line else start_line
        line_numbers = (index + 1 for index in (*header_indexes, *range(start_line - 1, end_line)))
        body = dedent("\n".join(lines_by_number[number] for number in line_numbers if number in lines_by_number))
        if not is_markdown:
            body, review_text = format_code_fence(body), format_code_fence(review_text)
        excerpts.append(Excerpt(body, start_line, end_line, review_text))
    if not excerpts:
        _reject_unclosed_comment(text, path)
    return tuple(excerpts)


def _find_reviewed_end_line(blocks: list[Block], index: int, lines: list[str], is_markdown: bool) -> int:
    """Return the last nonblank line of `blocks[index]` together with its section, table rows or display equations."""
    block = blocks[index]
    end_line = block.end_line
    if block.kind == "heading":
        headings = (other for other in blocks[index + 1 :] if other.kind == "heading" and other.level <= block.level)
        end_line = next((heading.line - 1 for heading in headings), len(lines))
    elif block.kind == "header":
        end_line = block.line + 1
        while end_line < len(lines) and "|" in lines[end_line]:
            end_line += 1
    elif block.kind == "paragraph" and is_markdown:
        # The parser ends a paragraph at a display equation, but the excerpt should include the equation.
        has_display = end_line < len(lines) and lines[end_line].strip().startswith(("$$", "\\["))
        while has_display and end_line < len(lines) and lines[end_line].strip():
            end_line += 1
    while end_line > block.line and not lines[end_line - 1].strip():
        end_line -= 1
    return end_line


def _split_paragraphs(lines: list[str]) -> list[Block]:
    blocks: list[Block] = []
    for line_number, line in enumerate(lines, 1):
        if line.strip():
            start_line = blocks.pop().line if blocks and blocks[-1].end_line == line_number - 1 else line_number
            blocks.append(Block("paragraph", start_line, line_number))
    return blocks
