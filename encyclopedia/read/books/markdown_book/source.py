"""Assemble a chapter's text from its files, without comments, and keep the file and line of each line."""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Literal, NamedTuple

from encyclopedia.diagnostics import Problem, SourceLocation
from encyclopedia.markdown.escaping import sanitize_control_characters
from encyclopedia.read.books.markdown_book.values import UNREAD_MARK, Include

MAX_INCLUDE_DEPTH = 16
MAX_INCLUDE_COUNT = 5_000
MAX_INCLUDED_CHARACTERS = 10_000_000

FENCE_PREFIX = r"^[ \t>]*+(?:(?:[-*+:]|\d+[.)])[ \t]+)?"
_TOKEN = re.compile(
    rf"{FENCE_PREFIX}(?P<fence>`{{3,}}+(?=[^`\n]*+$)|~{{3,}}+)[ \t]*(?P<info>.*)"
    r"|(?P<comment><!--)|\\[\\`<]"
    r"|(?<!`)(?P<ticks>`++)(?:[^\n]|\n(?![ \t>]*+(?:\n|```|~~~|<!--))){1,2000}?(?<!`)(?P=ticks)(?!`)",
    re.M,
)
FRONT_MATTER = re.compile(
    r"\s*---[ \t]*\n(?=\s*(?:#.*\n\s*)*+[\"']?[\w-]+[\"']? *:|---)(?s:(.*?))^(?:---|\.\.\.)[ \t]*$", re.M
)
_NONCHARACTER = re.compile("[\ufdd0-\ufdef]")
_REST_OF_LINE = re.compile(r"[ \t]*\n")


class Source(NamedTuple):
    """A text, and the path and line number from which each of its lines comes."""

    text: str
    origins: list[tuple[str, int]]

    def locate_line(self, index: int) -> SourceLocation:
        """Return the location of the line at `index`, which counts from 0."""
        path, line = self.origins[min(index, len(self.origins) - 1)]
        return SourceLocation(path, line=line)


def create_source(text: str, path: str) -> Source:
    """Return all of the file `path`, whose content is `text`."""
    return Source(text, [(path, line) for line in range(1, text.count("\n") + 2)])


def replace_spans(source: Source, replacements: Iterable[tuple[int, int, Source | None]]) -> Source:
    """Return `source` with each span replaced by another source, or removed. The spans are in order."""
    lines, origins = [""], source.origins[:1]

    def append_source(text: str, text_origins: list[tuple[str, int]]) -> None:
        first_line, *other_lines = text.split("\n")
        if not lines[-1].strip():
            origins[-1] = text_origins[0]
        lines[-1] += first_line
        lines.extend(other_lines)
        origins.extend(text_origins[1:])

    offset = index = 0
    for start, end, replacement in (*replacements, (len(source.text), len(source.text), None)):
        start_index = index + source.text.count("\n", offset, start)
        append_source(source.text[offset:start], source.origins[index : start_index + 1])
        if replacement and replacement.origins:
            append_source(*replacement)
        offset, index = end, start_index + source.text.count("\n", start, end)
    return Source("\n".join(lines), origins)


def scan_comments_and_code(
    text: str, is_text_fence: Callable[[str], bool]
) -> Iterator[tuple[Literal["code", "comment", "unclosed-comment"], int, int]]:
    """Yield the kind and span of each HTML comment and fenced code block in `text`.

    `is_text_fence` says whether the fence with a given info string contains Markdown, which can have comments.
    """
    open_fences: list[str] = []
    offset = 0
    while token := _TOKEN.search(text, offset):
        offset = token.end()
        if token["comment"]:
            end = text.find("-->", token.start() + len("<!"))
            offset = len(text) if end < 0 else end + len("-->")
            yield "unclosed-comment" if end < 0 else "comment", token.start(), offset
        elif fence := token["fence"]:
            if open_fences and not token["info"] and fence.startswith(open_fences[-1]):
                open_fences.pop()
            elif is_text_fence(token["info"]):
                open_fences.append(fence)
            else:
                closer = re.compile(rf"^[ \t>]*+{fence}{fence[0]}*+[ \t]*$", re.M).search(text, offset)
                offset = closer.end() if closer else len(text)
                yield "code", token.start(), offset


class SourceLoader:
    """Expands the includes of one chapter. `texts` has each file's content, or the problem with reading it."""

    def __init__(
        self,
        texts: Mapping[str, str | Problem],
        find_includes: Callable[[str, str], Iterable[Include]],
        is_text_fence: Callable[[str], bool],
        problems: list[Problem],
    ) -> None:
        self._texts, self._find_includes, self._is_text_fence = texts, find_includes, is_text_fence
        self._problems = problems
        self._include_count = self._character_count = 0

    def load_chapter(self, source: Source, path: str) -> tuple[Source, Source | None]:
        """Return the body of `source`, the chapter `path`, with its includes expanded, and its front matter."""
        body, front_matter = self._remove_private_text(source)
        return self._expand_includes(body, path, ((path, (), ""),)), front_matter

    def _remove_private_text(self, source: Source) -> tuple[Source, Source | None]:
        """Return `source` without its comments and its front matter, and the latter."""
        text = _NONCHARACTER.sub("\ufffd", sanitize_control_characters(source.text)).replace("\r", " ")
        source, front_matter = Source(text, source.origins), None
        if match := FRONT_MATTER.match(text):
            front_matter = Source(match[1], source.origins[text.count("\n", 0, match.start(1)) :])
            source = replace_spans(source, [(0, match.end(), None)])
        if "<!--" in source.text:
            source = replace_spans(source, self._find_comments(source))
        return source, front_matter

    def _find_comments(self, source: Source) -> Iterator[tuple[int, int, Source | None]]:
        text = source.text
        for kind, start, end in scan_comments_and_code(text, self._is_text_fence):
            if kind == "unclosed-comment":
                message = "this comment is never closed, so the rest of the file is not read"
                yield self._report_unread_span(source, start, end, message, "end it with -->")
            elif kind == "comment":
                # A blank line in the position of the comment would end the paragraph or formula around it.
                rest = _REST_OF_LINE.match(text, end) if text[start - 1 : start] in ("", "\n") else None
                yield start, rest.end() if rest else end, None

    def _expand_includes(self, source: Source, path: str, ancestors: tuple[tuple[object, ...], ...]) -> Source:
        replacements: list[tuple[int, int, Source | None]] = []
        for include in self._find_includes(source.text, path):
            # A file may include another part of itself.
            key = include.path, include.line_ranges, include.start_pattern
            text = self._texts.get(include.path, "")
            self._include_count += 1
            self._character_count += len(text) if isinstance(text, str) else 0
            if isinstance(text, Problem):
                reason = text.message
            elif key in ancestors:
                reason = "it includes itself"
            elif len(ancestors) > MAX_INCLUDE_DEPTH:
                reason = f"includes nest more than {MAX_INCLUDE_DEPTH} deep"
            elif self._include_count > MAX_INCLUDE_COUNT or self._character_count > MAX_INCLUDED_CHARACTERS:
                reason = f"the chapter exceeds {MAX_INCLUDE_COUNT:,} includes or {MAX_INCLUDED_CHARACTERS:,} characters"
            elif (line_numbers := _select_line_numbers(text, include)) is None:
                reason = "it has no line that starts the selected part"
            else:
                body = _filter_lines(self._remove_private_text(create_source(text, include.path))[0], line_numbers)
                body = self._expand_includes(body, include.path, (*ancestors, key))
                replacements.append((include.start, include.end, _indent_source(body, include)))
                continue
            message = f'the included file "{include.path}" is not read: {reason}'
            hint = text.hint if isinstance(text, Problem) else ""
            replacements.append(self._report_unread_span(source, include.start, include.end, message, hint))
        return replace_spans(source, replacements) if replacements else source

    def _report_unread_span(
        self, source: Source, start: int, end: int, message: str, hint: str = ""
    ) -> tuple[int, int, Source]:
        """Report `message` at the offset `start`, and return the replacement for the span."""
        index = source.text.count("\n", 0, start)
        self._problems.append(Problem("unread-chapter", message, source.locate_line(index), hint))
        return start, end, Source(f"{UNREAD_MARK}\n", [source.origins[index]] * 2)


def _select_line_numbers(text: str, include: Include) -> set[int] | None:
    """Return the numbers of the lines of `text` that `include` selects, or None if its start pattern matches none."""
    lines = list(enumerate(text.removesuffix("\n").split("\n"), 1))
    if include.line_ranges:
        lines = [line for line in lines if any(first <= line[0] <= last for first, last in include.line_ranges)]

    def find_index(pattern: str) -> int | None:
        return next((index for index, (_, line) in enumerate(lines) if re.search(pattern, line)), None)

    if include.start_pattern:
        if (start := find_index(include.start_pattern)) is None:
            return None
        lines = lines[start + (not include.includes_start) :]
    if include.end_pattern and (end := find_index(include.end_pattern)) is not None:
        lines = lines[: end + include.includes_end]
    return {number for number, line in lines if not (include.omit_pattern and re.search(include.omit_pattern, line))}


def _filter_lines(source: Source, line_numbers: set[int]) -> Source:
    pairs = [pair for pair in zip(source.text.split("\n"), source.origins, strict=True) if pair[1][1] in line_numbers]
    return Source("\n".join(line for line, _ in pairs), [origin for _, origin in pairs])


def _indent_source(source: Source, include: Include) -> Source:
    text, origins = source
    if include.is_block and origins:
        text, origins = f"\n{text}\n", [origins[0], *origins, origins[-1]]
    return Source(text.replace("\n", f"\n{include.indent}"), origins)
