"""Rewriting of references in source files, leaving every other byte unchanged."""

import os
import re
from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path

from encyclopedia.diagnostics import Refusal
from encyclopedia.diagnostics.locations import SourceMap
from encyclopedia.model.citation import (
    REFERENCE_SUFFIX_PATTERN,
    CitationOccurrence,
    Reference,
    format_ranges,
    parse_code_span_reference,
    parse_reference,
)
from encyclopedia.model.stage_results import ReadResult
from encyclopedia.write.atomic import replace_file

_UNSAFE_PATH_CHARACTER = re.compile(r"""["'`|\\\x00-\x1f\x7f\ud800-\udfff]""")


def rewrite_references(
    root: Path, changes: Iterable[tuple[CitationOccurrence, Reference]], sources: ReadResult
) -> dict[str, bytes]:
    """Return the new content of each file in which `changes` gives an occurrence a different reference."""
    changes_by_file: dict[str, list[tuple[CitationOccurrence, Reference]]] = defaultdict(list)
    for occurrence, reference in changes:
        if reference != occurrence.citation_key.reference:
            changes_by_file[occurrence.location.file].append((occurrence, reference))
    return {file: _rewrite_file(root, file, file_changes, sources) for file, file_changes in changes_by_file.items()}


def replace_source_file(root: Path, file: str, data: bytes) -> None:
    """Atomically replace the content of `file` with `data`. If `file` is a symlink, replace its target."""
    replace_file(Path(os.path.realpath(root / file)), data)


def _rewrite_file(
    root: Path, file: str, changes: list[tuple[CitationOccurrence, Reference]], sources: ReadResult
) -> bytes:
    toml_text = sources.toml_texts.get(file)
    text = (root / file).read_bytes().decode()
    byte_order_mark, text = text[: text.startswith("\ufeff")], text.removeprefix("\ufeff")
    # Lines alternate with their terminators. In Markdown, a lone carriage return also ends a line.
    segments = re.split(r"(\r?\n)" if toml_text is not None else r"(\r\n?|\n)", text)
    source_map = SourceMap("\n".join(segments[::2]), sources.entry_offsets.get(file, ()))
    if toml_text not in (None, source_map.text):
        raise Refusal(f"{file} changed while `pin` was running", "run it again")
    changes_by_location = {
        source_map.resolve_location(occurrence.location): (occurrence, reference) for occurrence, reference in changes
    }
    for location in sorted(changes_by_location, key=lambda location: (location.line, location.column), reverse=True):
        occurrence, reference = changes_by_location[location]
        index, start = 2 * (location.line - 1), location.column - 1
        line = segments[index]
        old_text = line[start : start + location.length]
        is_renamed = reference.path != occurrence.citation_key.reference.path
        is_expected_text = parse_reference(old_text) == occurrence.citation_key.reference
        new_text = _format_in_same_style(old_text, reference, is_renamed) if is_expected_text else ""
        # A new path could terminate a string or a table cell, or parse as a glob or a line range.
        reparsed = parse_code_span_reference(new_text, [reference.repo]) if is_renamed else parse_reference(new_text)
        if reparsed != reference or (is_renamed and _UNSAFE_PATH_CHARACTER.search(reference.path)):
            message = (
                f"cannot rewrite {occurrence.citation_key.reference} at {file}:{location.line}, so nothing was changed"
            )
            raise Refusal(message, f"write {reference} there yourself, then run `pin` again")
        segments[index] = line[:start] + new_text + line[start + location.length :]
    return (byte_order_mark + "".join(segments)).encode()


def _format_in_same_style(old_text: str, reference: Reference, is_renamed: bool) -> str:
    """Format `reference` with the slashes, dashes and spaces that `old_text` uses."""
    suffix = REFERENCE_SUFFIX_PATTERN.search(old_text.rstrip())
    assert suffix is not None
    prefix = f"{reference.repo}/{reference.path}" if is_renamed else old_text[: suffix.start()]
    if reference.commit and "@" not in suffix[0]:
        return str(reference)
    if not suffix["lines"]:
        return prefix + old_text[suffix.start() :] if reference.commit else prefix
    range_texts = suffix["lines"].split(",")
    if len(range_texts) != len(reference.ranges):
        lines = format_ranges(reference.ranges)
    else:
        lines = ",".join(
            _replace_line_numbers(range_text, *line_range)
            for range_text, line_range in zip(range_texts, reference.ranges, strict=True)
        )
    return prefix + old_text[suffix.start() : suffix.start("lines")] + lines + old_text[suffix.end("lines") :]


def _replace_line_numbers(range_text: str, first: int, last: int) -> str:
    separators = re.split(r"\d+", range_text)
    if len(separators) == 3:
        return f"{separators[0]}{first}{separators[1]}{last}"
    return separators[0] + format_ranges(((first, last),))
