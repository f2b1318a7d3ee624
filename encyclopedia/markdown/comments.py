"""Remove `%%comments%%` and `<!-- comments -->` from a text before it is rendered, so that no output contains them."""

import re
from bisect import bisect_right
from collections.abc import Iterator
from itertools import pairwise

from markdown_it.token import Token

from encyclopedia.markdown.escaping import sanitize_control_characters
from encyclopedia.markdown.fences import get_diagram_language, may_have_diagram
from encyclopedia.markdown.parser import ParserEnvironment, create_parser_environment, parse_blocks
from encyclopedia.markdown.rules.comment import COMMENT_TERMINATORS
from encyclopedia.markdown.rules.tokens import get_token_span
from encyclopedia.markdown.source_map import MappedSource
from encyclopedia.markdown.spans import match_formula, scan_verbatim_spans
from encyclopedia.tex.comments import find_percent_comments, find_tex_comments
lazy from encyclopedia.markdown.diagrams.comments import find_fence_comments

MAX_PASSES = 32

_COMMENT_OPENER = re.compile("%%|<!--")
_VERBATIM_TOKEN_TYPES = {"fence", "code_block", "display", "macro_definition"}
_PER_LINE_TOKEN_TYPES = {"table", "simple_list"}
_LEAF_TOKEN_TYPES = {
    "paragraph_open",
    "heading",
    "callout_title",
    "html_block",
    *_VERBATIM_TOKEN_TYPES,
    *_PER_LINE_TOKEN_TYPES,
}
_QUOTE_PREFIX = re.compile(r"[ \t>]*")
_LIST_ITEM_PREFIX = re.compile(r"[ \t>]*(?:(?:[-*+]|\d+[.)])[ \t]+)?")
_SPACES = re.compile(r"[ \t]*")


def parse_without_comments(
    text: str, *, has_blocks: bool = True
) -> tuple[MappedSource, list[Token], list[int], ParserEnvironment]:
    """Return `text` without its comments, and the block tokens, line offsets and parser environment of the result.

    Code blocks hide comments and comments hide block syntax, so this parses repeatedly until no comment is left. If
    `has_blocks` is false, `text` is inline and there are no tokens.
    """
    # Other parsers of the Markdown output would treat a stray carriage return as a line ending.
    source = MappedSource(sanitize_control_characters(text).replace("\r", " "))
    pass_count = 0
    while True:
        env = create_parser_environment(source.text)
        tokens, line_offsets = parse_blocks(source.text, env) if has_blocks else ([], [0])
        spans = (
            _find_comment_spans(source, tokens, line_offsets) if "%%" in source.text or "<!--" in source.text else []
        )
        if not spans:
            return source, tokens, line_offsets, env
        pass_count += 1
        if pass_count >= MAX_PASSES:
            message = f"more than {MAX_PASSES} comments leave a code block or a display open"
            source.report_problem("text-limit", message, spans[0][0], 2, "the text from here on is not published")
            source.unclosed_offset = source.get_original_offset(spans[0][0])
            spans = [(spans[0][0], len(source.text))]
        source.remove_spans(spans)


def strip_comments(text: str) -> str:
    """Remove the comments that `text` has when parsed as blocks or as inline text, with those of TeX and diagrams."""
    if "%" not in text and "<!--" not in text and not may_have_diagram(text):
        return text
    source, tokens, line_offsets, _ = parse_without_comments(text)
    source.remove_spans(find_embedded_comments(source.text, tokens, line_offsets))
    return parse_without_comments(source.text, has_blocks=False)[0].text


def find_embedded_comments(text: str, tokens: list[Token], line_offsets: list[int]) -> list[tuple[int, int]]:
    """Return the span of each comment in the formulas and diagrams of `text`, in order.

    `text`, `tokens` and `line_offsets` come from `parse_without_comments`.
    """
    spans = list(_find_formula_comments(text, tokens, line_offsets))
    for token in tokens:
        if token.type == "fence" and (language := get_diagram_language(token.info)):
            spans += find_fence_comments(token.meta["inline_source"], language)
    return sorted(spans)


def _find_formula_comments(text: str, tokens: list[Token], line_offsets: list[int]) -> Iterator[tuple[int, int]]:
    regions = _find_regions(tokens, line_offsets)
    display_offsets = {line_offsets[get_token_span(token)[0]] for token in tokens if token.type == "display"}
    definition_offsets = {
        line_offsets[get_token_span(token)[0]] for token in tokens if token.type == "macro_definition"
    }
    math_fence_offsets = {
        line_offsets[get_token_span(token)[0] + 1]
        for token in tokens
        if token.type == "fence" and token.info.strip() == "math"
    }
    for region_start, end in pairwise([*regions, len(text)]):
        limit = min(end, len(text))
        if text.find("%", region_start, limit) < 0 and text.find("<!--", region_start, limit) < 0:
            continue
        if region_start in definition_offsets:
            for comment_start, comment_end in find_percent_comments(text[region_start:limit]):
                yield region_start + comment_start, region_start + comment_end
        formulas = [(region_start, limit, False)] if region_start in math_fence_offsets else []
        if region_start in display_offsets or not regions[region_start]:
            matches = (
                match_formula(text, start, limit)
                for kind, start, _ in scan_verbatim_spans(text, region_start, limit)
                if kind == "math"
            )
            formulas += [
                (formula.content_start, formula.content_end, not formula.is_display) for formula in matches if formula
            ]
        for content_start, content_end, is_inline in formulas:
            for comment_start, comment_end in find_tex_comments(text[content_start:content_end], inline=is_inline):
                yield content_start + comment_start, content_start + comment_end


def _find_regions(tokens: list[Token], line_offsets: list[int]) -> dict[int, bool]:
    """Map the start offset of each region that a code span cannot cross to whether the region is verbatim."""
    regions = {0: False}
    for token in tokens:
        if token.type in _LEAF_TOKEN_TYPES:
            start_line, end_line = get_token_span(token)
            for line in range(start_line, end_line if token.type in _PER_LINE_TOKEN_TYPES else start_line + 1):
                regions[line_offsets[line]] = token.type in _VERBATIM_TOKEN_TYPES
            if token.type == "fence":
                regions[line_offsets[start_line]] = False
                regions[line_offsets[start_line + 1] - len(token.info) - 1] = False
                regions[line_offsets[start_line + 1]] = True
            regions[line_offsets[end_line]] = False
    return regions


def _find_comment_spans(source: MappedSource, tokens: list[Token], line_offsets: list[int]) -> list[tuple[int, int]]:
    """Return the spans of the comments that can be located from `tokens`, and report one that is unclosed."""
    text, regions = source.text, _find_regions(tokens, line_offsets)
    boundaries = [*regions, len(text) + 1]
    spans: list[tuple[int, int]] = []
    offset = 0
    while opener := _COMMENT_OPENER.search(text, offset):
        region_index = bisect_right(boundaries, opener.start()) - 1
        region_start, limit = boundaries[region_index], min(boundaries[region_index + 1], len(text))
        verbatim_spans = () if regions[region_start] else scan_verbatim_spans(text, max(offset, region_start), limit)
        start, opener_end = next(
            ((start, end) for kind, start, end in verbatim_spans if kind == "comment"), (-1, limit)
        )
        if start < 0:
            offset = limit
            continue
        closer = COMMENT_TERMINATORS[text[start:opener_end]]
        closer_offset = text.find(closer, start + 2)
        if closer_offset < 0:
            hint = f"end it with {closer}, or write \\{text[start:opener_end]} for the characters themselves"
            message = "this comment is never closed, so nothing after it is published"
            source.report_problem("unclosed-comment", message, start, opener_end - start, hint)
            source.unclosed_offset = source.get_original_offset(start)
        min_offset = spans[-1][1] if spans else 0
        start, offset = _extend_over_whitespace(
            text, start, closer_offset + len(closer) if closer_offset >= 0 else len(text), min_offset
        )
        spans.append((start, offset))
        if closer_offset >= limit and regions[boundaries[bisect_right(boundaries, closer_offset) - 1]]:
            break  # The comment's content opened a verbatim block, so later blocks must be parsed again.
    return spans


def _extend_over_whitespace(text: str, start: int, end: int, min_offset: int) -> tuple[int, int]:
    """Extend the span of a comment over adjacent whitespace, but not before `min_offset`.

    A comment that occupies whole lines includes them, so that the enclosing table, list or paragraph continues.
    """
    line_start = max(text.rfind("\n", min_offset, start) + 1, min_offset)
    spaces = _SPACES.match(text, end)
    assert spaces
    ends_line = text[spaces.end() : spaces.end() + 1] in ("", "\n")
    if text[line_start - 1 : line_start] in ("", "\n"):
        if ends_line and _QUOTE_PREFIX.fullmatch(text, line_start, start):
            return line_start, min(spaces.end() + 1, len(text))
        if _LIST_ITEM_PREFIX.fullmatch(text, line_start, start):
            return start, spaces.end()
    if ends_line or spaces[0]:
        start = line_start + len(text[line_start:start].rstrip(" \t"))
    return start, end
