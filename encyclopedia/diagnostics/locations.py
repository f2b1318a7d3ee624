"""Resolve source locations to lines and columns, and convert problems to diagnostics."""

import re
from bisect import bisect_right
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any

import toml_rs
from msgspec.structs import replace

from encyclopedia.diagnostics import Diagnostic, Problem, Severity, SourceLocation, compute_line_offsets
from encyclopedia.diagnostics.codes import CODES

_STRING_CHARACTER = re.compile(r"\\(?:(?P<wrap>[ \t]*\n\s*)|x..|u....|U........|.)|.", re.DOTALL)
_SEVERITIES: dict[str, Severity] = {"error": "error", "warning": "warning", "note": "note"}


class SourceMap:
    """Maps source locations to character offsets in one file's `text`.

    Given `entry_offsets`, the start of each `[[entry]]` table, it parses only the entry that a location is in.
    """

    def __init__(self, text: str, entry_offsets: Sequence[int] = ()) -> None:
        self.text, self._entry_offsets = text, entry_offsets
        self.lines = text.split("\n")

    @cached_property
    def _line_offsets(self) -> list[int]:
        return compute_line_offsets(self.lines)

    @cached_property
    def _toml_nodes(self) -> Any:
        return toml_rs.load_with_metadata(self.text).meta["nodes"]

    def get_span(self, location: SourceLocation) -> tuple[int, int]:
        """Return the offset and length of `location`. A missing key maps to the nearest enclosing table."""
        if not location.key_path:
            line, column = self._clamp_position(location)
            return self._line_offsets[line - 1] + column - 1, location.length
        if self._entry_offsets and (span := self._find_span_in_chunk(location)):
            return span
        node, is_exact = self._find_node(location)
        side = "key" if (location.is_on_key and "key_line" in node) or "value_line" not in node else "value"
        if f"{side}_line" not in node:
            return 0, 0
        line, column = _get_range_start(node[f"{side}_line"]), _get_range_start(node[f"{side}_col"])
        # The parser counts columns in bytes.
        start = self._line_offsets[line - 1] + len(self.lines[line - 1].encode()[: column - 1].decode(errors="ignore"))
        raw = node.get(f"{side}_raw", "")
        if is_exact and location.line and isinstance(node.get("value"), str) and raw[:1] in ("'", '"'):
            offsets = _compute_string_offsets(raw)
            value_offset, _ = SourceMap(node["value"]).get_span(
                SourceLocation(line=location.line, column=location.column)
            )
            first, last = (
                offsets[min(index, len(offsets) - 1)] for index in (value_offset, value_offset + location.length)
            )
            return start + first, last - first
        return start, len(raw)

    def _clamp_position(self, location: SourceLocation) -> tuple[int, int]:
        """Return the line and column in the text that are nearest to those of `location`."""
        line = min(max(location.line, 1), len(self.lines))
        return line, min(max(location.column, 1), len(self.lines[line - 1]) + 1)

    def _find_span_in_chunk(self, location: SourceLocation) -> tuple[int, int] | None:
        """Return the span of `location` from parsing only its entry, or only the tables before the first entry."""
        offsets, (table, *rest) = self._entry_offsets, location.key_path
        if table == "entry" and rest and isinstance(index := rest[0], int):
            start, end = offsets[index], offsets[index + 1] if index + 1 < len(offsets) else len(self.text)
            offset, length = SourceMap(self.text[start:end]).get_span(replace(location, key_path=(table, 0, *rest[1:])))
            return start + offset, length
        return self._preamble.get_span(location) if table in self._preamble._toml_nodes else None

    @cached_property
    def _preamble(self) -> SourceMap:
        return SourceMap(self.text[: self._entry_offsets[0]])

    def resolve_location(self, location: SourceLocation) -> SourceLocation:
        """Return `location` as a line and column of the file, without a key path."""
        if not location.key_path:
            return SourceLocation(location.file, (), *self._clamp_position(location), location.length)
        offset, length = self.get_span(location)
        line = bisect_right(self._line_offsets, offset)
        return SourceLocation(location.file, (), line, offset - self._line_offsets[line - 1] + 1, length)

    def _find_node(self, location: SourceLocation) -> tuple[Any, bool]:
        """Return the deepest TOML node on the key path of `location`, and whether the entire path exists."""
        node: Any = {}
        children: Any = self._toml_nodes
        for step in location.key_path:
            if isinstance(children, list) and children and isinstance(children[0].get("value"), str):
                # Validation drops blank strings, so they have no index.
                children = [element for element in children if str(element.get("value")).strip()]
            if _has_child(children, step):
                child = children[step]
            elif step == 0 or (step == "text" and isinstance(children, str)):
                continue  # A shorthand: a single value in place of a list, or `example = "text"`.
            else:
                return node, False
            if isinstance(child.get("value_raw", child.get("key_raw")), str):
                node, children = child, child.get("value")
            else:  # An implicit table has no position, so that of its first key is used.
                children = child
                node = next((item for item in child.values() if "key_line" in item), node)
        return node, True


def _has_child(children: object, step: str | int) -> bool:
    if isinstance(children, list):
        return step in range(len(children))
    return isinstance(children, dict) and step in children


def _get_range_start(position: int | tuple[int, int]) -> int:
    return position if isinstance(position, int) else position[0]


def _compute_string_offsets(raw: str) -> list[int]:
    """Return the offset in the TOML string literal `raw` of each character of its value, then the end offset."""
    quote_length = 3 if raw[:3] in ("'''", '"""') and len(raw) >= 6 else 1
    start, end = quote_length + (quote_length == 3 and raw[3] == "\n"), len(raw) - quote_length
    if raw[0] == "'":
        return list(range(start, end + 1))
    return [match.start() for match in _STRING_CHARACTER.finditer(raw, start, end) if not match["wrap"]] + [end]


def get_severity(problem: Problem, checks: Mapping[str, str]) -> Severity | None:
    """Return the severity of `problem` under the `[checks]` settings `checks`, or None if it is turned off."""
    return _SEVERITIES.get(checks.get(problem.code, CODES[problem.code][0]))


def locate_diagnostics(
    problems: Iterable[Problem],
    checks: Mapping[str, str],
    read_text: Callable[[str], str],
    entry_offsets: Mapping[str, Sequence[int]],
) -> dict[Diagnostic, SourceLocation]:
    """Map the diagnostic of each of `problems` to the problem's location, deduplicated and sorted by position.

    `read_text` returns a file's text.
    """
    source_maps: dict[str, SourceMap] = {}
    diagnostics = {}
    for problem in problems:
        severity = get_severity(problem, checks)
        if severity is None:
            continue
        file = problem.location.file
        if file not in source_maps:
            source_maps[file] = SourceMap(read_text(file), entry_offsets.get(file, ()))
        position = source_maps[file].resolve_location(problem.location)
        source = (
            source_maps[file].lines[position.line - 1] if problem.location.key_path or problem.location.line else ""
        )
        line, column = (position.line, position.column) if source_maps[file].text else (problem.location.line or 1, 1)
        diagnostic = Diagnostic(
            severity, problem.code, file, line, column, problem.message, problem.hint, position.length, source
        )
        diagnostics[diagnostic] = problem.location
    return {diagnostic: diagnostics[diagnostic] for diagnostic in sort_diagnostics(diagnostics)}


def sort_diagnostics(diagnostics: Iterable[Diagnostic]) -> list[Diagnostic]:
    """Return `diagnostics` sorted by file and position."""
    return sorted(diagnostics, key=lambda item: (item.file, item.line, item.column, item.code, item.message, item.hint))
