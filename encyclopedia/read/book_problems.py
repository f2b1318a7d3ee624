"""Locate the problems of converted book text in the book's source."""

import re
from collections.abc import Callable
from itertools import takewhile
from operator import eq

from msgspec.structs import replace

from encyclopedia.diagnostics import Problem, SourceLocation, compute_line_offsets, locate_offset
from encyclopedia.model.records import MarkupSource, ResolvedEntry
lazy from encyclopedia.tex.comments import blank_percent_comments

type ReadText = Callable[[str, str], str | Problem | None]

# How many characters on each side of a problem are compared with the source, and how many of them must be equal.
_CONTEXT_LENGTH, _MIN_MATCH_LENGTH = 40, 3
_TOKEN = re.compile(r"\\[a-zA-Z]+|\S")


def locate_book_problems(entry: ResolvedEntry, read_text: ReadText) -> ResolvedEntry:
    """Return the compiled `entry` with each problem of its book text at an absolute location in the book."""
    if not any(map(_has_book_problems, entry.list_markup_sources())):
        return entry
    records = [
        replace(record, markup_sources=tuple(_locate_problems(source, read_text) for source in record.markup_sources))
        for record in entry.records
    ]
    return replace(entry, records=tuple(records))


def _has_book_problems(source: MarkupSource) -> bool:
    return source.book_links is not None and bool(source.compiled.problems)


def _locate_problems(source: MarkupSource, read_text: ReadText) -> MarkupSource:
    """Return `source` with one problem for each message. One without a hint quotes the text at fault."""
    if not _has_book_problems(source):
        return source
    original_text, line_offsets = _read_origin(source, read_text), compute_line_offsets(source.text.split("\n"))
    problems_by_message: dict[str, Problem] = {}
    for problem in source.compiled.problems:
        if problem.message in problems_by_message:
            continue
        line, column = problem.location.line, max(problem.location.column - 1, 0)
        offset = line_offsets[line - 1] + column
        excerpt = source.text[offset : offset + _CONTEXT_LENGTH].partition("\n")[0].strip()
        hint = problem.hint or (f'the converted text has "{excerpt}" there' if excerpt else "")
        position = _find_position(original_text, source.text, offset, problem.message)
        location = source.location.locate_position(position.line, position.column, position.length)
        problems_by_message[problem.message] = Problem(problem.code, problem.message, location, hint)
    return replace(source, compiled=replace(source.compiled, problems=tuple(problems_by_message.values())))


def _read_origin(source: MarkupSource, read_text: ReadText) -> str:
    """Return the lines from which `source` was converted, without LaTeX comments, or "" if they cannot be read."""
    origin = source.quoted_from
    if not origin or not isinstance(text := read_text(origin.repo, origin.path), str):
        return ""
    first_line, last_line = origin.ranges[0]
    text = "\n".join(text.split("\n")[first_line - 1 : last_line])
    return blank_percent_comments(text) if origin.path.endswith(".tex") else text


def _find_position(original_text: str, text: str, offset: int, message: str) -> SourceLocation:
    """Return where `original_text` has the token at `offset` in `text`, or an empty location if that is not clear.

    Of several occurrences, the one with the most similar context counts. A command that `message` names needs none.
    """
    token = _TOKEN.search(text, offset)
    if not token:
        return SourceLocation()
    expected_context = _extract_context(token)
    match_lengths = {
        match.start(): sum(map(_measure_common_prefix, _extract_context(match), expected_context))
        for match in _TOKEN.finditer(original_text)
        if match[0] == token[0]
    }
    start = max(match_lengths, key=match_lengths.__getitem__, default=None)
    is_named = len(token[0]) > 1 and token[0] in message
    if start is None or not (is_named or match_lengths[start] >= _MIN_MATCH_LENGTH):
        return SourceLocation()
    return locate_offset(original_text, start, len(token[0]))


def _measure_common_prefix(first: str, second: str) -> int:
    return sum(takewhile(bool, map(eq, first, second)))


def _extract_context(token: re.Match[str]) -> tuple[str, str]:
    """Return the text before `token`, reversed, and the text after it, both without whitespace."""
    before = token.string[max(token.start() - _CONTEXT_LENGTH, 0) : token.start()]
    after = token.string[token.end() : token.end() + _CONTEXT_LENGTH]
    return "".join(before.split())[::-1], "".join(after.split())
