"""GFM tables, each as one token. A pipe in math, code or a wikilink does not split a cell, and no cell is dropped."""

from markdown_it.rules_block import StateBlock
from msgspec import Struct

from encyclopedia.markdown.rules.tokens import emit_block_token, get_unindented_line
from encyclopedia.markdown.spans import BLOCK_ID
from encyclopedia.markdown.splitting import is_delimiter_row, split_row


class TableTokenRow(Struct, gc=False):
    """One row of a table token. `start` is the offset of `text` in the document."""

    text: str
    start: int
    cells: list[str]


def parse_gfm_table(state: StateBlock, start_line: int, end_line: int, silent: bool) -> bool:
    line = start_line + 1
    if line >= end_line:
        return False
    offset = state.bMarks[line] + state.tShift[line]
    if state.src[offset : offset + 1] not in ("|", "-", ":") or not 0 <= state.sCount[line] - state.blkIndent < 4:
        return False
    delimiter = get_unindented_line(state, line)
    if delimiter.startswith(("- ", "-\t")) or not is_delimiter_row(delimiter) or state.is_code_block(start_line):
        return False
    alignments = [_parse_alignment(delimiter_cell) for delimiter_cell in split_row(delimiter)]
    rows = [_parse_row(state, start_line, get_unindented_line(state, start_line), len(alignments))]
    if "|" not in rows[0].text or len(rows[0].cells) != len(alignments):
        return False
    if silent:
        return True
    parent_type, state.parentType = state.parentType, "table"
    terminator_rules = state.md.block.ruler.getRules("quote")
    line += 1
    while (
        line < end_line and (text := get_unindented_line(state, line)) and 0 <= state.sCount[line] - state.blkIndent < 4
    ):
        if text[0] != "|" and (
            BLOCK_ID.match(text) or any(rule(state, line, end_line, True) for rule in terminator_rules)
        ):
            break
        rows.append(_parse_row(state, line, text, len(alignments)))
        line += 1
    state.parentType = parent_type
    return emit_block_token(state, "table", start_line, line, rows=rows, alignments=alignments)


def _parse_row(state: StateBlock, line: int, text: str, column_count: int) -> TableTokenRow:
    return TableTokenRow(text, state.eMarks[line] - len(text), split_row(text, column_count))


def _parse_alignment(delimiter_cell: str) -> str:
    if delimiter_cell[-1] == ":":
        return "center" if delimiter_cell[0] == ":" else "right"
    return "left" if delimiter_cell[0] == ":" else ""
