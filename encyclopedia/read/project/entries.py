"""Parse the entries of a TOML file in cached chunks, so that an edit reparses only its own chunk."""

import re
from decimal import Decimal
from itertools import pairwise
from typing import Any

from msgspec import MsgspecError, json
from msgspec.structs import replace

from encyclopedia.cache.batches import select_stable_chunk_offsets
from encyclopedia.cache.function_cache import FunctionCache, compute_hash
from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.limits import get_limits
from encyclopedia.model.address import get_id_error
from encyclopedia.model.entry import Entry
from encyclopedia.model.project import EntrySource
from encyclopedia.read.project.files import ProjectFiles
from encyclopedia.read.project.validation import validate_table
from encyclopedia.read.toml import parse_toml

_HEADER = re.compile(r"""[ \t]*\[\[[ \t]*(?:entry|"entry"|'entry')[ \t]*\]\]""")
_LATER_HEADER = re.compile(rf"\n{_HEADER.pattern}")
_BEFORE_HEADER = re.compile(rf"\n(?={_HEADER.pattern})")
# Unlike MessagePack, JSON distinguishes 0.750 from "0.750".
_encode_json = json.Encoder(decimal_format="number").encode
_decode_chunk = json.Decoder(tuple[list[Entry], dict[str, Any]], float_hook=Decimal).decode


def read_entry_file(files: ProjectFiles, path: str, cache: FunctionCache) -> tuple[dict[str, Any], list[EntrySource]]:
    """Return the tables of `path` other than `entry`, and its entries, with no book or attached files yet."""
    text = files.read_toml_text(path)
    result = ({}, []) if text is None else _parse_in_chunks(text, path, files, cache)
    if result is None:
        tables = files.parse_toml_text(path) or {}
        result = tables, _validate_entries(tables.pop("entry", []), path, 0, files.problems)
    return result


def split_at_entries(text: str) -> list[str]:
    """Split `text` before each line that looks like an entry's header. The line feeds there are dropped."""
    return _BEFORE_HEADER.split(text)


def _parse_in_chunks(
    text: str, path: str, files: ProjectFiles, cache: FunctionCache
) -> tuple[dict[str, Any], list[EntrySource]] | None:
    """Return the result of `read_entry_file`, or None if the chunks might parse differently from the whole `text`.

    A boundary inside a multi-line string is detected because it leaves a chunk that does not parse.
    """
    if not (chunk_size := get_limits().entries_per_toml_chunk):
        return None
    entry_offsets = [0] * bool(_HEADER.match(text)) + [header.start() + 1 for header in _LATER_HEADER.finditer(text)]
    chunk_offsets = select_stable_chunk_offsets(text, entry_offsets, chunk_size)
    tables = _parse_valid_toml(text[: chunk_offsets[0]]) if chunk_offsets else None
    if tables is None or "entry" in tables:
        return None
    chunks = [text[start:end] for start, end in pairwise([*chunk_offsets, len(text)])]
    entry_sources: list[EntrySource] = []
    problems: list[Problem] = []
    entry_count = 0
    results = cache.map(parse_valid_chunk, [(chunk,) for chunk in chunks])
    for chunk, (encoded, content_hashes) in zip(chunks, results, strict=True):
        if content_hashes:
            entries, chunk_tables = _decode_chunk(encoded)
            entry_sources += [
                EntrySource(entry, SourceLocation(path, ("entry", index)), None, content_hash)
                for index, (entry, content_hash) in enumerate(zip(entries, content_hashes, strict=True), entry_count)
            ]
        elif chunk_tables := _parse_valid_toml(chunk) or {}:
            entries = chunk_tables.pop("entry")
            entry_sources += _validate_entries(entries, path, entry_count, problems)
        else:
            return None
        if not tables.keys().isdisjoint(chunk_tables):
            return None
        entry_count, tables = entry_count + len(entries), tables | chunk_tables
    files.problems += problems
    if entry_count == len(entry_offsets):
        files.entry_offsets[path] = entry_offsets
    return tables, entry_sources


def parse_valid_chunk(text: str) -> tuple[bytes, list[bytes]]:
    """Return the entries and the other tables of the chunk `text` as JSON, and the content hashes of the entries.

    Both are empty if the chunk has a problem, or a value that does not survive the JSON round trip.
    """
    tables = _parse_valid_toml(text)
    problems: list[Problem] = []
    if tables is None or "entry" not in tables:
        return b"", []
    entry_sources = _validate_entries(tables.pop("entry"), "", 0, problems)
    entries = [entry_source.entry for entry_source in entry_sources]
    try:
        encoded = _encode_json((entries, tables))
        is_lossless = _serialize_untyped_values(*_decode_chunk(encoded)) == _serialize_untyped_values(entries, tables)
    except MsgspecError, ValueError:
        return b"", []
    if problems or not is_lossless:
        return b"", []
    return encoded, [entry_source.content_hash for entry_source in entry_sources]


def _serialize_untyped_values(entries: list[Entry], tables: dict[str, Any]) -> str:
    """Return `tables` and the examples of `entries` in comparable form. Only they have values that are not strings."""
    return repr((tables, [entry.example for entry in entries]))


def _parse_valid_toml(text: str) -> dict[str, Any] | None:
    problems: list[Problem] = []
    tables = parse_toml(text, problems)
    return None if problems else tables


def _validate_entries(tables: object, path: str, first_index: int, problems: list[Problem]) -> list[EntrySource]:
    """Validate the [[entry]] `tables`, of which the first has the index `first_index` in `path`."""
    entry_sources = []
    for index, table in enumerate(tables if isinstance(tables, list) else [tables], first_index):
        location = SourceLocation(path, ("entry", index))
        entry = validate_table(table, Entry, location, problems)
        if entry is None and isinstance(table, dict) and isinstance(table.get("id"), str):
            # A malformed entry keeps its id, so that links to it cause no further errors.
            entry = validate_table(table | {"title": table["id"]}, Entry, location, problems)
        if entry is None:
            continue
        if id_error := get_id_error(entry.id):
            suggested_id = re.sub(r"[\W_]+", "-", entry.id).strip("-")
            hint = f'try "{suggested_id}"' if not get_id_error(suggested_id) else ""
            problems.append(
                Problem("bad-id", f'"{entry.id}" cannot be an id: {id_error}', location.locate_child("id"), hint)
            )
            continue
        title = " ".join(entry.title.split())
        if title != entry.title or entry.tags:
            tags = (tag.strip().lstrip("#") for tag_list in entry.tags for tag in tag_list.split(","))
            entry = replace(entry, title=title, tags=tuple(dict.fromkeys(filter(None, tags))))
        entry_sources.append(EntrySource(entry, location, None, compute_hash(repr(table))))
    return entry_sources
