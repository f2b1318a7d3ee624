"""Find table rows line by line, without the parser, because real ledgers have blank and malformed lines in tables."""

from collections.abc import Iterator, Sequence

from msgspec import Struct

from encyclopedia.markdown.fences import find_fenced_line_indexes
from encyclopedia.markdown.splitting import is_delimiter_row, split_row


class TableRow(Struct, frozen=True):
    """The 1-based line number and cells of a row, with those of the nearest header above it."""

    line: int
    cells: tuple[str, ...]
    header: tuple[str, ...]
    header_line: int


def parse_table_rows(lines: Sequence[str]) -> Iterator[TableRow]:
    """Yield each body row in `lines` that is outside fenced code."""
    header: tuple[str, ...] = ()
    header_line = 0
    has_outer_pipes = True
    fenced_indexes = find_fenced_line_indexes(lines)
    for index, raw_line in enumerate(lines):
        if index in fenced_indexes:
            continue
        line = raw_line.strip()
        if line.startswith("#") and line.lstrip("#")[:1] == " " and "|" not in line:
            header, header_line = (), 0
        elif "|" not in line or is_delimiter_row(line):
            continue
        elif index + 1 < len(lines) and "|" in lines[index + 1] and is_delimiter_row(lines[index + 1].strip()):
            header, header_line, has_outer_pipes = tuple(split_row(line)), index + 1, line.startswith("|")
        else:
            cells = tuple(split_row(line, len(header)) if header else split_row(line))
            if line.startswith("|") or (
                header and (len(cells) == len(header) or (not has_outer_pipes and len(cells) > 2))
            ):
                yield TableRow(index + 1, cells, header, header_line)
