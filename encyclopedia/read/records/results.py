"""Convert JSON and CSV results to tables, preserving the source text of every number."""

import json
from collections import Counter
from collections.abc import Iterator
from itertools import batched, islice
from typing import Any

from msgspec import Struct

from encyclopedia.model.citation import hash_text
from encyclopedia.model.records import Grid
from encyclopedia.read.file_system import SourceReadError
from encyclopedia.read.records.delimited_text import normalize_cell, parse_table

MAX_ROWS = 200
MAX_TABLES = 40
MAX_DEPTH = 32
_ROWS_PER_JSON_PART = 1000
_EMPTY_MESSAGE = "this file holds no values"


class ResultTables(Struct, frozen=True, array_like=True):
    """The tables to display, the count of those past the limit, and a hash of all the values.

    Reviews store `content_hash`, so it covers the values and not their layout.
    """

    grids: tuple[Grid, ...]
    omitted_count: int
    content_hash: str


def read_results(text: str, suffix: str) -> ResultTables:
    """Return the tables in `text`, whose format is given by `suffix`: "json", "csv" or "tsv"."""
    if suffix not in ("json", "csv", "tsv"):
        raise SourceReadError("bad-results", "results are read from .json, .csv and .tsv files")
    return _read_json_results(text) if suffix == "json" else _read_delimited_results(text, suffix)


def _read_json_results(text: str) -> ResultTables:
    values = _parse_json(text)
    grids = list(_convert_json_to_grids(values, "", 0))
    if not grids:
        raise SourceReadError("bad-results", _EMPTY_MESSAGE)
    displayed_grids = (
        Grid(grid.caption, grid.header, grid.rows[:MAX_ROWS], max(len(grid.rows) - MAX_ROWS, 0))
        for grid in grids[:MAX_TABLES]
    )
    content_hash = hash_text(json.dumps(values, sort_keys=True))
    return ResultTables(tuple(displayed_grids), max(len(grids) - MAX_TABLES, 0), content_hash)


def _read_delimited_results(text: str, suffix: str) -> ResultTables:
    rows = parse_table(text, suffix)
    first_rows = tuple(islice(rows, MAX_ROWS + 1))
    if not first_rows:
        raise SourceReadError("bad-results", _EMPTY_MESSAGE)
    # The hash is that of a JSON array with the table as its only item, which is encoded in batches to save memory.
    json_parts, omitted_count = [json.dumps(first_rows)[1:-1]], 0
    for batch in batched(rows, _ROWS_PER_JSON_PART, strict=False):
        json_parts.append(json.dumps(batch)[1:-1])
        omitted_count += len(batch)
    grid = Grid("", first_rows[0], first_rows[1:], omitted_count)
    return ResultTables((grid,), 0, hash_text(f"[[{', '.join(json_parts)}]]"))


def _parse_json(text: str) -> Any:
    def create_object(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        duplicate_keys = [key for key, count in Counter(key for key, _ in pairs).items() if count > 1]
        if duplicate_keys:
            raise SourceReadError("bad-results", f"the JSON gives {duplicate_keys[0]!r} twice in one object")
        return dict(pairs)

    try:
        value = json.loads(text, parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=create_object)
        json.dumps(value, ensure_ascii=False).encode()
    except json.JSONDecodeError as error:
        raise SourceReadError("bad-results", f"the file is not JSON: {error}") from None
    except RecursionError, UnicodeError:
        raise SourceReadError("bad-results", "the JSON is too deeply nested, or escapes half a character") from None
    return value


def _is_flat(value: Any) -> bool:
    """Return whether `value` fits in one cell."""
    if isinstance(value, list):
        return len(value) <= 12 and not any(isinstance(item, list | dict) for item in value)
    return not isinstance(value, dict) or not value


def _format_cell(value: Any) -> str:
    if isinstance(value, list):
        return ", ".join(map(_format_cell, value))
    return normalize_cell(value) if isinstance(value, str) else json.dumps(value)


def _convert_json_to_grids(value: Any, caption: str, depth: int) -> Iterator[Grid]:
    if depth > MAX_DEPTH:
        raise SourceReadError("bad-results", f"the JSON is nested over {MAX_DEPTH} deep")
    if not isinstance(value, list | dict):
        yield Grid(caption, ("Value",), ((_format_cell(value),),))
        return
    is_object = isinstance(value, dict)
    items = dict(value) if is_object else {str(position): item for position, item in enumerate(value, 1)}
    flat_items = {key: item for key, item in items.items() if _is_flat(item)}
    nested_items = {key: item for key, item in items.items() if key not in flat_items}
    if flat_items:
        yield Grid(
            caption,
            ("Name" if is_object else "Item", "Value"),
            tuple((key, _format_cell(item)) for key, item in flat_items.items()),
        )
    if _can_share_table(list(nested_items.values())):
        rows = {key: _flatten_object(item) for key, item in nested_items.items()}
        header = tuple(dict.fromkeys(name for row in rows.values() for name in row))
        cells = (
            ((key,) if is_object else ()) + tuple(row.get(name, "") for name in header) for key, row in rows.items()
        )
        yield Grid(caption, ("Name",) * is_object + header, tuple(cells))
        return
    for key, item in nested_items.items():
        yield from _convert_json_to_grids(item, f"{caption} › {key}" if caption else key, depth + 1)


def _can_share_table(values: list[Any]) -> bool:
    """Return whether `values` are objects with mostly the same keys, whose fields are flat or one level deep."""
    if not values or not all(isinstance(value, dict) for value in values):
        return False
    fields = (field for value in values for field in value.values())
    if not all(_is_flat(field) or (isinstance(field, dict) and all(map(_is_flat, field.values()))) for field in fields):
        return False
    rows = [_flatten_object(value) for value in values]
    return len({name for row in rows for name in row}) <= min(2 * min(map(len, rows)), 24)


def _flatten_object(value: dict[str, Any]) -> dict[str, str]:
    row: dict[str, str] = {}
    for name, field in value.items():
        row |= (
            {name: _format_cell(field)}
            if _is_flat(field)
            else {f"{name} › {key}": _format_cell(item) for key, item in field.items()}
        )
    return row
