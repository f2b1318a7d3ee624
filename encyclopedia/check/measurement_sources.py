"""Resolve the source of a measurement to excerpts: cited lines, named table rows and whole files."""

import re
from collections.abc import Iterator, Mapping

from encyclopedia.cache.function_cache import FunctionCache
from encyclopedia.check.numbers.source_matching import SourceExcerpt
from encyclopedia.markdown.row_index import RowIndex, find_key_column, strip_markup
from encyclopedia.markdown.tables import TableRow, parse_table_rows
from encyclopedia.model.citation import CitationResolution, CitedFailure, Reference, parse_reference

MAX_KEY_RANGE = 200

_CODE_SPAN = re.compile(r"(?<!`)(`+)([^`]+)\1(?!`)")
_LINK = re.compile(r"\[([^\[\]]+)\]\([^()]*\)")
_CONNECTIVES = re.compile(r"\b(?:and|also|see|in|from|against|with|vs|record|ledger)\b|[\W_]", re.IGNORECASE)
_ROW_PREFIX = re.compile(r"^(?:ledger )?rows? ", re.IGNORECASE)
_KEY_SEPARATOR = re.compile(r",? and |, ?| & ")
_KEY_WORD = re.compile(r"\w+(?:[-.]\w+)*")
_KEY_RANGE = re.compile(r"(\S*?)(\d{1,9})(?: to | through | ?- ?|\.\.)(?:\1)?(\d{1,9})")
_UNREAD_REASONS = {
    "unavailable": "its repository is not available",
    "external": "its repository is external",
    "broken": "it was not found",
    "gone": "it was deleted after it was cited",
    # The page links the pinned text, but `CitationResolution.public_text` is the current text.
    "changed": "it changed after it was cited",
}


def resolve_sources(
    cell: str, is_bare: bool, citations: Mapping[Reference, CitationResolution], cache: FunctionCache
) -> tuple[list[SourceExcerpt], list[str], list[CitedFailure]]:
    """Return the excerpts that `cell` cites, a sentence for each unread source, and the failed records among them.

    `cell` has no comments. It is one citation if `is_bare`, and otherwise Markdown with citations in code spans.
    """
    excerpts: list[SourceExcerpt] = []
    reasons: list[str] = []
    failures: list[CitedFailure] = []
    for resolution, suffix in _split_cell(cell, is_bare, citations):
        qualifier, _, remainder = suffix.partition(";") if resolution else ("", "", suffix)
        if resolution and (reason := _get_unread_reason(resolution)):
            reasons.append(f"{resolution.reference} was not read, because {reason}.")
        elif resolution and (
            _ROW_PREFIX.match(_trim_qualifier(qualifier)) if resolution.ranges else _has_content(qualifier)
        ):
            rows, is_complete = cache.call(select_rows, resolution.public_text, qualifier)
            excerpts.append(SourceExcerpt("\n".join(cells for _, cells in rows), resolution.path, "rows"))
            failures += (failure for failure in resolution.failures if failure.name in dict(rows))
            if not is_complete:
                reasons.append(
                    f'"{_trim_qualifier(qualifier)}" does not identify table rows of {resolution.reference}.'
                )
        elif resolution:
            excerpts.append(
                SourceExcerpt(resolution.public_text, resolution.path, "lines" if resolution.ranges else "file")
            )
            failures += resolution.failures if resolution.ranges else ()
            remainder = suffix
        if _has_content(remainder):
            reasons.append(
                f'"{_trim_qualifier(remainder)}" was not read, because it is not a citation of a declared repository.'
            )
    return excerpts, reasons, failures


def select_rows(text: str, qualifier: str) -> tuple[list[tuple[str, str]], bool]:
    """Return the key and cells of each table row in `text` that `qualifier` names, and whether all keys resolved."""
    keyed_rows = [_split_key(row) for row in parse_table_rows(text.split("\n"))]
    index = RowIndex((row[0], row) for row in keyed_rows)
    names = strip_markup(_trim_qualifier(qualifier))
    keys = _ROW_PREFIX.sub("", names)
    selected: list[tuple[str, str]] = []
    is_complete = True
    for item in (keys,) if index.find_rows(keys) else _KEY_SEPARATOR.split(keys):
        item = _ROW_PREFIX.sub("", item)
        for key in (item,) if index.find_rows(item) else _expand_key_range(item):
            # Without the word "row", only an identifier such as NEG-2 is a key.
            is_key = keys != names or re.match(r"[A-Z]\S*\d", key)
            rows = (index.find_rows(key) or _find_row_by_words(keyed_rows, key)) if is_key else []
            selected += rows
            is_complete = is_complete and bool(rows)
    return list(dict.fromkeys(selected)), is_complete


def _split_cell(
    cell: str, is_bare: bool, citations: Mapping[Reference, CitationResolution]
) -> Iterator[tuple[CitationResolution | None, str]]:
    """Yield each citation with the text that follows it. The text before the first citation comes with None."""
    if is_bare:
        resolution = next(iter(citations.values()), None)
        yield resolution, "" if resolution else cell
        return
    resolution, offset = None, 0
    for span in _CODE_SPAN.finditer(cell):
        reference = parse_reference(span[2])
        if reference is not None and reference in citations:
            yield resolution, cell[offset : span.start()]
            resolution, offset = citations[reference], span.end()
    yield resolution, cell[offset:]


def _get_unread_reason(resolution: CitationResolution) -> str:
    if resolution.state in _UNREAD_REASONS:
        return _UNREAD_REASONS[resolution.state]
    if resolution.uncertainty_reason:
        return "its lines could not be located with certainty"
    if resolution.public_text.startswith("version https://git-lfs."):
        return "it is a Git LFS pointer"
    return "" if resolution.ranges or resolution.public_text.strip() else "it has no text"


def _split_key(row: TableRow) -> tuple[str, str]:
    """Return the key of `row` and its other cells."""
    column = find_key_column(row.header[: len(row.cells)])
    key = strip_markup(row.cells[column]) if row.cells else ""
    return key, f"| {' | '.join(cell for index, cell in enumerate(row.cells) if index != column)} |"


def _find_row_by_words(keyed_rows: list[tuple[str, str]], query: str) -> list[tuple[str, str]]:
    """Return the row whose key has each word of `query`, as "C-1 (run 38)" has "38", if there is exactly one."""
    words = set(_KEY_WORD.findall(query))
    rows = [(key, cells) for key, cells in keyed_rows if words and words.issubset(_KEY_WORD.findall(key))]
    return rows if len(rows) == 1 else []


def _expand_key_range(item: str) -> list[str]:
    """Expand "C-1 to C-3" to its keys. Any other item is one key."""
    match = _KEY_RANGE.fullmatch(item)
    if match is None or not 0 < int(match[3]) - int(match[2]) <= MAX_KEY_RANGE:
        return [item]
    return [f"{match[1]}{number:0{len(match[2])}}" for number in range(int(match[2]), int(match[3]) + 1)]


def _has_content(text: str) -> bool:
    return bool(_CONNECTIVES.sub("", text))


def _trim_qualifier(text: str) -> str:
    """Return `text` without backticks, link targets and surrounding punctuation."""
    text = _LINK.sub(r"\1", text).replace("`", "").strip(" ,;:.").removesuffix(" and").removeprefix("and ").strip(" ,;")
    return text[1:-1] if text.startswith("(") and text.endswith(")") else text
