"""Parse delimited text as one table. An ambiguous delimiter or header is an error, never a guess."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, takewhile

from msgspec import Struct
from msgspec.structs import replace

from encyclopedia.limits import get_limits
from encyclopedia.markdown.escaping import sanitize_control_characters
from encyclopedia.read.file_system import SourceReadError

_DELIMITERS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "vertical bars"}
_LINE = re.compile(r"[^\r\n]*(?:\r\n?|\n)|[^\r\n]+")
_DELIMITED_LINE = re.compile(r"^(?!#).*?[,;\t|]", re.MULTILINE)
_ANSI_COLOR = re.compile(r"\x1b\[[\d;]*m")
_NUMBER = re.compile(r"[-+−]?[.,]?\d[\d.,]*(?:e[-+]?\d+)?%?", re.IGNORECASE)
_DECIMAL_COMMA = re.compile(r"[-+−]?\d[\d.]*,\d+(?:e[-+]?\d+)? ?%?", re.IGNORECASE)
_CONSTANTS = frozenset(("na", "n/a", "nan", "<na>", "null", "inf", "-inf", "true", "false", "-"))
_QUOTED_NAMES = re.compile(r'"(?:[^"\\\n]|\\.|"")*+"(?: "(?:[^"\\\n]|\\.|"")*+")* ?$', re.MULTILINE)
_SEPARATOR_HINT = "declare the delimiter on a first line, such as `sep=;`"


class _Row(Struct, frozen=True, gc=False):
    """A non-blank record. `is_quoted` applies to its first field, and `next_index` indexes the line after it."""

    line_number: int
    cells: list[str]
    is_quoted: bool
    follows_blank: bool
    next_index: int


class _RowReader:
    """Parses `text` in batches, so that the rows of a large file are never all in memory.

    The first batch is the sample from which the layout is detected. Lines that cannot be part of a table do not count
    toward its size.
    """

    def __init__(self, text: str) -> None:
        self.text, self._lines = text, _LINE.findall(text)
        first_match = _DELIMITED_LINE.search(text)
        preamble_length = text.count("\n", 0, first_match.start()) if first_match else 0
        self._sample_size = preamble_length + get_limits().delimited_rows_per_batch

    def parse_sample(self, delimiter: str) -> list[_Row]:
        """Return the first rows."""
        return self._parse_batch(delimiter, 0, self._sample_size)

    def iterate_rows_after(self, row: _Row, delimiter: str) -> Iterator[_Row]:
        """Yield the rows that follow `row`."""
        while batch := self._parse_batch(delimiter, row.next_index, get_limits().delimited_rows_per_batch):
            yield from batch
            row = batch[-1]

    def _parse_batch(self, delimiter: str, start: int, max_count: int, *, is_retry: bool = False) -> list[_Row]:
        lines: Iterator[str] = map(self._lines.__getitem__, range(start, len(self._lines)))
        if is_retry:
            # R's write.table escapes a quotation mark with a backslash, but does not escape backslashes.
            lines = (line.replace('\\"', '""') for line in lines)
        reader = csv.reader(lines, delimiter=delimiter, skipinitialspace=delimiter != " ", strict=True)
        rows: list[_Row] = []
        index, follows_blank = start, False
        try:
            for record in reader:
                content, next_index = "".join(record), start + reader.line_num
                cells = record if content.isprintable() and " " not in content else list(map(normalize_cell, record))
                if any(cells):
                    rows.append(_Row(index + 1, cells, self._lines[index].startswith('"'), follows_blank, next_index))
                    if len(rows) == max_count:
                        break
                index, follows_blank = next_index, not any(cells)
        except csv.Error as error:
            if not is_retry and '\\"' in self.text:
                return self._parse_batch(delimiter, start, max_count, is_retry=True)
            cause = str(error) if "field limit" in str(error) else "a quotation mark is not closed, or text follows it"
            raise SourceReadError("bad-results", f"line {index + 1} is not CSV: {cause}") from None
        return rows


def normalize_cell(text: str) -> str:
    """Collapse whitespace, and remove ANSI colour codes and control characters."""
    return " ".join(sanitize_control_characters(_ANSI_COLOR.sub("", text)).split())


def parse_table(text: str, suffix: str) -> Iterator[tuple[str, ...]]:
    """Yield the header and the data rows, padded to one width, without the preamble and the empty columns."""
    if declaration := re.match(r'"?sep=([^"\r\n])"?\n', text):
        # The line feed is kept so that line numbers match the file.
        reader = _RowReader(text[declaration.end() - 1 :])
        delimiter, sample = declaration[1], reader.parse_sample(declaration[1])
    else:
        reader = _RowReader(_strip_terminators(text))
        delimiter, sample = _detect_delimiter(reader, suffix)
    if not sample:
        return
    header, *body = sample[_find_header(_drop_empty_columns(sample)) :]
    if _has_row_names(header, body):
        if any(row.cells[-1] for row in body):
            header = replace(header, cells=["", *header.cells])
        elif delimiter in "\t ":
            message = f"the rows under line {header.line_number} have either row names or a trailing delimiter"
            raise SourceReadError(
                "bad-results", message, "in R, pass col.names = NA; or remove the trailing delimiters"
            )

    def iterate_rows() -> Iterator[_Row]:
        return chain([header], body, reader.iterate_rows_after(sample[-1], delimiter))

    width = len(header.cells)
    columns = range(width) if all(header.cells) else sorted(_find_used_columns(iterate_rows()))
    for row in iterate_rows():
        if any(row.cells[width:]):
            raise _create_extra_fields_error(header, row)
        cells = row.cells + [""] * (width - len(row.cells))
        yield tuple([cells[index] for index in columns if index < width])


def _strip_terminators(text: str) -> str:
    """Remove the semicolons that end every line of comma-separated text, the header included."""
    if ";" not in text:
        return text
    lines = text.split("\n")
    is_terminated = all(line.endswith(";") and ";" not in line.rstrip(";") for line in lines if line)
    return "\n".join(line.rstrip(";") for line in lines) if is_terminated and "," in lines[0] else text


def _detect_delimiter(reader: _RowReader, suffix: str) -> tuple[str, list[_Row]]:
    """Return the delimiter that splits the most rows into the same number of fields, and its sample."""
    text = reader.text
    candidates: dict[str, list[_Row]] = {}
    errors = []
    for delimiter in [candidate for candidate in _DELIMITERS if candidate in text] or [","]:
        try:
            candidates[delimiter] = reader.parse_sample(delimiter)
        except SourceReadError as error:
            errors.append(error)
    scores = {delimiter: _measure_width(_drop_empty_columns(rows)) for delimiter, rows in candidates.items()}
    best_count = max((row_count for row_count, _ in scores.values()), default=0)
    # Commas split the values, but not the header, of a single column that has trailing semicolons.
    if not best_count or (";" in candidates and all(row.cells[1:] == [""] for row in candidates[";"])):
        if errors and _QUOTED_NAMES.match(text.lstrip("\n")):
            return " ", reader.parse_sample(" ")
        if errors:
            raise errors[0]
        # With one column, a delimiter can only be trailing, or inside a quoted field.
        single_column = (candidate for candidate, (row_count, _) in scores.items() if not row_count)
        delimiter = max(single_column, key=lambda candidate: sum(len(row.cells) for row in candidates[candidate]))
        _reject_space_separated(candidates[delimiter])
        return delimiter, candidates[delimiter]
    tied = [delimiter for delimiter, (row_count, _) in scores.items() if row_count == best_count]
    if suffix == "tsv" and "\t" in tied:
        tied = ["\t"]
    elif len(tied) > 1 and "," in tied:
        tied = [
            candidate for candidate in tied if candidate != "," and _has_decimal_comma(candidates[candidate])
        ] or tied
    best_score = max(scores[delimiter] for delimiter in tied)
    delimiter, *alternatives = (candidate for candidate in tied if scores[candidate] == best_score)
    if alternatives:
        names = f"{_DELIMITERS[delimiter]} and {_DELIMITERS[alternatives[0]]}"
        message = f"the delimiter is ambiguous: both {names} fit the rows"
        raise SourceReadError("bad-results", message, _SEPARATOR_HINT)
    return delimiter, candidates[delimiter]


def _has_decimal_comma(rows: Sequence[_Row]) -> bool:
    return any(_DECIMAL_COMMA.fullmatch(cell) for row in rows for cell in row.cells)


def _reject_space_separated(rows: Sequence[_Row]) -> None:
    """Reject a single column whose unquoted values split on spaces into a table with a numeric column."""
    if len(rows) < 2 or any(row.is_quoted for row in rows[1:]):
        return
    header, *body = (" ".join(row.cells).split() for row in rows)
    widths = set(map(len, body))
    is_regular = widths in ({len(header)}, {len(header) + 1}) and widths != {1}
    if is_regular and any(all(map(_is_value, column)) for column in zip(*body, strict=True)):
        message = f"line {rows[1].line_number} is either one value or unquoted fields separated by spaces"
        raise SourceReadError("bad-results", message, "separate fields with commas or tabs, or quote the value")


def _measure_width(rows: Sequence[_Row]) -> tuple[int, int]:
    """Return the number of rows that have the most frequent field count above 1, and that field count."""
    widths = Counter(len(row.cells) for row in rows[_count_comments(rows) :] if len(row.cells) > 1)
    return max(((row_count, width) for width, row_count in widths.items()), default=(0, 1))


def _count_comments(rows: Sequence[_Row]) -> int:
    """Count the leading comment lines. The last row is never a comment."""
    is_comment = (re.match(r"#[ #]" if any(row.cells[1:]) else "#", row.cells[0]) for row in rows[:-1])
    return len(list(takewhile(bool, is_comment)))


def _find_used_columns(rows: Iterable[_Row]) -> set[int]:
    return {index for row in rows for index, cell in enumerate(row.cells) if cell}


def _drop_empty_columns(rows: Sequence[_Row]) -> list[_Row]:
    used_columns = _find_used_columns(rows)
    return [replace(row, cells=[cell for index, cell in enumerate(row.cells) if index in used_columns]) for row in rows]


def _find_header(rows: Sequence[_Row]) -> int:
    """Return the header's index. A row above it is skipped only on evidence that it is a title or a comment."""
    _, width = _measure_width(rows)
    if width == 1:
        return 0
    comment_count = _count_comments(rows)
    if comment_count and len(rows[comment_count - 1].cells) >= width and not _has_type_contrast(rows[comment_count:]):
        return comment_count - 1  # A commented header, as numpy.savetxt writes it.
    if comment_count and all(map(_is_value, rows[comment_count].cells)):
        raise _create_extra_fields_error(rows[comment_count - 1], rows[comment_count])
    full_rows = (i for i in range(comment_count, len(rows)) if len(rows[i].cells) >= width and any(rows[i].cells[1:]))
    table_start = next(full_rows, comment_count)
    if table_start == comment_count or _is_preamble(rows[comment_count:table_start], rows[table_start:]):
        return table_start
    index = next((i for i in range(comment_count, table_start) if any(rows[i].cells[1:])), table_start - 1)
    is_padded = len(rows[index].cells) >= width and any(map(_is_value, rows[table_start].cells))
    if is_padded or _has_row_names(rows[index], rows[index + 1 :]):
        return index
    raise _create_extra_fields_error(rows[index], rows[table_start])


def _is_preamble(short_rows: Sequence[_Row], table: Sequence[_Row]) -> bool:
    """Return whether `short_rows` are titles above the header in `table`, and not a header with too few names."""
    if len(table) < 2 or 2 * sum(len(row.cells) > 1 for row in table) < len(table):
        return False
    is_single_field = not any(any(row.cells[1:]) for row in short_rows)
    has_only_names = not any(map(_is_value, table[0].cells))
    if table[0].follows_blank and not all(row.follows_blank for row in table):
        return is_single_field or has_only_names
    if len(short_rows[-1].cells) > 1 and _has_row_names(short_rows[-1], table):
        return False
    # One field above two columns of text may be the header of a table with row names.
    return _has_type_contrast(table) or (is_single_field and has_only_names and len(table[0].cells) > 2)


def _is_value(cell: str) -> bool:
    """Return whether a cell is a number, a boolean or a missing-value marker, and so is unlikely to name a column."""
    return bool(_NUMBER.fullmatch(cell)) or cell.lower() in _CONSTANTS


def _has_type_contrast(rows: Sequence[_Row]) -> bool:
    """Return whether the first row has only names, one of which is above a column that is mostly values."""
    names, *body = (row.cells for row in rows)
    value_counts = Counter(index for cells in body for index, cell in enumerate(cells) if _is_value(cell))
    return not any(map(_is_value, names)) and any(
        name and 2 * value_counts[index] >= max(len(body), 1) for index, name in enumerate(names)
    )


def _has_row_names(header: _Row, body: Sequence[_Row]) -> bool:
    """Return whether each row starts with a unique quoted name that `header` has no field for, as R writes them."""
    return (
        header.is_quoted
        and all(row.is_quoted and len(row.cells) == len(header.cells) + 1 for row in body)
        and 0 < len(body) == len({row.cells[0] for row in body})
    )


def _create_extra_fields_error(header: _Row, row: _Row) -> SourceReadError:
    name_count, field_count = (max(i for i, cell in enumerate(record.cells, 1) if cell) for record in (header, row))
    message = f"line {row.line_number} has {field_count} fields, but line {header.line_number} names only {name_count}"
    if name_count == 1 and _DECIMAL_COMMA.fullmatch(",".join(row.cells)):
        return SourceReadError("bad-results", f"{message}: the comma may be a decimal comma", _SEPARATOR_HINT)
    causes = "row names or a column without a header, an unquoted delimiter, or a title above the header"
    hint = "name every column (in R, pass col.names = NA), quote the value, or put a blank line after the title"
    return SourceReadError("bad-results", f"{message}: {causes}", hint)
