"""Format diagnostics as terminal text, as JSON and as GitHub annotations."""

import json
import posixpath
import re
import unicodedata
from collections.abc import Iterable

from encyclopedia.diagnostics import Diagnostic

_CONTROL_CHARACTER = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u2028\u2029\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_ANSI_CODES = {"error": "1;31", "warning": "1;33", "note": "1;36", "good": "1;32", "faint": "2", "bold": "1"}
_MAX_SOURCE_WIDTH = 110


def replace_control_characters(text: str) -> str:
    """Return `text` with U+FFFD in place of each character that could control a terminal."""
    return _CONTROL_CHARACTER.sub("\ufffd", text)


def colorize_text(text: str, style: str, use_color: bool) -> str:
    """Return `text` with the ANSI codes of `style`: a severity, "good", "faint" or "bold"."""
    return f"\x1b[{_ANSI_CODES[style]}m{text}\x1b[0m" if use_color else text


def format_count(count: int, noun: str, plural: str = "") -> str:
    """Return `count` with the matching form of `noun`: "1 entry", "2 entries"."""
    return f"{count:,} {noun if count == 1 else plural or noun + 's'}"


def join_with_conjunction(words: list[str], conjunction: str = "and") -> str:
    """Join `words` as in "a, b and c"."""
    return f" {conjunction} ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def format_diagnostic_text(diagnostic: Diagnostic, use_color: bool = False) -> str:
    """Return the position and message, the source line with the span underlined, and the hint."""
    position = f"{diagnostic.file}:{diagnostic.line}:{diagnostic.column}:"
    label = colorize_text(f"{diagnostic.severity}[{diagnostic.code}]:", diagnostic.severity, use_color)
    lines = [
        f"{colorize_text(_sanitize_line(position), 'bold', use_color)} {label} {_sanitize_line(diagnostic.message)}"
    ]
    margin = " " * (len(str(diagnostic.line)) + 2)
    if diagnostic.source.strip():
        column = diagnostic.column - 1
        start = max(0, column - 40) if len(diagnostic.source) > _MAX_SOURCE_WIDTH else 0
        before = ("…" if start else "") + _sanitize_line(diagnostic.source[start:column])
        after = _sanitize_line(diagnostic.source[column : start + _MAX_SOURCE_WIDTH])
        underline = colorize_text(
            "^" * max(1, _measure_display_width(after[: diagnostic.length])), diagnostic.severity, use_color
        )
        ellipsis = "…" if len(diagnostic.source) > start + _MAX_SOURCE_WIDTH else ""
        lines += [
            f"  {diagnostic.line} | {before}{after}{ellipsis}",
            f"{margin} | {' ' * _measure_display_width(before)}{underline}",
        ]
    if diagnostic.hint:
        lines.append(f"{margin} = {_sanitize_line(diagnostic.hint)}")
    return "\n".join(lines)


def format_diagnostics_json(diagnostics: Iterable[Diagnostic]) -> str:
    """Return `diagnostics` as a JSON array of objects."""
    keys = ("severity", "code", "file", "line", "column", "message", "hint")
    return json.dumps([{key: getattr(diagnostic, key) for key in keys} for diagnostic in diagnostics], indent=1)


def format_github_annotation(diagnostic: Diagnostic, project_directory: str = ".") -> str:
    """Return a GitHub workflow command. `project_directory` is relative to the repository's root."""

    def escape_data(text: str) -> str:
        return replace_control_characters(text.replace("%", "%25").replace("\r", "%0D").replace("\n", "%0A"))

    level = "notice" if diagnostic.severity == "note" else diagnostic.severity
    path = posixpath.normpath(posixpath.join(project_directory, diagnostic.file))
    file = escape_data(path).replace(":", "%3A").replace(",", "%2C")
    # GitHub creates at most ten annotations of each level per step, and its log shows only the message.
    message = escape_data(
        f"{path}:{diagnostic.line}:{diagnostic.column}: {diagnostic.message}\n{diagnostic.hint}".strip()
    )
    return f"::{level} file={file},line={diagnostic.line},col={diagnostic.column},title={diagnostic.code}::{message}"


def _sanitize_line(text: str) -> str:
    return replace_control_characters(text).replace("\n", " ").replace("\t", " ")


def _measure_display_width(text: str) -> int:
    return sum(
        0 if unicodedata.combining(character) else 1 + (unicodedata.east_asian_width(character) in "WF")
        for character in text
    )
